"""The growth rule: scandals open one by one, and former offenders take some of their seats.

It extends the rule of Martins and others, "Universality of political corruption networks",
Scientific Reports 12, 6858 (2022). docs/model.md states it in words.

Seats are numbered in order of opening. Each has a newcomer waiting for it, who offends only if no
former offender takes the seat. A person is known by the number of their first seat.
"""

from functools import lru_cache, partial

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import Process, Seed, as_seed, generator, process_key, subkey, uniform
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.parameters import Growth

MAX_SEATS = 100_000_000
# A bound on the search for a free person, so that each seat takes constant time.
TRIES = 32
NOBODY = -1

# The kernels share one table, which is far cheaper to pass around than an array for each row.
ONE_TIMERS = 0  # a list of people in one scandal
RECIDIVISTS = 1  # a list of people in several
RETURNERS = 2  # a list of the same people, once per return
LENGTH = 3  # by list: its length
HOLDER = 4  # by seat: the person in it
LATEST = 5  # by person: their latest scandal
RETURNS = 6  # by person: their scandals after the first
PLACE = 7  # by one-timer: their position in that list

type Chances = tuple[float, float, float]


class Grower:
    """A network in the course of growing."""

    def __init__(self, growth: Growth, seed: int) -> None:
        self._growth = growth
        self._key = process_key(seed, Process.RETURNS)
        self.opened = 0
        self.starts = seat_starts(growth, seed)
        self._table = np.empty((PLACE + 1, self.starts[-1] + LENGTH), np.int32)
        self._table[LENGTH, :LENGTH] = 0
        self._owed = growth.intercept  # how far the recidivists fall short of the line

    @property
    def holder(self) -> Ints:
        """By seat opened so far: the person in it."""
        return self._table[HOLDER, : self.starts[self.opened]]

    @property
    def n_one_timers(self) -> int:
        return int(self._table[LENGTH, ONE_TIMERS])

    @property
    def n_recidivists(self) -> int:
        return int(self._table[LENGTH, RECIDIVISTS])

    def advance(self, scandals: int, recidivism_rate: float) -> None:
        """Open scandals until there are `scandals` of them."""
        rule = self._growth
        chances = (rule.repeat_probability, rule.record_preference, rule.companion_probability)
        self._owed = _open_scandals(
            self._table,
            self.starts[: scandals + 1],
            self.opened,
            self._owed,
            (recidivism_rate, rule.size_preference),
            chances,
            self._key,
        )
        self.opened = scandals


def grow(scenario: ScenarioLike = "brazil", rng: Seed = None) -> Network:
    """Grow a scenario's network to its end, without agents or money.

    >>> grow("published", rng=1).n_scandals
    100
    """
    scenario = load_scenario(scenario)
    seed = as_seed(rng)
    grower = Grower(scenario.growth, seed)
    for scandals, rate in _stages(scenario):
        grower.advance(scandals, rate)
    ids = partial(recruits, scenario, len(grower.holder), seed)
    return Network(grower.starts, grower.holder.copy(), ids)


def recruits(scenario: Scenario, seats: int, seed: int) -> Ints:
    """Everyone's id, in a random order so that ids tell nothing. The seats' newcomers are first."""
    return generator(seed, Process.RECRUITS).permutation(scenario.people_for(seats)) + 1


def _stages(scenario: Scenario) -> list[tuple[int, float]]:
    """Each recidivism rate of a scenario, after the number of scandals up to which it holds."""
    stages, rate = [], scenario.growth.recidivism_rate
    for period in sorted(scenario.changes):
        stages.append((scenario.scandals_by(period - 1), rate))
        rate = scenario.changes[period].get("growth.recidivism_rate", rate)
    return [*stages, (scenario.growth.scandals, rate)]


def seat_starts(growth: Growth, seed: int) -> Ints:
    """Each scandal's first seat, then the number of seats. No policy changes these."""
    sizes, shares = _size_table(growth.size_counts)
    key = process_key(seed, Process.SIZES)
    starts = _draw_starts(key, growth.scandals, growth.size_scale, sizes, shares)
    if starts[-1] > MAX_SEATS:
        raise InputError(
            f"These scandals have {starts[-1]:,} seats, and the limit is {MAX_SEATS:,}. "
            "Lower growth.scandals or the scandals' sizes."
        )
    return starts


@lru_cache(maxsize=16)
def _size_table(size_counts: tuple[tuple[int, int], ...]) -> tuple[Ints, Floats]:
    sizes, counts = np.array(size_counts, np.int64).reshape(-1, 2).T.copy()
    return sizes, counts.cumsum() / (counts.sum() or 1)


