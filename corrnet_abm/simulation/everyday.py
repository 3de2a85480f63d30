"""People's lawful payments. They follow from the seed and the period, so none need be held.

Offenders and honest people are alike here: nothing in this file knows who is which.
"""

from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.randomness import Process, generator, normal, process_key, subkey, uniform, whole
from corrnet_abm.scenario.parameters import Everyday
from corrnet_abm.simulation.payments import CENTS, PAYEE, PAYER, Payments
from corrnet_abm.simulation.population import Population
from corrnet_abm.simulation.rounding import rounded, rounding_unit

# A circle of standing ties has an employer, a supplier and three people. Of twelve payments in it,
# three come from the employer, three go to the supplier, and two go to each person.
TIES_IN_A_CIRCLE = 5
EMPLOYER, SUPPLIER, STRANGER = 0, 1, TIES_IN_A_CIRCLE
CIRCLE = np.array([EMPLOYER] * 3 + [SUPPLIER] * 3 + [2, 2, 3, 3, 4, 4])
# Someone ten times as busy has five times as many circles, and pays each twice as often.
CIRCLE_POWER = 0.7
PERSON_SPREAD = 0.7  # of log amounts, between people
CONTRACT_SIZE = 10  # a public body's payment to a contractor, in median amounts

# The positions of draws: under the economy's key, under a payment's, and under a tie's.
SEASON, MONTH, COUNTS, OF_PERIODS, OF_TIES = range(5)
KIND, WHICH_CIRCLE, IS_ONE_OFF, NOISE = 0, 1, 2, 6
PACE, PHASE, FIRST_HOLDER, PARTNER, LEVEL, IS_FIXED = range(6)
ROUNDING, IS_WAGE = 7, 8


class Habits(NamedTuple):
    """By person, and then by contractor."""

    payments: Floats  # how many they start in an average period
    median_cents: Floats
    circles: Ints


class Ways(NamedTuple):
    """The settings of `Everyday` that the kernels need."""

    one_off_share: float
    tie_turnover: float
    tie_spread: float
    payment_spread: float
    wage_share: float
    fixed_share: float
    whole_share: float


class EverydayLife:
    def __init__(self, everyday: Everyday, population: Population, seed: int) -> None:
        rng, people = generator(seed, Process.HABITS), population.people
        activity = rng.lognormal(0, everyday.activity_spread, people)
        activity /= activity.mean()
        wealth = rng.lognormal(0, PERSON_SPREAD, people)
        contractors = np.ones(population.contractors)
        pace = np.append(activity, contractors)
        self._habits = Habits(
            everyday.payments_per_person * pace,
            100 * everyday.median_amount * np.append(wealth, CONTRACT_SIZE * contractors),
            np.ceil(pace**CIRCLE_POWER).astype(np.int64),
        )
        # Each id stands here in proportion to its activity, so the busy are also paid most often.
        places = (np.arange(4 * people) + 0.5) / 4
        self._payees = (np.searchsorted(activity.cumsum(), places) + 1).astype(np.int32)
        self._ways = Ways(*(getattr(everyday, name) for name in Ways._fields))
        self._population, self._swing = population, everyday.monthly_swing
        self._key = process_key(seed, Process.EVERYDAY)

    def payments(self, period: int) -> Payments:
        """Several short loops run about twice as fast as one long one."""
        habits, ways = self._habits, self._ways
        counts = _counts(self._key, period, habits.payments, self._swing)
        starter = np.repeat(np.arange(len(counts)), counts)
        luck, kind, tie = _ties(
            self._key, period, starter, habits.circles, self._population.people, ways
        )
        table = _parties(starter, kind, tie, self._population, self._payees, ways.wage_share)
        cents = np.exp(_log_sums(luck, tie, ways)) * habits.median_cents[starter]
        _round(cents, tie, ways.whole_share, table[CENTS])
        return Payments(table)


