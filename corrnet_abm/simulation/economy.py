"""Lawful payments: people's everyday ones, and those of look-alike projects."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.randomness import Process, process_key, uniform
from corrnet_abm.simulation.everyday import EverydayLife
from corrnet_abm.simulation.payments import Payments
from corrnet_abm.simulation.projects import Project, Team, enact, teams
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
        scenario = model.parameters
        for number, team in enumerate(self._teams(), 1):
            scheme = model.scheme_maker.draw(team.key, len(team.members), team.opened)
            shares = uniform(team.key, SHARING) < scenario.everyday.sharing_share
            members, by_age = enact(scheme, -number, team, shares, scenario.flows)
            closed = team.opened + scheme.life - 1
            self.projects.append(Project(number, team.opened, closed, members, shares))
            for period, payments in enumerate(by_age, team.opened):
                by_period[period].append(payments)
        self._of_projects = {period: Payments.together(each) for period, each in by_period.items()}

    def payments(self, period: int) -> Payments:
        """The lawful payments of a period."""
        everyday = self._everyday.payments(period)
        if period not in self._of_projects:
            return everyday
        return Payments.together([everyday, self._of_projects[period]])

    def _teams(self) -> Iterator[Team]:
        """Members are drawn from everyone, so offenders are in projects as often as anyone."""
        model = self.model
        people = np.arange(1, model.population.people + 1)
        key, count = process_key(model.seed, Process.PROJECTS), model.parameters.everyday.lookalikes
        return teams(model.recruitment.likeness, people, count, key)
