"""The usual audit tests on single payments, which need nothing but the payments themselves.

A `tie` is a number that stands for a payer and a payee, and a `day` is counted from any start.
"""

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, kernel

REPEAT_DAYS = 7
SPLIT_DAYS, SPLIT_TOLERANCE = 31, 0.1
NEW_DAYS = 90
ROUND_SUM = 100
LIMITS = (1, 2, 2.5, 5)  # times a power of ten: where limits for approval are usually set
JUST_UNDER = 0.05  # as a share of the limit
LOOK_AHEAD = 200  # payments of one tie, so that the work stays linear


def is_round(amount: Floats) -> Bools:
    return np.asarray((np.round(amount, 2) % ROUND_SUM == 0) & (amount != 0))


def next_limit(amount: Floats) -> Floats:
    """The least round number above each positive amount.

    >>> next_limit(np.array([0.9, 24_999.99, 25_000])).tolist()
    [1.0, 25000.0, 50000.0]
    """
    limits = np.outer(10.0 ** np.arange(-2, 20), LIMITS).ravel()
    return np.asarray(limits[np.searchsorted(limits[:-1], amount, "right")])


def is_just_under(amount: Floats, limit: Floats) -> Bools:
    return np.asarray((amount < limit) & (amount >= (1 - JUST_UNDER) * limit))


def is_new(day: Ints, first_day: Ints, days: int = NEW_DAYS) -> Bools:
    """Whether a payment comes soon after the first to its payee."""
    return np.asarray(day - first_day < days)


def repeats(tie: Ints, day: Ints, amount: Floats) -> Ints:
    """Labels, from 0, that are shared by payments of the very same sum within days."""
    return _alike(tie, day, amount, REPEAT_DAYS, 0.0)


def parts(tie: Ints, day: Ints, amount: Floats) -> Ints:
    """Labels, from 0, that are shared by payments that may be near-equal parts of one sum."""
    return _alike(tie, day, amount, SPLIT_DAYS, SPLIT_TOLERANCE)


def _alike(tie: Ints, day: Ints, amount: Floats, days: int, tolerance: float) -> Ints:
    order = np.lexsort((amount, day, tie))
    labels = np.empty(len(order), np.int64)
    labels[order] = _label(tie[order], day[order], amount[order], days, tolerance)
    return labels


@kernel
def _label(tie: Ints, day: Ints, amount: Floats, days: int, tolerance: float) -> Ints:
    """Each payment without a label starts a set, and takes in the later ones that are like it."""
    labels, count = np.full(len(tie), -1), 0
    for first in range(len(tie)):
        if labels[first] >= 0:
            continue
        for other in range(first, min(first + LOOK_AHEAD, len(tie))):
            if tie[other] != tie[first] or day[other] - day[first] > days:
                break
            is_near = abs(amount[other] - amount[first]) <= tolerance * abs(amount[first])
            if labels[other] < 0 and is_near:
                labels[other] = count
        count += 1
    return labels
