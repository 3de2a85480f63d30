"""One report with three questions about a user's ledger."""

from dataclasses import replace

from corrnet_abm.detection.audits import Audit
from corrnet_abm.report.detection_page import ledger_page, method_sections
from corrnet_abm.report.findings import CAUTION, labelled
from corrnet_abm.report.page import Page, Section


def audit_page(audit: Audit) -> Page:
    unanswered = {method: why.replace("`", "") for method, why in audit.unanswered.items()}
    audit, sections = replace(audit, unanswered=unanswered), []
    for method, answer in audit.answers().items():
        parts = method_sections(audit.detections[method]) if method in audit.detections else []
        sections.append(Section(labelled(method), answer, parts=parts))
    verdict = f"{audit.verdict()}\n\n{CAUTION}"
    return ledger_page("Leads in this ledger", audit, verdict, sections)
