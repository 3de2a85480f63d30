"""A detection in words and figures, for the terminal, the report and the dashboard."""

import pandas as pd

from corrnet_abm.detection.detectors import Detection
from corrnet_abm.ledger.ledger import Ledger

CAUTION = "A rank is a lead to look into, not evidence of wrongdoing."


def describe_input(ledger: Ledger) -> str:
    """What was read: rows, agents, periods, dates, total and columns."""
    counts = f"{len(ledger.people):,} agents"
    if not (reading := ledger.reading):
        return f"{len(ledger.amount):,} payments, {counts}, {len(ledger.periods):,} periods."
    files = ", ".join(reading.files[:3]) + f" and {len(reading.files) - 3} more" * (
        len(reading.files) > 3
    )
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
        if "groups" in detection.ranking:
            brokers = (detection.ranking["groups"] > 1).sum()
            return f"{brokers:,} of {people:,} agents have repeated ties to separate groups."
        return f"The {people:,} agents are ranked by {detection.method}."
    shares = ", ".join(f"{share:.4f}" for share in ranker.explained_variance_ratio_)
    estimate = " The covariance is a landmark estimate." * (ranker.covariance_estimator_ != "exact")
    return (
        f"A core of {len(ranker.core_):,} of the {people:,} agents holds "
        f"{ranker.information_[len(ranker.core_) - 1]:.0%} of the information about the hidden "
        f"factors. Factors: {ranker.n_components_}, holding {ranker.captured_share_:.0%} of the "
        f"variation (shares of the trace: {shares}).{estimate}"
    )


def top_table(detection: Detection, rows: int) -> pd.DataFrame:
    top = detection.ranking.head(rows)
    if detection.ranker:
        shares = {name: top[name].map("{:.4f}".format) for name in ("score", "information")}
        top = top.assign(**shares).rename(columns={"score": "gain", "information": "cumulative"})
    return top
