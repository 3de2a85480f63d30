"""Who takes each seat: the growth rule's choice, unless that person has been convicted."""

import numpy as np

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.network.growth import Grower, recruits
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import Process, generator
from corrnet_abm.scenario import Scenario


class Seating:
    """The rule grows the network as if nobody were ever convicted, and convicts are replaced after.

    So a conviction changes that person's later seats and no others.
    """

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._grower, self._seed = Grower(scenario.growth, seed), seed
        self.seats = seats = int(self._grower.starts[-1])
        self._ids = recruits(scenario, seats, seed)
        self._first_seat = np.zeros(scenario.people_for(seats) + 1, np.int64)
        self._first_seat[self._ids] = np.arange(seats)
        self._holder = np.empty(seats, np.int32)
        self._record = np.zeros(seats, np.int32)  # by first seat
        self._convicted = np.zeros(seats, bool)  # by first seat
        self._any_convicted = False

    @property
    def network(self) -> Network:
        starts = self._grower.starts[: self._grower.opened + 1]
        return Network(starts, self._holder[: starts[-1]], self._ids.view)

    def convict(self, agent: int) -> None:
        self._convicted[self._first_seat[agent]] = self._any_convicted = True

    def open_scandal(self, recidivism_rate: float, replacement: float) -> tuple[Ints, Bools]:
        """The next scandal's members, and which of them have offended before."""
        start, stop = self._grower.starts[self._grower.opened : self._grower.opened + 2].tolist()
        self._grower.advance(self._grower.opened + 1, recidivism_rate)
        holders = self._holder[start:stop]
        holders[:] = self._grower.holder[start:]
        if self._any_convicted:
            self._replace_convicts(holders, start, replacement)
        self._record[holders] += 1
        return self._ids[holders], holders < start

    def _replace_convicts(self, holders: Ints, start: int, replacement: float) -> None:
        for at in np.flatnonzero(self._convicted[holders]).tolist():
            rng = generator(self._seed, Process.REPLACEMENT, start + at)
            was_recidivist = self._record[holders[at]] >= 2
            holders[at] = start + at
            if rng.random() < replacement:
                free = (self._record > 0) & ~self._convicted
                free[holders] = False
                alike = free & ((self._record >= 2) == was_recidivist)
                if free.any():
                    holders[at] = rng.choice(np.flatnonzero(alike if alike.any() else free))
