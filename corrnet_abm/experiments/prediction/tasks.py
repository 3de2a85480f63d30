"""What is predicted: each task's candidates, what the past says of them, and what came about.

A candidate is a known person, or a pair of them. Every feature is higher where the event is
thought likelier, so that each is also a baseline.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.network.folding import fold
from corrnet_abm.network.network import Network

# By task: what it asks.
TASKS = {
    "returns": "who offends again",
    "ties": "which new ties form among known people",
    "renewals": "which old ties are renewed",
}
MAX_PEOPLE_FOR_PAIRS = 5000  # which makes 12.5 million pairs

type Features = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Candidates:
    """People, by their numbers in the past. For `returns`, `other` is None."""

    person: Ints
    other: Ints | None = None

    def select(self, rows: Ints) -> "Candidates":
        return Candidates(self.person[rows], None if self.other is None else self.other[rows])

    def ids(self, past: Network) -> dict[str, pd.Categorical]:
        sides = {"agent": self.person, "other": self.other}
        return {
            name: pd.Categorical.from_codes(people, past.agents)
            for name, people in sides.items()
            if people is not None
        }


def candidates_of(task: str, past: Network) -> Candidates:
    """All known people, all pairs who are not tied, or all who are. None is left out."""
    if task == "returns":
        return Candidates(np.arange(past.n_people))
    is_tied = past.adjacency().astype(bool).toarray()
    return Candidates(*np.nonzero(np.triu(is_tied if task == "renewals" else ~is_tied, 1)))


def outcomes(candidates: Candidates, past: Network, future: pd.DataFrame) -> Bools:
    """For each candidate, whether a scandal of the future holds that person, or both of them."""
    person = pd.Index(past.agents).get_indexer(future["agent"])
    scandal, known = future["scandal"].factorize()[0], person >= 0
    if candidates.other is None:
        return np.isin(candidates.person, person)
    entries = (np.ones(known.sum(), bool), (person[known], scandal[known]))
    scandals = csr_array(entries, (past.n_people, len(future)))
    return np.asarray((scandals @ scandals.T).toarray()[candidates.person, candidates.other])


def features(task: str, past: Network, candidates: Candidates) -> Features:
    """A pair's features are the products of its two people's, and some of the pair's own."""
    own = _of_people(past)
    if candidates.other is None:
        return {name: values[candidates.person] for name, values in own.items()}
    person, other = candidates.person, candidates.other
    products = {name: values[person] * values[other] for name, values in own.items()}
    return products | _of_pairs(task, past, person, other)


def _of_people(past: Network) -> Features:
    latest = np.zeros(past.n_people, int)
    np.maximum.at(latest, past.seat_person, past.seat_scandal)
    opened = np.arange(past.n_scandals) if past.cases is None else past.cases["opened"].to_numpy()
    share_opened = np.searchsorted(opened, opened, side="right") / past.n_scandals
    folded = fold(past)
    recidivists = folded.adjacency @ np.bincount(folded.node, past.is_recidivist)
    columns = {
        "record": past.record,
        "recency": share_opened[latest],
        "co_offenders": past.degree,
        "small_scandal": 1 / past.sizes[latest],
        "recidivists_near": (1 + recidivists[folded.node]) / (2 + past.degree),
        "fresh_recidivists": 0.1 + _fresh_recidivists(past, latest),
    }
    return {name: values.astype(np.float32) for name, values in columns.items()}


def _fresh_recidivists(past: Network, latest: Ints) -> Floats:
    """Over a person's scandals: the returns of others who were last seen there, per member."""
    person, scandal = past.seat_person, past.seat_scandal
    returns = (latest[person] == scandal) * (past.record[person] - 1.0)
    of_others = np.bincount(scandal, returns)[scandal] - returns
    return np.asarray(np.bincount(person, of_others / past.sizes[scandal]), float)


def _of_pairs(task: str, past: Network, person: Ints, other: Ints) -> Features:
    folded = fold(past)
    nodes = folded.node[person], folded.node[other]
    in_common = ((folded.adjacency * folded.people) @ folded.adjacency).astype(np.float32)
    common_neighbours = in_common.toarray()[nodes]
    if task == "renewals":  # Two people who are tied have each been counted as a neighbour.
        shared = past.adjacency()[person, other].astype(np.float32)
        return {"common_neighbours": common_neighbours - 2, "shared_scandals": shared}
    distance = shortest_path(folded.adjacency, unweighted=True).astype(np.float32)
    return {"common_neighbours": common_neighbours, "nearness": 1 / distance[nodes]}
