"""Sums that are kept just under a limit."""

import numpy as np

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.detection import rules
from corrnet_abm.detection.red_flags.findings import Findings, Test, keep, one_of_each
from corrnet_abm.detection.red_flags.receipts import Receipts, extremes

FEWEST_SUMS, MOST_SUMS = 3, 12  # different ones. Those past the most add no evidence
AROUND = 1.3  # The payee's payments within this factor of the limit show what is usual.
CALENDAR_GAPS = [7, 14, *range(27, 35), *range(88, 95)]  # in days


def find(paid: Receipts) -> Findings:
    limits = rules.next_limit(paid.amount)
    members: Ints = np.flatnonzero(rules.is_just_under(paid.amount, limits))
    opens = (np.diff(paid.payee[members], prepend=-1) != 0) | (
        np.diff(limits[members], prepend=0) != 0
    )
    label: Ints = np.cumsum(opens) - 1
    sums = np.bincount(label, paid.opens_price[members])
    members, label = keep(members, label, sums >= FEWEST_SUMS)
    sums, size, one = sums[sums >= FEWEST_SUMS], np.bincount(label), one_of_each(members, label)

    start, stop = paid.between(paid.payee[one], limits[one] / AROUND, limits[one] * AROUND)
    by_chance = rules.JUST_UNDER / (2 * np.log(AROUND))  # the share of those that is just under
    excess = np.log(size / (by_chance * (stop - start + 2))) - 1 + by_chance
    # A steady amount can lie under a limit by luck, but it does not then press against it.
    low, high = extremes(label, paid.amount[members])
    pressing = np.minimum(2 * (high - low) / (limits[one] - low), 1)
    free = 1 - 0.8 * _share_by_calendar(label, paid.day[members], size)
    share = size / paid.count[paid.payee[one]]
    evidence = 2 * np.minimum(sums, MOST_SUMS) * excess * pressing * free * np.sqrt(share)
    return Findings(
        members,
        label,
        evidence + np.log(share),
        np.bincount(label, paid.amount[members]).astype(float),
    )


def _share_by_calendar(label: Ints, day: Ints, size: Ints) -> Floats:
    """By set: the share of payments that come a week, a month or a quarter after the last."""
    order = np.lexsort((day, label))
    is_regular = np.isin(np.diff(day[order]), CALENDAR_GAPS) & (np.diff(label[order]) == 0)
    return np.asarray(np.bincount(label[order][1:], is_regular, len(size)) / (size - 1))


def describe(paid: Receipts, members: Ints) -> str:
    amount = paid.amount[members]
    return (
        f"{len(amount):,} of its {paid.count[paid.payee[members[0]]]:,} payments were just under "
        f"{rules.next_limit(amount)[0]:,.10g} ({amount.min():,.2f} to {amount.max():,.2f}), "
        f"{paid.when(members)}."
    )


UNDER_A_LIMIT = Test(
    "under a limit",
    f"Different sums crowd into the last {rules.JUST_UNDER:.0%} below a round number, such as a "
    "limit for approval. At stake is their sum.",
    find,
    describe,
)
