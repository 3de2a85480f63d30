"""A column of dates or period numbers, however they were written."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.date_spellings import (
    CLOCK,
    ORDERS,
    UNITS,
    are_fiscal_years,
    day_number,
    readings_of,
)
from corrnet_abm.reading.cells.text import Fault, as_text, distinct

_UNIX_TIME = r"^([3-9]\d{8}|[1-3]\d{9})(\d{3})?(\.\d+(e0)?)?$"  # seconds or milliseconds, from 1979
_DATE_AND_HOUR = r"^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d([0-5]\d)?$"


@dataclass(frozen=True)
class Dates:
    values: Floats  # by row: days since 1970 or the period's number; NaN if unreadable
    unit: str  # what all of them are exact to: one of UNITS, or "period" for numbers
    exact_to: Ints  # by row: the position of its own unit in UNITS

    def select(self, rows: Bools | slice) -> "Dates":
        exact_to = self.exact_to[rows]
        unit = self.unit if self.unit == "period" else UNITS[exact_to.max()]
        return Dates(self.values[rows], unit, exact_to)

    def quarters_among_shorter(self) -> Bools:
        is_quarter = self.exact_to == UNITS.index("quarter")
        return np.asarray(
            is_quarter & (is_quarter.any() and (~is_quarter & ~np.isnan(self.values)).any())
        )

    def days(self) -> NDArray[np.datetime64] | None:
        """Each row's day, or NaT; None if no row has one."""
        if self.exact_to.all():
            return None
        days = self.values.astype(np.int64).view("datetime64[D]")
        days[self.exact_to > 0] = np.datetime64("NaT", "D")
        return days


def read_dates(cells: pa.Array, date_format: str | None, fault: Fault, stored: Bools) -> Dates:
    """Read a column by `date_format`, or else under the one order of day and month that fits it.

    The cells that their file has `stored` as dates, and not as text, need no format.
    """
    codes, spellings = distinct(cells)
    if date_format:
        return _by_format(codes, spellings, date_format, stored)
    codes, texts = _without_clock(codes, _unix_times_as_days(spellings))
    counts = np.bincount(codes, minlength=len(texts))
    readings = [readings_of(text) for text in texts]
    days = np.array([days for days, _ in readings], float).reshape(-1, len(ORDERS))
    is_date = ~np.isnan(days).all(axis=1)
    numbers = np.array([_period_number(text) for text in texts], float)
    no_days = np.full(len(codes), UNITS.index("year"), np.int8)
    if counts @ (~np.isnan(numbers) & ~is_date) > counts @ is_date:
        if np.nanmin(numbers) >= 10_101:
            row = int(np.argmax(~np.isnan(numbers[codes])))
            reason = "is too large for a period number"
            raise InputError(f'{fault(row, reason)} Give its form, as in `date_format="%d%m%Y"`.')
        return Dates(numbers[codes], "period", no_days)
    if are_fiscal_years(texts):
        years = np.array([day_number(text[:4], 1, 1) for text in texts])
        return Dates(years[codes], "year", no_days)
    units = [unit for _, unit in readings]
    values = days[:, _decide_order(days, codes, texts, fault)][codes]
    exact_to = np.array([UNITS.index(unit) for unit in units], np.int8)[codes]
    return Dates(values, max(units, key=UNITS.index, default="day"), exact_to)


def _without_clock(codes: Ints, spellings: pa.Array) -> tuple[Ints, list[str]]:
    encoded = pc.replace_substring_regex(spellings, CLOCK, "").dictionary_encode()
    return encoded.indices.to_numpy()[codes], encoded.dictionary.to_pylist()


def _unix_times_as_days(spellings: pa.Array) -> pa.Array:
    """Unix times become their days in UTC, unless they all look like 2020013123 as well."""
    is_unix = pc.match_substring_regex(spellings, _UNIX_TIME)
    times = spellings.filter(is_unix)
    if not len(times) or pc.all(pc.match_substring_regex(times, _DATE_AND_HOUR)).as_py():
        return spellings
    numbers = times.cast(pa.float64()).to_numpy()
    days = np.where(numbers > 1e11, numbers / 1000, numbers) // 86_400
    return pc.replace_with_mask(spellings, is_unix, as_text(pa.array(days.astype("datetime64[D]"))))


def _by_format(codes: Ints, spellings: pa.Array, date_format: str, stored: Bools) -> Dates:
    unit = _unit_of(date_format)
    has_clock = re.search("%[HIXc]", date_format)
    codes, texts = (codes, spellings.to_pylist()) if has_clock else _without_clock(codes, spellings)
    values = np.array([_strptime(text, date_format) for text in texts], float)[codes]
    if stored.any():
        values[stored] = np.array([_strptime(text[:10], "%Y-%m-%d") for text in texts])[
            codes[stored]
        ]
    return Dates(values, unit, ~stored * UNITS.index(unit))


def _unit_of(date_format: str) -> str:
    """What a format is exact to. It must bring back the year and month of a day written in it."""
    written = datetime(2021, 11, 23, tzinfo=UTC)
    with suppress(ValueError, re.error):
        read = datetime.strptime(written.strftime(date_format), date_format)
        if (read.year, read.month) == (written.year, written.month):
            return "day" if read.day == written.day else "month"
    raise InputError(
        f'`date_format="{date_format}"` must give the year and the month once each, as '
        '"%d/%m/%Y" does. The month is %m, %b or %B; %M is the minute.'
    )


def _strptime(text: str, date_format: str) -> float:
    with suppress(ValueError):
        day = datetime.strptime(text, date_format)
        return day_number(f"{day.year:04}", day.month, day.day)
    return np.nan


def _period_number(text: str) -> float:
    return float(match[1]) if (match := re.fullmatch(r"(-?[0-9]{1,14})(\.0+)?", text)) else np.nan


def _decide_order(days: Floats, codes: Ints, texts: list[str], fault: Fault) -> int:
    readable = ~np.isnan(days)
    misses = readable.any(axis=1, keepdims=True) & ~readable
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
    options = " or ".join(f'`date_format="{spelling}"`' for spelling in formats)
    raise InputError(f"{fault(row, reason)} Pass {options}.")
