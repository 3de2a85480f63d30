"""Whether two sets of ties are one group or two."""

from math import lgamma
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Floats, Ints, inner_kernel, kernel
from corrnet_abm.detection.broker.timing.groups import MEMBERSHIP_COST, Groups, Totals
from corrnet_abm.graphs import find_root

# Each of a person's groups is compared with this many that follow it in time, so that the work
# stays linear however busy someone is.
NEIGHBOURS = 4


class Overlaps(NamedTuple):
    """The memberships of those who are in several groups, by person and then in order of time."""

    person: Ints
    group: Ints
    load: Ints  # the person's number of spells in the group


def merge(groups: Groups) -> Groups:
    """Join groups that share a person and one window explains, in waves, the surest first.

    Until the end, a joined group goes by the lowest number among its parts.
    """
    table, cost = Totals._make(map(np.copy, groups.table)), groups.ties.window_cost
    person, group, load = groups.memberships[:3]
    order = np.lexsort((table.start[group] + table.end[group], person))
    label = np.arange(len(table.start))
    overlaps = _overlaps(table, person[order], group[order], load[order])
    first, second, share = _neighbouring_groups(table, overlaps, cost)
    for patience in (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, *[1.0] * 30):
        willing = share <= patience
        if willing.any():
            joined = _join_best(len(table.start), first[willing], second[willing], share[willing])
            _add_up(table, joined)
            label = joined[label]
            overlaps = _overlaps(table, overlaps.person, joined[overlaps.group], overlaps.load)
            first, second, share = _neighbouring_groups(table, overlaps, cost)
        elif patience == 1 or not (share <= 1).any():
            break
    return Groups.labelled(groups.ties, groups.spells, label[groups.group])


@kernel
def _add_up(table: Totals, joined: Ints) -> None:
    """Add each group's totals to those of the group that it has joined."""
    for part, whole in enumerate(joined):
        if part != whole:
            table.spells[whole] += table.spells[part]
            table.contacts[whole] += table.contacts[part]
            table.start[whole] = min(table.start[whole], table.start[part])
            table.end[whole] = max(table.end[whole], table.end[part])


@kernel
def _overlaps(table: Totals, person: Ints, group: Ints, load: Ints) -> Overlaps:
    """From memberships by person, which may repeat. It reuses their arrays."""
    for at in range(len(person)):  # An insertion sort, since few are out of place.
        own, spells, place = group[at], load[at], at
        while place and person[place - 1] == person[at] and _precedes(table, own, group[place - 1]):
            group[place], load[place], place = group[place - 1], load[place - 1], place - 1
        group[place], load[place] = own, spells
    kept = 0
    for at in range(len(person)):
        has_more = at + 1 < len(person) and person[at + 1] == person[at]
        if has_more and group[at + 1] == group[at]:
            load[at + 1] += load[at]
        elif has_more or (kept and person[kept - 1] == person[at]):
            person[kept], group[kept], load[kept] = person[at], group[at], load[at]
            kept += 1
    return Overlaps(person[:kept], group[:kept], load[:kept])


@inner_kernel
def _precedes(table: Totals, one: int, other: int) -> bool:
    """Groups are in order of the middle of their windows. The other keys settle a draw."""
    start, end, contacts = table.start, table.end, table.contacts
    key = start[one] + end[one], start[one], contacts[one], one
    return bool(key < (start[other] + end[other], start[other], contacts[other], other))


def _neighbouring_groups(
    table: Totals, overlaps: Overlaps, window_cost: float
) -> tuple[Ints, Ints, Floats]:
    """Pairs of groups that share people. For each pair, the evidence that a merger would lose, as
    a share of what it costs to keep those people in both."""
    keys, costs = _shared_people(len(table.start), *overlaps)
    keys, pair = np.unique(keys, return_inverse=True)
    first, second = np.divmod(keys, len(table.start))
    shares = merge_losses(table, first, second) / (np.bincount(pair, costs) + window_cost)
    return first, second, np.asarray(shares.round(9), float)


@kernel
def _shared_people(groups: int, person: Ints, group: Ints, load: Ints) -> tuple[Ints, Floats]:
    """For each two neighbouring groups of a person: their key, and the cost of being in both."""
    keys, count = np.empty(NEIGHBOURS * len(person), np.int64), 0
    costs = np.empty(len(keys))
    for one in range(len(person)):
        for other in range(one + 1, min(one + 1 + NEIGHBOURS, len(person))):
            if person[other] != person[one]:
                break
            keys[count] = min(group[one], group[other]) * groups + max(group[one], group[other])
            # Many ties can be split in many ways, and one of them will look good by chance.
            ways = lgamma(load[one] + load[other]) - lgamma(load[one]) - lgamma(load[other])
            costs[count], count = MEMBERSHIP_COST + ways, count + 1
    return keys[:count], costs[:count]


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
def merge_losses(table: Totals, first: Ints, second: Ints) -> Floats:
    """For each pair of groups: the evidence lost by stretching both over one window."""
    losses = np.zeros(len(first))
    for pair in range(len(first)):
        one, other = first[pair], second[pair]
        joint = max(table.end[one], table.end[other]) - min(table.start[one], table.start[other])
        for group in (one, other):
            spells, contacts = table.spells[group], table.contacts[group]
            own = max(spells * (table.end[group] - table.start[group] + 1), contacts)
            stretched = max(spells * (joint + 1), contacts)
            losses[pair] += lgamma(own - contacts + 1) - lgamma(stretched - contacts + 1)
            losses[pair] -= lgamma(own + 2) - lgamma(stretched + 2)
    return losses


def split_at_cut_points(groups: Groups) -> Groups:
    """Two close-knit sets that share one person and nothing else are two groups, even at once."""
    import networkx as nx

    ends = groups.ties.ends[groups.spells.tie]
    personal = np.flatnonzero((ends >= 0).all(axis=1))
    size, label = len(groups.table.start), groups.group.copy()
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