@kernel
def _counts(key: int, period: int, usual: Floats, swing: float) -> Ints:
    """How many payments each starts. Half of the swing is the season's, and half this month's."""
    season, month = normal(subkey(key, SEASON), period % 12), normal(subkey(key, MONTH), period)
    level = np.exp(swing * (season + month) / np.sqrt(2) - swing**2 / 2)
    counts, luck = np.empty(len(usual), np.int64), subkey(subkey(key, COUNTS), period)
    for starter in range(len(usual)):
        counts[starter] = int(usual[starter] * level + uniform(luck, starter))
    return counts


@kernel
def _ties(
    key: int, period: int, starter: Ints, circles: Ints, people: int, ways: Ways
) -> tuple[Ints, Ints, Ints]:
    """By payment: a key of its own, the kind of its tie, and a key that lasts as the tie does."""
    luck, kind, tie = np.empty_like(starter), np.empty_like(starter), np.empty_like(starter)
    of_period, of_ties = subkey(subkey(key, OF_PERIODS), period), subkey(key, OF_TIES)
    for at in range(len(starter)):
        luck[at] = subkey(of_period, at)
        kind[at] = CIRCLE[whole(luck[at], KIND, len(CIRCLE))]
        circle = whole(luck[at], WHICH_CIRCLE, circles[starter[at]])
        tie[at] = subkey(subkey(of_ties, starter[at]), circle * TIES_IN_A_CIRCLE + kind[at])
    for at in range(len(starter)):  # Each tie of a circle changes hands at a steady pace.
        pace, phase = 2 * ways.tie_turnover * uniform(tie[at], PACE), uniform(tie[at], PHASE)
        tie[at] = subkey(tie[at], FIRST_HOLDER + int(period * pace + phase))
    for at in range(len(starter)):
        is_one_off = uniform(luck[at], IS_ONE_OFF) < ways.one_off_share
        is_contract = starter[at] >= people  # A contractor is paid by any public body.
        kind[at] = EMPLOYER if is_contract else STRANGER if is_one_off else kind[at]
        tie[at] = luck[at] if is_one_off | is_contract else tie[at]
    return luck, kind, tie


@kernel
def _parties(
    starter: Ints, kind: Ints, tie: Ints, population: Population, payees: Ints, wage_share: float
) -> Ints:
    """A table of payments with its payers and payees filled in."""
    people, bodies, contractors = population
    table = np.zeros((5, len(starter)), np.int64)
    for at in range(len(starter)):
        own = starter[at] + 1 + bodies * (starter[at] >= people)
        draw = uniform(tie[at], PARTNER)
        person = payees[int(draw * len(payees))]
        if person == own:
            person = own + 1 if own < people else 1
        body = people + 1 + int(draw * bodies)
        contractor = people + bodies + 1 + int(draw * contractors)
        is_income, is_purchase = kind[at] == EMPLOYER, kind[at] == SUPPLIER
        payee = person + is_purchase * (contractor - person)  # Arithmetic is quicker than a branch.
        is_wage = (uniform(tie[at], IS_WAGE) < wage_share) & (own <= people)
        employer = body + is_wage * (contractor - body)
        table[PAYER, at] = own + is_income * (employer - own)
        table[PAYEE, at] = payee + is_income * (own - payee)
    return table


@kernel
def _log_sums(luck: Ints, tie: Ints, ways: Ways) -> Floats:
    """A fixed tie draws the sum of one payment, and keeps to it."""
    logs = np.empty(len(tie))
    for at in range(len(tie)):
        is_fixed = uniform(tie[at], IS_FIXED) < ways.fixed_share
        noise = normal(luck[at] + is_fixed * (tie[at] - luck[at]), NOISE)
        logs[at] = ways.tie_spread * normal(tie[at], LEVEL) + ways.payment_spread * noise
    return logs


@kernel
def _round(cents: Floats, tie: Ints, whole_share: float, into: Ints) -> None:
    for at in range(len(tie)):
        into[at] = rounded(
            cents[at], rounding_unit(uniform(tie[at], ROUNDING), whole_share, cents[at])
        )
