"""The record of a run's payments, and the tables that are made from it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.randomness import Process, process_key, subkey
from corrnet_abm.simulation.calendar import booking_order, set_dates, working_days
from corrnet_abm.simulation.payments import CENTS, DAY, PAYEE, PAYER, SCHEME, Payments
from corrnet_abm.simulation.population import Population

BATCH_ROWS = 1_000_000
# Past this many payments, lawful ones that can be drawn again are not held.
MOST_HELD = 5_000_000
MILLISECONDS_A_DAY = 86_400_000


class Entry(NamedTuple):
    """What is kept of a period."""

    size: int
    everything: Payments | None  # the lawful payments, and then the illicit ones
    flags: NDArray[np.uint8]  # one bit for each of those
    illicit: Payments
    flagged: Payments  # in booking order


class Columns(NamedTuple):
    period: Ints
    payer: Ints
    payee: Ints
    amount: Floats
    illicit: Bools
    flagged: Bools
    scandal: Ints
    date: Ints  # in milliseconds


class Books:
    def __init__(
        self,
        periods: int,
        population: Population,
        seed: int,
        draw_again: Callable[[int], Payments] | None,
    ) -> None:
        """`draw_again` gives a past period's lawful payments, where the economy can do that."""
        self._population, self._draw_again = population, draw_again
        self._key = process_key(seed, Process.DATES)
        self._net_cents = np.zeros((periods, population.people), np.int64)
        self._entries: list[Entry] = []
        self.n_payments = self.n_flagged = self.cents_diverted = 0

    @property
    def n_periods(self) -> int:
        """How many are settled."""
        return len(self._entries)

    @property
    def periods(self) -> pd.Index:
        return pd.RangeIndex(1, self.n_periods + 1, name="period")

    def settle(
        self, lawful: Payments, illicit: Payments, monitor: Callable[[Payments], Bools]
    ) -> None:
        """Close the next period: date its payments, and pass them by the monitor."""
        period, population = self.n_periods + 1, self._population
        if not (isinstance(lawful, Payments) and _are_ids(lawful.table, population.size)):
            raise InputError(f"An economy must give Payments among ids 1 to {population.size:,}.")
        payments = self._dated(lawful, illicit, period)
        flags = np.asarray(monitor(payments))
        if flags.shape != (len(payments),) or flags.dtype != bool:
            raise InputError("A monitor must give an array with True or False for each payment.")
        chosen = payments.table.take(np.flatnonzero(flags), axis=1)
        flagged = Payments(chosen.take(booking_order(chosen, period), axis=1))
        _post(self._net_cents[period - 1], flagged.table)
        self.n_payments += len(payments)
        self.n_flagged += len(flagged)
        self.cents_diverted += _paid_by(illicit.table, population.first_body, population.bodies)
        held = payments if self.n_payments <= MOST_HELD or not self._draw_again else None
        self._entries.append(Entry(len(payments), held, np.packbits(flags), illicit, flagged))

    def _dated(self, lawful: Payments, illicit: Payments, period: int) -> Payments:
        payments = Payments.together([lawful, illicit])
        set_dates(payments.table, working_days(period), subkey(self._key, period))
        return payments

    def history(self, agent: int) -> pd.Series:
        return pd.Series(self._net_cents[: self.n_periods, agent - 1] / 100, self.periods)

    def flagged(self) -> Payments:
        """The ledger's payments, in its order, with their truth."""
        return Payments.together(entry.flagged for entry in self._entries)

    def illicit(self) -> Payments:
        return Payments.together(entry.illicit for entry in self._entries)

    def ledger(self) -> Ledger:
        """The flagged payments, among the agents that have any."""
        flagged, counts = self.flagged(), [len(entry.flagged) for entry in self._entries]
        present = np.zeros(self._population.size + 1, bool)
        present[flagged.payer] = present[flagged.payee] = True
        ids, position = np.flatnonzero(present), np.cumsum(present, dtype=np.int32) - 1
        return Ledger(
            agents=pd.Index(ids),
            periods=self.periods,
            period=np.repeat(np.arange(len(counts), dtype=np.int32), counts),
            payer=position[flagged.payer],
            payee=position[flagged.payee],
            amount=flagged.cents / 100,
            is_institution=ids > self._population.people,
            date=flagged.date.copy(),
        )

    def counterparties(self, agent: int) -> pd.DataFrame:
        """By `agent`, busiest first: flagged payments with this one, and the net sum paid to it."""
        flagged = self.flagged()
        own = flagged.where((flagged.payer == agent) | (flagged.payee == agent))
        net = pd.Series(np.where(own.payee == agent, 1, -1) * own.cents / 100)
        table = net.groupby(own.payer + own.payee - agent).agg(payments="size", net="sum")
        return table.rename_axis("agent").sort_values("payments", ascending=False, kind="stable")

    def payments(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """Every payment from one period to another, in order of date."""
        entries = self._entries[first - 1 : last]
        count, at = sum(entry.size for entry in entries), 0
        kinds = (np.int32, np.int32, np.int32, float, bool, bool, np.int32, np.int64)
        columns = Columns(*(np.empty(count, kind) for kind in kinds))
        for period, entry in enumerate(entries, first):
            payments = entry.everything
            if payments is None:
                assert self._draw_again
                payments = self._dated(self._draw_again(period), entry.illicit, period)
            order = booking_order(payments.table, period)
            _fill(columns, at, period, payments.table, np.unpackbits(entry.flags), order)
            at += entry.size
        dates = {"date": columns.date.view("datetime64[ms]")}
        return pd.DataFrame(columns._asdict() | dates, copy=False)

    def payment_batches(self, last: int) -> Iterator[pd.DataFrame]:
        """`payments` up to a period, in batches, for runs whose payments do not fit in memory."""
        busiest = max((entry.size for entry in self._entries[:last]), default=0)
        periods = max(BATCH_ROWS // (busiest + 1), 1)
        for first in range(1, max(last, 1) + 1, periods):
            yield self.payments(first, min(first + periods - 1, last))


@kernel
def _are_ids(table: Ints, highest: int) -> bool:
    faults = 0
    for side in (PAYER, PAYEE):
        for at in range(table.shape[1]):
            faults += (table[side, at] < 1) | (table[side, at] > highest)
    return faults == 0


@kernel
def _paid_by(table: Ints, first_id: int, count: int) -> int:
    cents = 0
    for at in range(table.shape[1]):
        cents += table[CENTS, at] * (first_id <= table[PAYER, at] < first_id + count)
    return cents


@kernel
def _post(net_cents: Ints, table: Ints) -> None:
    """Add payments to a row of net sums by person. Institutions' ids lie past its end."""
    for at in range(table.shape[1]):
        if table[PAYEE, at] <= len(net_cents):
            net_cents[table[PAYEE, at] - 1] += table[CENTS, at]
        if table[PAYER, at] <= len(net_cents):
            net_cents[table[PAYER, at] - 1] -= table[CENTS, at]


@kernel
def _fill(columns: Columns, start: int, period: int, table: Ints, flags: Ints, order: Ints) -> None:
    for row, at in enumerate(order, start):
        columns.period[row] = period
        columns.payer[row], columns.payee[row] = table[PAYER, at], table[PAYEE, at]
        columns.amount[row] = table[CENTS, at] / 100
        columns.illicit[row], columns.flagged[row] = table[SCHEME, at] > 0, flags[at]
        columns.scandal[row] = max(table[SCHEME, at], 0)
        columns.date[row] = table[DAY, at] * MILLISECONDS_A_DAY
