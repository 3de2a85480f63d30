"""A detection in words and figures, for the terminal, the report and the dashboard."""

import pandas as pd

from corrnet_abm.detection.baselines import payments, volume
from corrnet_abm.detection.broker.reasons import in_brief
from corrnet_abm.detection.broker.scores import FALSE_DISCOVERY_RATE
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.detection.information import InformationRanking
from corrnet_abm.ledger.ledger import Ledger

CAUTION = "A rank is a lead to look into, not evidence of wrongdoing."


def describe_input(ledger: Ledger) -> str:
    """What was read: rows, agents, periods, dates, total and columns."""
    counts = f"{len(ledger.people):,} agents"
    if not (reading := ledger.reading):
        return f"{len(ledger.amount):,} payments, {counts}, {len(ledger.periods):,} periods."
    files = ", ".join(reading.files[:3])
    if len(reading.files) > 3:
        files += f" and {len(reading.files) - 3} more"
    columns = ", ".join(f'{role} = "{name}"' for role, name in reading.columns.items())
    scope = "Only flagged payments are ranked."
    if not reading.flagged_only:
        scope = "This ranks all activity, since no flag column marks the suspicious payments."
    return (
        f"Read {reading.rows:,} rows from {files}: {counts}, {len(ledger.periods):,} "
        f"{reading.period}s from {reading.first} to {reading.last}, total {ledger.total:,.2f}. "
        f"Columns: {columns}. {scope}"
    )


def conclusion(detection: Detection) -> str:
    people = len(detection.ranking)
    if not (ranker := detection.ranker):
        if detection.schemes:
            return describe_leads(int(detection.ranking["lead"].sum()), people)
        return f"The {people:,} agents are ranked by {detection.method}."
    return (
        f"A core of {len(ranker.core_):,} of the {people:,} agents holds "
        f"{ranker.information_[len(ranker.core_) - 1]:.1%} of the information about the ledger's "
        "hidden factors."
    )


def describe_leads(leads: int, people: int) -> str:
    claim = "in two or more schemes whose payments move as shares of one take"
    if not leads:
        return f"There are no leads: none of the {people:,} agents is clearly {claim}."
    return (
        f"Leads: {leads:,} of the {people:,} agents are {claim}. At most "
        f"{FALSE_DISCOVERY_RATE:.0%} of them are expected to be there by chance. Lawful "
        "arrangements can share out an income too."
    )


def describe_factors(ranker: InformationRanking) -> str:
    shares = ", ".join(f"{share:.1%}" for share in ranker.captured_shares_)
    return (
        f"Factors: {ranker.n_components_}, holding {ranker.captured_share_:.1%} of the variation "
        f"({shares}). Covariance: {ranker.covariance_estimator_}."
    )


def top_table(detection: Detection, rows: int) -> pd.DataFrame:
    """The top of the ranking, beside each agent's number of payments and money moved."""
    top, ledger = detection.ranked.head(rows), detection.ledger
    if detection.schemes:  # Only leads are listed, and their groups are described elsewhere.
        top = top[top["lead"]].drop(columns="lead").assign(why=lambda top: in_brief(top["why"]))
    if detection.ranker:
        shares = {name: top[name].map("{:.4f}".format) for name in ("score", "information")}
        top = top.assign(**shares).rename(columns={"score": "gain", "information": "cumulative"})
    position = ledger.people.get_indexer(top["agent"])
    money = [f"{total:,.2f}" for total in volume(ledger)[position]]
    table = top.assign(payments=payments(ledger)[position].astype(int), volume=money)
    return table[sorted(table.columns, key=lambda name: name == "why")]
