"""Broker's leads, and each scheme behind them, as sections of a page."""

import pandas as pd

from corrnet_abm.detection.broker import Schemes
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.report.charts import Chart, moving_together
from corrnet_abm.report.columns import terms
from corrnet_abm.report.findings import top_table
from corrnet_abm.report.page import Section

MOST_PICTURES = 60  # Further schemes are described in words alone.
MOST_LINES = 15  # in a picture: the fullest streams


def lead_sections(detection: Detection) -> list[Section]:
    """Nothing at all where there are no leads."""
    schemes, leads = detection.schemes, detection.ranking.query("lead")
    if schemes is None or leads.empty:
        return []
    text = (
        "Each group is described below. Evidence is a log likelihood ratio, for the average payer "
        "and payee in the group: 3 means that their payments are 20 times as likely if they belong "
        "to it."
    )
    table = top_table(detection, len(detection.ranking))
    sections = [Section("The leads", text, table=table, terms=terms(table, "broker"))]
    theirs = leads[["agent"]].merge(schemes.memberships).drop_duplicates("group")["group"]
    groups = schemes.with_members().set_index("group").loc[theirs]
    for place, (group, row) in enumerate(groups.iterrows()):
        pictures = [scheme_picture(schemes, group)] if place < MOST_PICTURES else []
        sections.append(Section(f"Group {group}", describe_scheme(row), pictures))
    return sections


def describe_scheme(row: pd.Series) -> str:
    """A row of `Schemes.with_members` in words."""
    return (
        f"From {row['first']} to {row['last']}, {row['money']:,.2f} was paid in it. Members: "
        f"{', '.join(map(str, row['agents']))}. Evidence: {row['timing']:.1f} from starting and "
        f"ending together, {row['moving']:.1f} from amounts that move together, and "
        f"{row['passing']:.1f} more from money that passes through."
    )


def scheme_picture(schemes: Schemes, group: int) -> Chart:
    periods = schemes.periods
    sums = schemes.sums[schemes.sums["group"] == group]
    table = sums.pivot_table("amount", "period", ["payer", "payee"], "sum")
    places = periods.get_indexer(table.index)
    table = table.reindex(periods[places.min() : places.max() + 1])
    fullest = table[table.count().nlargest(MOST_LINES).index]
    part = f", {MOST_LINES} of {table.shape[1]}" if table.shape[1] > MOST_LINES else ""
    return moving_together(f"A line for each payer and payee{part}", fullest)
