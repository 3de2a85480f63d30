"""A payment made twice within days."""

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection import rules
from corrnet_abm.detection.red_flags.findings import (
    LEAST_EVIDENCE,
    Findings,
    Test,
    keep,
    one_of_each,
)
from corrnet_abm.detection.red_flags.receipts import Receipts, extremes

MOST_TIMES = 3  # More payments of one sum at once are a price list, or parts of a larger sum.
PRIOR_PAYMENTS, PRIOR_RATE = 100, 0.002  # what a small ledger is taken to have shown already
SIZE_ALLOWANCE = 0.7  # The doubles to expect of a payee grow as this power of its payments.
LARGE = 0.9  # a quantile of the ledger's payments
OTHER_DATES_SHOWN = 6


def find(paid: Receipts) -> Findings:
    times = np.bincount(paid.price)[paid.price]
    members = np.flatnonzero(times > 1)
    label = rules.repeats(paid.tie(members), paid.day[members], paid.amount[members])
    size, one = np.bincount(label), one_of_each(members, label)
    first, last = extremes(label, paid.day[members])
    price = paid.price[one]
    is_double = (size > 1) & (size <= MOST_TIMES)
    # A sum that comes in pairs time after time is how this payee is paid, as a weekly wage is.
    doubles = np.bincount(price, size > 1)[price]
    occasions = np.bincount(price)[price]
    is_habit = (doubles > 1) & (doubles >= 0.4 * occasions) | (size < occasions) & (
        last - first == 7
    )
    is_double &= ~is_habit

    one, size, same_day = one[is_double], size[is_double], (first == last)[is_double]
    others = times[one] - size
    rate = np.maximum(
        _usual_rate(paid, one, same_day), same_day * _rate_that_day(paid, one, same_day)
    )
    # Each other payment of that sum makes it likelier that two fall together by chance.
    chance = -np.expm1(
        -rate * paid.count[paid.payee[one]] ** SIZE_ALLOWANCE * (1 + others) * (size - 1)
    )
    evidence = -np.log(chance) / doubles[is_double] / np.sqrt(1 + others)
    # An auditor will want to see a large sum paid twice, however little that says of its payee.
    is_large = paid.amount[one] >= (np.quantile(paid.amount, LARGE) if len(one) else 0)
    evidence = np.maximum(evidence, LEAST_EVIDENCE * is_large)
    return Findings(*keep(members, label, is_double), evidence, paid.amount[one] * (size - 1))


def _usual_rate(paid: Receipts, doubled: Ints, same_day: Bools) -> Floats:
    """How often this ledger doubles a payment of that kind: round or not, with a day or not."""
    kind = rules.is_round(paid.amount) + 2 * paid.has_day
    way = 2 * kind[doubled] + same_day
    seen = np.bincount(kind)[kind[doubled]] + PRIOR_PAYMENTS
    rate = (np.bincount(way)[way] - 1 + PRIOR_RATE * PRIOR_PAYMENTS) / seen
    return np.asarray(rate * np.where(kind[doubled] % 2, 3, 1))


def _rate_that_day(paid: Receipts, doubled: Ints, same_day: Bools) -> Floats:
    """The share of that day's payments that came in pairs, as when a batch is listed twice."""
    day = paid.day[doubled] - paid.first_day
    _, which = np.unique(day << 32 | paid.payee[doubled], return_inverse=True)
    to_others = np.bincount(day, same_day)[day] - np.bincount(which, same_day)[which]
    return np.asarray(to_others / np.bincount(paid.day - paid.first_day)[day])


def describe(paid: Receipts, members: Ints) -> str:
    amount, times = paid.amount[members[0]], "twice" if len(members) == 2 else "three times"
    dates = paid.dates(members)
    when = paid.when(members) if len(dates) == 1 else f"({' and '.join(dates)})"
    same = np.arange(*np.searchsorted(paid.price, paid.price[members[0]] + np.arange(2)))
    others = paid.dates(np.setdiff1d(same, members))
    text = f"{amount:,.2f} was paid {times} {when}."
    if not others:
        return f"{text} That sum was paid at no other time."
    more = len(others) - OTHER_DATES_SHOWN
    shown = ", ".join(others[:OTHER_DATES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
    return f"{text} Other dates of the same sum: {shown}."


TWICE = Test(
    "paid twice",
    f"The same sum went from one payer to one payee again within {rules.REPEAT_DAYS} days, and was "
    "not reversed. At stake is the repeat.",
    find,
    describe,
    weight=1.3,  # It has the fewest innocent causes.
)
