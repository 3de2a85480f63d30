"""Payments as arrays, and the monitor that flags some of them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Ints, kernel
from corrnet_abm.randomness import subkey, uniform

# Payments are held as one array of whole numbers with these rows. SCANDAL is 0 for lawful ones.
PERIOD, PAYER, PAYEE, CENTS, SCANDAL = range(5)
NO_PAYMENTS: Ints = np.empty((5, 0), np.int64)


class Settlement(NamedTuple):
    """What a model keeps of a period. Unflagged lawful payments are drawn again on demand."""

    illicit: Ints
    caught: Bools  # by illicit payment: whether it was flagged
    false_alarms: Ints
    false_alarm_rate: float

    def flagged(self) -> Ints:
        return together([self.illicit[:, self.caught], self.false_alarms])


def together(parts: Iterable[Ints]) -> Ints:
    return np.concatenate([NO_PAYMENTS, *parts], axis=1)


def in_ledger_order(payments: Ints) -> Ints:
    """One period's payments by payer, payee and amount, so that their order tells nothing."""
    return payments[:, np.lexsort((payments[CENTS], payments[PAYER] << 32 | payments[PAYEE]))]


@kernel
def catch(illicit: Ints, key: int, sensitivity: float) -> Bools:
    """Which of a period's illicit payments are flagged. A scandal's draws are its own."""
    caught = np.empty(illicit.shape[1], np.bool_)
    position = 0
    for at in range(len(caught)):
        position = position + 1 if at and illicit[SCANDAL, at] == illicit[SCANDAL, at - 1] else 0
        draws = subkey(subkey(key, illicit[SCANDAL, at]), illicit[PERIOD, at])
        caught[at] = uniform(draws, position) < sensitivity
    return caught


@kernel
def false_alarms(count: int, key: int, period: int, rate: float) -> Ints:
    """Which of a period's `count` lawful payments are flagged, by position."""
    draws = subkey(subkey(key, 0), period)
    flagged, found = np.empty(count + 1, np.int64), 0
    for at in range(count):
        flagged[found] = at
        found += uniform(draws, at) < rate
    return flagged[:found]


@kernel
def post(net_cents: Ints, payments: Ints) -> None:
    """Add payments to a row of net sums by person. Institutions' ids lie past its end."""
    for at in range(payments.shape[1]):
        if payments[PAYEE, at] <= len(net_cents):
            net_cents[payments[PAYEE, at] - 1] += payments[CENTS, at]
        if payments[PAYER, at] <= len(net_cents):
            net_cents[payments[PAYER, at] - 1] -= payments[CENTS, at]
