"""What is ordinary in the ledger at hand: its rhythm, gaps, seasons and renamed accounts."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.ledger.ledger import Ledger

LEAST_PERIODS = 6
GAP_SHARE = 0.1  # A period with fewer payments than this share of the usual number is a gap.
SEASON_WITNESSES = 150  # With fewer sums than this in a period, one scheme could pass for a season.
# A renamed account hands on at least this many counterparties, and this share of its latest ones.
RENAMING_TIES, RENAMING_SHARE = 3, 0.6
RENAMING_PERIODS = 3  # how near to its last period a counterparty must be seen, to count as latest
BUSIER = 3  # A counterparty with this many times an account's ties says nothing of who it is.
RHYTHMS = {"M": 21, "W": 5}  # by unit: the least usual number of days between a pair's payments


def in_own_rhythm(ledger: Ledger) -> Ledger:
    """A ledger of days or weeks in longer periods, if that is how often its pairs usually pay."""
    periods = ledger.periods
    if not (isinstance(periods, pd.PeriodIndex) and periods.freqstr[0] in "DW"):
        return ledger
    payer, payee = ledger.pairs("The broker detector")
    pair = payer.astype(np.int64) * len(ledger.agents) + payee
    steps = np.diff(np.sort(pair * 2 * len(periods) + ledger.period))
    steps = steps[(steps > 0) & (steps < len(periods))] * (7 if periods.freqstr[0] == "W" else 1)
    for unit, days in RHYTHMS.items():
        if len(steps) and np.median(steps) >= days:
            position, longer = periods.asfreq(unit).factorize()
            if len(longer) >= LEAST_PERIODS:
                return replace(ledger, periods=longer, period=position[ledger.period])
    return ledger


def recorded_periods(ledger: Ledger) -> Bools:
    """By period: false for a gap in the data, in which silence means nothing."""
    counts = np.bincount(ledger.period, minlength=len(ledger.periods))
    return np.asarray(counts >= GAP_SHARE * np.median(counts[counts > 0] if counts.any() else 0))


def season(stream: Ints, period: Ints, logs: Floats, periods: int) -> Floats:
    """By period: how far the log sums of the whole ledger stand above their own streams' levels."""
    counts, lengths = np.bincount(period, minlength=periods), np.bincount(stream)
    effect, errors = np.zeros(periods), np.zeros(len(logs))
    for _ in range(4):  # Levels and the season are fitted in turn.
        errors = logs - effect[period]
        errors = np.clip(errors - np.bincount(stream, errors)[stream] / lengths[stream], -1, 1)
        effect += np.bincount(period, errors, periods) / np.maximum(counts, 1)
    # Streams move in groups, so an effect must be far beyond its standard error, or most must be.
    is_clear = effect**2 * counts > 25 * (errors**2).sum() / max(len(errors), 1)
    return np.where(
        (counts >= SEASON_WITNESSES) & (is_clear | (is_clear.mean() > 0.5)), effect, 0.0
    )


def first_names(ledger: Ledger, clock: Ints) -> Ints:
    """By account: the account that it continues under a new name, or else itself.

    One continues another if it starts just as the other stops, with the same counterparties.
    `clock` counts the recorded periods up to each period.
    """
    payer, payee = ledger.pairs("The broker detector")
    time, names = clock[ledger.period], np.arange(len(ledger.agents))
    first, last = np.full(len(names), clock[-1]), np.zeros(len(names), clock.dtype)
    for side in (payer, payee):
        np.minimum.at(first, side, time)
        np.maximum.at(last, side, time)

    own, other = np.append(payee, payer), np.append(payer, payee + len(names))
    shape = len(names), 2 * len(names)  # The columns are payers, and then payees.
    partners = csr_array((np.ones(len(own)), (own, other)), shape).sign().sum(axis=0)

    def dealings(edge: Ints, possible: Bools) -> csr_array:
        """Who dealt with whom near one edge of their life. Far busier counterparties are left out,
        since they deal with everyone."""
        near = possible[own] & (np.abs(np.tile(time, 2) - edge[own]) < RENAMING_PERIODS)
        table = csr_array(
            (np.ones(np.count_nonzero(near)), (own[near], other[near])), shape
        ).tocoo()
        ties = np.bincount(table.row, minlength=len(names))[table.row]
        kept = (ties >= RENAMING_TIES) & (partners[table.col] <= BUSIER * ties)
        return csr_array(
            (np.ones(np.count_nonzero(kept)), (table.row[kept], table.col[kept])), shape
        )

    ending, starting = dealings(last, last < clock[-1]), dealings(first, first > clock[0])
    shared = (ending @ starting.T).tocoo()
    old, new = shared.row, shared.col
    most = np.maximum(ending.sum(axis=1)[old], starting.sum(axis=1)[new])
    continues = shared.data >= np.maximum(RENAMING_TIES, RENAMING_SHARE * most)
    continues &= (last[old] <= first[new]) & (first[new] <= last[old] + 2)
    continues &= (first[old] < first[new]) & (last[old] < last[new])
    old, new = old[continues], new[continues]
    is_only_match = (np.bincount(old)[old] == 1) & (np.bincount(new)[new] == 1)
    names[new[is_only_match]] = old[is_only_match]
    while (names[names] != names).any():
        names = names[names]
    return names
