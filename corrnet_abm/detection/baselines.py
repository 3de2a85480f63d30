"""Simple scores that any detector should have to beat. Each gives one value per person."""

import numpy as np
from pandas.util import hash_array
from scipy.sparse import coo_array

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.graphs import path_dependencies
from corrnet_abm.ledger.ledger import Ledger

# Betweenness starts from fewer sources as the graph grows, to visit about this many ends of ties.
BETWEENNESS_WORK, FEWEST_SOURCES, MOST_SOURCES = 40_000_000, 16, 256
LEFTOVER_COST = 4  # FlowScope's own weight on money that does not pass


def volume(ledger: Ledger) -> Floats:
    """Money paid and received."""
    return ledger.by_person(np.abs(ledger.amount))


def payments(ledger: Ledger) -> Floats:
    """Number of payments made and received."""
    return ledger.by_person()


def active_periods(ledger: Ledger) -> Floats:
    """Number of periods with a payment."""
    sides = [ledger.payee] if ledger.payer is None else [ledger.payee, ledger.payer]
    agent, _ = _distinct(np.concatenate(sides), np.tile(ledger.period, len(sides)))
    return _count(ledger, agent)


def counterparties(ledger: Ledger) -> Floats:
    """Number of distinct agents paid or paid by."""
    return _count(ledger, _ties(*ledger.pairs("Counting counterparties"))[0])


def pass_through(ledger: Ledger) -> Floats:
    """How much of what an account receives it pays on in the same period, summed over periods.

    After FlowScope (Li and others, AAAI 2020): what passes, less a multiple of what is left over.
    Each period counts as a share, since in money the largest accounts would always come first.
    """
    payer, payee = ledger.pairs("Passing money through")
    periods, amount = len(ledger.periods), np.abs(ledger.amount)
    paid, received = (
        coo_array((amount, (side, ledger.period)), (len(ledger.agents), periods)).tocsr()
        for side in (payer, payee)
    )
    passed, moved = paid.minimum(received), paid.maximum(received)
    moved.eliminate_zeros()
    shares = passed * moved.power(-1)
    shares.data = np.maximum(shares.data - LEFTOVER_COST * (1 - shares.data), 0)
    return np.asarray(shares.sum(axis=1).round(9)[~ledger.is_institution])


def random(ledger: Ledger) -> Floats:
    """Chance: a hash of the agent's payments, so that neither names nor row order move it."""
    size_rank = np.unique(ledger.amount, return_inverse=True)[1]
    marks = hash_array(size_rank * len(ledger.periods) + ledger.period) >> np.uint64(40)
    received = np.bincount(ledger.payee, marks, len(ledger.agents))[~ledger.is_institution]
    sums = ledger.by_person(marks.astype(float)) + received
    return np.asarray(hash_array(sums.astype(np.int64)) / 2.0**64)


def betweenness(ledger: Ledger) -> Floats:
    """Betweenness in the graph of payments between people, from a sample of sources."""
    payer, payee = ledger.pairs("Betweenness")
    between_people = ~ledger.is_institution[payer] & ~ledger.is_institution[payee]
    position = np.cumsum(~ledger.is_institution) - 1
    node, neighbours = _ties(position[payer[between_people]], position[payee[between_people]])
    starts = np.searchsorted(node, np.arange(len(ledger.people) + 1))
    tied = np.flatnonzero(np.diff(starts))
    count = np.clip(BETWEENNESS_WORK // (len(node) + 1), FEWEST_SOURCES, MOST_SOURCES)
    sources = tied[np.argsort(random(ledger)[tied], kind="stable")[:count]]
    summed = path_dependencies(starts, neighbours, sources, np.ones(len(starts) - 1))
    return summed * len(tied) / max(2 * len(sources), 1)


def _distinct(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The distinct pairs, sorted."""
    keys = np.sort(first.astype(np.int64) << 32 | second)
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> 32, keys & 0xFFFFFFFF


def _ties(payer: Ints, payee: Ints) -> tuple[Ints, Ints]:
    payer, payee = payer[payer != payee], payee[payer != payee]
    return _distinct(np.append(payer, payee), np.append(payee, payer))


def _count(ledger: Ledger, agent: Ints) -> Floats:
    return np.bincount(agent, minlength=len(ledger.agents))[~ledger.is_institution].astype(float)
