"""What one date can mean, however it was written."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

import numpy as np

from corrnet_abm.reading.cells.text import plain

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
CLOCK = r"(T|,? )\d{1,2}:\d\d(:\d\d([.,]\d+)?)? ?([AaPp]\.?[Mm]\.?)? ?([A-Z]{1,4})?([-+][\d:]+)?$"


@lru_cache(maxsize=4096)
def readings_of(text: str) -> tuple[tuple[float, ...], str]:
    """The day that `text` means under each of ORDERS, and the unit that it is exact to."""
    if len(text) > 40:
        return (np.nan,) * len(ORDERS), "day"
    if match := re.fullmatch(r"([0-9]{1,2})([-/. ]) ?([0-9]{1,2})\2 ?([0-9]{2}|[0-9]{4})\.?", text):
        first, mark, second, last = match.groups()
        # Of dates with short years, only those with hyphens are ever written year first.
        year_first = day_number(first, second, last) if mark == "-" and len(text) == 8 else np.nan
        return (day_number(last, second, first), day_number(last, first, second), year_first), "day"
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
        return day_number(text[:4], text[4:6], text[6:] or 1), "day" if text[6:] else "month"
    if re.fullmatch("9999 9?9 9?9", shape):
        return day_number(*numbers), "day"
    if re.fullmatch("(9?9 M|M 9?9) (99|9999)", shape):
        return day_number(numbers[1], month, numbers[0]), "day"
    if re.fullmatch("9999 M 9?9", shape):
        return day_number(numbers[0], month, numbers[1]), "day"
    if shape in ("M 99", "M 9999", "9999 M"):
        return day_number(numbers[0], month, 1), "month"
    if re.fullmatch("9999 (m )?9?9|9?9 9999", shape):
        return day_number(max(numbers, key=len), min(numbers, key=len), 1), "month"
    if shape in ("9999 q 9", "q 9 9999"):
        return day_number(max(numbers, key=len), 3 * int(min(numbers, key=len)) - 2, 1), "quarter"
    return np.nan, "day"


def day_number(year: str, month: str | int, day: str | int) -> float:
    with suppress(ValueError):
        full = int(year) if len(year) > 2 else 1969 + (int(year) - 69) % 100
        if full in YEARS:
            return (date(full, int(month), int(day)) - EPOCH).days
    return np.nan


def date_unit(text: str) -> str | None:
    """What a single date is exact to, or None if the text is no date."""
    days, unit = readings_of(re.sub(CLOCK, "", text))
    return None if np.isnan(days).all() else unit


def are_fiscal_years(texts: list[str]) -> bool:
    """Whether all are like 2010/11. Alone, that one would be a month."""
    spans = [re.fullmatch(r"([0-9]{4})[-/]([0-9]{2})", text) for text in texts if text]
    return len(spans) > 1 and all(s and (int(s[1]) + 1) % 100 == int(s[2]) for s in spans)
