"""What `corrnet detect` prints: one ranking, an audit or a case file."""

from dataclasses import asdict
from typing import Any

import pandas as pd

from corrnet_abm.cli.options import Format
from corrnet_abm.cli.output import in_flags, notice, show, show_part
from corrnet_abm.detection.audits import Audit
from corrnet_abm.detection.case_files import CaseFile
from corrnet_abm.detection.detectors import Detection
from corrnet_abm.detection.verdicts import REFUNDS, conclusion
from corrnet_abm.errors import listed
from corrnet_abm.report.findings import (
    CAUTION,
    describe_factors,
    labelled,
    payment_table,
    top_table,
    with_money,
)

PRINTED_PAYMENTS = 200  # CSV and JSON have them all.


def show_detection(detection: Detection, known: pd.Series | None, top: int, output: Format) -> None:
    verdict, scored = _answer(detection, known, top)
    facts, table = _facts(detection) | scored, _printed(detection, top)
    show(output, f"{verdict} {CAUTION}", detection.ranking, facts, [table])


def show_audit(audit: Audit, known: pd.Series | None, top: int) -> None:
    for method, answer in audit.answers().items():
        if detection := audit.detections.get(method):
            show_part(labelled(method), _answer(detection, known, top)[0], _printed(detection, top))
        else:
            show_part(labelled(method), in_flags(answer), None)
    print(f"For an agent's reasons and payments, add --explain NAME.\n{CAUTION}")


def show_case(case: CaseFile, output: Format) -> None:
    reasons = case.reasons.assign(why=case.reasons["why"].map(in_flags))
    tables = {
        "reasons": reasons,
        "timeline": case.timeline(),
        "counterparties": case.counterparties(),
    }
    verdict = f"{case.verdict()} {CAUTION}"
    if output is Format.TABLE:
        for name, table in tables.items():
            if len(table):
                show_part(
                    name.capitalize(),
                    "",
                    with_money(table.loc[:, table.astype(object).fillna(0).any()]),
                )
        show_part("Payments", *payment_table(case.payments(PRINTED_PAYMENTS), len(case.positions)))
        show(output, verdict, pd.DataFrame(), {})
    else:
        payments = case.payments()
        show(output, verdict, payments, {"agent": case.agent, **tables, "payments": payments})


def _printed(detection: Detection, top: int) -> pd.DataFrame:
    """A terminal has little room beside a sentence."""
    table = top_table(detection, top)
    return table.drop(columns="findings") if detection.flags else table


def _answer(detection: Detection, known: pd.Series | None, top: int) -> tuple[str, dict[str, Any]]:
    """The verdict, and any score against the known ids as a fact for JSON."""
    verdict = conclusion(detection)
    if detection.ranker:
        verdict += f" {describe_factors(detection.ranker)}"
    if not detection.flags and detection.method != "volume" and (detection.ledger.amount < 0).any():
        verdict += f" Volume is money moved. {REFUNDS}"
    if known is None:
        return verdict, {}
    found, scored = _against_truth(detection, known, top)
    return f"{verdict} {scored}", {"truth": found}


def _facts(detection: Detection) -> dict[str, Any]:
    ledger = detection.ledger
    read = {
        "agents": len(ledger.people),
        "periods": len(ledger.periods),
        "total": round(ledger.total, 6),
    }
    facts = {
        "method": detection.method,
        "input": (asdict(ledger.reading) if ledger.reading else {}) | read,
    }
    fitted = {}
    if ranker := detection.ranker:
        fitted = {
            "components": ranker.n_components_,
            "explained_variance_ratio": ranker.explained_variance_ratio_,
            "captured_shares": ranker.captured_shares_,
            "captured_share": ranker.captured_share_,
            "total_information": ranker.total_information_,
            "covariance": ranker.covariance_estimator_,
            "core": ledger.people[ranker.core_],
        }
    if detection.schemes:
        fitted = {"schemes": detection.schemes.with_members()}
    return facts | fitted | {"ranking": detection.ranking}


def _against_truth(
    detection: Detection, known: pd.Series, budget: int
) -> tuple[dict[str, float] | None, str]:
    from corrnet_abm.experiments.scoring import score_known

    ledger = detection.ledger
    known = known.drop(ledger.agents[ledger.is_institution], errors="ignore")
    is_ranked = known.index.isin(ledger.people)
    if not known[is_ranked].any() and (is_ranked.any() or not known.any()):
        return None, "No ranked agent is a known offender, so there is nothing to score."
    found = score_known(detection.scores, known, budget)
    if len(absent := known.index[known & ~is_ranked]):
        notice(f"Known ids that are not in the ledger, and count as missed: {listed(absent)}.")
    return found, (
        f"Against the {known.sum():,} known ids, average precision is "
        f"{found['average_precision']:.3f} (chance {found['chance']:.3f}), ROC AUC is "
        f"{found['roc_auc']:.3f}, and {found['precision']:.0%} of the top {budget:,} are known."
    )
