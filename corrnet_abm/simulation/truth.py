"""What really happened in a run, as tables."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from corrnet_abm.simulation.patterns import name_of
from corrnet_abm.simulation.policy import Investigation
from corrnet_abm.simulation.replay import Replay

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

SCANDAL_COLUMNS = {
    "scandal": int,
    "opened": int,
    "closed": int,
    "size": int,
    "pattern": str,
    "organiser": int,
    "body": int,
    "contractor": int,
    "disrupted": bool,
}


def people_table(model: "CorruptionModel") -> pd.DataFrame:
    everyone = pd.RangeIndex(1, model.population.people + 1, name="agent")
    table = model.network.everyone(everyone)
    illicit = model.books.illicit()
    counts = np.bincount(np.append(illicit.payer, illicit.payee), minlength=len(everyone) + 1)
    table["convicted"] = everyone.isin(list(model.convictions))
    table["illicit_payments"] = counts[everyone]
    behind = pd.Series({agent: min(each) for agent, each in model.front_men.items()}, dtype=int)
    behind = behind[counts[behind.index.to_numpy(int)] > 0]  # Some were named, and never paid.
    table["front_man"] = everyone.isin(behind.index)
    table["front_for"] = behind.reindex(everyone, fill_value=0)
    if isinstance(model.recruitment, Replay):
        table["source_id"] = model.recruitment.people_ids()
    return table


def scandal_table(model: "CorruptionModel") -> pd.DataFrame:
    rows = [
        (
            *(each.number, each.opened, each.closed, len(each.members), name_of(each.pattern)),
            *(each.organiser, each.body, each.contractor, each.disrupted),
        )
        for each in model.scandals
    ]
    table = pd.DataFrame(rows, columns=list(SCANDAL_COLUMNS)).astype(SCANDAL_COLUMNS)
    if isinstance(model.recruitment, Replay):
        proposals = [each.proposal for each in model.scandals]
        table["source_id"] = model.recruitment.case_ids().loc[proposals].array
    return table


def investigation_table(model: "CorruptionModel") -> pd.DataFrame:
    kinds = Investigation.__annotations__
    return pd.DataFrame(model.investigations, columns=list(kinds)).astype(kinds)
