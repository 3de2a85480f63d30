"""The ways in which a scandal passes its take among its members.

A pattern is given `kept`: whole cents, a row per period and a column per member, the organiser
first. It returns legs under which each member ends each period with exactly that sum, all of it
having come from the contractor.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.scenario.parameters import Flows

ORGANISER = 0
CONTRACTOR = -1


class Legs(NamedTuple):
    """Payments that recur in each period. One of no cents is not made."""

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
    handed_in = _split(kept[:, :1] + kept[:, others].sum(axis=1, keepdims=True), len(collectors))
    return Legs(
        np.concatenate((np.full(len(collectors), CONTRACTOR), collectors, 0 * others)),
        np.concatenate((collectors, 0 * collectors, others)),
        np.concatenate((kept[:, collectors] + handed_in, handed_in, kept[:, others]), axis=1),
    )


def structuring(kept: Ints, flows: Flows) -> Legs:
    """Kickbacks, with each sum split into even parts below the reporting threshold."""
    payer, payee, cents = kickbacks(kept, flows)
    parts = np.maximum(-(-cents // (round(flows.reporting_threshold * 100) - 1)), 1)
    most = parts.max(axis=0)
    leg = np.repeat(np.arange(len(payer)), most)
    part = np.arange(len(leg)) - (most.cumsum() - most)[leg]
    pieces = (cents[:, leg] + part) // parts[:, leg] * (part < parts[:, leg])
    return Legs(payer[leg], payee[leg], pieces)


def _split(cents: Ints, parts: int) -> Ints:
    return (cents + np.arange(parts)) // parts


PATTERNS: tuple[Pattern, ...] = (kickbacks, layering, round_trip, gather_scatter, structuring)
