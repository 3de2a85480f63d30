"""Look-alikes: lawful projects with the sizes, lives, shapes and sums of scandals."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import subkey
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.patterns import Legs, checked_legs, kickbacks, split_below, structuring
from corrnet_abm.simulation.payments import Payments
from corrnet_abm.simulation.scheme import FEES, ORGANISER_CUT, Scheme, as_paid, drift, varying_sums


@dataclass(frozen=True, eq=False)
class Project:
    number: int  # from 1
    opened: int
    closed: int
    members: Ints  # in order of role
    shares_income: bool  # whether it passes on shares of one income, just as a scandal does


class Team(NamedTuple):
    key: int
    opened: int
    members: Ints
    returning: Bools  # by member: whether they were in an earlier team


def teams(
    likeness: Callable[[int], tuple[Network, Ints]], people: Ints, copies: float, key: int
) -> Iterator[Team]:
    """The scandals of so many `copies` of a network, each cast afresh from `people`."""
    for copy in range(math.ceil(copies)):
        seed = subkey(key, copy)
        (network, opened), rng = likeness(seed), np.random.default_rng(seed)
        members = np.resize(rng.permutation(people), network.n_people)[network.seat_person]
        returning = ~network.is_first_seat
        for at in np.flatnonzero(rng.random(len(opened)) < copies - copy).tolist():
            seats = slice(network.starts[at], network.starts[at + 1])
            yield Team(subkey(seed, at), int(opened[at]), members[seats], returning[seats])


def enact(
    scheme: Scheme, number: int, team: Team, shares_income: bool, flows: Flows
) -> tuple[Ints, list[Payments]]:
    """The members in order of role, and their payments in each period, if nothing disturbs them."""
    order = scheme.roles(np.arange(len(team.members)), team.returning)
    take, legs = (_shared_income if shares_income else _own_fees)(scheme, order, flows)
    return team.members[order], scheme.payments(number, team.members[order], take, legs)


def _shared_income(scheme: Scheme, places: Ints, flows: Flows) -> tuple[Ints, Legs]:
    """The take and the legs of a scheme whose members all have the usual terms."""
    kept = scheme.kept(places, np.ones(len(places)), np.zeros(len(places)))
    return kept.sum(axis=1), checked_legs(scheme.pattern, kept, flows)


def _own_fees(scheme: Scheme, places: Ints, flows: Flows) -> tuple[Ints, Legs]:
    """The same, but each payer's sum rises and falls by itself."""
    usual = np.ceil(scheme.median_cuts[None, places]).astype(np.int64)
    usual[0, 0] *= ORGANISER_CUT
    is_split = scheme.pattern is structuring
    payer, payee, medians = checked_legs(kickbacks if is_split else scheme.pattern, usual, flows)
    sums = _fees(subkey(scheme.key, FEES), np.append(usual.sum(), medians[0]), scheme.life)
    columns = np.arange(sums.shape[1])
    cents = as_paid(scheme.key, columns, sums, np.zeros(len(columns)), scheme.manner)
    legs = Legs(payer, payee, cents[:, 1:])
    legs = split_below(legs, flows.reporting_threshold) if is_split else legs
    return cents[:, 0].copy(), Legs(*map(np.ascontiguousarray, legs))


@kernel
def _fees(key: int, medians: Ints, life: int) -> Floats:
    legs = np.arange(len(medians))
    sums = varying_sums(key, legs, medians.astype(np.float64), np.ones(life), np.zeros(len(legs)))
    for leg in range(len(medians)):
        intensity = drift(subkey(key, -leg - 1), life)
        for age in range(life):
            sums[age, leg] *= intensity[age]
    return sums
