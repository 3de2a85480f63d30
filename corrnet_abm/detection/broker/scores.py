"""From schemes to scores and leads."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection.broker.arrangements import discounted
from corrnet_abm.detection.broker.growing import Data
from corrnet_abm.detection.broker.ordinary import first_names, in_own_rhythm, recorded_periods
from corrnet_abm.detection.broker.schemes import Links, find_schemes
from corrnet_abm.detection.broker.streams import by_account, find_streams
from corrnet_abm.detection.broker.timing.support import TimingGroups, by_timing
from corrnet_abm.ledger.ledger import Ledger

FALSE_DISCOVERY_RATE = 0.1
# Below those whom the amounts point to come those whom timing alone does, then the members of one
# scheme, and then the rest by their number of payments. These are the most that each adds.
TIMING_WEIGHT, ONE_SCHEME_WEIGHT, ACTIVITY_WEIGHT = 0.1, 1e-4, 1e-6
HALF_SUPPORT = 5.0  # the support from timing that earns half of its weight
CLEAR = 0.5  # A less likely scheme or membership adds to a score, but is not given as a reason.


class Weighing(NamedTuple):
    """All that broker works out about a ledger."""

    score: Floats  # by person
    lead: Bools  # by person
    names: Ints  # by account: the one under whose name its payments were weighed
    periods: pd.Index  # those in which they were weighed
    data: Data
    chances: Floats  # by scheme
    links: Links  # the clear ones
    timing_groups: TimingGroups


def weigh(ledger: Ledger) -> Weighing:
    ledger = in_own_rhythm(ledger)
    payer, payee = ledger.pairs("The broker detector")
    recorded = recorded_periods(ledger)
    clock = np.maximum(np.cumsum(recorded) - 1, 0)
    names = first_names(ledger, clock)
    joined = replace(ledger, payer=names[payer], payee=names[payee])
    streams, sums = find_streams(joined, recorded)
    data = Data(streams, sums, by_account(streams, len(names), len(recorded)), recorded)
    chances, links = find_schemes(data)
    chances, programme = discounted(chances, links, data)
    gapless = replace(joined, periods=ledger.periods[recorded], period=clock[ledger.period])
    support, groups = by_timing(gapless)

    expected, in_none, in_several = _odds(chances, programme, links, data)
    trust = _trust_in_timing(chances.sum(), 1 - in_none, groups.account)
    busy = np.bincount(names[np.append(payer, payee)], minlength=len(names))
    score = (
        (expected - 1 + in_none)  # the number of schemes to expect beyond the first
        + TIMING_WEIGHT * trust * support / (support + HALF_SUPPORT)
        + ONE_SCHEME_WEIGHT * (1 - in_none)
        + ACTIVITY_WEIGHT * busy / (busy + 100)
    )
    people = names[~ledger.is_institution]
    clear = links.where((chances[links.scheme] > CLEAR) & (links.belonging > CLEAR))
    leads = _leads(in_several[people])
    return Weighing(
        score[people].round(10), leads, names, ledger.periods, data, chances, clear, groups
    )


def _odds(
    chances: Floats, programme: Ints, links: Links, data: Data
) -> tuple[Floats, Floats, Floats]:
    """By account: its expected number of schemes, and its chances of none and of several."""
    accounts, count = len(data.accounts.begin) - 1, max(len(chances), 1)
    ends = np.append(data.streams.payer[links.stream], data.streams.payee[links.stream])
    pairs, pair = np.unique(ends * count + np.tile(links.scheme, 2), return_inverse=True)
    outside = np.ones(len(pairs))  # the chance that none of an account's streams belongs
    np.multiply.at(outside, pair, np.tile(1 - links.belonging, 2))
    account, scheme = np.divmod(pairs, count)
    # All of a programme's schemes count as one.
    counted, which = np.unique(account * count + programme[scheme], return_inverse=True)
    chance = np.zeros(len(counted))
    np.maximum.at(chance, which, np.minimum(chances[scheme] * (1 - outside), 1 - 1e-9))
    account = counted // count
    in_none = np.exp(np.bincount(account, np.log1p(-chance), accounts))
    in_one = in_none * np.bincount(account, chance / (1 - chance), accounts)
    return np.bincount(account, chance, accounts).astype(float), in_none, 1 - in_none - in_one


def _trust_in_timing(schemes: float, in_one: Floats, timing_members: Ints) -> Floats:
    """By account, from 0 to 1. Timing is trusted where the amounts show no scheme, and otherwise as
    far as they bear out its groups: more so for those who are in a scheme."""
    borne_out = in_one[timing_members].mean() if len(timing_members) else 0.0
    return np.maximum(in_one * borne_out**2, max(1 / (1 + schemes**2), borne_out**4))


def _leads(chances: Floats) -> Bools:
    """As many of the likeliest as keep the expected share of mistakes within the stated rate."""
    chances = chances.round(9)
    ranked = np.sort(chances[chances > 0.5])[::-1]
    mistakes = np.cumsum(1 - ranked) / np.arange(1, len(ranked) + 1)
    return np.asarray(chances >= ranked[mistakes <= FALSE_DISCOVERY_RATE].min(initial=np.inf))
