"""Which payments reach the ledger."""

from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.detection import rules
from corrnet_abm.randomness import Process, process_key, subkey
from corrnet_abm.simulation.payments import DAY, Payments, luck_of

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

NEW_PAYEE_SHARE = 0.5  # A payment to a new payee is flagged from this share of a large sum.


class Monitor:
    """A subclass defines `flags`. This one does what `monitor.kind` says."""

    def __init__(self, model: "CorruptionModel") -> None:
        self.model = model
        self._key = process_key(model.seed, Process.MONITOR)
        # The ties that the rules have seen, sorted, and the day of each one's first payment.
        self._ties, self._first_days = np.zeros(1, np.int64), np.zeros(1, np.int64)

    def flags(self, payments: Payments) -> Bools:
        """For each of this period's payments, whether it reaches the ledger."""
        kind = self.model.settings.monitor.kind
        if kind == "none":
            return np.ones(len(payments), bool)
        return self._informed(payments) if kind == "informed" else self._by_rules(payments)

    def _informed(self, payments: Payments) -> Bools:
        settings = self.model.settings.monitor
        chance = np.where(payments.illicit, settings.sensitivity, settings.false_alarm_rate)
        return luck_of(payments.table, subkey(self._key, self.model.period)) < chance

    def _by_rules(self, payments: Payments) -> Bools:
        tie = payments.payer * (self.model.population.size + 1) + payments.payee
        day, amount = payments.table[DAY], payments.cents / 100
        large = self.model.settings.flows.reporting_threshold
        same, alike = rules.repeats(tie, day, amount), rules.parts(tie, day, amount)
        is_new = rules.is_new(day, self._first_day_of(tie, day))
        return np.asarray(
            (np.bincount(alike, amount)[alike] >= large)  # whole, or split into parts
            | (np.bincount(same)[same] > 1)
            | rules.is_round(amount)
            | is_new & (amount >= NEW_PAYEE_SHARE * large)
        )

    def _first_day_of(self, tie: Ints, day: Ints) -> Ints:
        by_day = np.argsort(day, kind="stable")
        ties, first, which = np.unique(tie[by_day], return_index=True, return_inverse=True)
        places = np.searchsorted(self._ties, ties, side="right")
        is_new = self._ties[places - 1] != ties
        first_days = np.where(is_new, day[by_day[first]], self._first_days[places - 1])
        self._ties = np.insert(self._ties, places[is_new], ties[is_new])
        self._first_days = np.insert(self._first_days, places[is_new], first_days[is_new])
        found = np.empty_like(day)
        found[by_day] = first_days[which]
        return found
