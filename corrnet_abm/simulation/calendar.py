"""Each payment's date and its place among the rows. Neither depends on whether it is lawful."""

from functools import cache

import numpy as np

from corrnet_abm.compiled import Ints, kernel
from corrnet_abm.randomness import subkey
from corrnet_abm.simulation.payments import CENTS, DAY, PAYEE, PAYER, luck_of

FIRST_MONTH = np.datetime64("2001-01")
# A sorting key holds, from its top: the day of the month, a hash of the payment, and its position.
HASH_BITS, POSITION_BITS = 28, 30


@cache
def working_days(period: int) -> Ints:
    """A period is a month. These are its weekdays, counted from 1970."""
    start, stop = FIRST_MONTH + np.array([period - 1, period], "timedelta64[M]")
    days = np.arange(start, stop, dtype="datetime64[D]")
    return days[np.is_busday(days)].astype(np.int64)


@kernel
def set_dates(table: Ints, days: Ints, key: int) -> None:
    for at, luck in enumerate(luck_of(table, key)):
        table[DAY, at] = days[int(luck * len(days))]


def booking_order(table: Ints, period: int) -> Ints:
    """One period's payments by date, and within a day in an order that is as good as random."""
    keys = _sorting_keys(table, working_days(period)[0])
    keys.sort()
    return np.asarray(keys & (2**POSITION_BITS - 1))


@kernel
def _sorting_keys(table: Ints, first_day: int) -> Ints:
    keys = np.empty(table.shape[1], np.int64)
    for at in range(len(keys)):
        mark = subkey(subkey(table[PAYER, at], table[PAYEE, at]), table[CENTS, at]) % 2**HASH_BITS
        keys[at] = ((table[DAY, at] - first_day) * 2**HASH_BITS + mark) * 2**POSITION_BITS + at
    return keys
