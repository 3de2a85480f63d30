"""The payments that the tests look at: those to people, less the ones that were reversed."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from pandas.util import hash_array

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.ledger.ledger import Ledger

MONTH = 30  # in days. A numbered period is taken for one


@dataclass(frozen=True, eq=False)
class Receipts:
    """In order of payee and then of amount. Every amount is above zero."""

    ledger: Ledger
    position: Ints  # in the ledger
    payee: Ints
    amount: Floats
    day: Ints  # Where the day is not known, the first of its period
    has_day: Bools
    first_day: int  # of the whole ledger
    last_day: int

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        day, has_day = _days(ledger)
        amount = ledger.amount.round(6) * ledger.usual_sign
        is_kept = (amount > 0) & ~ledger.is_institution[ledger.payee]
        kept = np.flatnonzero(is_kept & ~_reversed(ledger, amount, day))
        kept = kept[np.argsort(amount[kept])]
        at = kept[stable_order(ledger.payee[kept])]
        ends = (int(day.min()), int(day.max())) if len(day) else (0, 0)
        return cls(ledger, at, ledger.payee[at], amount[at], day[at], has_day[at], *ends)

    def tie(self, some: Ints) -> Ints:
        """A number for each payer and payee. Payments with no day share one only in a period."""
        ledger, at = self.ledger, self.position[some]
        pair = ledger.payee[at].astype(np.int64) * len(ledger.agents)
        pair += 0 if ledger.payer is None else ledger.payer[at]
        period = np.where(self.has_day[some], 0, ledger.period[at] + 1)
        return np.asarray(pair * (len(ledger.periods) + 1) + period)

    @cached_property
    def opens_price(self) -> Bools:
        """Whether a payment is the first in the order with its price: its payee and amount."""
        return np.asarray(
            (np.diff(self.payee, prepend=-1) != 0) | (np.diff(self.amount, prepend=0) != 0)
        )

    @cached_property
    def price(self) -> Ints:
        return np.asarray(np.cumsum(self.opens_price) - 1)

    @cached_property
    def count(self) -> Ints:
        """By agent: the number of payments received."""
        return np.bincount(self.payee, minlength=len(self.ledger.agents))

    @cached_property
    def prices(self) -> Ints:
        """By agent: the number of different amounts received."""
        return np.bincount(self.payee[self.opens_price], minlength=len(self.ledger.agents))

    @cached_property
    def life(self) -> tuple[Ints, Ints]:
        """By agent: the days of the first and the last payment received."""
        return extremes(self.payee, self.day, len(self.ledger.agents))

    @cached_property
    def _sizes(self) -> Ints:
        return _size_key(self.payee, self.amount)

    def between(self, payee: Ints, low: Floats, high: Floats) -> tuple[Ints, Ints]:
        """Where each payee's payments from `low` to `high` start and stop in the order."""
        start = np.searchsorted(self._sizes, _size_key(payee, low))
        return start, np.searchsorted(self._sizes, _size_key(payee, high), "right")

    def dates(self, some: Ints) -> list[str]:
        """The different dates of some payments, in order. A period stands in for an unknown day."""
        some = some[np.unique(2 * self.day[some] + self.has_day[some], return_index=True)[1]]
        return [self._date(payment) for payment in some]

    def when(self, some: Ints) -> str:
        """Such as "on 2010-11-22", "in period 4" or "from 2010-05 to 2010-06-03"."""
        first, last = (self._date(some[at(self.day[some])]) for at in (np.argmin, np.argmax))
        if first != last:
            return f"from {first} to {last}"
        return f"{'on' if self.has_day[some[0]] else 'in'} {first}"

    def _date(self, payment: int) -> str:
        if self.has_day[payment]:
            return str(np.datetime64(int(self.day[payment]), "D"))
        period = self.ledger.periods[self.ledger.period[self.position[payment]]]
        return str(period) if isinstance(period, pd.Period) else f"period {period}"


def stable_order(labels: Ints) -> Ints:
    """As a stable `argsort` of numbers from 0, but several times as fast."""
    return np.asarray(np.sort(labels.astype(np.int64) << 32 | np.arange(len(labels))) & 0xFFFFFFFF)


def extremes[A: (Ints, Floats)](label: Ints, values: A, labels: int = 0) -> tuple[A, A]:
    """By label: the least and the greatest value."""
    least = np.zeros(max(labels, label.max(initial=-1) + 1), values.dtype)
    least[label] = values
    greatest = least.copy()
    np.minimum.at(least, label, values)
    np.maximum.at(greatest, label, values)
    return least, greatest


def _size_key(payee: Ints, amount: Floats) -> Ints:
    """One number that sorts as payee and then amount do."""
    return np.asarray(
        (payee.astype(np.int64) << 32) + ((np.log(amount) + 50) * 1e7).astype(np.int64)
    )


def _days(ledger: Ledger) -> tuple[Ints, Bools]:
    starts = np.arange(len(ledger.periods)) * MONTH
    if isinstance(ledger.periods, pd.PeriodIndex):
        starts = ledger.periods.asfreq("D", "start").asi8
    if ledger.date is None:
        return starts[ledger.period], np.zeros(len(ledger.period), bool)
    has_day = ~np.isnat(ledger.date)
    days = ledger.date.astype("datetime64[D]").view(np.int64)
    return np.where(has_day, days, starts[ledger.period]), has_day


def _reversed(ledger: Ledger, amount: Floats, day: Ints) -> Bools:
    """Payments that are undone by the same sum, as a refund or paid the other way."""
    payee = ledger.payee.astype(np.int64)
    payer = np.full_like(payee, -1) if ledger.payer is None else ledger.payer.astype(np.int64)
    way = np.sign(amount) * np.where(payer <= payee, 1, -1)
    pair = np.minimum(payer, payee) * len(ledger.agents) + np.maximum(payer, payee)
    key = hash_array(hash_array(np.abs(amount)) ^ pair.view(np.uint64))
    is_reversed = np.zeros(len(key), bool)
    keys = np.sort(key & ~np.uint64(1) | (way > 0))
    both_ways = keys[1:][(keys[1:] ^ keys[:-1]) == 1] >> np.uint64(1)
    if len(both_ways):
        some = np.flatnonzero(pd.Index(key >> np.uint64(1)).isin(both_ways))
        group = np.unique(key[some], return_inverse=True)[1]
        undoes = way[some] != np.where(np.bincount(group, way[some]) < 0, -1, 1)[group]
        order = np.lexsort((undoes, day[some], group))
        is_reversed[some[order]] = _cancel(group[order], undoes[order])
    return is_reversed


@kernel
def _cancel(group: Ints, undoes: Bools) -> Bools:
    """A reversal cancels the last payment of its group that still stands, or else the next one."""
    cancelled, standing, count = np.zeros(len(group), np.bool_), np.empty(len(group), np.int64), 0
    for payment in range(len(group)):
        last = standing[count - 1] if count else payment
        if group[last] == group[payment] and undoes[last] != undoes[payment]:
            cancelled[last] = cancelled[payment] = True
            count -= 1
        else:
            standing[count] = payment
            count += 1
    return cancelled
