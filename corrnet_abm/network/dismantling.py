"""How fast the giant component falls as people are removed."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.errors import InputError, unknown
from corrnet_abm.graphs import find_root, path_dependencies
from corrnet_abm.network.folding import fold
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import Seed, as_seed

MAX_SOURCES = 4000  # past this many folded nodes, betweenness is estimated from a sample of sources


def _betweenness(network: Network) -> Floats:
    folded = fold(network)
    ties, nodes = folded.adjacency, len(folded.people)
    sources = np.arange(0, nodes, nodes // MAX_SOURCES + 1)
    summed = path_dependencies(ties.indptr, ties.indices, sources, folded.people)
    return np.round(summed, 6)[folded.node]


ORDERS: dict[str, Callable[[Network], Any]] = {
    "degree": lambda network: network.degree,
    "betweenness": _betweenness,
    "recidivists": lambda network: network.record,
    "random": lambda network: np.zeros(network.n_people),
}


def dismantle(network: Network, order: str | Iterable[Any], rng: Seed = 0) -> pd.Series:
    """The largest component, as a share of all offenders, after 0, 1, 2, ... removals.

    `order` is ids, such as a ranking's `agent` column, where one that is not in the network is a
    wasted removal. Or it is degree, betweenness, recidivists (longest record first) or random,
    taken on the whole network, with `rng` to order people who are level.
    """
    if isinstance(order, str):
        if order not in ORDERS:
            raise unknown("order", order, ORDERS)
        luck = np.random.default_rng(as_seed(rng)).random(network.n_people)
        removed = np.lexsort((luck, -ORDERS[order](network)))
    else:
        _require_ids(order)
        removed = pd.Index(network.agents).get_indexer(pd.Index(list(order)).unique())
        if len(removed) and (removed < 0).all():
            raise InputError("None of the ids to remove is in the network. Are they text or not?")
    staying = np.setdiff1d(np.arange(network.n_people), removed)
    scandals = network.seat_scandal[np.argsort(network.seat_person, kind="stable")]
    starts = np.append(0, network.record.cumsum())
    largest = _rebuild(np.append(staying, removed[::-1]), starts, scandals, network.n_scandals)
    shares = largest[::-1][: len(removed) + 1] / max(network.n_people, 1)
    return pd.Series(shares, name="giant_fraction").rename_axis("removed")


def _require_ids(order: Iterable[Any]) -> None:
    """Scores by agent, or a whole ranking, would otherwise be read as a list of ids."""
    are_scores = isinstance(order, pd.Series) and not _is_column_of_ids(order)
    if are_scores or isinstance(order, pd.DataFrame | Mapping):
        raise InputError(
            'Give the ids to remove, in order, and not scores: ranking["agent"], or '
            "scores.sort_values(ascending=False).index."
        )


def _is_column_of_ids(series: pd.Series) -> bool:
    """Whole numbers could be ids or scores, so they need the name `agent` or a plain row index."""
    if series.name == "agent" or series.dtype.kind not in "fbiu":
        return True
    has_plain_index = series.index.name is None and series.index.equals(pd.RangeIndex(len(series)))
    return series.dtype.kind in "iu" and has_plain_index


@kernel
def _rebuild(people: Ints, starts: Ints, scandals: Ints, n_scandals: int) -> Ints:
    """The largest component as people are added, which is removal run backwards.

    A person of -1 is a wasted removal. `starts` says where each person's `scandals` begin.
    """
    parent, size = np.arange(n_scandals), np.zeros(n_scandals, np.int64)
    largest = np.zeros(len(people) + 1, np.int64)
    for step, person in enumerate(people):
        largest[step + 1] = largest[step]
        if person < 0:
            continue
        home = find_root(parent, scandals[starts[person]])
        size[home] += 1
        for scandal in scandals[starts[person] + 1 : starts[person + 1]]:
            root = find_root(parent, scandal)
            if root != home:
                parent[root] = home
                size[home] += size[root]
        largest[step + 1] = max(largest[step], size[home])
    return largest
