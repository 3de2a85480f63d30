"""Growing a scheme from one stream, through the accounts that its streams share."""

from typing import NamedTuple

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, inner_kernel, kernel
from corrnet_abm.detection.broker.evidence import (
    Profile,
    Window,
    moving_evidence,
    timing_evidence,
    trace_flow,
    trace_take,
)
from corrnet_abm.detection.broker.streams import Accounts, Streams, Sums, median

MOST_STREAMS = 400  # in a scheme
NEAREST = 32  # of an account's streams that are looked at, on either side of the scheme's life
LEAST_CHANGES = 4  # in the sums of a seed
# The share of two lives that must overlap: at a quiet account, and at one with BUSY streams.
LEAST_OVERLAP, BUSY_OVERLAP, BUSY = 0.5, 0.75, 100
SURE = 3.0  # A stream that surely belongs to a draft, and agrees with its verdict, seeds no other.
WIDENING = 8  # An account's streams are searched again, further out, for each so many members.
BARS = (10.0, 5.0, 2.0, 0.0, 0.0)  # Streams are let in over several passes, the surest first.
HOPELESS = -4.0  # With less evidence from timing than this, amounts are not weighed.
MOST_TIMING = 7.0  # More says only that a stream shares the scheme's life, as a lawful one may.
FOREIGN = 5.0  # No timing lets in a stream whose amounts fall this far short of the members'.
AGAINST = -1.0  # That holds only if its amounts also speak against it by this much.
SECOND_GUIDE_COST = 1.0  # for trying the flow through an account as well as the take


class Data(NamedTuple):
    streams: Streams
    sums: Sums
    accounts: Accounts
    recorded: Bools  # by period


class Draft(NamedTuple):
    """Working space for one scheme at a time."""

    profile: Profile
    members: Ints  # streams, in order of joining
    candidates: Ints  # streams that have been met
    met_by: Ints  # by stream: the seed of the latest draft that met it
    is_member: Bools  # by stream
    is_hopeless: Bools  # by stream: not worth weighing again
    level: Floats  # by stream: a member's log share of the take
    load: Ints  # by account: how many members it has
    guide: Floats  # by period
    spare: Floats  # by period


class Found(NamedTuple):
    """A row for each stream of each draft that had evidence in its favour."""

    seed: Ints  # the stream that the draft grew from
    stream: Ints
    evidence: Floats  # that the draft is a scheme
    timing: Floats  # this and the next two: that the stream belongs, given the draft's others
    moving: Floats
    passing: Floats


def find_drafts(data: Data) -> Found:
    rows = np.array(_try_seeds(data, _empty_draft(data))).reshape(-1, len(Found._fields))
    return Found(*rows[:, :2].T.astype(np.int64), *rows[:, 2:].T)


@kernel
def _try_seeds(data: Data, draft: Draft) -> list[tuple[int, int, float, float, float, float]]:
    """The rows of `Found`. A stream is tried unless an earlier draft has settled what it is."""
    count = len(data.streams.payer)
    is_settled, rows = np.zeros(count, np.bool_), []
    for seed in range(count):
        repeats = data.sums.is_repeat[data.streams.begin[seed] : data.streams.end[seed]]
        if is_settled[seed] or len(repeats) - repeats.sum() < LEAST_CHANGES:
            continue
        size, evidence = _grow(seed, data, draft)
        members = draft.members[:size]
        for stream in members if size > 1 else members[:0]:
            timing, moving, passing = _weigh_member(stream, members, data, draft)
            amounts = max(moving, passing)
            if evidence > 0:
                rows.append((seed, stream, evidence, timing, moving, passing))
            is_settled[stream] |= timing + amounts > SURE and (evidence > SURE) == (amounts > 0)
        for stream in members:
            _count_in(stream, -1, data, draft)
    return rows


def _empty_draft(data: Data) -> Draft:
    count, periods = len(data.streams.payer), len(data.recorded)
    return Draft(
        Profile(np.zeros(periods), np.zeros(periods)),
        np.empty(MOST_STREAMS, np.int64),
        np.empty(count, np.int64),
        np.full(count, -1),
        np.zeros(count, np.bool_),
        np.zeros(count, np.bool_),
        np.zeros(count),
        np.zeros(len(data.accounts.begin), np.int64),
        np.empty(periods),
        np.empty(periods),
    )


@inner_kernel
def _grow(seed: int, data: Data, draft: Draft) -> tuple[int, float]:
    """Returns the number of members, and the evidence that they share one take.

    The alternative is that they only share a life, as a lawful project's fees do. So a neighbour
    that fits the timing and not the amounts counts against, whether or not it is let in.
    """
    draft.members[0], draft.met_by[seed], draft.level[seed] = seed, seed, 0.0
    _count_in(seed, 1, data, draft)
    size, evidence, against, window = 1, 0.0, 0.0, _window(draft.members[:1], -1, data)
    met, best = _meet_neighbours(seed, seed, 0, window, data, draft), np.inf
    for bar in BARS:
        if best <= bar:
            continue
        at, against, best, before = 0, 0.0, -np.inf, size
        while at < met and size < MOST_STREAMS:
            stream = draft.candidates[at]
            at += 1
            if draft.is_member[stream] or draft.is_hopeless[stream]:
                continue
            timing, moving, passing = _weigh(stream, draft.members[:size], window, data, draft)
            timing = min(timing, MOST_TIMING)
            amounts = max(moving, passing)
            score = timing + amounts
            gain = np.logaddexp(0, score) - np.logaddexp(0, timing)
            is_foreign = size > 2 and amounts < min(evidence / (size - 1) - FOREIGN, AGAINST)
            if score > bar and not is_foreign:
                _set_level(stream, data, draft)
                _count_in(stream, 1, data, draft)
                draft.members[size], size, evidence = stream, size + 1, evidence + gain
                window = _window(draft.members[:size], -1, data)
                met = _meet_neighbours(stream, seed, met, window, data, draft)
            else:
                against, best = against + gain, max(best, score)
                draft.is_hopeless[stream] = max(timing, score) < HOPELESS
        best = np.inf if size > before else best
    # At worst the others form a second group with this life, which costs one coincidence, and
    # the choice of which streams go in which.
    return size, evidence + max(against, -MOST_TIMING - size * np.log1p(2 * met / size))


