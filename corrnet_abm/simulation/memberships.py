"""The one record of who has been in which scandal."""

from functools import partial

import numpy as np

from corrnet_abm.network.network import Network
from corrnet_abm.simulation.scandal import Scandal


class Memberships:
    """The scandals that have formed. People's records and the network are read from here."""

    def __init__(self) -> None:
        self.scandals: list[Scandal] = []
        self.offenders: list[int] = []  # in order of first offence
        self.recidivists: list[int] = []  # in order of second offence
        self._by_person: dict[int, list[Scandal]] = {}
        self._first_seat: dict[int, int] = {}
        self._network = Network(
            np.zeros(1, np.int64), np.empty(0, np.int32), partial(np.empty, 0, np.int64)
        )

    def add(self, scandal: Scandal) -> None:
        self.scandals.append(scandal)
        for agent in scandal.members.tolist():
            record = self._by_person.setdefault(agent, [])
            record.append(scandal)
            if len(record) <= 2:
                (self.offenders if len(record) == 1 else self.recidivists).append(agent)

    def of(self, agent: int) -> list[Scandal]:
        """A person's scandals, in order of opening."""
        return self._by_person.get(agent, [])

    def co_offenders(self, agent: int) -> list[int]:
        everyone = {member for scandal in self.of(agent) for member in scandal.members.tolist()}
        return sorted(everyone - {agent})

    @property
    def network(self) -> Network:
        old = self._network
        if new := self.scandals[old.n_scandals :]:
            ids = np.concatenate([scandal.members[scandal.places.argsort()] for scandal in new])
            seats = enumerate(ids.tolist(), len(old.holder))
            holder = [self._first_seat.setdefault(agent, seat) for seat, agent in seats]
            ends = len(old.holder) + np.cumsum([len(scandal.members) for scandal in new])
            self._network = Network(
                np.concatenate((old.starts, ends)),
                np.concatenate((old.holder, holder), dtype=np.int32),
                partial(np.asarray, np.concatenate((old.ids(), ids))),
            )
        return self._network
