"""A column of sums of money, however they were written.

With every digit turned into a 9, a million amounts have a few dozen shapes, such as `(£9,999.99)`.
Each shape is interpreted once, and its reading is applied to the digits of the cells that have it.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.text import Fault, as_text

LARGEST = 1e18

# The last two are pound signs from files that were once saved in another encoding.
_SIGNS = {"€": "EUR", "R$": "BRL", "$": "USD", "US$": "USD", "£": "GBP", "Â£": "GBP", "œ": "GBP"}
_CURRENCY = re.compile(
    r"[A-Z]{0,2}\$|Â£|[œ\ufffd¢-¥\u20a0-\u20c0]|(?<![A-Za-z])(?:USD|EUR|GBP|BRL|CHF|JPY|CNY|CAD|"
    r"AUD|NZD|MXN|ARS|CLP|COP|PEN|INR|ZAR|NGN|KES|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|UAH|TRY|HKD|SGD|"
    r"KRW|kr|Kč|zł|Ft|Rs)(?![A-Za-z])\.?"
)
_NUMBER = r"(?P<number>[9.,' ]*9[.,]?)(?:[eE](?P<exponent>[-+]?9+))?"
_SIGNED = [
    (re.compile(rf"\+? *{_NUMBER}"), 1),
    (re.compile(rf"- *{_NUMBER}"), -1),
    (re.compile(rf"{_NUMBER} *-"), -1),
    (re.compile(rf"\( *-?{_NUMBER} *\)"), -1),
]
_WHOLE_PARTS = {
    ".": re.compile(r"9*|9{1,3}([, ']999)+|9{1,2}(,99)+,999"),
    ",": re.compile(r"9*|9{1,3}([. ']999)+"),
}
_SIDE = re.compile(r"(?<![A-Za-z])(?:(?P<credit>(?i:cr)|[CH])|(?i:d[rb])|[DS])(?![A-Za-z])\.?")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019\t\r\n", "--'   ")


@dataclass(frozen=True)
class Shape:
    sign: int = 0
    digits: int = 0  # before any exponent
    exponent_sign: int = 1
    currency: str = ""
    decimals: tuple[int, int] = (-1, -1)  # with a decimal point, and a comma; -1 if it cannot be
    side: str = ""  # "debit" or "credit", where a mark such as CR says so


class Layouts(NamedTuple):
    """By shape, once the decimal mark is settled: the fields of `Shape` that give a value."""

    sign: Ints
    digits: Ints
    exponent_sign: Ints
    decimals: Ints


def read_amounts(cells: pa.Array, decimal: str | None, fault: Fault, heading: str = "") -> Floats:
    """The amounts, with NaN for unreadable cells. The `heading` may name their currency."""
    if decimal not in (None, ".", ","):
        raise InputError(f'`decimal` must be "." or ",", not "{decimal}".')
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        amounts = cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    else:
        mark = "." if pa.types.is_decimal(cells.type) else decimal
        amounts = _parse(as_text(cells), mark, fault, _currency_in(heading))
    return np.where(np.abs(amounts) < LARGEST, amounts, np.nan)


def is_amount(text: str) -> bool:
    return _interpret(re.sub("[0-9]", "9", text)).digits > 0


def _parse(text: pa.Array, decimal: str | None, fault: Fault, currency: str) -> Floats:
    if not len(text):
        return np.empty(0)
    offsets = np.frombuffer(text.buffers()[1], np.int32)[text.offset :][: len(text) + 1]
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    nines = pa.py_buffer(np.maximum(data, (data <= 57) * (data >= 48) * np.uint8(57)))
    encoded = pa.StringArray.from_buffers(
        len(text), pa.py_buffer(offsets), nines
    ).dictionary_encode()
    codes = encoded.indices.to_numpy()
    shapes = [_interpret(shape) for shape in encoded.dictionary.to_pylist()]
    currency = _one_currency(shapes, codes, fault) or currency
    decimals = np.array([shape.decimals for shape in shapes])
    mark = ".,".index(decimal) if decimal else _decide_mark(text, decimals, codes, fault, currency)
    layouts = Layouts(
        np.array(_signs(shapes)),
        np.array([shape.digits for shape in shapes]),
        np.array([shape.exponent_sign for shape in shapes]),
        decimals[:, mark].copy(),
    )
    return _values(data, offsets, codes, layouts)


def _currency_in(text: str) -> str:
    sign = found[0].rstrip(".") if (found := _CURRENCY.search(text)) else ""
    return _SIGNS.get(sign, sign.strip("\ufffd"))


def _interpret(shape: str) -> Shape:
    if len(shape) > 60:
        return Shape()
    bare = unicodedata.normalize("NFKC", _CURRENCY.sub("", shape, 1)).translate(_TYPOGRAPHY).strip()
    if bare == "-":  # zero, in a spreadsheet's accounting format
        return Shape(decimals=(0, 0))
    marked = _SIDE.search(bare)
    number = _signed_number(_SIDE.sub("", bare, 1).strip())
    if bare.count("9") != shape.count("9") or (marked and number.sign < 0) or not number.digits:
        return Shape()
    side = "" if not marked else "credit" if marked["credit"] else "debit"
    return replace(number, currency=_currency_in(shape), side=side)


def _signed_number(bare: str) -> Shape:
    for pattern, sign in _SIGNED:
        if match := pattern.fullmatch(bare):
            number, exponent = match["number"].strip(), match["exponent"] or ""
            point, comma = (
                _decimals(number.replace(",", ".").replace(".", mark) if exponent else number, mark)
                for mark in ".,"
            )
            exponent_sign = -1 if "-" in exponent else 1
            return Shape(sign, number.count("9"), exponent_sign, decimals=(point, comma))
    return Shape()


def _signs(shapes: list[Shape]) -> list[int]:
    """Credits are negative. Where only debits are marked, the unmarked amounts are the credits."""
    sides = {shape.side for shape in shapes if shape.digits}
    credit = "" if sides == {"debit", ""} else "credit"
    return [-abs(shape.sign) if shape.side == credit else shape.sign for shape in shapes]


def _decimals(number: str, mark: str) -> int:
    whole, _, fraction = number.partition(mark)
    return len(fraction) if _WHOLE_PARTS[mark].fullmatch(whole) and not fraction.strip("9") else -1


def _one_currency(shapes: list[Shape], codes: Ints, fault: Fault) -> str:
    named = [(code, shape.currency) for code, shape in enumerate(shapes) if shape.currency]
    for code, currency in named:
        if currency != named[0][1]:
            reason = f"is in {currency}, and earlier amounts are in {named[0][1]}"
            row = int(np.argmax(codes == code))
            raise InputError(f"{fault(row, reason)} Convert them to one currency.")
    return named[0][1] if named else ""


def _decide_mark(text: pa.Array, decimals: Ints, codes: Ints, fault: Fault, currency: str) -> int:
    """0 for a decimal point and 1 for a comma: whichever more of the column needs."""
    fits, counts = decimals >= 0, np.bincount(codes)
    votes = counts @ (fits & ~fits[:, ::-1])
    in_doubt = fits.all(axis=1) & (decimals[:, 0] != decimals[:, 1])
    if in_doubt.any() and not votes.any():  # 0.125 has no thousands to separate
        votes += [pc.sum(pc.match_substring_regex(text, rf"^\D*0\{m}\d")).as_py() for m in ".,"]
    if in_doubt.any() and not votes.any() and currency:
        # These currencies have no third decimal. Pounds and dollars never group with points.
        is_whole = (decimals[in_doubt] == 0).all(axis=0) & [True, currency not in ("GBP", "USD")]
        votes += is_whole
    mark = int(votes[1] > votes[0])
    # Sums with three decimals are rare, so one typo must not turn every 3,200 into 3.2.
    outvoted = counts @ (in_doubt & (decimals[:, mark] == 3)) > 5 * votes[mark]
    if in_doubt.any() and (votes[0] == votes[1] or outvoted):
        reason = "could have a decimal mark or a thousands separator, and too few rows settle it"
        row = int(np.argmax(in_doubt[codes]))
        raise InputError(f'{fault(row, reason)} Pass `decimal="."` or `decimal=","`.')
    return mark


@kernel
def _values(data: Ints, offsets: Ints, codes: Ints, layouts: Layouts) -> Floats:
    values = np.full(len(codes), np.nan)
    for row, code in enumerate(codes):
        digits, decimals = layouts.digits[code], layouts.decimals[code]
        if decimals < 0:
            continue
        number, exponent = 0.0, 0
        for at in range(offsets[row], offsets[row + 1]):
            digit = np.int64(data[at]) - 48
            if 0 <= digit <= 9:
                if digits:
                    number, digits = 10 * number + digit, digits - 1
                else:
                    exponent = min(10 * exponent + int(digit), 999)
        power = layouts.exponent_sign[code] * exponent - decimals
        # Dividing by an exact power of ten rounds correctly; multiplying by its inverse does not.
        values[row] = layouts.sign[code] * (
            number / 10.0**-power if power < 0 else number * 10.0**power
        )
    return values
