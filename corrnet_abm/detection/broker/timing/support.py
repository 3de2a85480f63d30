"""From ties to groups, and from groups to how surely each person is in several."""

from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.detection.broker.timing.groups import Groups
from corrnet_abm.detection.broker.timing.joining import rejoin
from corrnet_abm.detection.broker.timing.merging import merge, merge_losses, split_at_cut_points
from corrnet_abm.detection.broker.timing.ties import (
    Spells,
    Ties,
    find_spells,
    find_ties,
    spell_evidence,
)
from corrnet_abm.ledger.ledger import Ledger

ROUNDS = 3
LEAST_SEPARATION = 3.0  # in nats: groups that were not merged are at least this far apart
REACH_POWER = 0.3  # among equally sure brokers, those who reach more people come first
MAX_DOUBT = 0.4  # a fainter membership adds to the score, but is not given as a reason
# With more spells than this for each account, starting and ending is ordinary, and tells nothing.
MOST_SPELLS = 2.5
USUAL_ROUTINE = 3  # An account may have this many times the usual contacts outside any group.


class TimingGroups(NamedTuple):
    """An entry for each clear membership of a group."""

    account: Ints
    group: Ints
    first: Ints  # period
    last: Ints


def by_timing(ledger: Ledger) -> tuple[Floats, TimingGroups]:
    """By account, the support for its being in several groups; and the clear memberships."""
    ties = find_ties(ledger)
    spells = find_spells(ties)
    if len(spells.tie) > MOST_SPELLS * max(ties.agents, 100):
        return np.zeros(ties.agents), TimingGroups(*np.empty((4, 0), np.int64))
    groups, doubt = _groups_with_doubt(ties, spells)
    person, group = groups.memberships[:2]
    reach = np.bincount(person, groups.sizes[group], ties.agents)
    support = np.bincount(person, _further_support(groups, doubt), ties.agents) * reach**REACH_POWER
    support /= _excess_routine(groups) ** 2
    person, group = person[doubt <= MAX_DOUBT], group[doubt <= MAX_DOUBT]
    clear = TimingGroups(person, group, groups.table.start[group], groups.table.end[group])
    return support + (reach > 0) / 100, clear


def _groups_with_doubt(ties: Ties, spells: Spells) -> tuple[Groups, Floats]:
    """The groups, numbered in order of time; and by membership, the doubt that it is real.

    The person must belong to the group, and the group must be real. Doubts are inverses of
    evidence, so that in a sum the weakest link decides.
    """
    groups = merge(Groups(ties, spells, np.arange(len(spells.tie))))
    for _ in range(ROUNDS):
        groups = merge(rejoin(groups))
    groups = split_at_cut_points(groups)
    in_time = np.lexsort((groups.sizes, groups.table.end, groups.table.start))
    groups = Groups(ties, groups.spells, np.argsort(in_time)[groups.group])
    memberships = groups.memberships
    # A tie's other spells are not routine, and do not count against this one.
    totals = groups.spells.contacts + groups.routine[groups.spells.tie]
    evidence = _weigh(groups.spells, groups.lengths[groups.group], totals, ties.horizon, ties.logs)
    belongs = np.bincount(memberships.of_end, evidence[memberships.spell_of_end])
    is_real = np.bincount(groups.group, evidence)[memberships.group] - ties.window_cost
    return groups, 1 / np.maximum(belongs, 0.1) + 2 / np.maximum(is_real, 0.1)


@kernel
def _weigh(spells: Spells, lengths: Ints, totals: Ints, horizon: int, logs: Floats) -> Floats:
    evidence = np.empty(len(spells.tie))
    for spell in range(len(spells.tie)):
        inside = spells.contacts[spell]
        total = min(totals[spell], inside + horizon - lengths[spell])
        evidence[spell] = max(spell_evidence(logs, inside, lengths[spell], total, horizon), 0)
    return evidence


def _excess_routine(groups: Groups) -> Floats:
    """By account, from 1 up: how far its contacts outside any group pass the usual number.

    The more ties an account has, the more of them start and end together by chance.
    """
    ties = groups.ties
    tie, side = np.nonzero(ties.ends >= 0)
    accounts = ties.ends[tie, side]
    by_account = np.bincount(accounts, groups.routine[tie], ties.agents)
    usual = np.median(by_account[np.unique(accounts)]) + 1 if len(accounts) else 1
    return np.asarray(np.maximum(by_account / (USUAL_ROUTINE * usual), 1), float)


def _further_support(groups: Groups, doubt: Floats) -> Floats:
    """By membership: how surely it is apart from the person's surest one, for which it is 0."""
    memberships = groups.memberships
    order = np.lexsort((np.round(doubt, 12), memberships.person))
    surest = order[np.searchsorted(memberships.person, memberships.person)]
    is_apart = (
        merge_losses(groups.table, memberships.group, memberships.group[surest])
        - groups.ties.window_cost
    )
    support = 1 / (doubt + 2 / np.maximum(is_apart, LEAST_SEPARATION))
    return np.where(surest == np.arange(len(surest)), 0, support)
