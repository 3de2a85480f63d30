"""What the label of a row or a column says about its being a total."""

import re
from enum import IntEnum

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Ints
from corrnet_abm.reading.cells.date_spellings import MONTHS
from corrnet_abm.reading.cells.text import plain

TOTAL_WORD = r"(?:sub ?)?(?:totals?|totale[sn]?|totais|totaal|sum|suma|soma|\w*summe|gesamt\w*|ytd)"
_BALANCE = (
    r"(opening|closing) balance|(balance )?((brought|carried) forward|[bc] f(wd)?)|"
    r"saldo( anterior| inicial| final)?|average"
)
_ALL = r"all( (agent|supplier|vendor|payee|other|name|month|period|year|account|department)s)?"
_MAY_HEAD_A_SUM = (
    r"(?:combined|overall|everyone|q[1-4]|january|february|march|april|may|june|july|august|"
    r"september|october|november|december)(?: \d{4})?"
)
# Words that go with "total" and make no firm's name of it.
_QUALIFIER = re.compile(
    r"\d+|[qhpw]\d+|fy\d*|grand|sub|overall|general|geral|net|gross|running|page|report|all|the|of|"
    r"amount|value|spend|spent|paid|due|payments?|expenditure|expenses|costs?|invoices|suppliers|"
    r"day|daily|(week|month|quarter|year)(ly)?|annual|period|to|date|gbp|eur|usd|over|above|\d+k|this"
)
_FIRM = re.compile(r"&|\b(ltda?|limited|plc|inc|ll[cp]|gmbh|co|corp|s\.?[al]|ag|[bn]v)\b", re.I)


class Says(IntEnum):
    NAME = 0  # Ann, All Star Cleaning, Total Gas & Power
    LIKELY_NAME = 1  # Total Fitness, Total North, April
    EITHER = 2  # Total, North Total
    TOTAL = 3  # Grand total, January total, Subtotal North, All suppliers, Closing balance


def says(label: str) -> Says:
    words = plain(label)
    if re.fullmatch(f"{_BALANCE}|{_ALL}", words):
        return Says.EITHER if words == "all" else Says.TOTAL
    if not mentions_total(label):
        return Says.LIKELY_NAME if re.fullmatch(_MAY_HEAD_A_SUM, words) else Says.NAME
    rest = re.sub(rf"\b{TOTAL_WORD}\b", "", words).split()
    if re.search(r"\b(sub ?|grand )total|^totals? (for|of)\b|^zwischensumme", words):
        return Says.TOTAL
    if all(word in MONTHS or _QUALIFIER.fullmatch(word) for word in rest):
        return Says.TOTAL if rest else Says.EITHER
    if re.search(rf"\b{TOTAL_WORD}$", words):
        return Says.EITHER
    return Says.NAME if _FIRM.search(label) else Says.LIKELY_NAME


def mentions_total(text: str) -> bool:
    return bool(re.search(rf"\b{TOTAL_WORD}\b", plain(text)))


def names_say(names: pd.Index) -> Ints:
    """What each name says. One more entry at the end stands for a blank."""
    said = np.zeros(len(names) + 1, np.int8)
    hints = (
        f"tota|sum|soma|gesamt|ytd|^all|balance|forward|saldo|^[bc].f|^average|^{_MAY_HEAD_A_SUM}$"
    )
    for at in np.flatnonzero(names.str.contains(hints, case=False)):
        said[at] = says(names[at])
        whose = re.sub(r"(?i)^total\W+|\W+total$", "", names[at])
        if said[at] and whose != names[at] and whose in names:  # "Ann Total", where Ann is paid
            said[at] = Says.TOTAL
    return said
