"""An agent's case file, as a page of its own or as a section of a report."""

from dataclasses import replace

import numpy as np
import pandas as pd

from corrnet_abm.detection.audits import Audit
from corrnet_abm.detection.case_files import CaseFile, explain
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.report.charts import Chart
from corrnet_abm.report.columns import terms
from corrnet_abm.report.findings import (
    CAUTION,
    describe_input,
    listed_rows,
    payment_table,
    with_money,
)
from corrnet_abm.report.page import Page, Section
from corrnet_abm.report.timeline_chart import timeline

ROWS_ON_A_PAGE, ROWS_IN_A_REPORT = 1000, 12
CASES_BY_METHOD = 5


def case_page(case: CaseFile) -> Page:
    parts = [
        replace(part, terms=terms(part.table)) if part.table is not None else part
        for part in _parts(case, ROWS_ON_A_PAGE)
    ]
    facts, verdict = describe_input(case.audit.ledger), f"{case.verdict()} {CAUTION}"
    return Page(
        f"Case file: {case.agent}", facts, verdict, parts, methods=list(case.audit.detections)
    )


def case_sections(audit: Audit) -> list[Section]:
    """A short case file for each method's first leads, after one section that explains them."""
    tops = [_first_leads(found) for found in audit.detections.values()]
    answered, sections, meanings = replace(audit, unanswered={}), [], dict[str, str]()
    for agent in dict.fromkeys(agent for top in tops for agent in top):
        case = explain(answered, agent)
        parts = _parts(case, ROWS_IN_A_REPORT)
        sections.append(Section(f"Case file: {agent}", case.verdict(), parts=parts))
        for part in parts:
            meanings |= {} if part.table is None else terms(part.table)
    text = (
        "The first leads of each method follow. For any agent's whole case file, use "
        "corrnet detect with --explain and the name."
    )
    return [Section("Case files", text, terms=meanings), *sections] if sections else []


def _first_leads(detection: Detection) -> pd.Series:
    top = listed_rows(detection).head(CASES_BY_METHOD)
    return top["agent"][top["core"]] if detection.ranker else top["agent"]


def _parts(case: CaseFile, most: int) -> list[Section]:
    reasons, others = case.reasons, case.counterparties()
    is_shown = reasons.groupby("method").cumcount() < most // 2
    text, payments = payment_table(case.payments(most), len(case.positions))
    parts = [
        Section(
            "Reasons", _some(is_shown.sum(), len(reasons)), table=with_money(reasons[is_shown])
        ),
        Section("Timeline", charts=[_timeline(case)]),
        Section("Counterparties", _some(most, len(others)), table=with_money(others[:most])),
        Section("Payments", text, table=payments),
    ]
    return [part for part in parts if part.table is None or len(part.table)]


def _some(shown: int, count: int) -> str:
    return f"The first {shown:,} of {count:,}." if shown < count else ""


def _timeline(case: CaseFile) -> Chart:
    ledger, tripping = case.audit.ledger, case.flags.index.to_numpy(int)
    sums = case.timeline().set_index("period").reindex(ledger.periods, fill_value=0)
    money = np.bincount(ledger.period[tripping], ledger.amount[tripping], len(ledger.periods))
    return timeline(sums.assign(questioned=pd.Series(money, ledger.periods)))
