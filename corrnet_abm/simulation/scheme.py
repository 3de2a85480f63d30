"""What scandals and look-alike projects are both made from: a life, a pattern and a cut for each
place on offer. None of it depends on who takes those places."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.randomness import normal, subkey, uniform
from corrnet_abm.scenario import Scenario
from corrnet_abm.simulation.patterns import Legs, Pattern
from corrnet_abm.simulation.payments import CENTS, PAYEE, PAYER, SCHEME, Payments
from corrnet_abm.simulation.population import Population
from corrnet_abm.simulation.rounding import rounded, rounding_unit

# Standard deviations of logs: between scandals, between one member's periods, and of the
# intensity, whose correlation from one period to the next is PERSISTENCE.
SCANDAL_SPREAD, CUT_SPREAD, INTENSITY_SPREAD = 0.7, 0.2, 0.5
PERSISTENCE = 0.8
ORGANISER_CUT = 2  # in ordinary members' cuts
# What a blur of 1 adds: to the spread of a member's cuts, and to their chance of being late.
BLUR_SPREAD, BLUR_LATENESS = 1.0, 0.5

# The positions of a scheme's draws under its key.
LIFE, PATTERN, BODY, CONTRACTOR, FACTOR, BROKER, HABIT, LEVEL = range(8)
INTENSITY, PLACES, ROLES, SKIPS, NOISE, DELAYS, FEES, SHARING = range(8, 16)


class Manner(NamedTuple):
    """How tidily a scheme pays."""

    skip_probability: float
    late_probability: float
    unit: int  # what it rounds to, in cents


@dataclass(frozen=True, eq=False, slots=True)
class Scheme:
    key: int
    pattern: Pattern
    body: int
    contractor: int
    intensity: Floats  # the hidden factor, by period of its life
    median_cuts: Floats  # in cents, by place
    seniority: Floats  # by place: the lowest comes first in the pattern
    prefers_broker: bool
    manner: Manner

    @property
    def life(self) -> int:
        return len(self.intensity)

    def expected_cuts(self) -> Floats:
        """By place: an ordinary member's mean cut in a period, in currency."""
        mean_over_median = np.exp((INTENSITY_SPREAD**2 + CUT_SPREAD**2) / 2)
        return np.asarray(
            self.median_cuts * (mean_over_median * (1 - self.manner.skip_probability) / 100)
        )

    def roles(self, places: Ints, returning: Bools) -> Ints:
        """The order of those who took `places`, the organiser first."""
        order = self.seniority[places].argsort()
        if self.prefers_broker:
            broker = returning[order].argmax()
            order[0], order[broker] = order[broker], order[0]
        return order

    def kept(self, places: Ints, shares: Floats, blurs: Floats) -> Ints:
        """Cents by period of its life and member, for members in order of role."""
        medians = self.median_cuts[places] * shares
        medians[0] *= ORGANISER_CUT
        sums = varying_sums(self.key, places, medians, self.intensity, blurs)
        return as_paid(self.key, places, sums, blurs, self.manner)

    def payments(self, number: int, ids: Ints, take: Ints, legs: Legs) -> list[Payments]:
        """By period of its life: the public body's payment of `take`, and then the legs."""
        table, starts = _lay_out(number, self.body, np.append(ids, self.contractor), take, *legs)
        bounds = starts.tolist()
        return [Payments(table[:, bounds[age] : bounds[age + 1]]) for age in range(len(take))]


class SchemeMaker:
    """Draws the schemes of one world."""

    def __init__(
        self, scenario: Scenario, patterns: Sequence[Pattern], population: Population, key: int
    ) -> None:
        self._scenario, self._patterns, self._population = scenario, patterns, population
        length = scenario.periods + scenario.flows.max_duration + 1
        self._factors = [
            drift(subkey(key, n), length) for n in range(scenario.flows.common_factors)
        ]

    def draw(self, key: int, size: int, opened: int) -> Scheme:
        flows, population = self._scenario.flows, self._population
        draws, cuts, seniority = _draws(key, size, 100 * flows.take_per_member, flows.member_spread)
        luck = draws.tolist()
        life = flows.min_duration + int(luck[LIFE] * (flows.max_duration - flows.min_duration + 1))
        intensity = drift(subkey(key, INTENSITY), life)
        if self._factors:
            intensity = self._factors[int(luck[FACTOR] * len(self._factors))][opened:][:life]
        unit = rounding_unit(luck[HABIT], self._scenario.everyday.whole_share, cuts[0])
        return Scheme(
            key,
            self._patterns[int(luck[PATTERN] * len(self._patterns))],
            population.first_body + int(luck[BODY] * population.bodies),
            population.first_contractor + int(luck[CONTRACTOR] * population.contractors),
            intensity,
            cuts,
            seniority,
            luck[BROKER] < flows.broker_preference,
            Manner(flows.skip_probability, flows.late_probability, unit),
        )


