"""Recruitment by the growth rule."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.network.growth import Grower, recruits
from corrnet_abm.network.seating import TRIES
from corrnet_abm.randomness import Process, generator
from corrnet_abm.simulation.recruitment import Recruitment

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class GrowthRule(Recruitment):
    """The rule plans who offends as if everyone accepted, and each planned offender gets an id.

    A planned offender is known by their first seat. A refusal or a conviction changes who takes
    that person's seats, and leaves the rest of the plan as it was.
    """

    def __init__(self, model: "CorruptionModel") -> None:
        super().__init__(model)
        self._grower = Grower(model.parameters.growth, model.seed)
        self._unplanned: list[int] = []  # offenders who came in as stand-ins
        self._newcomers: dict[int, int] = {}  # by seat of the latest proposal: its new stand-in
        self._first_seat = 0  # of the latest proposal

    @cached_property
    def _ids(self) -> Ints:
        """By planned offender, and then the people whom the plan does not need.

        They are drawn when first needed, so that a scenario that is too large is refused at once.
        """
        return recruits(self.model.parameters, self.seats(), self.model.seed)

    def seats(self) -> int:
        return int(self._grower.starts[-1])

    def proposals(self) -> Iterator[Sequence[int]]:
        grower, settings = self._grower, self.model.settings
        while grower.opened < settings.scandals_by(self.model.period):
            self._first_seat = len(grower.holder)
            one_timers, recidivists = grower.n_one_timers, grower.n_recidivists
            grower.advance(grower.opened + 1, settings.growth.recidivism_rate)
            planned = grower.holder[self._first_seat :]
            if self._unplanned and grower.n_recidivists > recidivists:
                self._bring_back_unplanned(
                    planned, (grower.n_recidivists - recidivists) / one_timers
                )
            yield self._ids[planned].tolist()
            self._note_newcomers()

    def stand_in(self, place: int, asked: Container[int]) -> int | None:
        """A former offender with a like record, by the chance `replacement`; or else a newcomer."""
        model, seat = self.model, self._first_seat + place
        first_seat, records = self._grower.holder[seat], model.memberships
        rng = generator(model.seed, Process.REPLACEMENT, seat)

        def pick(pool: Sequence[int] | Ints, with_record: bool) -> int | None:
            tries = (int(pool[at]) for at in rng.integers(len(pool) or 1, size=TRIES) if len(pool))
            free = (each for each in tries if each not in asked and each not in model.convictions)
            return next((each for each in free if bool(records.of(each)) == with_record), None)

        if first_seat != seat and rng.random() < model.settings.enforcement.replacement:
            alike = records.recidivists if len(records.of(self._ids[first_seat])) >= 2 else []
            if offender := pick(alike, True) or pick(records.offenders, True):
                return offender
        # The newcomer who waited for a returner's seat is free, and is the first choice.
        spare = self._ids[self.seats() :]
        newcomer = int(self._ids[seat]) if first_seat != seat else pick(spare, False)
        if newcomer:
            self._newcomers[seat] = newcomer
        return newcomer

    def _note_newcomers(self) -> None:
        """One who stood in for a newcomer takes their place in the plan. Others are unplanned."""
        for seat, agent in self._newcomers.items():
            if not self.model.memberships.of(agent):
                continue
            if self._grower.holder[seat] == seat:
                self._ids[seat] = agent
            else:
                self._unplanned.append(agent)
        self._newcomers.clear()

    def _bring_back_unplanned(self, planned: Ints, chance: float) -> None:
        """They return as often as any one-time offender, and take planned newcomers' places."""
        rng = generator(self.model.seed, Process.STAND_INS, self._first_seat)
        newcomers = planned[planned >= self._first_seat]
        for first_seat in np.flip(newcomers)[: rng.binomial(len(self._unplanned), chance)]:
            self._ids[first_seat] = self._unplanned.pop(rng.integers(len(self._unplanned)))
