"""The record of a run's payments, and the tables that are made from it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Ints
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.randomness import Process, process_key
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.parameters import Monitor
from corrnet_abm.simulation.everyday import Economy
from corrnet_abm.simulation.payments import (
    CENTS,
    PAYEE,
    PAYER,
    PERIOD,
    SCANDAL,
    Settlement,
    catch,
    false_alarms,
    in_ledger_order,
    post,
    together,
)
from corrnet_abm.simulation.population import Population

BATCH_ROWS = 1_000_000


class Books:
    def __init__(self, scenario: Scenario, population: Population, seed: int) -> None:
        self._population = population
        self._economy = Economy(scenario.everyday, population, seed)
        self._key = process_key(seed, Process.MONITOR)
        self._net_cents = np.zeros((scenario.periods, population.people), np.int64)
        self._flagged: list[Ints] = []  # by period, in ledger order; filled on demand
        self.settlements: list[Settlement] = []

    def settle(self, illicit: Ints, monitor: Monitor) -> Settlement:
        """Close the next period: its illicit payments and its lawful ones pass the monitor."""
        period, rate = len(self.settlements) + 1, monitor.false_alarm_rate
        caught = catch(illicit, self._key, monitor.sensitivity)
        alarms = self._economy.payments(period, self._alarms(period, rate))
        post(self._net_cents[period - 1], illicit.compress(caught, axis=1))
        post(self._net_cents[period - 1], alarms)
        self.settlements.append(Settlement(illicit, caught, alarms, rate))
        return self.settlements[-1]

    def _alarms(self, period: int, rate: float) -> Ints:
        return false_alarms(self._economy.per_period, self._key, period, rate)

    def history(self, agent: int) -> pd.Series:
        return pd.Series(self._net_cents[: len(self.settlements), agent - 1] / 100, self._periods())

    def _periods(self) -> pd.Index:
        return pd.RangeIndex(1, len(self.settlements) + 1, name="period")

    def ledger(self) -> Ledger:
        """The flagged payments, among the agents that have any."""
        unsorted = self.settlements[len(self._flagged) :]
        self._flagged += [in_ledger_order(settlement.flagged()) for settlement in unsorted]
        flagged = together(self._flagged)
        present = np.zeros(self._population.size + 1, bool)
        present[flagged[PAYER]] = present[flagged[PAYEE]] = True
        ids, position = np.flatnonzero(present), np.cumsum(present, dtype=np.int32) - 1
        return Ledger(
            agents=pd.Index(ids),
            periods=self._periods(),
            period=(flagged[PERIOD] - 1).astype(np.int32),
            payer=position[flagged[PAYER]],
            payee=position[flagged[PAYEE]],
            amount=flagged[CENTS] / 100,
            is_institution=ids > self._population.people,
        )

    def counterparties(self, agent: int) -> pd.DataFrame:
        """By `agent`, busiest first: flagged payments with this one, and the net sum paid to it."""
        flagged = together(settlement.flagged() for settlement in self.settlements)
        own = flagged[:, (flagged[[PAYER, PAYEE]] == agent).any(axis=0)]
        net = pd.Series(np.where(own[PAYEE] == agent, 1, -1) * own[CENTS] / 100)
        table = net.groupby(own[PAYER] + own[PAYEE] - agent).agg(payments="size", net="sum")
        return table.rename_axis("agent").sort_values("payments", ascending=False, kind="stable")

    def illicit(self) -> Ints:
        return together(settlement.illicit for settlement in self.settlements)

    def payments(self, first: int = 1, last: int | None = None) -> pd.DataFrame:
        """Every payment from one period to another: period, payer, payee, amount, illicit,
        flagged, and scandal (0 if lawful)."""
        settlements, lawful = self.settlements[first - 1 : last], self._economy.per_period
        count = sum(lawful + len(settlement.caught) for settlement in settlements)
        rows, amount = np.empty((5, count), np.int32), np.empty(count)
        flagged, at = np.zeros(count, bool), 0
        for period, settlement in enumerate(settlements, first):
            flagged[at:][self._alarms(period, settlement.false_alarm_rate)] = True
            flagged[at + lawful :][: len(settlement.caught)] = settlement.caught
            for part in (self._economy.payments(period), settlement.illicit):
                span = slice(at, at := at + part.shape[1])
                rows[:CENTS, span], rows[SCANDAL, span] = part[:CENTS], part[SCANDAL]
                np.divide(part[CENTS], 100, out=amount[span])
        columns = {"period": rows[PERIOD], "payer": rows[PAYER], "payee": rows[PAYEE]}
        truth = {"illicit": rows[SCANDAL] > 0, "flagged": flagged, "scandal": rows[SCANDAL]}
        return pd.DataFrame(columns | {"amount": amount} | truth, copy=False)

    def payment_batches(self, last: int) -> Iterator[pd.DataFrame]:
        """`payments` up to a period, in batches, for runs whose payments do not fit in memory."""
        periods = max(BATCH_ROWS // max(self._economy.per_period, self._population.people), 1)
        for first in range(1, max(last, 1) + 1, periods):
            yield self.payments(first, min(first + periods - 1, last))
