"""Whose conviction would stop most money, to judge by the end of a ledger."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from corrnet_abm.detection.broker.scores import weigh
from corrnet_abm.ledger.ledger import Ledger

RECENT = 2  # A link is live if it was paid in this many last periods.
YOUNG = 5  # A link that began within this many periods is too young for broker to judge.
HALF_LIFE = 12  # The money to come from a link of this age is taken as half that of a new one.


def money_at_stake(ledger: Ledger) -> pd.Series:
    """By person, most first, for those in live schemes.

    Anyone stands to lose what they keep. An account with many live ties, or the end of a chain,
    is taken for an organiser, whose conviction stops all that passes.
    """
    links = _live_links(ledger)
    payer, payee, size = links["payer"], links["payee"], len(ledger.agents)
    received, paid = (np.bincount(side, links["flow"], size) for side in (payee, payer))
    links_in, links_out = (np.bincount(side, minlength=size) for side in (payee, payer))
    personal = links[~ledger.is_institution[payer] & ~ledger.is_institution[payee]]
    graph = coo_array(
        (np.ones(len(personal)), (personal["payer"], personal["payee"])), (size, size)
    )
    group = connected_components(graph, directed=False)[1]
    take = np.zeros(size)
    np.maximum.at(take, group[payee], links["flow"])
    ends_chain = np.zeros(size, bool)
    ends_chain[personal["payee"][links_out[personal["payer"]] == 1]] = True
    stake = np.select(
        [links_in + links_out >= 3, ends_chain & (links_out == 0)],
        [np.maximum(received, paid), take[group]],
        np.maximum(received - paid, 0),
    )
    stakes = pd.Series(stake[~ledger.is_institution], ledger.people)
    return stakes[stakes > 0].sort_values(ascending=False, kind="stable")


def _live_links(ledger: Ledger) -> pd.DataFrame:
    """Payer, payee and `flow`: the usual sum in a period, less for an old link.

    They are the links of broker's schemes, and young ones that have been paid steadily so far.
    """
    payer, payee = ledger.pairs("Finding live schemes")
    now, weighing = len(ledger.periods) - 1, weigh(ledger)
    payer, payee, amount = (
        weighing.names[payer],
        weighing.names[payee],
        ledger.usual_sign * ledger.amount,
    )
    table = pd.DataFrame(
        {"payer": payer, "payee": payee, "period": ledger.period, "amount": amount}
    )
    sums = table.groupby(["payer", "payee", "period"], as_index=False)["amount"].sum()
    links = sums.groupby(["payer", "payee"]).agg(
        first=("period", "min"),
        last=("period", "max"),
        paid=("period", "size"),
        flow=("amount", "median"),
    )
    links = links[links["last"] > now - RECENT]
    age = now - links["first"] + 1
    is_young = (age <= YOUNG) & (links["paid"] >= np.maximum(0.6 * age, 2))
    streams, in_schemes = weighing.data.streams, weighing.links.stream
    known = pd.MultiIndex.from_arrays([streams.payer[in_schemes], streams.payee[in_schemes]])
    links["flow"] /= 1 + age / HALF_LIFE
    return links[is_young | links.index.isin(known)].reset_index()
