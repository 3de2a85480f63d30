"""The membership table of a simulated or a real network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from corrnet_abm.compiled import Bools, Ints, kernel
from corrnet_abm.graphs import find_root

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from scipy.sparse import csr_array

TIES_IN_A_BATCH = 200_000


@dataclass(frozen=True, eq=False)
class Network:
    """People tied by the scandals that they shared.

    Arrays by person are in order of first offence, as `agents` is.
    """

    starts: Ints  # by scandal: its first seat, and at the end the number of seats
    holder: Ints  # by seat: the first seat of the person in it
    ids: Callable[[], NDArray[Any]]  # by seat: the id of whoever first offended there; made lazily
    # For a real network, a row per scandal: its `name` in the case list, and when it `opened`, as
    # a number that is linear in time, or NaN.
    cases: "pd.DataFrame | None" = None
    source: str = ""  # the name of that case list

    @classmethod
    def from_memberships(cls, memberships: "pd.DataFrame") -> Self:
        """From the columns `scandal` and `agent`. Scandals open in order of first appearance."""
        table = memberships[["scandal", "agent"]].drop_duplicates()
        scandal = table["scandal"].factorize()[0]
        agents = table["agent"].iloc[np.argsort(scandal, kind="stable")]
        _, first_seat, person = np.unique(
            agents.factorize()[0], return_index=True, return_inverse=True
        )
        starts = np.append(0, np.bincount(scandal).cumsum())
        return cls(starts, first_seat[person].astype(np.int32), agents.to_numpy)

    def __repr__(self) -> str:
        return (
            f"<Network: {self.n_scandals} scandals, {self.n_people} people, "
            f"{self.n_recidivists} recidivists>"
        )

    @property
    def n_scandals(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def n_people(self) -> int:
        return int(self._components.sum())

    @property
    def n_recidivists(self) -> int:
        return int(np.count_nonzero(self.is_recidivist))

    @cached_property
    def sizes(self) -> Ints:
        """By scandal: its number of members."""
        return np.diff(self.starts)

    @cached_property
    def seat_scandal(self) -> Ints:
        """By seat: the position of its scandal."""
        return np.repeat(np.arange(self.n_scandals), self.sizes)

    @cached_property
    def is_first_seat(self) -> Bools:
        return np.equal(self.holder, np.arange(len(self.holder)))

    @cached_property
    def seat_person(self) -> Ints:
        """By seat: the position of the person in it."""
        return (np.cumsum(self.is_first_seat) - 1)[self.holder]

    @cached_property
    def agents(self) -> NDArray[Any]:
        """By person: their id."""
        return self.ids()[: len(self.holder)][self.is_first_seat]

    @cached_property
    def record(self) -> Ints:
        """By person: their number of scandals."""
        return np.bincount(self.seat_person)

    @property
    def is_recidivist(self) -> Bools:
        return self.record >= 2

    @cached_property
    def degree(self) -> Ints:
        """By person: their number of distinct co-offenders."""
        by_person = np.argsort(self.seat_person, kind="stable")
        return _degrees(self.starts, self.seat_person, self.seat_scandal[by_person], self.record)

    @cached_property
    def is_hub(self) -> Bools:
        """By person: among the quarter of recidivists with most co-offenders, ties included."""
        ranked = np.sort(self.degree[self.is_recidivist])[::-1]
        least = ranked[(len(ranked) - 1) // 4] if len(ranked) else 0
        return np.logical_and(self.is_recidivist, self.degree >= least)

    @cached_property
    def _components(self) -> Ints:
        return np.sort(_component_sizes(self.starts, self.holder))[::-1]

    def component_sizes(self) -> Ints:
        """The number of people in each connected component, largest first."""
        return self._components.copy()

    def giant_fraction(self) -> float:
        """The share of people in the largest component."""
        return self._share(0)

    def second_fraction(self) -> float:
        """The share of people in the second-largest component."""
        return self._share(1)

    def _share(self, rank: int) -> float:
        sizes = self._components
        return int(sizes[rank]) / self.n_people if len(sizes) > rank else 0.0

    def up_to(self, scandals: int) -> "Network":
        """The network as it was with this many scandals."""
        return Network(self.starts[: scandals + 1], self.holder[: self.starts[scandals]], self.ids)

    def memberships(self) -> "pd.DataFrame":
        """A row per seat: `scandal`, numbered from 1 in order of opening, and `agent`."""
        import pandas as pd

        return pd.DataFrame(
            {"scandal": self.seat_scandal + 1, "agent": self.agents[self.seat_person]}
        )

    def people(self) -> "pd.DataFrame":
        """A row per offender, indexed by `agent`: scandals, co_offenders, recidivist, hub."""
        import pandas as pd

        columns = {
            "scandals": self.record,
            "co_offenders": self.degree,
            "recidivist": self.is_recidivist,
            "hub": self.is_hub,
        }
        return pd.DataFrame(columns, index=pd.Index(self.agents, name="agent"))

    def adjacency(self) -> "csr_array":
        """People by people: the scandals that they share. The diagonal is their record."""
        return self._scandals_of_people @ self._scandals_of_people.T

    @cached_property
    def _scandals_of_people(self) -> "csr_array":
        from scipy.sparse import csr_array

        entries = (np.ones(len(self.holder), np.int32), (self.seat_person, self.seat_scandal))
        return csr_array(entries, (self.n_people, self.n_scandals))

    def ties(self) -> NDArray[Any]:
        """A row of two ids for each pair of co-offenders."""
        return np.concatenate(list(self.tie_batches()))

    def tie_batches(self) -> Iterator[NDArray[Any]]:
        """`ties` in batches, since one scandal of 10,000 people has 50 million."""
        members = self._scandals_of_people.T.tocsr()
        batch = np.cumsum(self.degree) // TIES_IN_A_BATCH
        for people in np.split(np.arange(self.n_people), np.flatnonzero(np.diff(batch)) + 1):
            rows, others = (self._scandals_of_people[people] @ members).nonzero()
            pairs = np.column_stack([people[rows], others])
            yield self.agents[pairs[pairs[:, 0] < pairs[:, 1]]]

    def to_networkx(self) -> "nx.Graph":
        """The graph of co-offenders, with the columns of `people` as node attributes."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.people().to_dict("index").items())
        graph.add_edges_from(self.ties().tolist())
        return graph


@kernel
def _component_sizes(starts: Ints, holder: Ints) -> Ints:
    """Joins scandals, not people: a scandal is connected already."""
    scandals = len(starts) - 1
    parent, people = np.arange(scandals), np.zeros(scandals, np.int64)
    first_scandal = np.empty(len(holder), np.int64)
    for scandal in range(scandals):
        for seat in range(starts[scandal], starts[scandal + 1]):
            first_scandal[seat] = scandal
            if holder[seat] == seat:
                people[scandal] += 1
                continue
            root = find_root(parent, first_scandal[holder[seat]])
            if root != scandal:
                parent[root] = scandal
                people[scandal] += people[root]
                people[root] = 0
    return people[people > 0]


@kernel
def _degrees(starts: Ints, seat_person: Ints, scandals_by_person: Ints, record: Ints) -> Ints:
    degree = np.full(len(record), -1)
    counted_for = np.full(len(record), -1)
    position = 0
    for person in range(len(record)):
        for scandal in scandals_by_person[position : position + record[person]]:
            members = seat_person[starts[scandal] : starts[scandal + 1]]
            if record[person] == 1:
                degree[person] += len(members)
                continue
            for member in members:
                degree[person] += counted_for[member] != person
                counted_for[member] = person
        position += record[person]
    return degree
