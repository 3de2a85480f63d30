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
EMPLOYER, SUPPLIER, STRANGER = 0, 1, 5
CIRCLE = np.array([EMPLOYER] * 3 + [SUPPLIER] * 3 + [2, 2, 3, 3, 4, 4])
# Someone ten times as busy has five times as many circles, and pays each twice as often.
CIRCLE_POWER = 0.7
PERSON_SPREAD = 0.7  # of log amounts, between people
CONTRACT_SIZE = 10  # a public body's payment to a contractor, in median amounts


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
        counts = _counts(self._key, period, self._habits.payments, self._swing)
        parties = self._population, self._payees
        return Payments(_draw(self._key, period, counts, self._habits, self._ways, *parties))


@kernel
def _counts(key: int, period: int, usual: Floats, swing: float) -> Ints:
    """How many payments each starts. Half of the swing is the season's, and half this month's."""
    season, month = normal(subkey(key, 0), period % 12), normal(subkey(key, 1), period)
    level = np.exp(swing * (season + month) / np.sqrt(2) - swing**2 / 2)
    counts, luck = np.empty(len(usual), np.int64), subkey(subkey(key, 2), period)
    for starter in range(len(usual)):
        counts[starter] = int(usual[starter] * level + uniform(luck, starter))
    return counts


@kernel
def _draw(
    key: int,
    period: int,
    counts: Ints,
    habits: Habits,
    ways: Ways,
    population: Population,
    payees: Ints,
) -> Ints:
    table, at = np.zeros((5, counts.sum()), np.int64), 0
    people, bodies, contractors = population
    of_period, of_ties = subkey(subkey(key, 3), period), subkey(key, 4)
    for starter in range(len(counts)):
        own_id = starter + 1 if starter < people else starter + 1 + bodies
        own_ties, circles = subkey(of_ties, starter), habits.circles[starter]
        for _ in range(counts[starter]):
            luck = subkey(of_period, at)
            kind, tie = _choose_tie(luck, own_ties, circles, period, ways)
            if starter >= people:  # A contractor is paid by any public body.
                kind, tie = EMPLOYER, luck
            other = payees[whole(tie, 3, len(payees))]
            other = other if other != own_id else own_id % people + 1
            other = people + 1 + whole(tie, 3, bodies) if kind == EMPLOYER else other
            other = people + bodies + 1 + whole(tie, 3, contractors) if kind == SUPPLIER else other
            table[PAYER, at] = other if kind == EMPLOYER else own_id
            table[PAYEE, at] = own_id if kind == EMPLOYER else other
            table[CENTS, at] = _sum(luck, tie, habits.median_cents[starter], ways)
            at += 1
    return table


@kernel
def _choose_tie(luck: int, own_ties: int, circles: int, period: int, ways: Ways) -> tuple[int, int]:
    """The kind of a payment's tie, and a key that stays the same for as long as that tie lasts."""
    kind = CIRCLE[whole(luck, 0, len(CIRCLE))]
    place = subkey(own_ties, whole(luck, 1, circles) * STRANGER + kind)
    # Each place in a circle changes hands at a steady pace of its own.
    generation = int(period * 2 * ways.tie_turnover * uniform(place, 0) + uniform(place, 1))
    tie = subkey(place, 2 + generation)
    is_one_off = uniform(luck, 2) < ways.one_off_share
    return STRANGER if is_one_off else kind, luck if is_one_off else tie


@kernel
def _sum(luck: int, tie: int, median_cents: float, ways: Ways) -> int:
    level = ways.tie_spread * normal(tie, 4)
    # A fixed tie draws the sum of one payment, and keeps to it.
    noise = ways.payment_spread * normal(tie if uniform(tie, 5) < ways.fixed_share else luck, 6)
    cents = median_cents * np.exp(level + noise)
    return rounded(cents, rounding_unit(uniform(tie, 7), ways.whole_share, cents))
