"""Which amounts of a list are debits, and which are credits. Credits count as negative."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.amounts import read_amounts
from corrnet_abm.reading.cells.text import distinct, filled_values, is_filled, joined, plain
from corrnet_abm.reading.stack import Stack

NO_DIRECTION = "none"

# Words for debits, and the words for credits that go with them.
_OPPOSITES = {
    "d dr db deb dbt dbit debit debet debito debe": "c k cr cred crd cdt crdt credit credito haber",
    "s soll": "h haben",
    "o out outgoing outflow outbound outward sent": "i in incoming inflow inbound inward received",
    "payment purchase sale invoice charge debit": "refund reversal return creditnote credit",
    "payment expense expenditure withdrawal": "receipt income deposit",
    "paid pay spent spend": "received receive refunded",
    "ausgang ausgabe belastung lastschrift": "eingang einnahme gutschrift",
    "af cargo saida salida gasto despesa dare": "bij abono entrada ingreso receita avere",
    "pi": "pc",  # Sage's invoices and credit notes for purchases,
    "si": "sc",  # and for sales. PI beside SC is a pair of Brazil's states.
    "+ 1": "- -1",
}.items()
_SIGN_OF = {
    word: sign
    for pair in _OPPOSITES
    for words, sign in zip(pair, (1.0, -1.0), strict=True)
    for word in words.split()
}
_HEADING = re.compile(
    r".*\b(direction|sign(?! ?off)|vorzeichen|richtung|sens|sentido|signo|d c|c d|dr ?cr|cr ?dr|"
    r"s h|in out|af bij|soll haben|debit (or )?credit|credit (or )?debit|cdt dbt|"
    r"is (debit|credit|refund))\b.*"
)
_CARD_HEADING = re.compile(r".*\b(card|method|mode|funding|tender|payment type)\b.*")


def read_net_amounts(rows: Stack, decimal: str | None) -> Floats:
    """The amounts, less the credits where those have a column of their own."""
    if "credit" not in rows.columns[0]:
        return read_amounts(
            rows.cells("amount"), decimal, rows.fault("amount"), rows.heading("amount")
        )
    both = Stack(
        rows.tables * 2, [{"amount": at[r]} for r in ("amount", "credit") for at in rows.columns]
    )
    cells = joined([rows.cells("amount"), rows.cells("credit")])
    sides = read_amounts(cells, decimal, both.fault("amount"), rows.heading("amount")).reshape(
        2, -1
    )
    blank = ~is_filled(cells).reshape(2, -1)
    sides[blank & ~blank.all(axis=0)] = 0
    # Some banks write a minus before every sum of one column.
    debit, credit = (side if (side > 0).any() else np.abs(side) for side in sides)
    return np.asarray(debit - credit)


def with_direction(rows: Stack, dated: Bools) -> Stack:
    """The rows with the role "direction" given to the column that tells debits from credits."""
    columns = rows.columns
    for spare in rows.spare_columns():
        heading = spare.heading("spare")
        if not _gives_direction(
            heading, spare.cells("spare"), dated & spare.has("spare"), "payer" in columns[0]
        ):
            continue
        if any(
            "direction" in own and other for own, other in zip(columns, spare.columns, strict=True)
        ):
            raise _doubt(spare, "spare", "and so may another column")
        columns = [
            own | {"direction": other["spare"]} if other else own
            for own, other in zip(columns, spare.columns, strict=True)
        ]
    return replace(rows, columns=columns)


def apply_direction(
    rows: Stack, amount: Floats, dated: Bools, is_named: bool
) -> tuple[Floats, Bools]:
    """The amounts with their signs, and by row whether its direction is unreadable."""
    told = dated & rows.has("direction")
    if not told.any():
        return amount, told
    codes, spellings = distinct(rows.cells("direction"))
    words = np.array([_word(text) for text in spellings.to_pylist()])
    meaning = np.array([_SIGN_OF.get(word, np.nan) for word in words])
    used = np.unique(codes[told])
    if len(sides := set(meaning[used[words[used] != ""]])) == 1:
        meaning[words == ""] = -sides.pop()  # Only one side is marked, so blanks are the other.
    sign = np.where(told, meaning[codes], 1.0)
    unread = np.isnan(sign)
    signed = (amount * sign)[told]
    is_one_way = not ((signed > 0).any() and (signed < 0).any())
    if is_one_way and ((amount[told] < 0).any() or told[dated].all()):
        return amount, unread  # The amounts have their signs already, or all go one way.
    if not is_named and (reason := _reason_to_ask(rows, amount[told])):
        raise _doubt(rows, "direction", reason)
    return np.where(unread, amount, amount * sign), unread


def _gives_direction(heading: str, cells: pa.Array, among: Bools, is_two_sided: bool) -> bool:
    """Whether a column's heading says so, or its values are mostly two opposite words."""
    is_headed = bool(_HEADING.fullmatch(plain(heading)))
    sample = filled_values(cells.take(np.arange(0, len(cells), len(cells) // 300 + 1)))
    if not is_headed and sample and not _SIGN_OF.keys() & map(_word, sample):
        return False
    codes, spellings = distinct(cells.filter(among))
    words = [_word(text) for text in spellings.to_pylist()]
    found = set(words) - {""}
    if is_headed:
        return 1 < len(set(words)) < 6 or bool(found & _SIGN_OF.keys())
    if found in ({"cr"}, {"crdt"}, {"credit"}, {"refund"}, {"dr"}):
        return "" in words
    known = (found & _SIGN_OF.keys()) - {"1", "-1"}
    if is_two_sided and known != found:  # These are kinds of payment, and the parties give the way.
        return False
    is_pair = any(all(known & set(side.split()) for side in pair) for pair in _OPPOSITES)
    share = float(np.isin(words, list(known))[codes].mean()) if known else 0
    return is_pair and (2 * len(known) > len(found) or share > 0.8 or {"debit", "credit"} <= known)


def _word(text: str) -> str:
    """A cell as one word, in the singular if that is a known one."""
    if text in _SIGN_OF:
        return text
    word = re.sub("^(money|cash|paid)(?=in$|out$)", "", plain(text).replace(" ", ""))
    return word[:-1] if len(word) > 4 and word[:-1] in _SIGN_OF and word[-1] in "sn" else word


def _reason_to_ask(rows: Stack, amount: Floats) -> str:
    if (amount < 0).any():
        return "but some amounts have a sign of their own"
    if "payer" in rows.columns[0]:
        return "but the payer and the payee give a direction too"
    if _CARD_HEADING.fullmatch(plain(rows.heading("direction"))):
        return "or only the kind of card"
    return ""


def _doubt(rows: Stack, role: str, reason: str) -> InputError:
    table, heading = rows.locate(int(rows.has(role).argmax()))[0], rows.heading(role)
    return InputError(
        f'{table.name}: "{heading}" may tell debits from credits, {reason}. Pass '
        f'`direction="{heading}"` to count its credits as negative, or '
        f'`direction="{NO_DIRECTION}"` to take the amounts as they stand.'
    )
