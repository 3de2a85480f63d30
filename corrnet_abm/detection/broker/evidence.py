"""The evidence that a stream belongs to a scheme. Each kind is a log likelihood ratio, in nats."""

from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, inner_kernel
from corrnet_abm.detection.broker.streams import Streams, Sums, median

PACE_WEIGHT = 2.0  # A scheme's usual pace counts as this many streams, beside those that it has.
LEAST_PAYING, MOST_PAYING = 0.01, 0.97  # the chance of a payment in a period
LEAST_ERROR = 0.15  # added to each total of errors, so that a few near hits do not pass for proof
MOST_ERROR = (
    0.4  # Sums whose logs stray further than this from their share, on average, are no shares.
)
SHRINKAGE = 0.25  # how much of a single stream's movement is taken for its own noise


class Profile(NamedTuple):
    """A scheme so far, by period."""

    streams: Floats  # how many of its streams pay
    movement: Floats  # the total of their log sums, each less that stream's level


class Window(NamedTuple):
    first: int
    last: int
    size: int  # the scheme's number of streams
    pace: float  # the share of them that pay in a period


@inner_kernel
def timing_evidence(
    stream: int, streams: Streams, sums: Sums, profile: Profile, window: Window, recorded: Bools
) -> float:
    """That a stream pays when the scheme's other streams do, and at no other time."""
    first, last, size, pace = window
    at, end = streams.begin[stream], streams.end[stream]
    total, chance_so_far = 0.0, 1.0
    for period in range(min(first, streams.first[stream]), max(last, streams.last[stream]) + 1):
        pays = at < end and sums.period[at] == period
        at += pays
        if recorded[period]:
            beyond = max(first - period, period - last, 0)
            if beyond:  # The scheme may have been live, with none of its streams seen to pay.
                chance = pace * (1.15 - pace) ** (size * beyond) if size * beyond < 16 else 0.0
            else:
                chance = (profile.streams[period] + PACE_WEIGHT * pace) / (size + PACE_WEIGHT)
            chance = min(max(chance, LEAST_PAYING), MOST_PAYING)
            chance_so_far *= chance if pays else 1 - chance
            if chance_so_far < 1e-200:
                total, chance_so_far = total + np.log(chance_so_far), 1.0
    return float(total + np.log(chance_so_far) - streams.lawful_timing[stream])


@inner_kernel
def moving_evidence(begin: int, end: int, sums: Sums, guide: Floats, spare: Floats) -> float:
    """That these sums are steady shares of `guide`, a log by period that is NaN where unknown.

    It sets their errors as shares against their errors when predicted from their own past. Errors
    are taken to follow Laplace's law, whose scale is unknown. `spare` is working space.
    """
    count, informative, own_errors = 0, 0, 0.0
    for at in range(begin, end):
        if not np.isnan(guide[sums.period[at]]):
            spare[count] = sums.log[at] - guide[sums.period[at]]
            count += 1
            informative += not sums.is_repeat[at]
            own_errors += sums.surprise[at]
    if count < 2:
        return 0.0
    level, errors = median(spare[:count]), 0.0
    for at in range(count):
        errors += abs(spare[at] - level)
    excess = max(errors / (count * MOST_ERROR), 1)
    ratio = np.log((own_errors + LEAST_ERROR) * excess / (errors + LEAST_ERROR)) - (excess - 1)
    return float(ratio * ((informative if ratio > 0 else count) - 1))


@inner_kernel
def trace_take(profile: Profile, first: int, last: int, guide: Floats) -> None:
    """Fill `guide` with the log of the scheme's hidden take, as its streams show it."""
    for period in range(first, last + 1):
        count = profile.streams[period]
        guide[period] = profile.movement[period] / (count + SHRINKAGE) if count else np.nan


@inner_kernel
def trace_flow(
    stream: int, account: int, members: Ints, streams: Streams, sums: Sums, guide: Floats
) -> bool:
    """Fill `guide` with the log of what `members` move on the other side of an account.

    For a stream that the account pays, that is what it receives. Returns whether there is any.
    """
    opposite = streams.payee if streams.payer[stream] == account else streams.payer
    first, last, found = streams.first[stream], streams.last[stream], False
    for member in members:
        if opposite[member] == account and member != stream:
            if not found:
                guide[first : last + 1], found = 0.0, True
            for at in range(streams.begin[member], streams.end[member]):
                guide[sums.period[at]] += sums.amount[at]
    if found:
        for period in range(first, last + 1):
            guide[period] = np.log(guide[period]) if guide[period] else np.nan
    return found
