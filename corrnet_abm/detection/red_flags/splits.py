"""A sum split into near-equal parts."""

import numpy as np

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.detection import rules
from corrnet_abm.detection.red_flags.findings import Findings, Test, keep, one_of_each
from corrnet_abm.detection.red_flags.receipts import MONTH, Receipts, extremes

FEWEST_PARTS, MOST_PARTS = 3, 8  # Parts past the most add no evidence.
NEAR = 1 + rules.SPLIT_TOLERANCE
SAME_SUM_WORTH = 0.25  # of a part whose sum is new to the payee, since fixed prices are common


def find(paid: Receipts) -> Findings:
    members = _with_near_amounts(paid)
    label = rules.parts(paid.tie(members), paid.day[members], paid.amount[members])
    members, label = keep(members, label, np.bincount(label) >= FEWEST_PARTS)
    amount, day = paid.amount[members], paid.day[members]
    size, total = np.bincount(label), np.bincount(label, amount).astype(float)
    payee = paid.payee[one_of_each(members, label)]
    times = np.bincount(paid.price)[paid.price[members]]
    parts = np.bincount(label, np.where(times == 1, 1, SAME_SUM_WORTH))

    # How close the parts are in size and in time, and whether they keep under a limit.
    mean = total / size
    spread = np.bincount(label, np.abs(amount - mean[label])) / total
    days = np.bincount(label, np.abs(day - (np.bincount(label, day) / size)[label])) / size
    days = np.where(paid.has_day[one_of_each(members, label)], days, MONTH / 8)
    largest = extremes(label, amount)[1]
    closeness = (
        np.log(0.2 / (spread + 0.02))
        + np.log(12 / (days + 3))
        + 1.5 * rules.is_just_under(largest, rules.next_limit(largest))
    )
    unusual = np.clip(1 - _usual_parts(paid, payee, mean, size) / (size - 1), 0, 1) ** 2
    # Among a crowd of other invoices, some are bound to be alike, and to be so again and again.
    unusual *= np.sqrt(size / _paid_meanwhile(paid, payee, *extremes(label, day)))
    unusual /= np.sqrt(np.maximum(np.bincount(payee)[payee] / 4, 1))
    evidence = unusual * (np.minimum(parts, MOST_PARTS) - 0.5) * closeness
    return Findings(members, label, evidence - np.log(paid.count[payee] / size), total)


def _with_near_amounts(paid: Receipts) -> Ints:
    """The payments that could be parts at all, which spares sorting the others by date."""
    gap = FEWEST_PARTS - 1
    is_run = (paid.payee[gap:] == paid.payee[:-gap]) & (
        paid.amount[gap:] <= 1.25 * paid.amount[:-gap]
    )
    could_be = np.zeros(len(paid.amount), bool)
    for step in range(FEWEST_PARTS):
        could_be[np.flatnonzero(is_run) + step] = True
    return np.flatnonzero(could_be)


def _usual_parts(paid: Receipts, payee: Ints, mean: Floats, size: Ints) -> Floats:
    """How many payments of about that size the payee gets in another month."""
    start, stop = paid.between(payee, mean / NEAR**2, mean * NEAR**2)
    first, last = paid.life
    months = np.maximum((last - first)[payee] / MONTH, 1)
    is_brief = months < 6  # too brief to have shown a habit
    months = np.where(is_brief, np.clip((paid.last_day - paid.first_day) / MONTH, 1, 6), months)
    return np.asarray(np.maximum(stop - start - size, 0) / months)


def _paid_meanwhile(paid: Receipts, payee: Ints, first: Ints, last: Ints) -> Ints:
    """How many payments of any size each payee got from a first day to a last."""
    times = np.sort((paid.payee.astype(np.int64) << 32) + paid.day)
    start = payee.astype(np.int64) << 32
    return np.searchsorted(times, start + last, "right") - np.searchsorted(times, start + first)


def describe(paid: Receipts, members: Ints) -> str:
    amount = paid.amount[members]
    low, high, limit = amount.min(), amount.max(), rules.next_limit(amount).max(keepdims=True)
    parts = f"near-equal parts of {low:,.2f} to {high:,.2f}"
    if low == high:
        parts = f"equal parts of {low:,.2f}"
    under = f", each under {limit[0]:,.10g}" if rules.is_just_under(amount, limit).any() else ""
    return (
        f"{amount.sum():,.2f} was split into {len(amount):,} {parts}{under}, {paid.when(members)}."
    )


SPLIT = Test(
    "split",
    f"{FEWEST_PARTS} or more payments within {rules.SPLIT_DAYS} days and "
    f"{rules.SPLIT_TOLERANCE:.0%} of each other, which is more than this payee usually gets. "
    "At stake is their sum.",
    find,
    describe,
)
