"""From schemes to scores and leads."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection.broker.growing import Data
from corrnet_abm.detection.broker.ordinary import first_names, recorded_periods
from corrnet_abm.detection.broker.reasons import Schemes, describe
from corrnet_abm.detection.broker.schemes import find_schemes
from corrnet_abm.detection.broker.streams import by_account, find_streams
from corrnet_abm.detection.broker.timing.support import by_timing
from corrnet_abm.ledger.ledger import Ledger

FALSE_DISCOVERY_RATE = 0.1
# Below those whom the amounts point to come those whom timing alone does, then the members of one
# scheme, and then the rest by their number of payments. These are the most that each adds.
TIMING_WEIGHT, ONE_SCHEME_WEIGHT, ACTIVITY_WEIGHT = 0.1, 1e-4, 1e-6
HALF_SUPPORT = 5.0  # the support from timing that earns half of its weight


def broker(ledger: Ledger) -> pd.DataFrame:
    """By person: `score`, whether they are a `lead`, their number of `groups`, and `why`."""
    return analyse(ledger)[0]


def broker_groups(ledger: Ledger) -> pd.DataFrame:
    """A row per clear membership of a group: agent, group, first, last, members."""
    return analyse(ledger)[1].memberships


def analyse(ledger: Ledger) -> tuple[pd.DataFrame, Schemes]:
    """The table of `broker`, and the schemes behind it."""
    payer, payee = ledger.pairs("The broker detector")
    recorded = recorded_periods(ledger)
    clock = np.maximum(np.cumsum(recorded) - 1, 0)
    names = first_names(ledger, clock)
    joined = replace(ledger, payer=names[payer], payee=names[payee])
    streams, sums = find_streams(joined, recorded)
    data = Data(streams, sums, by_account(streams, len(names), len(recorded)), recorded)
    schemes, rows = find_schemes(data)
    gapless = replace(joined, periods=ledger.periods[recorded], period=clock[ledger.period])
    support, groups = by_timing(gapless)

    expected, in_none, in_several = _odds(schemes, rows, len(names))
    trust = _trust_in_timing(schemes["chance"].sum(), 1 - in_none, groups["account"].to_numpy(int))
    busy = np.bincount(names[np.append(payer, payee)], minlength=len(names))
    score = (
        (expected - 1 + in_none)  # the number of schemes to expect beyond the first
        + TIMING_WEIGHT * trust * support / (support + HALF_SUPPORT)
        + ONE_SCHEME_WEIGHT * (1 - in_none)
        + ACTIVITY_WEIGHT * busy / (busy + 100)
    )
    people = names[~ledger.is_institution]
    columns = {"score": score[people].round(10), "lead": _leads(in_several[people])}
    table = pd.DataFrame(columns, ledger.people)
    found = Schemes.of(ledger, names, data, schemes, rows, groups)
    return table.join(describe(found, table["lead"])), found


def _odds(
    schemes: pd.DataFrame, rows: pd.DataFrame, accounts: int
) -> tuple[Floats, Floats, Floats]:
    """By account: its expected number of schemes, and its chances of none and of several."""
    ends = pd.concat([rows.assign(account=rows[side]) for side in ("payer", "payee")])
    outside = (1 - ends["belonging"]).groupby([ends["account"], ends["scheme"]]).prod()
    table = outside.rename("outside").reset_index().join(schemes, on="scheme")
    table["chance"] *= 1 - table["outside"]
    # All of a programme's schemes count as one.
    chances = table.groupby(["account", "programme"])["chance"].max().clip(upper=1 - 1e-9)
    account, chance = chances.index.get_level_values("account").to_numpy(int), chances.to_numpy()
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
    return chances >= ranked[mistakes <= FALSE_DISCOVERY_RATE].min(initial=np.inf)