@inner_kernel
def _weigh(
    stream: int, members: Ints, window: Window, data: Data, draft: Draft
) -> tuple[float, float, float]:
    """A stream's evidence from timing, from moving with the take, and from passing money on."""
    streams, sums, load, begin = data.streams, data.sums, draft.load, data.accounts.begin
    ends = streams.payer[stream], streams.payee[stream]
    # A busy account has many streams that could fit by chance.
    odds = max(
        load[ends[0]] / (begin[ends[0] + 1] - begin[ends[0]] - load[ends[0]]),
        load[ends[1]] / (begin[ends[1] + 1] - begin[ends[1]] - load[ends[1]]),
    )
    timing = timing_evidence(stream, streams, sums, draft.profile, window, data.recorded)
    timing += np.log(min(max(odds, 1e-9), 2))
    if timing < HOPELESS:
        return timing, 0.0, 0.0
    rows = streams.begin[stream], streams.end[stream]
    trace_take(draft.profile, streams.first[stream], streams.last[stream], draft.guide)
    moving, passing = moving_evidence(*rows, sums, draft.guide, draft.spare), -np.inf
    for account in ends:
        if load[account] and trace_flow(stream, account, members, streams, sums, draft.guide):
            passing = max(passing, moving_evidence(*rows, sums, draft.guide, draft.spare))
    return timing, moving, passing - SECOND_GUIDE_COST


@inner_kernel
def _weigh_member(
    stream: int, members: Ints, data: Data, draft: Draft
) -> tuple[float, float, float]:
    """As `_weigh`, against the scheme without this stream."""
    _count_in(stream, -1, data, draft)
    evidence = _weigh(stream, members, _window(members, stream, data), data, draft)
    _count_in(stream, 1, data, draft)
    return evidence


@inner_kernel
def _window(members: Ints, without: int, data: Data) -> Window:
    streams, first, last, size, paid = data.streams, len(data.recorded), 0, 0, 0
    for stream in members:
        if stream != without:
            first, last = min(first, streams.first[stream]), max(last, streams.last[stream])
            size, paid = size + 1, paid + streams.end[stream] - streams.begin[stream]
    chances = size * data.recorded[first : last + 1].sum()
    return Window(first, last, size, min((paid + 1) / (chances + 2), 1.0))


@inner_kernel
def _set_level(stream: int, data: Data, draft: Draft) -> None:
    sums, profile, count = data.sums, draft.profile, 0
    for at in range(data.streams.begin[stream], data.streams.end[stream]):
        period = sums.period[at]
        if profile.streams[period]:
            draft.spare[count] = sums.log[at] - profile.movement[period] / profile.streams[period]
            count += 1
    draft.level[stream] = median(draft.spare[:count]) if count else 0.0


@inner_kernel
def _count_in(stream: int, sign: int, data: Data, draft: Draft) -> None:
    """Add a stream to the draft, or with a `sign` of -1 take it out."""
    streams, sums, profile = data.streams, data.sums, draft.profile
    for at in range(streams.begin[stream], streams.end[stream]):
        period = sums.period[at]
        profile.streams[period] += sign
        profile.movement[period] += sign * (sums.log[at] - draft.level[stream])
    draft.load[streams.payer[stream]] += sign
    draft.load[streams.payee[stream]] += sign
    draft.is_member[stream] = sign > 0


@inner_kernel
def _meet_neighbours(
    stream: int, seed: int, met: int, window: Window, data: Data, draft: Draft
) -> int:
    """List the streams of a new member's accounts whose lives are like the scheme's."""
    streams, accounts = data.streams, data.accounts
    for account in (streams.payer[stream], streams.payee[stream]):
        if draft.load[account] % WIDENING != 1:
            continue
        reach = NEAREST + 2 * draft.load[account]
        begin, end = accounts.begin[account], accounts.begin[account + 1]
        needed = LEAST_OVERLAP + (BUSY_OVERLAP - LEAST_OVERLAP) * min((end - begin) / BUSY, 1)
        life = window.first * len(data.recorded) + window.last
        middle = begin + np.searchsorted(accounts.life[begin:end], life)
        for other in accounts.stream[max(begin, middle - reach) : min(end, middle + reach)]:
            first, last = streams.first[other], streams.last[other]
            shared = min(last, window.last) - max(first, window.first) + 1
            whole = max(last, window.last) - min(first, window.first) + 1
            if shared >= needed * whole and draft.met_by[other] != seed:
                draft.met_by[other], draft.candidates[met], met = seed, other, met + 1
                draft.is_hopeless[other] = False
    return met
