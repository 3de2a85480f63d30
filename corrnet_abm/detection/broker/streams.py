"""Streams: what one account pays another, period by period, over one stretch of time."""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from corrnet_abm.compiled import Bools, Floats, Ints, inner_kernel, kernel
from corrnet_abm.detection.broker.ordinary import season
from corrnet_abm.ledger.ledger import Ledger

LONGEST_SILENCE = 8  # in periods. After a longer one, the same pair's payments are a new stream.
LEAST_SUMS = 3
PERSISTENCES = (0.0, 0.5, 0.85)  # how far a lawful stream's sum may follow from its last one


class Streams(NamedTuple):
    """The fullest come first, in an order that owes nothing to names or to the order of rows."""

    payer: Ints
    payee: Ints
    first: Ints  # period
    last: Ints
    begin: Ints  # where its sums start in the arrays of `Sums`
    end: Ints
    lawful_timing: Floats  # the log chance that a stream of this ledger has just these periods


class Sums(NamedTuple):
    """A stream's total in one period."""

    period: Ints
    amount: Floats
    log: Floats  # of the amount, less its stream's mean and any season that the stream follows
    surprise: Floats  # how far that is from what the stream's own past would predict
    is_repeat: Bools  # of the sum before


class Accounts(NamedTuple):
    """Each account's streams, in order of first and last period."""

    begin: Ints  # by account, and one more: where its entries start
    stream: Ints  # by entry
    life: Ints  # by entry: first period times the number of periods, plus last period


def find_streams(ledger: Ledger, recorded: Bools) -> tuple[Streams, Sums]:
    payer, payee, period, amount = _sums_by_tie(ledger)
    clock = np.cumsum(recorded)
    is_start = np.diff(clock[period], prepend=0) > LONGEST_SILENCE + 1
    is_start |= (np.diff(payer, prepend=-1) != 0) | (np.diff(payee, prepend=-1) != 0)
    counts = np.diff(np.flatnonzero(is_start), append=len(period))
    kept, counts = np.repeat(counts >= LEAST_SUMS, counts), counts[counts >= LEAST_SUMS]
    payer, payee, period, amount = payer[kept], payee[kept], period[kept], amount[kept]
    stream, end = np.repeat(np.arange(len(counts)), counts), counts.cumsum()

    logs = np.log(amount)
    levels = np.bincount(stream, logs) / counts
    is_repeat = np.abs(np.diff(logs, prepend=np.inf)) < 1e-9
    logs = np.round(logs - levels[stream], 9)
    varying = stream[~is_repeat], period[~is_repeat], logs[~is_repeat]
    adjusted = logs - season(*varying, len(recorded))[period]
    adjusted -= (np.bincount(stream, adjusted) / counts)[stream]
    is_seasonal = np.bincount(stream, adjusted**2) < np.bincount(stream, logs**2) - 1e-9
    logs = np.where(is_seasonal[stream], adjusted, logs)
    sums = Sums(period, amount, logs, _surprises(end, period, logs), is_repeat)

    first, last = period[end - counts], period[end - 1]
    paid = np.bincount(stream[recorded[period]], minlength=len(counts))
    timing = _lawful_timing(first, last, paid, recorded)
    size = np.round(levels - levels.min(initial=np.inf), 7)
    order = np.lexsort((np.bincount(stream, period), size, first, -counts))
    columns = payer[end - 1], payee[end - 1], first, last, end - counts, end, timing
    return Streams._make(column[order] for column in columns), sums


def by_account(streams: Streams, accounts: int, periods: int) -> Accounts:
    account = np.column_stack([streams.payer, streams.payee]).ravel()
    life = np.repeat(streams.first * periods + streams.last, 2)
    order = np.argsort(account * periods**2 + life, kind="stable")
    begin = np.searchsorted(account[order], np.arange(accounts + 1))
    return Accounts(begin, order // 2, life[order])


def _sums_by_tie(ledger: Ledger) -> tuple[Ints, Ints, Ints, Floats]:
    """Payer, payee, period and amount of each pair's net sum in a period, in that order."""
    payer, payee = ledger.pairs("The broker detector")
    accounts, periods = len(ledger.agents), len(ledger.periods)
    keys = (payer.astype(np.int64) * accounts + payee) * periods + ledger.period
    order = np.argsort(keys)
    keys = keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    amounts = ledger.usual_sign * ledger.amount[order]
    net, gross = (np.add.reduceat(each, starts) for each in (amounts, np.abs(amounts)))
    pair, period = np.divmod(keys[starts], periods)
    payer, payee = np.divmod(pair, accounts)
    kept = (net > 1e-9 * gross) & (payer != payee)
    return payer[kept], payee[kept], period[kept], net[kept]


def _lawful_timing(first: Ints, last: Ints, paid: Ints, recorded: Bools) -> Floats:
    """Starts and ends are as likely as this ledger makes them, and any steady pace is allowed."""
    periods = len(recorded)
    starts, ends = (np.bincount(edge, minlength=periods) for edge in (first, last))
    alive = starts.cumsum() - ends.cumsum() + ends
    ending = (ends + 1) / (alive + 15)  # A small ledger leans on a life of 15 periods.
    ending[-1:] = 1 - 1e-9
    surviving = np.append(0, np.log1p(-ending).cumsum())
    clock = np.cumsum(recorded)
    inner, inner_paid = np.maximum(clock[last - 1] - clock[first], 0), np.maximum(paid - 2, 0)
    return np.asarray(
        np.log((starts[first] + 1) / (len(first) + periods))
        + (surviving[last] - surviving[first + LEAST_SUMS - 1] + np.log(ending[last]))
        + betaln(1 + inner_paid, 1 + np.maximum(inner - inner_paid, 0))
    )


@inner_kernel
def median(values: Floats) -> float:
    """It reorders `values` by Shell's sort, which for a few of them is far quicker than NumPy."""
    gap = len(values)
    while gap > 1:
        gap = gap // 3 if gap > 20 else 1
        for at in range(gap, len(values)):
            value, place = values[at], at
            while place >= gap and values[place - gap] > value:
                values[place] = values[place - gap]
                place -= gap
            values[place] = value
    return float(values[len(values) // 2] + values[(len(values) - 1) // 2]) / 2


@kernel
def _surprises(ends: Ints, period: Ints, logs: Floats) -> Floats:
    """Each sum's error of prediction, under the persistence that suits its stream best."""
    surprises, errors, begin = np.empty(len(logs)), logs.copy(), 0
    for end in ends:
        level, least = median(errors[begin:end]), np.inf
        for persistence in PERSISTENCES:
            errors[begin] = abs(logs[begin] - level)
            for at in range(begin + 1, end):
                carried = persistence ** (period[at] - period[at - 1]) * (logs[at - 1] - level)
                errors[at] = abs(logs[at] - level - carried)
            if errors[begin:end].sum() < least - 1e-9:
                least = errors[begin:end].sum()
                for at in range(begin, end):
                    surprises[at] = errors[at]
        begin = end
    return surprises
