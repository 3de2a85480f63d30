"""Recruitment by the growth rule."""

from collections.abc import Container, Iterator, Sequence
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
    """The rule writes a script as if everyone accepted, and each part in it is played by a person.

    So a refusal or a conviction changes that person's places, and leaves the rest of the script.
    """

    def __init__(self, model: "CorruptionModel") -> None:
        super().__init__(model)
        self._grower = Grower(model.parameters.growth, model.seed)
        seats = self.seats()
        everyone = recruits(model.parameters, seats, model.seed)
        self._cast = everyone[:seats]  # by part, which is known by its first seat: who plays it
        self._spare = everyone[seats:]  # people for whom the script has no part
        self._extras: list[int] = []  # offenders who came in as stand-ins, and have no part yet
        self._newcomers: dict[int, int] = {}  # by seat of the latest proposal: its new stand-in
        self._first_seat = 0  # of the latest proposal

    def seats(self) -> int:
        return int(self._grower.starts[-1])

    def proposals(self) -> Iterator[Sequence[int]]:
        grower, settings = self._grower, self.model.settings
        while grower.opened < settings.scandals_by(self.model.period):
            self._first_seat = len(grower.holder)
            one_timers, recidivists = grower.n_one_timers, grower.n_recidivists
            grower.advance(grower.opened + 1, settings.growth.recidivism_rate)
            parts = grower.holder[self._first_seat :]
            if self._extras and grower.n_recidivists > recidivists:
                self._bring_back_extras(parts, (grower.n_recidivists - recidivists) / one_timers)
            yield self._cast[parts].tolist()
            self._note_newcomers()

    def stand_in(self, place: int, asked: Container[int]) -> int | None:
        """A former offender with a like record, by the chance `replacement`; or else a newcomer."""
        model, seat = self.model, self._first_seat + place
        part, records = self._grower.holder[seat], model.memberships
        rng = generator(model.seed, Process.REPLACEMENT, seat)

        def pick(pool: Sequence[int] | Ints, with_record: bool) -> int | None:
            tries = (int(pool[at]) for at in rng.integers(len(pool) or 1, size=TRIES) if len(pool))
            free = (each for each in tries if each not in asked and each not in model.convictions)
            return next((each for each in free if bool(records.of(each)) == with_record), None)

        if part != seat and rng.random() < model.settings.enforcement.replacement:
            alike = records.recidivists if len(records.of(self._cast[part])) >= 2 else []
            if offender := pick(alike, True) or pick(records.offenders, True):
                return offender
        # The newcomer who waited for a returner's seat is free, and is the first choice.
        newcomer = int(self._cast[seat]) if part != seat else pick(self._spare, False)
        if newcomer:
            self._newcomers[seat] = newcomer
        return newcomer

    def _note_newcomers(self) -> None:
        """One who stood in for a newcomer takes over that part. The others become extras."""
        for seat, agent in self._newcomers.items():
            if not self.model.memberships.of(agent):
                continue
            if self._grower.holder[seat] == seat:
                self._cast[seat] = agent
            else:
                self._extras.append(agent)
        self._newcomers.clear()

    def _bring_back_extras(self, parts: Ints, chance: float) -> None:
        """An extra is as likely to return as any one-time offender, and takes a newcomer's part."""
        rng = generator(self.model.seed, Process.STAND_INS, self._first_seat)
        new_parts = parts[parts >= self._first_seat]
        for part in np.flip(new_parts)[: rng.binomial(len(self._extras), chance)]:
            self._cast[part] = self._extras.pop(rng.integers(len(self._extras)))
