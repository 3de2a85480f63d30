"""Lawful arrangements that move like schemes: standing ones, budget cycles and grant programmes."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from corrnet_abm.compiled import Floats, Ints, kernel
from corrnet_abm.detection.broker.evidence import moving_evidence
from corrnet_abm.detection.broker.growing import MOST_STREAMS, Data
from corrnet_abm.detection.broker.schemes import Links
from corrnet_abm.detection.broker.streams import Sums, median

STANDING_WEIGHT = 0.15  # for a scheme that neither starts nor ends within the ledger
# An account's cycle is read from this many of its other streams, and must pass this evidence.
LEAST_WITNESSES, MOST_WITNESSES, CYCLE_EVIDENCE = 3, 400, 3.0
# One-way schemes with this many accounts in common, and half of the smaller, are one programme.
CLIENTELE = 8
USUAL_LARGEST = 55  # accounts. A larger programme is most likely the payer's ordinary business.
HABIT = 4  # An account with this many other one-way schemes halves the chance of each.


def discounted(chances: Floats, links: Links, data: Data) -> tuple[Floats, Ints]:
    """By scheme: its chance of being no ordinary arrangement either, and its programme's label."""
    if not len(chances):
        return chances, np.empty(0, np.int64)
    bounds = np.searchsorted(links.scheme, np.arange(len(chances) + 1))
    pays, is_paid = _sides(links.where(links.belonging > 0.5), len(chances), data)
    is_one_way = (pays * is_paid).sum(axis=1) == 0  # No payee in it also pays.
    loads = ((pays + is_paid) * is_one_way[:, None]).tocsr()
    loads.eliminate_zeros()
    # A draft that ran out of room is one piece of something larger, with those that it touches.
    pieces = ((pays + is_paid) * (np.diff(bounds) >= 0.9 * MOST_STREAMS)[:, None]) @ (
        pays + is_paid
    ).T
    programme, accounts = _programmes(loads.sign(), pieces)
    weights = _own_movement(links.stream, bounds, data) * expit((USUAL_LARGEST - accounts) / 8)
    return chances * weights / (1 + _others_at_centre(loads, chances) / HABIT), programme


def _sides(links: Links, schemes: int, data: Data) -> tuple[csr_array, csr_array]:
    """Schemes by accounts: the number of streams that each pays, and that each is paid."""
    shape = schemes, len(data.accounts.begin) - 1
    pays, is_paid = (
        csr_array((np.ones(len(links.scheme)), (links.scheme, side[links.stream])), shape)
        for side in (data.streams.payer, data.streams.payee)
    )
    return pays, is_paid


def _programmes(members: csr_array, pieces: csr_array) -> tuple[Ints, Floats]:
    """A label for each scheme, and the number of accounts in the one-way schemes of that label.

    A grant formula pays shares of one budget to the same bodies under many headings. Nothing
    passes through any of them, and to be in several of those schemes is to be in one programme.
    """
    sizes, shared = members.sum(axis=1), (members @ members.T).tocoo()
    smaller = np.minimum(sizes[shared.row], sizes[shared.col])
    alike = shared.data >= np.maximum(CLIENTELE, smaller / 2)
    pairs = coo_array((shared.data[alike], (shared.row[alike], shared.col[alike])), shared.shape)
    label = connected_components((pairs + pieces) > 0, directed=False)[1]
    joined = coo_array((np.ones(len(label)), (label, np.arange(len(label))))) @ members
    return label, np.asarray((joined > 0).sum(axis=1)[label], float)


def _others_at_centre(loads: csr_array, chances: Floats) -> Floats:
    """By scheme: how many other one-way schemes have the same account at their centre."""
    entries, heaviest, others = loads.tocoo(), np.zeros(len(chances)), np.zeros(len(chances))
    np.maximum.at(heaviest, entries.row, entries.data)
    is_centre = entries.data == heaviest[entries.row]
    scheme, account = entries.row[is_centre], entries.col[is_centre]
    np.maximum.at(others, scheme, np.bincount(account, chances[scheme])[account] - chances[scheme])
    return others


@kernel
def _own_movement(stream: Ints, bounds: Ints, data: Data) -> Floats:
    """By scheme, from 0 to 1: how far it has a life and a movement of its own."""
    weights, recorded = np.empty(len(bounds) - 1), np.flatnonzero(data.recorded)
    for scheme in range(len(weights)):
        members = stream[bounds[scheme] : bounds[scheme + 1]]
        first, last = (
            median(data.streams.first[members].astype(np.float64)),
            median(data.streams.last[members].astype(np.float64)),
        )
        weights[scheme] = 1 / (
            1 + np.exp(2 * (_cycle_evidence(members, first, last, data) - CYCLE_EVIDENCE))
        )
        if first <= recorded[0] + 0.5 and last >= recorded[-1] - 0.5:
            weights[scheme] *= STANDING_WEIGHT
    return weights


@kernel
def _cycle_evidence(members: Ints, first: float, last: float, data: Data) -> float:
    """That its central account's other streams move with a scheme too, as in a budget cycle."""
    streams, periods = data.streams, len(data.recorded)
    ends = np.concatenate((streams.payer[members], streams.payee[members]))
    loads = np.array([np.count_nonzero(ends == account) for account in ends])
    take, strongest = _mean_logs(members, 1, data), -np.inf
    for account in np.unique(ends[loads == loads.max()]):
        others = data.accounts.stream[
            data.accounts.begin[account] : data.accounts.begin[account + 1]
        ]
        others = others[:: len(others) // MOST_WITNESSES + 1]
        # Only streams with another life are witnesses. The rest may be part of the scheme.
        apart = np.abs(streams.first[others] - first) + np.abs(streams.last[others] - last)
        others = others[(apart > 3) & np.array([(members != each).all() for each in others])]
        logs = _mean_logs(others, LEAST_WITNESSES, data)
        seen = np.flatnonzero(~np.isnan(logs + take))
        if len(seen):
            errors = np.abs(logs[seen] - median(logs[seen]))
            as_sums = Sums(seen, logs[seen], logs[seen], errors, np.zeros(len(seen), np.bool_))
            strongest = max(
                strongest, moving_evidence(0, len(seen), as_sums, take, np.empty(periods))
            )
    return strongest


@kernel
def _mean_logs(chosen: Ints, least: int, data: Data) -> Floats:
    """By period: the mean log sum of these streams, or NaN where fewer than `least` vary."""
    totals, counts = np.zeros(len(data.recorded)), np.zeros(len(data.recorded))
    for stream in chosen:
        for at in range(data.streams.begin[stream], data.streams.end[stream]):
            if not data.sums.is_repeat[at]:
                totals[data.sums.period[at]] += data.sums.log[at]
                counts[data.sums.period[at]] += 1
    return np.where(counts >= least, totals / counts, np.nan)
