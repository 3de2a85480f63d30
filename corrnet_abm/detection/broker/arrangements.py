"""Lawful arrangements that move like schemes: standing ones, budget cycles and grant programmes."""

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from corrnet_abm.compiled import Floats, Ints, inner_kernel, kernel
from corrnet_abm.detection.broker.evidence import moving_evidence
from corrnet_abm.detection.broker.growing import MOST_STREAMS, Data
from corrnet_abm.detection.broker.schemes import Links
from corrnet_abm.detection.broker.streams import Streams, Sums, median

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
    weights = _own_movement(links, bounds, data) * expit((USUAL_LARGEST - accounts) / 8)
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


def _own_movement(links: Links, bounds: Ints, data: Data) -> Floats:
    """By scheme, from 0 to 1: how far it has a life and a movement of its own."""
    first, last = (
        _medians(edge[links.stream], links.scheme, bounds)
        for edge in (data.streams.first, data.streams.last)
    )
    cycle = _cycle_evidence(links.stream, bounds, first, last, data)
    recorded = np.flatnonzero(data.recorded)
    is_standing = (first <= recorded[0] + 0.5) & (last >= recorded[-1] - 0.5)
    return np.asarray(
        expit(2 * (CYCLE_EVIDENCE - cycle)) * np.where(is_standing, STANDING_WEIGHT, 1)
    )


def _medians(values: Ints, scheme: Ints, bounds: Ints) -> Floats:
    ranked, middle = values[np.lexsort((values, scheme))], bounds[:-1] + bounds[1:]
    return np.asarray((ranked[middle // 2] + ranked[(middle - 1) // 2]) / 2)


@kernel
def _cycle_evidence(stream: Ints, bounds: Ints, first: Floats, last: Floats, data: Data) -> Floats:
    """By scheme: that its central account's other streams move with it, as in a budget cycle."""
    evidence, witnesses = np.full(len(first), -np.inf), np.zeros(MOST_WITNESSES, np.int64)
    load = np.zeros(len(data.accounts.begin), np.int64)
    for scheme in range(len(evidence)):
        members, life = stream[bounds[scheme] : bounds[scheme + 1]], (first[scheme], last[scheme])
        take = _mean_logs(members, 1, data)
        for account in _centres(members, data.streams, load):
            count = _list_witnesses(account, members, life, data, witnesses)
            logs = _mean_logs(witnesses[:count], LEAST_WITNESSES, data)
            evidence[scheme] = max(evidence[scheme], _moves_with(logs, take))
    return evidence


@kernel
def _centres(members: Ints, streams: Streams, load: Ints) -> list[int]:
    """The accounts that have most of these streams. `load` is zeros by account, and stays so."""
    heaviest, centres = 0, []
    for member in members:
        for account in (streams.payer[member], streams.payee[member]):
            load[account] += 1
            heaviest = max(heaviest, load[account])
    for member in members:
        for account in (streams.payer[member], streams.payee[member]):
            if load[account] == heaviest:
                centres.append(account)
            load[account] = 0
    return centres


@inner_kernel
def _list_witnesses(
    account: int, members: Ints, life: tuple[float, float], data: Data, into: Ints
) -> int:
    """List an account's streams with another life than a scheme's, since the rest may be part of
    it. Return how many."""
    begin, end, count = data.accounts.begin[account], data.accounts.begin[account + 1], 0
    for other in data.accounts.stream[begin : end : (end - begin) // MOST_WITNESSES + 1]:
        apart = abs(data.streams.first[other] - life[0]) + abs(data.streams.last[other] - life[1])
        if apart > 3 and other not in members:
            into[count], count = other, count + 1
    return count


@kernel
def _mean_logs(chosen: Ints, least: int, data: Data) -> Floats:
    """By period: the mean log sum of these streams, or NaN where fewer than `least` vary."""
    streams, sums, periods = data.streams, data.sums, len(data.recorded)
    logs, counts = np.zeros(periods), np.zeros(periods)
    for stream in chosen:
        for at in range(streams.begin[stream], streams.end[stream]):
            if not sums.is_repeat[at]:
                logs[sums.period[at]] += sums.log[at]
                counts[sums.period[at]] += 1
    for period in range(periods):
        logs[period] = logs[period] / counts[period] if counts[period] >= least else np.nan
    return logs


@kernel
def _moves_with(logs: Floats, take: Floats) -> float:
    """`moving_evidence` for logs by period, each of which is NaN where unknown."""
    size, count = len(logs), 0
    period, seen, errors = np.zeros(size, np.int64), np.zeros(size), np.zeros(size)
    for at in range(size):
        if not np.isnan(logs[at] + take[at]):
            period[count], seen[count], errors[count], count = at, logs[at], logs[at], count + 1
    if not count:
        return -np.inf
    level = median(errors[:count])
    for at in range(count):
        errors[at] = abs(seen[at] - level)
    as_sums = Sums(period, seen, seen, errors, np.zeros(size, np.bool_))
    return moving_evidence(0, count, as_sums, take, np.zeros(size))
