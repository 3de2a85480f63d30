"""From ties to groups, and from groups to scores and their reasons."""

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.detection.baselines import active_periods
from corrnet_abm.detection.broker.groups import Groups
from corrnet_abm.detection.broker.joining import rejoin
from corrnet_abm.detection.broker.merging import merge, merge_losses, split_at_cut_points
from corrnet_abm.detection.broker.ties import (
    CONTACTS,
    END,
    START,
    TIE,
    find_spells,
    find_ties,
    spell_evidence,
)
from corrnet_abm.ledger.ledger import Ledger

ROUNDS = 3
LEAST_SEPARATION = 3.0  # in nats: groups that were not merged are at least this far apart
REACH_POWER = 0.3  # among equally sure brokers, those who reach more people come first
MAX_DOUBT = 0.4  # a fainter membership adds to the score, but is not given as a reason
MAX_REASONS = 4


def broker(ledger: Ledger) -> pd.DataFrame:
    """By person: `score`, their number of `groups`, and `why`: which groups, and when."""
    groups, doubt = _groups_with_doubt(ledger)
    person, size = groups.seats.person, len(ledger.agents)
    reach = np.bincount(person, groups.sizes[groups.seats.group], size)
    score = np.bincount(person, _further_support(groups, doubt), size) * reach**REACH_POWER
    people = ~ledger.is_institution
    # Below all brokers come the members of one group, and then the rest, each by their activity.
    activity = (reach[people] > 0) + active_periods(ledger) / (len(ledger.periods) + 1)
    table = pd.DataFrame({"score": np.round(score[people], 9) + activity / 100}, ledger.people)
    reasons = _reasons(_memberships(ledger, groups, doubt))
    return table.assign(
        groups=reasons["groups"].reindex(table.index, fill_value=0),
        why=reasons["why"].reindex(table.index, fill_value=""),
    )


def broker_groups(ledger: Ledger) -> pd.DataFrame:
    """A row per clear membership of a group: agent, group, first, last, members."""
    return _memberships(ledger, *_groups_with_doubt(ledger))


def _groups_with_doubt(ledger: Ledger) -> tuple[Groups, Floats]:
    """The groups, numbered in order of time; and by seat, the doubt that it is a real membership.

    The person must belong to the group, and the group must be real. Doubts are inverses of
    evidence, so that in a sum the weakest link decides.
    """
    ties = find_ties(ledger)
    spells = find_spells(ties.starts, ties.periods, ties.horizon, ties.logs, ties.window_cost)
    groups = merge(Groups(ties, spells, np.arange(len(spells))))
    for _ in range(ROUNDS):
        groups = merge(rejoin(groups))
    groups = split_at_cut_points(groups)
    in_time = np.lexsort((groups.sizes, groups.table[:, END], groups.table[:, START]))
    groups = Groups(ties, groups.spells, np.argsort(in_time)[groups.group])
    tie, contacts, seats = groups.spells[:, TIE], groups.spells[:, CONTACTS], groups.seats
    # A tie's other spells are not routine, and do not count against this one.
    totals = contacts + np.diff(ties.starts)[tie] - np.bincount(tie, contacts)[tie].astype(int)
    evidence = _weigh(groups.spells, groups.lengths[groups.group], totals, ties.horizon, ties.logs)
    belongs = np.bincount(seats.of_end, evidence[seats.spell_of_end])
    is_real = np.bincount(groups.group, evidence)[seats.group] - ties.window_cost
    return groups, 1 / np.maximum(belongs, 0.1) + 2 / np.maximum(is_real, 0.1)


@kernel
def _weigh(spells: Ints, lengths: Ints, totals: Ints, horizon: int, logs: Floats) -> Floats:
    evidence = np.empty(len(spells))
    for spell in range(len(spells)):
        inside = spells[spell, CONTACTS]
        total = min(totals[spell], inside + horizon - lengths[spell])
        evidence[spell] = max(spell_evidence(logs, inside, lengths[spell], total, horizon), 0)
    return evidence


def _further_support(groups: Groups, doubt: Floats) -> Floats:
    """By seat: how sure it is as a group apart from its holder's surest one, for which it is 0."""
    seats = groups.seats
    order = np.lexsort((np.round(doubt, 12), seats.person))
    surest = order[np.searchsorted(seats.person, seats.person)]
    is_apart = (
        merge_losses(groups.table, seats.group, seats.group[surest]) - groups.ties.window_cost
    )
    support = 1 / (doubt + 2 / np.maximum(is_apart, LEAST_SEPARATION))
    return np.where(surest == np.arange(len(surest)), 0, support)


def _memberships(ledger: Ledger, groups: Groups, doubt: Floats) -> pd.DataFrame:
    person, group = (column[doubt <= MAX_DOUBT] for column in groups.seats[:2])
    _, number, members = np.unique(group, return_inverse=True, return_counts=True)
    columns = {
        "agent": ledger.agents[person],
        "group": number + 1,
        "first": ledger.periods[groups.table[group, START]],
        "last": ledger.periods[groups.table[group, END]],
        "members": members[number],
    }
    return pd.DataFrame(columns)


def _reasons(memberships: pd.DataFrame) -> pd.DataFrame:
    described = {
        group: f"group {group} ({members} {'people' if members > 1 else 'person'}, "
        f"{first} to {last})"
        for _, group, first, last, members in memberships.drop_duplicates("group").to_numpy(object)
    }
    listed: dict[object, list[str]] = {}
    for agent, group in memberships[["agent", "group"]].to_numpy(object):
        listed.setdefault(agent, []).append(described[group])
    rows = [
        (len(each), "; ".join(each[:MAX_REASONS]) + "; and more" * (len(each) > MAX_REASONS))
        for each in listed.values()
    ]
    return pd.DataFrame(rows, list(listed), ["groups", "why"]).astype({"groups": int, "why": str})
