"""A new payee who is soon paid a lot."""

import numpy as np
from scipy.special import stdtr

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection import rules
from corrnet_abm.detection.red_flags.findings import Findings, Test, keep
from corrnet_abm.detection.red_flags.receipts import Receipts, extremes

EARLY_DAYS = 2 * rules.NEW_DAYS  # long enough to show growth
NOISE, NOISE_WEIGHT = 0.3, 2  # the scatter of log sums to expect, and for how many sums it counts


def find(paid: Receipts) -> Findings:
    first_day = paid.life[0]
    early = np.flatnonzero(rules.is_new(paid.day, first_day[paid.payee], EARLY_DAYS))
    money = np.bincount(paid.payee[early], paid.amount[early], len(paid.count)).astype(float)
    # Whoever is paid near the ledger's start may well have been paid before it.
    run_in = np.clip((paid.last_day - paid.first_day) // 4, 32, rules.NEW_DAYS)
    is_kept = (paid.count > 0) & ~rules.is_new(first_day, np.array(paid.first_day), run_in)
    size = _size(money, paid.count > 0)
    is_kept &= size > np.log(2)
    members, label = keep(early, paid.payee[early], is_kept)
    amount, day = paid.amount[members], paid.day[members]
    month: Ints = day.astype("datetime64[D]").astype("datetime64[M]").view(np.int64)
    if not paid.has_day.any():
        month = day
    growth = np.maximum(_growth(label, day, amount), _growth(label, month, amount))
    evidence = size[is_kept] + 2 * growth - 4
    return Findings(members, label, evidence, money[is_kept])


def _size(money: Floats, is_payee: Bools) -> Floats:
    """Minus the log of the share of payees who start with as much, by a logistic law for logs."""
    logs: Floats = np.log(np.where(is_payee, money, 1))
    if not is_payee.any():
        return logs
    middle, high = np.quantile(logs[is_payee], [0.5, 0.9])
    return np.asarray(np.logaddexp(0, (logs - middle) / max((high - middle) / np.log(9), 0.5)))


def _growth(label: Ints, time: Ints, amount: Floats) -> Floats:
    """By label: minus the log of the chance of so steady a rise in the sums paid at each time."""
    time = time - extremes(label, time)[0][label]
    keys, which = np.unique(label.astype(np.int64) << 32 | time, return_inverse=True)
    label, x, y = keys >> 32, keys & 0xFFFFFFFF, np.log(np.bincount(which, amount))
    points = np.bincount(label)
    x, y = (each - (np.bincount(label, each) / points)[label] for each in (x, y))
    xx, xy, yy = (np.bincount(label, product) for product in (x * x, x * y, y * y))
    rise = xy / np.sqrt(np.maximum(xx, 1e-9))
    freedom = np.maximum(points - 2, 0) + NOISE_WEIGHT
    scatter = np.sqrt((yy - rise**2 + NOISE_WEIGHT * NOISE**2) / freedom)
    chance = np.maximum(2 * stdtr(freedom, -rise / scatter), 1e-12)
    return np.where(points > 2, np.maximum(-np.log(chance), 0), 0)


def describe(paid: Receipts, members: Ints) -> str:
    day, amount = paid.day[members], paid.amount[members]
    first, last = amount[day == day.min()].sum(), amount[day == day.max()].sum()
    payments = f"{len(amount):,} payments" if len(amount) > 1 else "one payment"
    rise = f", growing from {first:,.2f} to {last:,.2f}" if last > 2 * first else ""
    return (
        f"A new payee was soon paid {amount.sum():,.2f}, in {payments} {paid.when(members)}{rise}."
    )


NEW_PAYEE = Test(
    "new payee",
    f"A payee who is absent from the start of the ledger got far more in its first {EARLY_DAYS} "
    "days than others do, or fast-growing sums. At stake is what it got in them.",
    find,
    describe,
)
