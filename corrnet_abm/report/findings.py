"""A detection in words and figures, for the terminal, the report and the dashboard."""

import pandas as pd

from corrnet_abm.detection.baselines import payments, volume
from corrnet_abm.detection.broker.reasons import in_brief
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.detection.information import InformationRanking
from corrnet_abm.detection.verdicts import QUESTIONS
from corrnet_abm.errors import counted
from corrnet_abm.ledger.ledger import Ledger

CAUTION = "A rank is a lead to look into, not evidence of wrongdoing."
MONEY = ("amount", "at_stake", "received", "paid", "volume")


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
    total = f"{ledger.total:,.2f}"
    if reading.skipped_rows:
        total += f", without {counted(reading.skipped_rows, 'skipped row')}"
        total += f" whose readable amounts come to {reading.skipped_amount:,.2f}"
    return (
        f"Read {reading.rows:,} rows from {files}: {counts}, {len(ledger.periods):,} "
        f"{reading.period}s from {reading.first} to {reading.last}, total {total}. "
        f"Columns: {columns}. {scope}"
    )


def labelled(method: str) -> str:
    """A method's question, with its name."""
    return f"{QUESTIONS.get(method, 'Who scores highest?')} ({method})"


def describe_factors(ranker: InformationRanking) -> str:
    shares = ", ".join(f"{share:.1%}" for share in ranker.captured_shares_)
    return (
        f"Factors: {ranker.n_components_}, holding {ranker.captured_share_:.1%} of the variation "
        f"({shares}). Covariance: {ranker.covariance_estimator_}."
    )


def listed_rows(detection: Detection) -> pd.DataFrame:
    """The rows of a ranking that may be listed: those with a rank, and for broker its leads."""
    top = detection.ranked
    return top[top["lead"]].drop(columns="lead") if detection.schemes else top


def top_table(detection: Detection, rows: int) -> pd.DataFrame:
    """The top of the ranking, beside each agent's number of payments and money moved."""
    top, ledger = listed_rows(detection).head(rows), detection.ledger
    if detection.flags:
        further = top["findings"].map(_further_findings).astype(str)
        return with_money(top.assign(why=top["why"] + further))
    if detection.schemes:  # The groups are described elsewhere.
        top = top.assign(why=in_brief(top["why"]))
    if detection.ranker:
        shares = {name: top[name].map("{:.4f}".format) for name in ("score", "information")}
        top = top.assign(**shares).rename(columns={"score": "gain", "information": "cumulative"})
    position = ledger.people.get_indexer(top["agent"])
    table = top.assign(
        payments=payments(ledger)[position].astype(int), volume=volume(ledger)[position]
    )
    return with_money(table[sorted(table.columns, key=lambda name: name == "why")])


def _further_findings(count: int) -> str:
    return f" The money at stake also covers {counted(count - 1, 'more finding')}." * (count > 1)


def with_money(table: pd.DataFrame) -> pd.DataFrame:
    """A table with its sums of money spelt out to the cent."""
    sums = [name for name in MONEY if name in table and table[name].dtype.kind == "f"]
    spelt = {name: table[name].map("{:z,.2f}".format, na_action="ignore") for name in sums}
    return table.assign(**spelt)


def payment_table(rows: pd.DataFrame, count: int = 0) -> tuple[str, pd.DataFrame]:
    """Some of `count` payments. What all their rows in the file share is said once, in the text."""
    text = f"{len(rows):,} of {count:,}: those that trip a test, then the largest. " * (
        len(rows) < count
    )
    from_file = rows.loc[:, "file":].drop(columns="row") if "row" in rows else rows[[]]
    shared = {name: cells.iloc[0] for name, cells in from_file.items() if cells.nunique() == 1}
    if "flags" in rows and not rows["flags"].any():
        shared["flags"] = ""
    if said := "; ".join(f"{name} is {cell}" for name, cell in shared.items() if cell):
        text += f"In every row, {said}."
    return text.strip(), with_money(rows.drop(columns=list(shared)))
