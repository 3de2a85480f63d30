"""The ways in which a scandal passes its take among its members.

A pattern is given `kept`: whole cents, a row per period and a column per member, the organiser
first. It returns the payments that deliver exactly those sums from the contractor.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Ints, kernel
from corrnet_abm.errors import InputError
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.rounding import CENT, WHOLE

ORGANISER = 0
CONTRACTOR = -1


class Legs(NamedTuple):
    """A leg is a payer and a payee, with a sum for each period. A sum of zero is not paid."""

    payer: Ints  # by leg: a member's column, or CONTRACTOR
    payee: Ints
    cents: Ints  # periods by legs


type Pattern = Callable[[Ints, Flows], Legs]


def kickbacks(kept: Ints, flows: Flows) -> Legs:
    """The organiser takes it all in, and pays each other member."""
    members = np.arange(kept.shape[1])
    cents = kept.copy()
    cents[:, ORGANISER] = kept.sum(axis=1)
    return Legs(np.where(members == ORGANISER, CONTRACTOR, ORGANISER), members, cents)


def layering(kept: Ints, flows: Flows) -> Legs:
    """The money goes down a chain to the organiser, and each link keeps a cut."""
    members = np.arange(kept.shape[1])
    payer = members + 1
    payer[-1] = CONTRACTOR
    return Legs(payer, members, kept.cumsum(axis=1))


def round_trip(kept: Ints, flows: Flows) -> Legs:
    """The organiser sends the money round a ring, and gets back what the others do not keep."""
    payer, payee, cents = layering(kept, flows)
    if kept.shape[1] == 1:
        return Legs(payer, payee, cents)
    payer[-1] = ORGANISER
    cents = np.concatenate((cents, cents[:, -1:]), axis=1)
    return Legs(np.append(payer, CONTRACTOR), np.append(payee, ORGANISER), cents)


def gather_scatter(kept: Ints, flows: Flows) -> Legs:
    """Half the members collect for the organiser, who pays the other half."""
    collectors = np.arange(1, kept.shape[1] // 2 + 1)
    if not len(collectors):
        return kickbacks(kept, flows)
    others = np.arange(len(collectors) + 1, kept.shape[1])
    owed = kept[:, :1] + kept[:, others].sum(axis=1, keepdims=True)
    handed_in = _part_of(owed, len(collectors), np.arange(len(collectors)))
    return Legs(
        np.concatenate((np.full(len(collectors), CONTRACTOR), collectors, 0 * others)),
        np.concatenate((collectors, 0 * collectors, others)),
        np.concatenate((kept[:, collectors] + handed_in, handed_in, kept[:, others]), axis=1),
    )


def structuring(kept: Ints, flows: Flows) -> Legs:
    """Kickbacks, with each sum split into even parts below the reporting threshold."""
    return split_below(kickbacks(kept, flows), flows.reporting_threshold)


def split_below(legs: Legs, threshold: float) -> Legs:
    largest_part = max(round(threshold - 1) * WHOLE, WHOLE - 1)
    parts = np.maximum(-(-legs.cents // largest_part), 1)
    most = parts.max(axis=0)
    leg = np.repeat(np.arange(len(most)), most)
    part = np.arange(len(leg)) - (most.cumsum() - most)[leg]
    pieces = _part_of(legs.cents[:, leg], parts[:, leg], part) * (part < parts[:, leg])
    return Legs(legs.payer[leg], legs.payee[leg], pieces)


def _part_of(cents: Ints, parts: int | Ints, part: Ints) -> Ints:
    """Even parts of a sum. Those of a whole sum are whole too, where it is large enough."""
    unit = np.where((cents % WHOLE == 0) & (cents >= parts * WHOLE), WHOLE, CENT)
    return np.asarray((cents // unit + part) // parts * unit)


PATTERNS: tuple[Pattern, ...] = (kickbacks, layering, round_trip, gather_scatter, structuring)


def name_of(pattern: Pattern) -> str:
    function = getattr(pattern, "func", pattern)  # what a functools.partial wraps
    return str(getattr(function, "__name__", type(function).__name__))


def checked_legs(pattern: Pattern, kept: Ints, flows: Flows) -> Legs:
    """The pattern's legs, if they stay among the members and neither make nor lose money."""
    returned = pattern(kept.copy(), flows)
    try:
        legs = Legs(*(np.ascontiguousarray(part, np.int64) for part in returned))
    except (TypeError, ValueError):
        raise InputError(f"The pattern {name_of(pattern)} must return Legs.") from None
    count = legs.payer.size
    if [part.shape for part in legs] != [(count,), (count,), (len(kept), count)]:
        fault = "needs a payer and a payee for each leg, and cents by period and leg"
    else:
        fault = _fault_of(*legs, kept)
    if fault:
        raise InputError(f"The pattern {name_of(pattern)} {fault}.")
    return legs


@kernel
def _fault_of(payer: Ints, payee: Ints, cents: Ints, kept: Ints) -> str:
    periods, members = kept.shape
    net = np.zeros((periods, members + 1), np.int64)  # The last column is the contractor's.
    for leg in range(len(payer)):
        if min(payer[leg], payee[leg]) < CONTRACTOR or max(payer[leg], payee[leg]) >= members:
            return "names someone who is neither a member's column nor CONTRACTOR"
        for period in range(periods):
            if cents[period, leg] < 0:
                return "pays a sum below zero"
            net[period, payer[leg]] -= cents[period, leg]
            net[period, payee[leg]] += cents[period, leg]
    for period in range(periods):
        for member in range(members):
            if net[period, member] != kept[period, member]:
                return "makes or loses money: each member must end with the cents in `kept`"
    return ""
