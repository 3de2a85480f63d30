"""Telling totals from payments: by their label, and by whether they add up."""

import re

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.ledger.columns import plain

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
        self._aside: dict[int, float] = {}  # by position: all that is set aside, up to and with it
        self._last = -1

    def rows_summed(self, position: int, amount: float, start: int = 0) -> int:
        """How many entries `amount` is the sum of, or 0: those since the last total, since
        `start`, since the beginning, or all that there are."""
        aside = self._aside.get(self._last, 0)
        before_start = (
            next((self._aside[at] for at in reversed(self._aside) if at < start), 0) if start else 0
        )
        here, own = self._sums[position], self._sums[position + 1] - self._sums[position]
        spans = [
            (position - self._last - 1, here - self._sums[self._last + 1]),
            (position - start, here - self._sums[start] - aside + before_start),
            (position, here - aside),
            (len(self._sums) - 2, self._sums[-1] - aside - own),
        ]
        fitting = [count for count, total in spans if abs(total - amount) < TOLERANCE]
        # Nothing shows that a dated zero is a total.
        return max(fitting, default=0) if amount else min(len(fitting), 1)

    def set_aside(self, position: int) -> None:
        own = self._sums[position + 1] - self._sums[position]
        self._aside[position] = self._aside.get(self._last, 0) + own
        self._last = position
