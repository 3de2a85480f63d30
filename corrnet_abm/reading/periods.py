"""Dates put into periods, and dates that lie far from all the others."""

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError, unknown
from corrnet_abm.reading.cells.date_spellings import UNITS
from corrnet_abm.reading.cells.dates import Dates

MAX_PERIODS = 10_000
ENOUGH_PERIODS = 6
# Strays are at most this share of the rows at either end, or one row.
STRAY_SHARE = 0.02
_FREQUENCIES = dict(zip(UNITS, "DWMQY", strict=True))


def strays(values: Floats, least_gap: float) -> Bools:
    """The few values cut off by a gap longer than `least_gap` and than the others' whole span."""
    known = values[~np.isnan(values)]
    if len(known) < 5 or np.ptp(known) <= least_gap:
        return np.zeros(len(values), bool)
    points, counts = _tally(known)
    few = max(1, int(STRAY_SHARE * len(known)))
    low, high = np.searchsorted(counts.cumsum(), [few + 1, len(known) - few])
    wide = np.flatnonzero(np.diff(points) > max(least_gap, points[high] - points[low]))
    first = points[max(wide[wide < low], default=-1) + 1]
    last = points[min(wide[wide >= high], default=-1)]
    return np.asarray((values < first) | (values > last))


def _tally(values: Floats) -> tuple[Floats, Ints]:
    """As `np.unique` with counts, but quicker for whole numbers that lie close together."""
    lowest = values.min()
    if values.max() - lowest > 1e6:
        return np.unique(values, return_counts=True)
    counts = np.bincount((values - lowest).astype(np.intp))
    return lowest + np.flatnonzero(counts), counts[counts > 0]


def assign_periods(dates: Dates, unit: str | None, usual: Bools) -> tuple[Ints, pd.Index, str]:
    """Each row's position among the periods, the periods, and their unit.

    The default unit is judged on the `usual` rows, so that a stray date cannot change it.
    """
    if unit is not None and unit not in UNITS:
        raise unknown("period", unit, UNITS)
    values = dates.values.astype(np.int64)
    first, last = int(values.min()), int(values.max())
    if dates.unit == "period":
        if unit:
            raise InputError(f'`period="{unit}"` needs dates, and this ledger numbers its periods.')
        _require_few(last - first + 1, f"periods, from {first} to {last}", "Number them 1, 2, 3.")
        return values - first, pd.RangeIndex(first, last + 1), "period"
    if unit and UNITS.index(unit) < UNITS.index(dates.unit):
        raise InputError(f'`period="{unit}"` is too fine: some dates give only the {dates.unit}.')
    unit = unit or _default_unit(values[usual], dates.unit)
    by_day = _periods_of(np.arange(first, last + 1), unit)
    periods = pd.period_range(by_day[0], by_day[-1])
    _require_few(len(periods), f"{unit}s", "Use a longer `period`.")
    return (by_day.asi8 - by_day.asi8[0])[values - first], periods, unit


def date_text(value: float, unit: str) -> str:
    """A date or a period number as text."""
    return str(int(value) if unit == "period" else np.datetime64(int(value), "D"))


def _periods_of(days: Ints, unit: str) -> pd.PeriodIndex:
    return pd.DatetimeIndex(days.astype("datetime64[D]")).to_period(_FREQUENCIES[unit])


def _default_unit(days: Ints, finest: str) -> str:
    if finest != "day":
        return finest
    ends = np.array([days.min(), days.max()])
    for unit in ("month", "week"):
        if np.ptp(_periods_of(ends, unit).asi8) + 1 >= ENOUGH_PERIODS:
            return unit
    return "day"


def _require_few(count: int, what: str, mend: str) -> None:
    if count > MAX_PERIODS:
        raise InputError(f"The ledger spans {count:,} {what}; the limit is {MAX_PERIODS:,}. {mend}")
