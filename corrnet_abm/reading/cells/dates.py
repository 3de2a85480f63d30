"""A column of dates or period numbers, however they were written."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.text import distinct
from corrnet_abm.reading.roles import plain

YEARS = range(1900, 2101)
SERIALS = range(20_000, 73_000)  # spreadsheet days from 1954 to 2099
EPOCH = date(1970, 1, 1)
SERIAL_OF_EPOCH = 25_569
ORDERS = ("dmy", "mdy", "ymd")
UNITS = ("day", "week", "month", "quarter", "year")

_MONTH_NAMES = (
    "january enero janeiro januar janvier",
    "february febrero fevereiro februar fevrier",
    "march marzo marco marz mars",
    "april abril avril",
    "may mayo maio mai",
    "june junio junho juni juin",
    "july julio julho juli juillet",
    "august agosto aout",
    "september septiembre setembro septembre",
    "october octubre outubro oktober octobre",
    "november noviembre novembro novembre",
    "december diciembre dezembro dezember decembre",
)
MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, 11)
    if name[:length] != "jui"
}
_FILLER = re.compile(r"st|nd|rd|th|of|de|(mon|tues?|wed(nes)?|thu(rs)?|fri|sat(ur)?|sun)(day)?")
_CLOCK = r"(T|,? )\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([AaPp]\.?[Mm]\.?)? ?([A-Z]{1,4})?([-+][\d:]+)?$"


@dataclass(frozen=True)
class Dates:
    """By row: days since 1970 or the period's number, or NaN; and the unit they are exact to."""

    values: Floats
    unit: str  # one of UNITS, or "period" for numbers


def read_dates(cells: pa.Array, date_format: str | None, fault: Callable[[int, str], str]) -> Dates:
    """Read a column under the one order of day and month that fits it."""
    codes, spellings = distinct(cells)
    without_clock = pc.replace_substring_regex(spellings, _CLOCK, "").dictionary_encode()
    codes, texts = without_clock.indices.to_numpy()[codes], without_clock.dictionary.to_pylist()
    counts = np.bincount(codes, minlength=len(texts))
    order = _order_of(date_format) if date_format else None
    readings = [_readings(text, date_format) for text in texts]
    days = np.array([days for days, _ in readings], float).reshape(-1, len(ORDERS))
    is_date = ~np.isnan(days).all(axis=1)
    numbers = np.array([_period_number(text) for text in texts], float)
    if counts @ (~np.isnan(numbers) & ~is_date) > counts @ is_date:
        if np.nanmin(numbers) >= 10_101:
            row = int(np.argmax(~np.isnan(numbers[codes])))
            reason = "is too large for a period number"
            raise InputError(f'{fault(row, reason)} Pass a --date-format, such as "%d%m%Y".')
        return Dates(numbers[codes], "period")
    spans = [re.fullmatch(r"([0-9]{4})[-/]([0-9]{2})", text) for text in texts if text]
    if len(spans) > 1 and all(span and (int(span[1]) + 1) % 100 == int(span[2]) for span in spans):
        return Dates(np.array([_day(text[:4], 1, 1) for text in texts])[codes], "year")  # 2005/06
    if order is None:
        order = _decide_order(days, codes, texts, fault)
    unit = max((unit for _, unit in readings), key=UNITS.index, default="day")
    return Dates(days[:, order][codes], unit)


def _period_number(text: str) -> float:
    return float(match[1]) if (match := re.fullmatch(r"(-?[0-9]{1,9})(\.0+)?", text)) else np.nan


def _order_of(date_format: str) -> int:
    fields = "".join(re.findall("%([dmyYbB])", date_format)).lower().replace("b", "m")
    if "y" not in fields or len(set(fields)) < len(fields):
        raise InputError(f'--date-format "{date_format}" must be like "%d/%m/%Y" or "%m/%d/%y".')
    return ORDERS.index(fields) if fields in ORDERS else 0


