"""Who takes each seat of a new scandal: the compiled part of the growth rule.

A seat is one membership, and seats are numbered in order of opening. Former offenders take a
scandal's first seats, and newcomers take the rest. A person is known by their first seat.
"""

from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Ints, inner_kernel, kernel
from corrnet_abm.randomness import subkey, uniform, whole

TRIES = 32  # The search for a free person stops after this many, so a seat takes constant time.
NOBODY = -1

type RuleValues = tuple[float, float, float, float, float]  # the fields of `Rule`
# The fields of `Counts`, and the shortfall: how many more recidivists the rule's line calls for.
type Tally = tuple[tuple[int, int, int], float]


class Rule(NamedTuple):
    """The keys of a scenario's `growth` table that decide who returns."""

    recidivism_rate: float
    size_preference: float
    repeat_probability: float
    record_preference: float
    companion_probability: float


class Offenders(NamedTuple):
    """All that the rule remembers of people. Each array has room for one entry per seat."""

    holder: Ints  # for each seat, the person who has it
    latest_scandal: Ints  # for each person
    returns: Ints  # for each person, their number of scandals after the first
    one_timers: Ints  # a list of the people in one scandal
    position: Ints  # for each of those people, where they stand in that list
    recidivists: Ints  # a list of the people in several scandals
    returners: Ints  # a list of the recidivists again, with an entry for each of their returns


NOTES = len(Offenders._fields) - 1  # All but `holder` are rows of one block of memory, `notes`.


class Counts(NamedTuple):
    """The lengths of the three lists in `Offenders`."""

    one_timers: int
    recidivists: int
    returners: int


@kernel
def open_scandals(
    holder: Ints, notes: Ints, tally: Tally, starts: Ints, first: int, values: RuleValues, key: int
) -> Tally:
    """Fill the scandals from `first` on.

    The arguments get their names here, since named tuples are slow to pass in from Python.
    """
    offenders = Offenders(holder, notes[0], notes[1], notes[2], notes[3], notes[4], notes[5])
    counts, shortfall = _fill(
        offenders, Counts(*tally[0]), tally[1], starts, first, Rule(*values), key
    )
    return (counts.one_timers, counts.recidivists, counts.returners), shortfall


@inner_kernel
def _fill(
    offenders: Offenders,
    counts: Counts,
    shortfall: float,
    starts: Ints,
    first: int,
    rule: Rule,
    key: int,
) -> tuple[Counts, float]:
    for scandal in range(first, len(starts) - 1):
        seat, stop = int(starts[scandal]), int(starts[scandal + 1])
        due = shortfall + rule.size_preference * rule.recidivism_rate * (stop - seat)
        if due > 0.5:
            before = counts
            counts = _seat_returners(offenders, counts, starts, scandal, round(due), rule, key)
            seat += counts.returners - before.returners
            shortfall -= counts.recidivists - before.recidivists
        counts = _seat_newcomers(offenders, counts, scandal, seat, stop)
        shortfall += rule.recidivism_rate * (stop - seat)
    return counts, shortfall


@inner_kernel
def _seat_newcomers(
    offenders: Offenders, counts: Counts, scandal: int, start: int, stop: int
) -> Counts:
    listed = counts.one_timers
    for newcomer in range(np.uint64(start), np.uint64(stop)):  # Unsigned indices are quicker.
        offenders.holder[newcomer] = offenders.one_timers[np.uint64(listed)] = newcomer
        offenders.latest_scandal[newcomer] = scandal
        offenders.returns[newcomer] = 0
        offenders.position[newcomer] = listed
        listed += 1
    return Counts(listed, counts.recidivists, counts.returners)


@inner_kernel
def _seat_returners(
    offenders: Offenders, counts: Counts, starts: Ints, scandal: int, due: int, rule: Rule, key: int
) -> Counts:
    """Seat `due` former offenders, and any companions whom they bring beyond that number."""
    circle = NOBODY  # the earlier scandal from which companions come
    for seat in range(starts[scandal], starts[scandal + 1]):
        draws = subkey(key, seat)
        repeats = uniform(draws, 0) < rule.repeat_probability
        by_record = uniform(draws, 1) < rule.record_preference
        person = NOBODY
        if circle != NOBODY and uniform(draws, 2) < rule.companion_probability:
            members = starts[circle], starts[circle + 1]
            person = _companion(offenders, members, scandal, repeats, by_record, subkey(draws, 3))
        if person == NOBODY and seat - starts[scandal] < due:
            person = _stranger(offenders, counts, scandal, repeats, by_record, draws)
            circle = NOBODY if person == NOBODY else offenders.latest_scandal[person]
        if person == NOBODY:
            break
        offenders.holder[seat], offenders.latest_scandal[person] = person, scandal
        counts = _record_return(offenders, counts, person)
    return counts


@inner_kernel
def _stranger(
    offenders: Offenders, counts: Counts, scandal: int, repeats: bool, by_record: bool, draws: int
) -> int:
    """Any former offender who is not in this scandal: where possible, a recidivist if `repeats`."""
    latest, person = offenders.latest_scandal, NOBODY
    if repeats and by_record:
        person = _draw(offenders.returners, counts.returners, latest, scandal, subkey(draws, 4))
    elif repeats:
        person = _draw(offenders.recidivists, counts.recidivists, latest, scandal, subkey(draws, 4))
    if person == NOBODY:
        person = _draw(offenders.one_timers, counts.one_timers, latest, scandal, subkey(draws, 5))
    return person


@inner_kernel
def _draw(people: Ints, count: int, latest_scandal: Ints, scandal: int, key: int) -> int:
    """One of the first `count` of `people`, drawn evenly, who is not in this scandal yet."""
    for attempt in range(TRIES if count else 0):
        person = people[whole(key, attempt, count)]
        if latest_scandal[person] != scandal:
            return int(person)
    return NOBODY


@inner_kernel
def _companion(
    offenders: Offenders,
    seats: tuple[int, int],
    scandal: int,
    repeats: bool,
    by_record: bool,
    key: int,
) -> int:
    """As `_stranger`, but from among those who hold a range of earlier seats."""
    chosen, total, size = NOBODY, 0.0, seats[1] - seats[0]
    offset = whole(key, TRIES, size)
    for step in range(min(TRIES, size)):
        person = offenders.holder[seats[0] + (offset + step) % size]
        returns = offenders.returns[person]
        if offenders.latest_scandal[person] != scandal:
            weight = 1e-9  # Someone of the wrong kind is chosen only if there is nobody else.
            if (returns > 0) == repeats:
                weight = returns if repeats and by_record else 1
            total += weight
            if uniform(key, step) * total < weight:  # This makes a weighted draw in one pass.
                chosen = person
    return chosen


@inner_kernel
def _record_return(offenders: Offenders, counts: Counts, person: int) -> Counts:
    one_timers, recidivists, returners = counts
    if offenders.returns[person] == 0:  # The last one-timer in the list fills the gap they leave.
        last, gap = offenders.one_timers[one_timers - 1], offenders.position[person]
        offenders.one_timers[gap], offenders.position[last] = last, gap
        offenders.recidivists[recidivists] = person
        one_timers, recidivists = one_timers - 1, recidivists + 1
    offenders.returns[person] += 1
    offenders.returners[returners] = person
    return Counts(one_timers, recidivists, returners + 1)
