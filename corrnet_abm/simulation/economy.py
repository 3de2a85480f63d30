"""Lawful payments: people's everyday ones, and those of look-alike projects."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.randomness import Process, process_key, subkey, uniform
from corrnet_abm.simulation.everyday import EverydayLife
from corrnet_abm.simulation.payments import Payments
from corrnet_abm.simulation.projects import Project, own_fees, shared_income
from corrnet_abm.simulation.scheme import SHARING

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class Economy:
    """A subclass defines `payments`, and may add to those that this one gives."""

    def __init__(self, model: "CorruptionModel") -> None:
        self.model = model
        self.projects: list[Project] = []
        self._everyday = EverydayLife(model.parameters.everyday, model.population, model.seed)
        by_period: dict[int, list[Payments]] = defaultdict(list)
        for key, opened, members, returning in self._teams():
            for period, payments in enumerate(self._start(key, opened, members, returning), opened):
                by_period[period].append(payments)
        self._of_projects = {period: Payments.together(each) for period, each in by_period.items()}

    def payments(self, period: int) -> Payments:
        """The lawful payments of a period."""
        everyday = self._everyday.payments(period)
        if period not in self._of_projects:
            return everyday
        return Payments.together([everyday, self._of_projects[period]])

    def _teams(self) -> Iterator[tuple[int, int, Ints, Bools]]:
        """Each project's key, first period and members, and which of them were in one before.

        Members are drawn from everyone, so offenders are in projects as often as anyone.
        """
        model, per_scandal = self.model, self.model.parameters.everyday.lookalikes
        for copy in range(math.ceil(per_scandal)):
            key = subkey(process_key(model.seed, Process.PROJECTS), copy)
            network, opened = model.recruitment.likeness(key)
            rng = np.random.default_rng(key)
            cast = np.resize(rng.permutation(model.population.people) + 1, network.n_people)
            members, returning = cast[network.seat_person], ~network.is_first_seat
            for at in np.flatnonzero(rng.random(len(opened)) < per_scandal - copy).tolist():
                seats = slice(network.starts[at], network.starts[at + 1])
                yield subkey(key, at), int(opened[at]), members[seats], returning[seats]

    def _start(self, key: int, opened: int, members: Ints, returning: Bools) -> list[Payments]:
        scenario, number = self.model.parameters, len(self.projects) + 1
        scheme = self.model.schemes.draw(key, len(members), opened)
        order = scheme.roles(np.arange(len(members)), returning)
        shares = uniform(key, SHARING) < scenario.everyday.sharing_share
        self.projects.append(
            Project(number, opened, opened + scheme.life - 1, members[order], shares)
        )
        take, legs = (shared_income if shares else own_fees)(scheme, order, scenario.flows)
        return scheme.payments(-number, members[order], take, legs)