def _decide_order(
    days: Floats, codes: Ints, texts: list[str], fault: Callable[[int, str], str]
) -> int:
    readable = ~np.isnan(days)
    misses = readable.any(axis=1)[:, None] & ~readable
    fitting = np.flatnonzero(~misses.any(axis=0))
    if len(fitting):
        doubtful = np.ptp(days[:, fitting], axis=1) > 0
        reason = "can be read in two ways, and no other row settles which"
    else:
        doubtful = misses[:, np.argmin(np.bincount(codes) @ misses)]
        reason = "has day and month in another order than other rows"
        fitting = np.arange(2)
    if not doubtful.any():
        return int(fitting[0])
    row = int(np.argmax(doubtful[codes]))
    text = texts[codes[row]]
    mark = found[0] if (found := re.search(r"\D", text)) else ""
    year = "%Y" if re.search(r"\d{4}", text) else "%y"
    formats = [mark.join(f"%{part}" for part in ORDERS[at]).replace("%y", year) for at in fitting]
    options = " or ".join(f'--date-format "{spelling}"' for spelling in formats)
    raise InputError(f"{fault(row, reason)} Pass {options}.")


@lru_cache(maxsize=4096)
def _readings(text: str, date_format: str | None = None) -> tuple[tuple[float, ...], str]:
    """The day that `text` means under each of ORDERS, and the unit that it is exact to."""
    if date_format:
        with suppress(ValueError):
            day = datetime.strptime(text, re.split("[ T,]*%[HI]", date_format)[0])
            unit = "day" if re.search("%[dj]", date_format) else "month"
            return (_day(str(day.year).zfill(4), day.month, day.day),) * len(ORDERS), unit
    if len(text) > 40:
        return (np.nan,) * len(ORDERS), "day"
    if match := re.fullmatch(r"([0-9]{1,2})([-/. ]) ?([0-9]{1,2})\2 ?([0-9]{2}|[0-9]{4})\.?", text):
        first, mark, second, last = match.groups()
        # Of dates with short years, only those with hyphens are ever written year first.
        year_first = _day(first, second, last) if mark == "-" and len(text) == 8 else np.nan
        return (_day(last, second, first), _day(last, first, second), year_first), "day"
    days, unit = _single_reading(text)
    return (days,) * len(ORDERS), unit


def _single_reading(text: str) -> tuple[float, str]:
    if (serial := re.fullmatch(r"([0-9]{5})([.,][0-9]+(e0)?)?", text)) and int(
        serial[1]
    ) in SERIALS:
        return int(serial[1]) - SERIAL_OF_EPOCH, "day"
    words = [w for w in re.findall(r"[0-9]+|[^\W\d]+", plain(text)) if not _FILLER.fullmatch(w)]
    shape = " ".join("M" if w in MONTHS else "9" * len(w) if w.isdecimal() else w for w in words)
    month = next((MONTHS[word] for word in words if word in MONTHS), 0)
    numbers = [word for word in words if word.isdecimal()]
    if shape in ("99999999", "999999"):
        return _day(text[:4], text[4:6], text[6:] or 1), "day" if text[6:] else "month"
    if re.fullmatch("9999 9?9 9?9", shape):
        return _day(*numbers), "day"
    if re.fullmatch("(9?9 M|M 9?9) (99|9999)", shape):
        return _day(numbers[1], month, numbers[0]), "day"
    if re.fullmatch("9999 M 9?9", shape):
        return _day(numbers[0], month, numbers[1]), "day"
    if shape in ("M 99", "M 9999", "9999 M"):
        return _day(numbers[0], month, 1), "month"
    if re.fullmatch("9999 (m )?9?9|9?9 9999", shape):
        return _day(max(numbers, key=len), min(numbers, key=len), 1), "month"
    if shape in ("9999 q 9", "q 9 9999"):
        return _day(max(numbers, key=len), 3 * int(min(numbers, key=len)) - 2, 1), "quarter"
    return np.nan, "day"


def _day(year: str, month: str | int, day: str | int) -> float:
    with suppress(ValueError):
        full = int(year) if len(year) > 2 else 1969 + (int(year) - 69) % 100
        if full in YEARS:
            return (date(full, int(month), int(day)) - EPOCH).days
    return np.nan


def is_date(text: str) -> bool:
    return not np.isnan(_readings(re.sub(_CLOCK, "", text))[0]).all()
