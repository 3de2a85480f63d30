"""Your ledger: a user's files, read and audited, and the case file of each lead."""

from pathlib import PurePath

from corrnet_abm.dashboard.exports import file_stem
from corrnet_abm.dashboard.filing import Attempt
from corrnet_abm.dashboard.settings import AUDIT
from corrnet_abm.dashboard.state import Download, Job, Request
from corrnet_abm.dashboard.wording import error_text, render
from corrnet_abm.detection import case_files
from corrnet_abm.detection.audits import Audit, audit
from corrnet_abm.detection.detectors import Detection, detect
from corrnet_abm.detection.verdicts import QUESTIONS
from corrnet_abm.errors import InputError
from corrnet_abm.report.audit_page import audit_page
from corrnet_abm.report.case_page import case_page
from corrnet_abm.report.detection_page import detection_page
from corrnet_abm.report.findings import listed_rows
from corrnet_abm.report.page import Page
from corrnet_abm.report.tables import to_csv

MOST_LEADS = 10


class OwnLedger:
    def __init__(self) -> None:
        self._attempt: Attempt | None = None
        self._audits: dict[str, Audit] = {}  # of that attempt's ledger, by the choice of method

    def job(self, request: Request) -> Job:
        if not request.filing.files:
            return
        attempt = self._read(request)
        yield {"attempt": attempt}
        try:
            found = self._audit(request)
        except InputError as error:
            yield {"sheet": render("ledger", "problem", error_text(error), attempt.mends)}
            return
        leads = [
            (method, QUESTIONS.get(method, ""), _leads(detection))
            for method, detection in ({} if request.case else found.detections).items()
        ]
        yield {"sheet": render("ledger", "results", leads, "")}
        body = self._page(request).html("body.html")
        yield {"sheet": render("ledger", "results", leads, body)}

    def download(self, kind: str, request: Request) -> Download:
        """`kind` is "report", or the method whose ranking is wanted."""
        found, file = self._audit(request), PurePath(request.filing.files[0].name).stem[:60]
        if kind in found.detections:
            data = to_csv(found.detections[kind].ranking).encode("utf-8-sig")
            return Download(file_stem(f"{file}-{kind}", data) + ".csv", data)
        data = self._page(request).html().encode()
        label = f"{file}-{request.case[:60] or request.settings.method}"
        return Download(file_stem(label, data) + ".html", data)

    def _read(self, request: Request) -> Attempt:
        if not self._attempt or self._attempt.filing != request.filing:
            self._attempt, self._audits = Attempt.at(request.filing), {}
        return self._attempt

    def _audit(self, request: Request) -> Audit:
        attempt, method = self._read(request), request.settings.method
        if not (ledger := attempt.ledger):
            raise InputError(attempt.problem)
        if method not in self._audits:
            self._audits[method] = (
                audit(ledger)
                if method == AUDIT
                else Audit(ledger, {method: detect(ledger, method)})
            )
        return self._audits[method]

    def _page(self, request: Request) -> Page:
        found, method = self._audit(request), request.settings.method
        if request.case:
            return case_page(case_files.explain(found, request.case))
        return audit_page(found) if method == AUDIT else detection_page(found.detections[method])


def _leads(detection: Detection) -> list[tuple[int, str]]:
    """The first ranks and agents."""
    return list(listed_rows(detection)[["rank", "agent"]].head(MOST_LEADS).itertuples(index=False))
