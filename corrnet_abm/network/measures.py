"""Measures of a network, the same for simulated and real ones."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.network.folding import fold
from corrnet_abm.network.network import Network

if TYPE_CHECKING:
    import pandas as pd

# Past this many folded nodes in the giant component, paths start from an even sample of them.
MAX_PATH_SOURCES = 2000


def mean_degree(network: Network) -> float:
    return float(network.degree.mean())


def clustering(network: Network) -> float:
    """Mean local clustering. Someone with fewer than two co-offenders counts as 0."""
    folded = fold(network)
    adjacency, people, degree = folded.adjacency, folded.people, folded.degree
    tied_pairs = ((adjacency * people) @ adjacency * adjacency) @ people - 3 * degree - 1
    return float(np.average(tied_pairs / np.maximum(degree * (degree - 1), 1), weights=people))


def assortativity(network: Network) -> float:
    """The correlation of the degrees at the two ends of a tie; NaN if all are equal."""
    folded = fold(network)
    ends = folded.people * folded.degree
    if not ends.any() or np.ptp(folded.degree[ends > 0]) == 0:
        return float("nan")
    excess = folded.degree - np.average(folded.degree, weights=ends)
    weighted = folded.people * excess
    return float(weighted @ (folded.adjacency @ weighted - excess) / (ends @ excess**2))


def mean_path(network: Network) -> float:
    """The mean distance between two people of the giant component."""
    from scipy.sparse.csgraph import connected_components

    folded = fold(network)
    component = connected_components(folded.adjacency, directed=False)[1]
    giant = np.flatnonzero(component == np.bincount(component, folded.people).argmax())
    sources = giant[:: -(-len(giant) // MAX_PATH_SOURCES)]
    sums = _distance_sums(folded.adjacency.indptr, folded.adjacency.indices, folded.people, sources)
    others = max(folded.people[giant].sum() - 1, 1)
    return float(np.average(sums, weights=folded.people[sources]) / others)


@kernel
def _distance_sums(indptr: Ints, indices: Ints, people: Floats, sources: Ints) -> Floats:
    sums = people[sources] - 1
    queue, distance = np.empty(len(people), np.int64), np.empty(len(people), np.int64)
    for position, source in enumerate(sources):
        distance[:] = -1
        queue[0], distance[source], head, tail = source, 0, 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                if distance[other] < 0:
                    distance[other], queue[tail] = distance[node] + 1, other
                    sums[position] += people[other] * distance[other]
                    tail += 1
    return sums


def modularity(network: Network) -> float:
    """The modularity of the communities that the Louvain method finds."""
    import networkx as nx

    folded = fold(network)
    ties = (folded.adjacency * folded.people * folded.people[:, None]).tocsr()
    ties.setdiag(folded.people * (folded.people - 1) / 2)
    if not ties.sum():
        return float("nan")
    graph = nx.from_scipy_sparse_array(ties)
    return float(nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=0)))


def renewed_ties(network: Network) -> int:
    """How many times a scandal has brought together two people who were tied already."""
    return _pairs_within(network.sizes) - int(network.degree.sum()) // 2


def new_ties(network: Network) -> int:
    """How many ties have formed between two people who had both offended before, but apart."""
    returners = np.bincount(network.seat_scandal[~network.is_first_seat])
    return _pairs_within(returners) - renewed_ties(network)


def _pairs_within(sizes: Ints) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def recidivism_line(network: Network) -> tuple[float, float]:
    """Slope and intercept of recidivists against people, once the first recidivist is there."""
    people, recidivists = _running_counts(network)
    since = recidivists > 0
    if not since.any() or people[since][0] == people[-1]:
        return float("nan"), float("nan")
    people, recidivists = people[since], recidivists[since]
    spread = people - people.mean()
    slope = spread @ recidivists / (spread @ spread)
    return float(slope), float(recidivists.mean() - slope * people.mean())


def _running_counts(network: Network) -> tuple[Ints, Ints]:
    """The numbers of people and of recidivists after each scandal."""
    returns = np.flatnonzero(~network.is_first_seat)
    second_seats = np.sort(returns[np.unique(network.holder[returns], return_index=True)[1]])
    ends = network.starts[1:]
    people = np.cumsum(network.is_first_seat, dtype=np.int64)
    return people[ends - 1], np.searchsorted(second_seats, ends)


def growth_history(network: Network, points: int = 200) -> "pd.DataFrame":
    """People, recidivists and the two largest components, at up to `points` numbers of scandals."""
    import pandas as pd

    people, recidivists = _running_counts(network)
    stops = np.unique(np.linspace(1, network.n_scandals, points).round().astype(int))
    stops = stops[: network.n_scandals]  # A network with no scandals has no history.
    sizes = [np.append(network.up_to(stop).component_sizes(), 0)[:2] for stop in stops]
    largest = np.array(sizes, int).reshape(-1, 2)
    columns = {
        "people": people[stops - 1],
        "recidivists": recidivists[stops - 1],
        "largest_component": largest[:, 0],
        "second_component": largest[:, 1],
    }
    return pd.DataFrame(columns, index=pd.Index(stops, name="scandals"))


def degree_distribution(network: Network) -> Floats:
    """The share of people with 0, 1, 2, ... co-offenders."""
    return np.bincount(network.degree) / network.n_people


def scandals_per_person(network: Network) -> Floats:
    """The share of people in 0, 1, 2, ... scandals."""
    return np.bincount(network.record) / network.n_people


def measure(network: Network) -> "pd.Series":
    """Every measure in NETWORK_MEASURES."""
    import pandas as pd

    return pd.Series({name: function(network) for name, function in NETWORK_MEASURES.items()})


_OF_SOME_PEOPLE: dict[str, Callable[[Network], float]] = {
    "people": lambda network: network.n_people,
    "mean_degree": mean_degree,
    "giant_fraction": Network.giant_fraction,
    "clustering": clustering,
    "assortativity": assortativity,
    "mean_path": mean_path,
    "second_fraction": Network.second_fraction,
    "modularity": modularity,
    "recidivists": lambda network: network.n_recidivists,
    "recidivist_share": lambda network: network.n_recidivists / network.n_people,
    "seats_per_person": lambda network: len(network.holder) / network.n_people,
    "three_scandal_share": lambda network: float(np.mean(network.record >= 3)),
    "most_scandals": lambda network: int(network.record.max()),
    "new_ties": new_ties,
    "renewed_ties": renewed_ties,
    "line_slope": lambda network: recidivism_line(network)[0],
    "line_intercept": lambda network: recidivism_line(network)[1],
}
_ZERO_IF_EMPTY = (
    "people",
    "recidivists",
    "most_scandals",
    "giant_fraction",
    "second_fraction",
    "new_ties",
    "renewed_ties",
)


def _of_any_network(name: str, network: Network) -> float:
    if network.n_scandals:
        return _OF_SOME_PEOPLE[name](network)
    return 0 if name in _ZERO_IF_EMPTY else float("nan")


NETWORK_MEASURES: dict[str, Callable[[Network], float]] = {
    name: partial(_of_any_network, name) for name in _OF_SOME_PEOPLE
}
