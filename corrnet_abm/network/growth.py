"""The growth rule: scandals open one by one, and former offenders take some of their seats.

It extends the rule of Martins and others, "Universality of political corruption networks",
Scientific Reports 12, 6858 (2022). docs/model.md states it in words.

A seat is one membership: one person's place in one scandal. Seats are numbered in order of opening.
"""

from functools import lru_cache, partial

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.network.network import Network, component_sizes
from corrnet_abm.network.seating import NOTES, Counts, RuleValues, open_scandals
from corrnet_abm.randomness import Process, Seed, as_seed, generator, process_key, uniform
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.parameters import Growth

MAX_SEATS = 100_000_000


class Grower:
    """A network in the course of growing."""

    def __init__(self, growth: Growth, seed: int) -> None:
        self._growth = growth
        self._key = process_key(seed, Process.RETURNS)
        self.starts = seat_starts(growth, seed)
        self.opened = 0
        self._holder = np.empty(self.starts[-1], np.int32)
        self._notes = np.empty((NOTES, self.starts[-1]), np.int32)
        self._tally = (0, 0, 0), growth.intercept

    @property
    def holder(self) -> Ints:
        """For each membership so far, the index of that person's first membership."""
        return self._holder[: self.starts[self.opened]]

    @property
    def n_one_timers(self) -> int:
        return Counts(*self._tally[0]).one_timers

    @property
    def n_recidivists(self) -> int:
        return Counts(*self._tally[0]).recidivists

    def advance(self, scandals: int, recidivism_rate: float) -> None:
        """Open scandals until there are `scandals` of them."""
        values, starts = _rule_values(self._growth, recidivism_rate), self.starts[: scandals + 1]
        self._tally = open_scandals(
            self._holder, self._notes, self._tally, starts, self.opened, values, self._key
        )
        self.opened = scandals


def _rule_values(growth: Growth, recidivism_rate: float) -> RuleValues:
    return (
        float(recidivism_rate),
        growth.size_preference,
        growth.repeat_probability,
        growth.record_preference,
        growth.companion_probability,
    )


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
    return Network(grower.starts, grower.holder, ids)


def two_largest_by_rate(growth: Growth, rates: Floats, seed: int) -> Floats:
    """A row for each recidivism rate: the shares of people in the two largest components.

    The networks are those that `grow` gives with this seed, but no time goes on Python objects.
    """
    starts, key = seat_starts(growth, seed), process_key(seed, Process.RETURNS)
    seat_scandal = np.repeat(np.arange(growth.scandals, dtype=np.int32), np.diff(starts))
    return _two_largest(starts, seat_scandal, rates, growth.intercept, _rule_values(growth, 0), key)


@kernel
def _two_largest(
    starts: Ints, seat_scandal: Ints, rates: Floats, intercept: float, values: RuleValues, key: int
) -> Floats:
    holder, notes = np.empty(starts[-1], np.int32), np.empty((NOTES, starts[-1]), np.int32)
    shares = np.empty((len(rates), 2))
    for row, rate in enumerate(rates):
        open_scandals(holder, notes, ((0, 0, 0), intercept), starts, 0, (rate, *values[1:]), key)
        largest = second = people = 0
        for size in component_sizes(starts, holder, seat_scandal):
            largest, second = max(largest, size), max(second, min(largest, size))
            people += size
        shares[row] = largest / people, second / people
    return shares


def recruits(scenario: Scenario, seats: int, seed: int) -> Ints:
    """Everyone's id, in a random order so that ids tell nothing.

    The first `seats` of them are the newcomers for those seats, in case no former offender comes.
    """
    return generator(seed, Process.RECRUITS).permutation(scenario.people_for(seats)) + 1


def _stages(scenario: Scenario) -> list[tuple[int, float]]:
    """Pairs of a number of scandals and the recidivism rate until so many have opened."""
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
            # An exponential, rounded and known to be at least 2, has this law.
            size = 2 + int(-scale * np.log(1 - draw))
        starts[scandal + 1] = starts[scandal] + size
    return starts
