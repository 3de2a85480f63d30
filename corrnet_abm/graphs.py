"""Graph kernels that the network of offenders and the graph of payments both need."""

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel


@kernel
def find_root(parent: Ints, node: int) -> int:
    """The root of `node` in a union-find forest, whose path is halved on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@kernel
def path_dependencies(starts: Ints, neighbours: Ints, sources: Ints, weights: Floats) -> Floats:
    """Brandes's dependencies summed over `sources`: over all nodes, twice the betweenness.

    A node stands for `weights` people who are tied to each other and have the same neighbours.
    The result is for any one of them.
    """
    size = len(starts) - 1
    total, paths, credit = np.zeros(size), np.zeros(size), np.zeros(size)
    queue, distance = np.empty(size, np.int64), np.full(size, -1, np.int32)
    for source in sources:
        queue[0], distance[source], paths[source], head, tail = source, 0, 1.0, 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            through = 1.0 if node == source else paths[node] * weights[node]
            for entry in range(starts[node], starts[node + 1]):
                other = neighbours[entry]
                if distance[other] < 0:
                    distance[other], paths[other], queue[tail] = distance[node] + 1, 0.0, other
                    tail += 1
                if distance[other] == distance[node] + 1:
                    paths[other] += through
        for position in range(tail - 1, 0, -1):
            node, onward = queue[position], 0.0
            for entry in range(starts[node], starts[node + 1]):
                if distance[neighbours[entry]] == distance[node] + 1:
                    onward += credit[neighbours[entry]]
            total[node] += weights[source] * paths[node] * onward
            credit[node] = weights[node] * (1 / paths[node] + onward)
        for position in range(tail):
            distance[queue[position]] = -1
    return total
