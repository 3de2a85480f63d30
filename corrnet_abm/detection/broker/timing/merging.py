"""Whether two sets of ties are one group or two."""

from math import lgamma

import numpy as np
from scipy.special import betaln

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.detection.broker.timing.groups import MEMBERSHIP_COST, SPELLS, Groups
from corrnet_abm.detection.broker.timing.ties import CONTACTS, END, START, TIE
from corrnet_abm.graphs import find_root

# Each of a person's groups is compared with this many that follow it in time, so that the work
# stays linear however busy someone is.
NEIGHBOURS = 4


def merge(groups: Groups) -> Groups:
    """Join groups that share a person and one window explains, in waves, the surest first."""
    first, second, share = _neighbouring_groups(groups)
    for patience in (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, *[1.0] * 30):
        willing = share <= patience
        if willing.any():
            label = _join_best(len(groups.table), first[willing], second[willing], share[willing])
            groups = Groups.labelled(groups.ties, groups.spells, label[groups.group])
            first, second, share = _neighbouring_groups(groups)
        elif patience == 1 or not (share <= 1).any():
            break
    return groups


def _neighbouring_groups(groups: Groups) -> tuple[Ints, Ints, Floats]:
    """Pairs of groups that share people. For each pair, the evidence that a merger would lose, as
    a share of what it costs to keep those people in both."""
    person, group, load = groups.memberships[:3]
    start, end = groups.table[group, START], groups.table[group, END]
    order = np.lexsort((groups.table[group, CONTACTS], start, start + end, person))
    person, group, load = person[order], group[order], load[order]
    near = [np.flatnonzero(person[gap:] == person[:-gap]) for gap in range(1, NEIGHBOURS + 1)]
    left = np.concatenate(near)
    right = np.concatenate([at + gap for gap, at in enumerate(near, 1)])
    # Someone with many ties can be split in many ways, and one of them will look good by chance.
    ways = -betaln(load[left], load[right])
    low, high = np.minimum(group[left], group[right]), np.maximum(group[left], group[right])
    keys, pair = np.unique(low * len(groups.table) + high, return_inverse=True)
    first, second = np.divmod(keys, len(groups.table))
    cost = np.bincount(pair, MEMBERSHIP_COST + ways) + groups.ties.window_cost
    return first, second, np.round(merge_losses(groups.table, first, second) / cost, 9)


@kernel
def _join_best(size: int, first: Ints, second: Ints, loss: Floats) -> Ints:
    """Labels that join the pairs in which each group is the other's best match."""
    best, label = np.full(size, np.inf), np.arange(size)
    for pair in range(len(loss)):
        for group in (first[pair], second[pair]):
            best[group] = min(best[group], loss[pair])
    for pair in range(len(loss)):
        if loss[pair] <= 0 or best[first[pair]] == loss[pair] == best[second[pair]]:
            one, other = find_root(label, first[pair]), find_root(label, second[pair])
            label[max(one, other)] = min(one, other)
    for group in range(size):
        label[group] = find_root(label, group)
    return label


@kernel
def merge_losses(table: Ints, first: Ints, second: Ints) -> Floats:
    """For each pair of groups: the evidence lost by stretching both over one window."""
    losses = np.zeros(len(first))
    for pair in range(len(first)):
        one, other = first[pair], second[pair]
        joint = max(table[one, END], table[other, END]) - min(
            table[one, START], table[other, START]
        )
        for group in (one, other):
            spells, contacts = table[group, SPELLS], table[group, CONTACTS]
            own = max(spells * (table[group, END] - table[group, START] + 1), contacts)
            stretched = max(spells * (joint + 1), contacts)
            losses[pair] += lgamma(own - contacts + 1) - lgamma(stretched - contacts + 1)
            losses[pair] -= lgamma(own + 2) - lgamma(stretched + 2)
    return losses


def split_at_cut_points(groups: Groups) -> Groups:
    """Two close-knit sets that share one person and nothing else are two groups, even at once."""
    import networkx as nx

    ends = groups.ties.ends[groups.spells[:, TIE]]
    personal = np.flatnonzero((ends >= 0).all(axis=1))
    size, label = len(groups.table), groups.group.copy()
    links = np.bincount(label[personal], minlength=size)
    cycles = links - groups.sizes + 1
    graph = nx.Graph()
    for spell in personal[cycles[label[personal]] >= 2].tolist():
        graph.add_edge(*((label[spell], end) for end in ends[spell]), spell=spell)
    blocks: dict[int, list[list[int]]] = {}
    for edges in nx.biconnected_component_edges(graph):
        if len(edges) >= 3:
            blocks.setdefault(edges[0][0][0], []).append([graph.edges[e]["spell"] for e in edges])
    for knit in blocks.values():
        knit.sort(key=len)
        # The largest keeps the group's loose ends, unless that would be a choice among equals.
        if len(knit) == 1 or len(knit[-1]) > len(knit[-2]):
            knit.pop()
        for spells in knit:
            label[spells], size = size, size + 1
    return Groups.labelled(groups.ties, groups.spells, label)