@kernel
def _draws(
    key: int, size: int, median: float, member_spread: float
) -> tuple[Floats, Floats, Floats]:
    """The scheme's first single draws; and by place, the median cut and the seniority."""
    luck = np.array([uniform(key, position) for position in range(LEVEL)])
    level = median * np.exp(SCANDAL_SPREAD * normal(key, LEVEL))
    cuts, seniority = np.empty(size), np.empty(size)
    for place in range(size):
        cuts[place] = level * np.exp(member_spread * normal(subkey(key, PLACES), place))
        seniority[place] = uniform(subkey(key, ROLES), place)
    return luck, cuts, seniority


@kernel
def drift(key: int, length: int) -> Floats:
    """An intensity whose log is a stationary autoregression."""
    intensity, level = np.empty(length), normal(key, 0)
    for age in range(length):
        intensity[age] = np.exp(INTENSITY_SPREAD * level)
        level = PERSISTENCE * level + np.sqrt(1 - PERSISTENCE**2) * normal(key, age + 1)
    return intensity


@kernel
def varying_sums(
    key: int, places: Ints, medians: Floats, intensity: Floats, blurs: Floats
) -> Floats:
    """By period and place: its median, times the intensity, times noise. Blur keeps the mean."""
    sums = np.empty((len(intensity), len(places)))
    for column, place in enumerate(places):
        noise, blur = subkey(subkey(key, NOISE), place), BLUR_SPREAD * blurs[column]
        spread = np.hypot(CUT_SPREAD, blur)
        for age in range(len(intensity)):
            factor = np.exp(spread * normal(noise, age) - blur**2 / 2)
            sums[age, column] = medians[column] * intensity[age] * factor
    return sums


@kernel
def as_paid(key: int, places: Ints, sums: Floats, blurs: Floats, manner: Manner) -> Ints:
    """The sums in cents, with skipped periods left out and late ones added to the next."""
    cents, life = np.zeros(sums.shape, np.int64), len(sums)
    for column, place in enumerate(places):
        delays, owed = subkey(subkey(key, DELAYS), place), 0.0
        lateness = manner.late_probability + BLUR_LATENESS * blurs[column]
        for age in range(life):
            if 0 < age < life - 1 and uniform(subkey(key, SKIPS), age) < manner.skip_probability:
                continue
            owed += sums[age, column]
            if age == life - 1 or uniform(delays, age) >= lateness:
                cents[age, column], owed = rounded(owed, manner.unit), 0.0
    return cents


@kernel
def _lay_out(
    number: int, body: int, ids: Ints, take: Ints, payer: Ints, payee: Ints, cents: Ints
) -> tuple[Ints, Ints]:
    """The table of payments, and where each period starts in it. `ids` ends with the contractor."""
    table = np.zeros((5, len(take) + np.count_nonzero(cents)), np.int64)
    starts, at = np.zeros(len(take) + 1, np.int64), 0
    table[SCHEME] = number
    for age in range(len(take)):
        if take[age]:
            table[PAYER, at], table[PAYEE, at], table[CENTS, at] = body, ids[-1], take[age]
            at += 1
        for leg in range(len(payer)):
            if cents[age, leg] and ids[payer[leg]] != ids[payee[leg]]:
                table[PAYER, at], table[PAYEE, at] = ids[payer[leg]], ids[payee[leg]]
                table[CENTS, at] = cents[age, leg]
                at += 1
        starts[age + 1] = at
    return table, starts
