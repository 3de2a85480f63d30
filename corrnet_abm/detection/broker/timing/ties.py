"""Ties between agents, and the spells in which a tie is far more active than it usually is.

A tie is either routine, active at one unknown rate throughout, or has a spell with a rate of its
own. The evidence for a spell is the log Bayes factor between the two, in nats. So a standing payee
gives none, however often paid.
"""

from math import lgamma, log
from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, inner_kernel, kernel
from corrnet_abm.ledger.ledger import Ledger

# The routine rate has the prior Beta(ROUTINE, 1): most pairs hardly ever deal with each other.
ROUTINE = 0.1
# It is a coincidence for a pair to have both a routine and a spell, and costs this much evidence.
COINCIDENCE = 5.0
# A spell that fills the whole ledger is hardly one, and costs this much.
PERMANENCE = 3.0
GRID = 16  # a busy tie's spell is first sought among this many of its contacts, then refined


class Ties(NamedTuple):
    """Pairs of agents with a payment between them, either way. An institution's end is -1."""

    ends: Ints  # by tie: its two agents
    starts: Ints  # by tie: its first contact, and at the end the number of contacts
    periods: Ints  # by contact: a period in which the tie was active, rising within a tie
    agents: int  # the ledger's number of agents
    horizon: int  # the ledger's number of periods
    logs: Floats  # log n! and log Γ(n + ROUTINE), by n
    window_cost: float  # the evidence that it takes to single out one stretch of periods


class Spells(NamedTuple):
    """In order of tie."""

    tie: Ints
    start: Ints  # period
    end: Ints
    contacts: Ints  # how many of those periods the tie was active in

    @classmethod
    def with_room_for(cls, count: int) -> "Spells":
        return cls(*np.empty((len(cls._fields), count), np.int64))

    def where(self, chosen: Bools | slice) -> "Spells":
        return Spells._make(column[chosen] for column in self)


def find_ties(ledger: Ledger) -> Ties:
    payer, payee = ledger.pairs("The broker detector")
    agents, horizon, institution = len(ledger.agents), len(ledger.periods), ledger.is_institution
    pair = np.minimum(payer, payee).astype(np.int64) * agents + np.maximum(payer, payee)
    counts = (payer != payee) & ~(institution[payer] & institution[payee])
    keys = np.sort((pair * horizon + ledger.period)[counts])
    pair, periods = np.divmod(keys[np.diff(keys, prepend=-1) > 0], horizon)
    starts = np.flatnonzero(np.diff(pair, prepend=-1, append=-2))
    ends = np.column_stack(np.divmod(pair[starts[:-1]], agents))
    logs = np.array([(lgamma(n + 1), lgamma(n + ROUTINE)) for n in range(horizon + 2)])
    ends, window_cost = np.where(institution[ends], -1, ends), log(max(horizon**2 / 6, 2))
    return Ties(ends, starts, periods, agents, horizon, logs, window_cost)


@inner_kernel
def spell_evidence(logs: Floats, inside: int, length: int, total: int, horizon: int) -> float:
    """For a tie active in `total` of `horizon` periods, `inside` of them in `length` in a row."""
    outside, rest = total - inside, horizon - length
    if inside * rest <= outside * length:
        return 0.0
    spell = _steady(logs, inside, length)
    around = logs[outside, 1] + logs[rest - outside, 0] - logs[rest + 1, 1]
    routine = logs[total, 1] + logs[horizon - total, 0] - logs[horizon + 1, 1]
    doubt = COINCIDENCE * min(outside, 3) / 3 + PERMANENCE * length / horizon
    return float(spell + around - routine - doubt)


@inner_kernel
def _steady(logs: Floats, active: int, length: int) -> float:
    """The log chance of one pattern of `active` periods in `length`, at any one rate."""
    return float(logs[active, 0] + logs[length - active, 0] - logs[length + 1, 0])


@inner_kernel
def _first_stretch(
    periods: Ints, first: int, last: int, logs: Floats, least: float
) -> tuple[int, float]:
    """The last contact before any silence that parts two spells, and what that gains."""
    gained = 0.0
    while last - first >= 3:
        cut = first + 1
        for contact in range(first + 2, last - 1):
            if periods[contact + 1] - periods[contact] > periods[cut + 1] - periods[cut]:
                cut = contact
        whole = _steady(logs, last - first + 1, periods[last] - periods[first] + 1)
        before = _steady(logs, cut - first + 1, periods[cut] - periods[first] + 1)
        after = _steady(logs, last - cut, periods[last] - periods[cut + 1] + 1)
        gain = before + after - whole - least - COINCIDENCE / 2
        if gain <= 0:
            break
        last, gained = cut, gained + gain
    return last, gained


def find_spells(ties: Ties) -> Spells:
    """Each tie's spells that repay the cost of a window: its best, then the best beside that."""
    spells = Spells.with_room_for(len(ties.periods) // 2)
    return spells.where(slice(_list_spells(ties, spells)))


@kernel
def _list_spells(ties: Ties, spells: Spells) -> int:
    starts, periods, horizon, logs = ties.starts, ties.periods, ties.horizon, ties.logs
    least = ties.window_cost
    pending = np.empty((horizon + 2, 2), np.int64)  # ranges of contacts yet to be searched
    found = 0
    for tie in range(len(starts) - 1):
        total, rest, waiting = starts[tie + 1] - starts[tie], horizon, 1
        pending[0, 0], pending[0, 1] = starts[tie], starts[tie + 1]
        while waiting:
            waiting -= 1
            low, high = pending[waiting, 0], pending[waiting, 1]
            if high - low < 2:
                continue
            first, last, evidence = _best_window(periods, low, high, total, rest, logs)
            # Two spells of one tie each make the other look routine, so they are weighed together.
            cut, gain = _first_stretch(periods, low, high - 1, logs, least)
            span = periods[high - 1] - periods[low] + 1
            together = gain + spell_evidence(logs, high - low, span, total, rest)
            if gain > 0 and together > evidence:
                first, last, evidence = low, cut, together
            if evidence > least:
                spells.tie[found], spells.contacts[found] = tie, last - first + 1
                spells.start[found], spells.end[found] = periods[first], periods[last]
                found += 1
                total -= last - first + 1
                rest -= periods[last] - periods[first] + 1
                pending[waiting, 1] = first
                pending[waiting + 1, 0], pending[waiting + 1, 1] = last + 1, high
                waiting += 2
    return found


@inner_kernel
def _best_window(
    periods: Ints, low: int, high: int, total: int, horizon: int, logs: Floats
) -> tuple[int, int, float]:
    """The first and last contact of the best window among the contacts from `low` to `high`."""
    best, best_first, best_last = 0.0, low, high - 1
    step, reach = (high - low) // GRID + 1, high - low
    while reach > 1:
        firsts = range(max(low, best_first - reach), min(high, best_first + reach), step)
        lasts = range(min(high - 1, best_last + reach), max(low, best_last - reach), -step)
        for first in firsts:
            for last in lasts:
                if last <= first:
                    break
                length = periods[last] - periods[first] + 1
                evidence = spell_evidence(logs, last - first + 1, length, total, horizon)
                if evidence > best:
                    best, best_first, best_last = evidence, first, last
        step, reach = step // 4 + 1 if step > 1 else 1, step
    return best_first, best_last, best