@kernel
def _draw_starts(key: int, scandals: int, scale: float, sizes: Ints, shares: Floats) -> Ints:
    starts = np.zeros(scandals + 1, np.int64)
    for scandal in range(scandals):
        draw = uniform(key, scandal)
        if len(sizes):
            size = sizes[np.searchsorted(shares, draw, side="right")]
        else:
            # A rounded exponential, given that it is at least 2: the law has no memory.
            size = 2 + int(-scale * np.log(1 - draw))
        starts[scandal + 1] = starts[scandal] + size
    return starts


@kernel
def _open_scandals(
    table: Ints,
    starts: Ints,
    first: int,
    owed: float,
    line: tuple[float, float],
    chances: Chances,
    key: int,
) -> float:
    rate, size_preference = line
    for scandal in range(first, len(starts) - 1):
        first_free = starts[scandal]
        due = owed + size_preference * rate * (starts[scandal + 1] - first_free)
        if due > 0.5:
            before = table[LENGTH, RECIDIVISTS]
            first_free = _seat_returners(table, starts, scandal, round(due), chances, key)
            owed -= table[LENGTH, RECIDIVISTS] - before
        place = table[LENGTH, ONE_TIMERS]
        for newcomer in range(first_free, starts[scandal + 1]):
            table[HOLDER, newcomer] = table[ONE_TIMERS, place] = newcomer
            table[LATEST, newcomer], table[RETURNS, newcomer] = scandal, 0
            table[PLACE, newcomer] = place
            place += 1
        table[LENGTH, ONE_TIMERS] = place
        owed += rate * (starts[scandal + 1] - first_free)
    return owed


@kernel
def _seat_returners(
    table: Ints, starts: Ints, scandal: int, due: int, chances: Chances, key: int
) -> int:
    """Fill a scandal's first seats with former offenders. Returns the first seat left free."""
    repeat_probability, record_preference, companion_probability = chances
    circle, seat = NOBODY, int(starts[scandal])
    while seat < starts[scandal + 1]:
        draws = subkey(key, seat)
        repeats = uniform(draws, 0) < repeat_probability
        by_record = uniform(draws, 1) < record_preference
        person = NOBODY
        if circle != NOBODY and uniform(draws, 2) < companion_probability:
            start, stop = starts[circle], starts[circle + 1]
            person = _companion(table, scandal, start, stop, repeats, by_record, subkey(draws, 3))
        if person == NOBODY and seat - starts[scandal] < due:
            if repeats:
                pool = RETURNERS if by_record else RECIDIVISTS
                person = _stranger(table, scandal, pool, subkey(draws, 4))
            if person == NOBODY:
                person = _stranger(table, scandal, ONE_TIMERS, subkey(draws, 5))
            circle = NOBODY if person == NOBODY else table[LATEST, person]
        if person == NOBODY:
            break
        _record_return(table, person)
        table[HOLDER, seat], table[LATEST, person] = person, scandal
        seat += 1
    return seat


@kernel
def _stranger(table: Ints, scandal: int, pool: int, key: int) -> int:
    """Someone drawn evenly from one of the lists, who has no seat in this scandal yet."""
    for attempt in range(TRIES if table[LENGTH, pool] else 0):
        person = table[pool, int(uniform(key, attempt) * table[LENGTH, pool])]
        if table[LATEST, person] != scandal:
            return int(person)
    return NOBODY


@kernel
def _companion(
    table: Ints, scandal: int, start: int, stop: int, repeats: bool, by_record: bool, key: int
) -> int:
    """A free person from the seats `start` to `stop`: where possible, a recidivist if `repeats`."""
    chosen, total, size = NOBODY, 0.0, stop - start
    offset = int(uniform(key, TRIES) * size)
    for step in range(min(TRIES, size)):
        person = table[HOLDER, start + (offset + step) % size]
        returns = table[RETURNS, person]
        if table[LATEST, person] != scandal:
            weight = 1e-9
            if (returns > 0) == repeats:
                weight = returns if repeats and by_record else 1
            total += weight
            if uniform(key, step) * total < weight:
                chosen = person
    return chosen


@kernel
def _record_return(table: Ints, person: int) -> None:
    if table[RETURNS, person] == 0:
        table[LENGTH, ONE_TIMERS] -= 1
        moved = table[ONE_TIMERS, table[LENGTH, ONE_TIMERS]]
        table[ONE_TIMERS, table[PLACE, person]] = moved
        table[PLACE, moved] = table[PLACE, person]
        table[RECIDIVISTS, table[LENGTH, RECIDIVISTS]] = person
        table[LENGTH, RECIDIVISTS] += 1
    table[RETURNS, person] += 1
    table[RETURNERS, table[LENGTH, RETURNERS]] = person
    table[LENGTH, RETURNERS] += 1
