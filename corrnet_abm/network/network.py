"""The membership table of a simulated or a real network."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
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

# A network, a case list, or the path of one.
type NetworkLike = Network | str | Path | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Network:
    """People tied by the scandals that they shared.

    A seat is one membership: one person's place in one scandal. Seats are numbered scandal by
    scandal, in order of opening. People are numbered in order of first offence, as in `agents`.
    """

    starts: Ints  # each scandal's first seat, and then the number of seats
    holder: Ints  # for each membership, the index of that person's first membership
    # Makes an array that has each person's id at their first seat. Many networks never need it.
    ids: Callable[[], NDArray[Any]]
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
        """The number of members of each scandal."""
        return np.diff(self.starts)

    @cached_property
    def seat_scandal(self) -> Ints:
        """The number of each seat's scandal, from 0."""
        return np.repeat(np.arange(self.n_scandals), self.sizes)

    @cached_property
    def is_first_seat(self) -> Bools:
        return np.asarray(self.holder == np.arange(len(self.holder)))

    @cached_property
    def seat_person(self) -> Ints:
        """The number of the person who has each seat, from 0."""
        return (np.cumsum(self.is_first_seat) - 1)[self.holder]

    @cached_property
    def agents(self) -> NDArray[Any]:
        """Each person's id."""
        return self.ids()[: len(self.holder)][self.is_first_seat]

    @cached_property
    def record(self) -> Ints:
        """Each person's number of scandals."""
        return np.bincount(self.seat_person)

    @property
    def is_recidivist(self) -> Bools:
        return self.record >= 2

    @cached_property
    def degree(self) -> Ints:
        """Each person's number of distinct co-offenders."""
        by_person = np.argsort(self.seat_person, kind="stable")
        return _degrees(self.starts, self.seat_person, self.seat_scandal[by_person], self.record)

    @cached_property
    def is_hub(self) -> Bools:
        """Who is in the quarter of recidivists with most co-offenders, or level with them."""
        ranked = np.sort(self.degree[self.is_recidivist])[::-1]
        least = ranked[(len(ranked) - 1) // 4] if len(ranked) else 0
        return np.logical_and(self.is_recidivist, self.degree >= least)

    @cached_property
    def _components(self) -> Ints:
        sizes = component_sizes(self.starts, self.holder, self.seat_scandal)
        return np.sort(sizes[sizes > 0])[::-1]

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

    def without(self, agents: list[Any]) -> "Network":
        """The same scandals, less these people."""
        ids = self.agents[self.seat_person]
        is_kept = ~np.isin(ids, agents)
        position = np.append(0, is_kept.cumsum())
        holder = position[self.holder[is_kept]].astype(np.int32)
        return Network(position[self.starts], holder, partial(np.asarray, ids[is_kept]))

    def memberships(self) -> "pd.DataFrame":
        """A row per membership: `scandal`, numbered from 1 in order of opening, and `agent`."""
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

    def everyone(self, agents: "pd.Index") -> "pd.DataFrame":
        """As `people`, for these agents, whether they offended or not."""
        import pandas as pd

        return pd.DataFrame(
            {
                name: column.reindex(agents, fill_value=column.dtype.type(0))
                for name, column in self.people().items()
            }
        )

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
def component_sizes(starts: Ints, holder: Ints, seat_scandal: Ints) -> Ints:
    """The people in each component, held at one of its scandals. Other scandals hold 0.

    A scandal is connected already, so only people's returns can join two components.
    """
    returns, count = np.empty(len(holder), np.uint32), np.uint64(0)
    for seat in range(len(holder)):  # This keeps the seats of returners, without a slow `if`.
        returns[count] = seat
        count += np.uint64(holder[seat] != seat)
    parent, people = np.arange(len(starts) - 1), starts[1:] - starts[:-1]
    for seat in returns[:count]:
        scandal = seat_scandal[seat]
        root = find_root(parent, seat_scandal[holder[seat]])
        people[scandal] -= 1
        if root != scandal:
            parent[root] = scandal
            people[scandal] += people[root]
            people[root] = 0
    return people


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
