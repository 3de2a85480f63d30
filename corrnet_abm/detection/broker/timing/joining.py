"""Each tie is offered the windows of its ends' groups, to find spells too faint to see alone."""

import numpy as np
from scipy.special import gammaln

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.detection.broker.timing.groups import MEMBERSHIP_COST, SPELLS, Groups
from corrnet_abm.detection.broker.timing.ties import CONTACTS, END, START, TIE, spell_evidence

MAX_OFFERS = 32  # from one person: their busiest groups
SIZE_BONUS = 0.3  # per log of a group's spells, so that fragments give way to the whole
GROUP = 4  # the column that follows those of a spell


def rejoin(groups: Groups) -> Groups:
    ties, table = groups.ties, groups.table
    person, group, load = groups.seats[:3]
    order = np.lexsort((table[group, END], table[group, START], -table[group, CONTACTS], person))
    offer_starts = np.searchsorted(person, np.arange(ties.ends.max(initial=0) + 2))
    spell_starts = np.searchsorted(groups.spells[:, TIE], np.arange(len(ties.ends) + 1))
    chosen = _choose_windows(
        (ties.ends, ties.starts, ties.periods),
        (offer_starts, np.column_stack([group, load])[order]),
        (spell_starts, groups.group),
        table,
        (ties.horizon, ties.logs, ties.window_cost),
    )
    joined = Groups(ties, chosen[:, :GROUP], chosen[:, GROUP])
    kept = ~_chance_meetings(joined, groups.sizes * groups.lengths)
    return Groups.labelled(ties, joined.spells[kept], joined.group[kept])


def _chance_meetings(joined: Groups, exposure: Ints) -> Bools:
    """By spell: whether it brings in someone who met the group no more than an outsider might.

    `exposure` is each group's members times its periods.
    """
    ties, seats = joined.ties, joined.seats
    contacts = np.bincount(seats.of_end, joined.spells[seats.spell_of_end, CONTACTS])
    one_offs = np.count_nonzero(np.diff(ties.starts) == 1) + 1
    expected = exposure[seats.group] * 2 * one_offs / (ties.agents**2 * ties.horizon)
    surprise = gammaln(contacts + 1) - contacts * np.log(np.minimum(expected, 1))
    passing = (contacts == seats.load) & (surprise < np.log(ties.agents))
    return np.bincount(seats.spell_of_end, passing[seats.of_end], len(joined.spells)) > 0


@kernel
def _choose_windows(
    ties: tuple[Ints, Ints, Ints],
    offers: tuple[Ints, Ints],
    current: tuple[Ints, Ints],
    table: Ints,
    weighing: tuple[int, Floats, float],
) -> Ints:
    """Spells with their GROUP. Each tie takes its best offer, then the best for what is left."""
    (ends, starts, periods), (horizon, logs, window_cost) = ties, weighing
    chosen, found = np.empty((len(periods) + 1, GROUP + 1), np.int64), 0
    options, credits = np.empty(2 * MAX_OFFERS, np.int64), np.empty(2 * MAX_OFFERS)
    free = np.empty(horizon, np.int64)
    for tie in range(len(ends)):
        own = current[1][current[0][tie] : current[0][tie + 1]]
        count = _gather_offers(ends[tie], own, offers, table, window_cost, options, credits)
        total, rest = starts[tie + 1] - starts[tie], horizon
        for contact in range(total if count else 0):
            free[contact] = periods[starts[tie] + contact]
        while count and total:
            best, low, high = 0.0, 0, 0
            for option in range(count):
                start, end = table[options[option], START], table[options[option], END]
                first = np.searchsorted(free[:total], start)
                stop = np.searchsorted(free[:total], end + 1)
                length = max(min(end - start + 1, rest - total + stop - first), stop - first)
                evidence = spell_evidence(logs, stop - first, length, total, rest)
                if evidence > 0 and evidence + credits[option] > best:
                    best, low, high = evidence + credits[option], first, stop
                    chosen[found, GROUP] = options[option]
            if best == 0:
                break
            chosen[found, TIE], chosen[found, CONTACTS] = tie, high - low
            chosen[found, START], chosen[found, END] = free[low], free[high - 1]
            found += 1
            rest = max(rest - (free[high - 1] - free[low] + 1), total - (high - low))
            total -= high - low
            for contact in range(low, total):
                free[contact] = free[contact + high - low]
    return chosen[:found].copy()


@kernel
def _gather_offers(
    ends: Ints,
    own: Ints,
    offers: tuple[Ints, Ints],
    table: Ints,
    window_cost: float,
    options: Ints,
    credits: Floats,
) -> int:
    """List the groups of a tie's ends, and what joining each would earn or cost. Return how many.

    A tie gets no credit for memberships and windows that rest on its `own` spells alone.
    """
    (starts, seats), count = offers, 0
    for person in ends:
        stop = 0 if person < 0 else min(starts[person + 1], starts[person] + MAX_OFFERS)
        for seat in range(starts[max(person, 0)], stop):
            group, mine, option = seats[seat, 0], 0, 0
            for held in own:
                mine += held == group
            while option < count and options[option] != group:
                option += 1
            if option == count:
                others = table[group, SPELLS] - mine
                cost = 2 * MEMBERSHIP_COST if others else window_cost
                options[option], credits[option] = group, SIZE_BONUS * np.log(1 + others) - cost
                count += 1
            credits[option] += MEMBERSHIP_COST * (seats[seat, 1] > mine)
    return count
