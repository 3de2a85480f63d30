"""Each tie may join a group of either of its ends, which finds spells too faint to see alone."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from corrnet_abm.compiled import Bools, Floats, Ints, inner_kernel, kernel
from corrnet_abm.detection.broker.timing.groups import MEMBERSHIP_COST, Groups, Totals
from corrnet_abm.detection.broker.timing.ties import Spells, Ties, spell_evidence

MAX_OPTIONS = 32  # from one person: their busiest groups
SIZE_BONUS = 0.3  # per log of a group's spells, so that fragments give way to the whole


class Standing(NamedTuple):
    """The groups as they are, arranged for looking up."""

    table: Totals
    person_starts: Ints  # by person: where their memberships start in the next two
    group: Ints  # by membership, each person's busiest group first
    load: Ints  # by membership: the person's number of spells in that group
    tie_starts: Ints  # by tie: where its spells start in the next
    group_of_spell: Ints


def rejoin(groups: Groups) -> Groups:
    """Let each tie choose its groups afresh."""
    ties, table = groups.ties, groups.table
    person, group, load = groups.memberships[:3]
    order = np.lexsort((table.end[group], table.start[group], -table.contacts[group], person))
    standing = Standing(
        table,
        np.searchsorted(person, np.arange(ties.ends.max(initial=0) + 2)),
        group[order],
        load[order],
        np.searchsorted(groups.spells.tie, np.arange(len(ties.ends) + 1)),
        groups.group,
    )
    room = len(ties.periods)  # A spell has at least one contact.
    spells, choices = Spells.with_room_for(room), np.empty(room, np.int64)
    found = slice(_choose_groups(ties, standing, spells, choices))
    joined = Groups(ties, spells.where(found), choices[found])
    kept = ~_chance_meetings(joined, groups.sizes * groups.lengths)
    return Groups.labelled(ties, joined.spells.where(kept), joined.group[kept])


def _chance_meetings(joined: Groups, exposure: Ints) -> Bools:
    """By spell: whether it brings in someone who met the group no more than an outsider might.

    `exposure` is each group's members times its periods.
    """
    ties, members = joined.ties, joined.memberships
    contacts = np.bincount(members.of_end, joined.spells.contacts[members.spell_of_end])
    one_offs = np.count_nonzero(np.diff(ties.starts) == 1) + 1
    expected = exposure[members.group] * 2 * one_offs / max(ties.agents**2 * ties.horizon, 1)
    surprise = gammaln(contacts + 1) - contacts * np.log(np.minimum(expected, 1))
    is_outsider = (contacts == members.load) & (surprise < np.log(max(ties.agents, 1)))
    return np.bincount(members.spell_of_end, is_outsider[members.of_end], len(joined.group)) > 0


@kernel
def _choose_groups(ties: Ties, standing: Standing, spells: Spells, choices: Ints) -> int:
    """List spells and their groups, and return how many.

    Each tie joins its best group, and then the best for the contacts that are left.
    """
    found = 0
    options, rewards = np.empty(2 * MAX_OPTIONS, np.int64), np.empty(2 * MAX_OPTIONS)
    free = np.empty(ties.horizon, np.int64)  # the periods of a tie's contacts that are in no spell
    for tie in range(len(ties.ends)):
        count = _list_options(tie, ties, standing, options, rewards)
        contacts, periods_left = ties.starts[tie + 1] - ties.starts[tie], ties.horizon
        for contact in range(contacts if count else 0):
            free[contact] = ties.periods[ties.starts[tie] + contact]
        while count and contacts:
            group, low, high = _best_option(
                options[:count], rewards, free[:contacts], periods_left, standing.table, ties.logs
            )
            if group < 0:
                break
            spells.tie[found], spells.contacts[found], choices[found] = tie, high - low, group
            spells.start[found], spells.end[found] = free[low], free[high - 1]
            found += 1
            contacts -= high - low
            periods_left = max(periods_left - (free[high - 1] - free[low] + 1), contacts)
            for contact in range(low, contacts):
                free[contact] = free[contact + high - low]
    return found


@inner_kernel
def _best_option(
    options: Ints, rewards: Floats, free: Ints, periods_left: int, table: Totals, logs: Floats
) -> tuple[int, int, int]:
    """The group whose window best explains some `free` contacts, or -1; and which those are."""
    best, choice = 0.0, (-1, 0, 0)
    for option, group in enumerate(options):
        low = np.searchsorted(free, table.start[group])
        high = np.searchsorted(free, table.end[group] + 1)
        window = table.end[group] - table.start[group] + 1
        length = max(min(window, periods_left - len(free) + high - low), high - low)
        evidence = spell_evidence(logs, high - low, length, len(free), periods_left)
        if evidence > 0 and evidence + rewards[option] > best:
            best, choice = evidence + rewards[option], (group, int(low), int(high))
    return choice


@inner_kernel
def _list_options(tie: int, ties: Ties, standing: Standing, options: Ints, rewards: Floats) -> int:
    """List the groups of a tie's ends, and what joining each would earn or cost. Return how many.

    A tie earns nothing for memberships and windows that rest on its own spells alone.
    """
    count = 0
    for side in range(2):
        person = ties.ends[tie, side]
        if person < 0:
            continue
        start = standing.person_starts[person]
        for membership in range(
            start, min(standing.person_starts[person + 1], start + MAX_OPTIONS)
        ):
            group, own_spells, option = standing.group[membership], 0, 0
            for spell in range(standing.tie_starts[tie], standing.tie_starts[tie + 1]):
                own_spells += standing.group_of_spell[spell] == group
            while option < count and options[option] != group:
                option += 1
            if option == count:
                others = standing.table.spells[group] - own_spells
                cost = 2 * MEMBERSHIP_COST if others else ties.window_cost
                options[option], rewards[option] = group, SIZE_BONUS * np.log(1 + others) - cost
                count += 1
            rewards[option] += MEMBERSHIP_COST * (standing.load[membership] > own_spells)
    return count
