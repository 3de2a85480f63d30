"""Lawful payments. Each follows from the seed, its period and its position, so none need be held.

Offenders and honest people are alike here: nothing in this file knows who is which.
"""

from functools import cache
from statistics import NormalDist

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.randomness import Process, generator, process_key, subkey
from corrnet_abm.scenario.parameters import Everyday
from corrnet_abm.simulation.payments import CENTS, PAYEE, PAYER, PERIOD, SCANDAL
from corrnet_abm.simulation.population import Population

# Each person has an employer, a supplier and three standing payees. Of their sixteen equally likely
# kinds of payment, three are income, three go to the supplier, two to each standing payee, and four
# to anyone at all.
EMPLOYER, STRANGER = 0, 5
KINDS = np.array([0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 5, 5])
# Standard deviations of log amounts: between people, and between one person's payments.
PERSON_SPREAD, PAYMENT_SPREAD = 0.7, 1.0
CONTRACT_SIZE = 10  # a public body's payment to a contractor, in median amounts
QUANTILES = 1024


class Economy:
    """The lawful life of a population."""

    def __init__(self, everyday: Everyday, population: Population, seed: int) -> None:
        rng, people = generator(seed, Process.HABITS), population.people
        ids = np.arange(1, people + 1)
        self._partners = np.column_stack(
            [
                rng.integers(population.first_body, population.size + 1, people),
                rng.integers(population.first_contractor, population.size + 1, people),
                (ids[:, None] + rng.integers(people - 1, size=(people, 3))) % people + 1,
            ]
        ).astype(np.int32)
        self._medians = (
            100
            * everyday.median_amount
            * np.append(rng.lognormal(0, PERSON_SPREAD, people), CONTRACT_SIZE)
        )
        self._shape = (everyday.payments_per_person, population.bodies)
        self._key = process_key(seed, Process.EVERYDAY)
        self.per_period = everyday.payments_per_person * (people + population.contractors)

    def payments(self, period: int, positions: Ints | None = None) -> Ints:
        """A period's lawful payments, or those at `positions` among them."""
        positions = np.arange(self.per_period) if positions is None else positions
        return _draw(
            self._key, period, positions, self._partners, self._medians, self._shape, _quantiles()
        )


@cache
def _quantiles() -> Floats:
    """The log-normal law as a table to interpolate in, which is far quicker than computing it."""
    shares = (np.arange(QUANTILES + 1) + 0.1) / (QUANTILES + 0.2)
    return np.exp([NormalDist(0, PAYMENT_SPREAD).inv_cdf(share) for share in shares])


@kernel
def _draw(
    key: int,
    period: int,
    positions: Ints,
    partners: Ints,
    medians: Floats,
    shape: tuple[int, int],
    quantiles: Floats,
) -> Ints:
    each, bodies = shape
    people, draws = len(partners), subkey(key, period)
    payments = np.empty((5, len(positions)), np.int64)
    payments[PERIOD], payments[SCANDAL] = period, 0
    for at, position in enumerate(positions):
        bits, person = subkey(draws, position), int((position + 0.5) / each)
        kind, step, anyone = KINDS[bits & 15], bits >> 4 & 0xFFFFFF, bits >> 31
        if person >= people:
            payer, payee = people + 1 + (anyone * bodies >> 32), person + bodies + 1
        else:
            other = anyone * (people - 1) >> 32
            other += 1 + (other >= person)
            other = other if kind == STRANGER else partners[person, min(kind, STRANGER - 1)]
            payer, payee = (other, person + 1) if kind == EMPLOYER else (person + 1, other)
        low, within = step >> 14, (step & 0x3FFF) / 0x4000
        size = quantiles[low] + within * (quantiles[low + 1] - quantiles[low])
        payments[PAYER, at], payments[PAYEE, at] = payer, payee
        payments[CENTS, at] = 1 + int(size * medians[min(person, people)])
    return payments
