"""The report on a user's own ledger."""

import pandas as pd

from corrnet_abm.detection.audits import Audit
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.detection.verdicts import QUESTIONS, conclusion
from corrnet_abm.report.case_page import case_sections
from corrnet_abm.report.charts import CARD, Chart, heat_map, lines, thinned
from corrnet_abm.report.columns import terms
from corrnet_abm.report.findings import (
    CAUTION,
    describe_factors,
    describe_input,
    top_table,
)
from corrnet_abm.report.flag_sections import flag_sections
from corrnet_abm.report.lead_sections import lead_sections
from corrnet_abm.report.page import Page, Section

TOP_ROWS = 25
MAX_FACTORS = 4


def detection_page(detection: Detection) -> Page:
    title = "Whom to watch"
    if detection.schemes or detection.flags:
        title = QUESTIONS["broker" if detection.schemes else "red_flags"]
    alone = Audit(detection.ledger, {detection.method: detection})
    verdict = f"{conclusion(detection)} {CAUTION}"
    return ledger_page(title, alone, verdict, method_sections(detection))


def ledger_page(title: str, audit: Audit, verdict: str, sections: list[Section]) -> Page:
    """Notes on the input, then the sections, and then the first leads' case files."""
    ledger = audit.ledger
    if ledger.reading and ledger.reading.notices:
        notes = pd.DataFrame({"note": ledger.reading.notices})
        sections = [Section("Notes on the input", table=notes), *sections]
    sections = [*sections, *case_sections(audit)]
    return Page(title, describe_input(ledger), verdict, sections, methods=list(audit.detections))


def method_sections(detection: Detection) -> list[Section]:
    if detection.schemes:
        return lead_sections(detection)
    table = top_table(detection, TOP_ROWS)
    if table.empty:
        return []
    sections = [
        Section("The top of the ranking", table=table, terms=terms(table, detection.method))
    ]
    if detection.flags:
        return sections + flag_sections(detection.flags, detection.ledger)
    if detection.ranker:
        text = (
            "The hidden factors are the patterns over time that explain most of the ledger. The "
            "curve shows how much is known of them from watching the first agents alone. "
        ) + describe_factors(detection.ranker)
        sections.append(
            Section("Information and hidden factors", text, information_charts(detection))
        )
    text = "Blue is money received and red money paid, net, each agent on a scale of their own."
    return [
        *sections,
        Section("What the top agents did", text, [activity_chart(detection)], wide=True),
    ]


def information_chart(ranking: pd.DataFrame, size: tuple[float, float] = CARD) -> Chart:
    core = int(ranking["core"].sum())
    return lines(
        "Share of all information",
        {"information": thinned(ranking["information"].set_axis(range(1, len(ranking) + 1)))},
        "agents watched",
        ylabel="share",
        marks={f"core: {core:,}": core},
        log="x" if len(ranking) > 100 else "",
        share=True,
        size=size,
    )


def information_charts(detection: Detection) -> list[Chart]:
    if not detection.ranker:
        return []
    factors = {
        f"factor {number}": pd.Series(factor, detection.ledger.periods)
        for number, factor in enumerate(detection.ranker.factors_[:MAX_FACTORS], 1)
    }
    return [
        information_chart(detection.ranking),
        lines("The leading hidden factors", factors, "period", ylabel="value of the factor"),
    ]


def activity_chart(detection: Detection) -> Chart:
    top = detection.ranked["agent"][:15]
    activity = detection.ledger.panel(top).loc[top].rename_axis(index="agent", columns="period")
    return heat_map("Net amount by period", activity, signed=True, size=(9.8, 1 + 0.24 * len(top)))
