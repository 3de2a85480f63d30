"""Telling totals from payments: by their label, and by whether they add up."""

import re
from bisect import bisect_left

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.reading.roles import plain

_TOTAL = r"(?:grand |sub ?|overall )?(?:totals?|totale[sn]?|totais|sum|suma|soma|summe|gesamt\w*)"
TOLERANCE = 0.011


def is_total(text: str) -> bool:
    """Whether a cell says "Total" and no more."""
    return bool(re.fullmatch(f"{_TOTAL}( general| geral| amount| spend)?", plain(text)))


def mentions_total(text: str) -> bool:
    return bool(re.search(rf"\b{_TOTAL}\b", plain(text)))


def total_like(names: pd.Index) -> Bools:
    """The names that may be a total's label, and may as well be a firm's."""
    return np.asarray(names.str.contains(rf"\b{_TOTAL}\b|^all ", case=False), bool)


class RunningTotal:
    """Sums of a sequence that is gone through in order, less the totals found in it."""

    def __init__(self, amounts: Floats) -> None:
        self._sums = np.append(0, np.nancumsum(amounts))
        self._counts = np.append(0, np.cumsum(np.nan_to_num(amounts) != 0)).tolist()
        self._totals = [-1]  # their positions
        self._aside = [0.0]  # with each: the sum of it and those before

    def rows_summed(self, position: int, amount: float, start: int = 0) -> int:
        """How many sums `amount` is the sum of, or 0: those since the last total, since
        `start`, since the beginning, or all that there are."""
        last, aside = self._totals[-1], self._aside[-1]
        before_start = self._aside[bisect_left(self._totals, start) - 1]
        here, own = self._sums[position], self._sums[position + 1] - self._sums[position]
        counts, so_far = self._counts, self._counts[position]
        spans = [
            (so_far - counts[last + 1], here - self._sums[last + 1]),
            (so_far - counts[start], here - self._sums[start] - aside + before_start),
            (so_far, here - aside),
            (counts[-1] - bool(own), self._sums[-1] - aside - own),
        ]
        fitting = [count for count, total in spans if abs(total - amount) < TOLERANCE]
        # Any fit counts as at least one, and a zero, which fits by chance, as no more.
        return max(max(fitting), 1) if fitting and amount else min(len(fitting), 1)

    def set_aside(self, position: int) -> None:
        own = self._sums[position + 1] - self._sums[position]
        self._totals.append(position)
        self._aside.append(self._aside[-1] + own)
