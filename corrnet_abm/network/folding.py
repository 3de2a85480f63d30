"""The network with interchangeable people folded together.

People who were in exactly the same scandals have the same co-offenders. Each such set becomes one
weighted node, which leaves a graph far smaller than that of people.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.network.network import Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Folded:
    adjacency: "csr_array"  # ones, on the diagonal too
    node: Ints  # for each person, the node that stands for them
    people: Floats  # for each node, how many people it stands for
    degree: Floats  # for each node, the degree of any one of those people


@lru_cache(maxsize=1)
def fold(network: Network) -> Folded:
    from scipy.sparse import csr_array

    # Each scandal gets a random 64-bit number, whose sum tells one set of scandals from another.
    numbers = np.random.default_rng(0).integers(2**64, size=network.n_scandals, dtype=np.uint64)
    sums = np.zeros(network.n_people, np.uint64)
    np.add.at(sums, network.seat_person, numbers[network.seat_scandal])
    _, first_alike, kind = np.unique(sums, return_index=True, return_inverse=True)
    node = np.argsort(np.argsort(first_alike))[kind]  # in order of first offence
    seats = (node[network.seat_person], network.seat_scandal)
    scandals = csr_array((np.ones(len(network.holder)), seats))
    adjacency = scandals @ scandals.T
    adjacency.data[:] = 1
    people = np.bincount(node).astype(float)
    return Folded(adjacency, node, people, adjacency @ people - 1)
