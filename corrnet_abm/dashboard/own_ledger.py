"""Your ledger: a user's files, read and ranked."""

from pathlib import PurePath

from corrnet_abm.dashboard.exports import file_stem
from corrnet_abm.dashboard.filing import Attempt
from corrnet_abm.dashboard.state import Download, Job, Request
from corrnet_abm.dashboard.wording import explain, render
from corrnet_abm.detection.detectors import Detection, detect
from corrnet_abm.errors import InputError
from corrnet_abm.report.detection_page import detection_page
from corrnet_abm.report.tables import to_csv


class OwnLedger:
    def __init__(self) -> None:
        self._attempt: Attempt | None = None
        self._detection: Detection | None = None

    def job(self, request: Request) -> Job:
        if not request.filing.files:
            return
        attempt = self._read(request)
        yield {"attempt": attempt}
        try:
            detection = self._rank(request)
        except InputError as error:
            yield {"sheet": render("ledger", "problem", explain(error), attempt.mends)}
            return
        yield {}
        yield {"sheet": render("ledger", "results", detection_page(detection).html("body.html"))}

    def download(self, kind: str, request: Request) -> Download:
        detection, files = self._rank(request), request.filing.files
        label = f"{PurePath(files[0].name).stem[:60]}-{detection.method}"
        stem = file_stem(label, request.filing, detection.ledger)
        if kind == "ranking":
            return Download(f"{stem}.csv", to_csv(detection.ranking).encode("utf-8-sig"))
        return Download(f"{stem}.html", detection_page(detection).html().encode())

    def _read(self, request: Request) -> Attempt:
        if not self._attempt or self._attempt.filing != request.filing:
            self._attempt, self._detection = Attempt.at(request.filing), None
        return self._attempt

    def _rank(self, request: Request) -> Detection:
        attempt, method = self._read(request), request.settings.method
        if not attempt.ledger:
            raise InputError(attempt.problem)
        if not self._detection or self._detection.method != method:
            self._detection = detect(attempt.ledger, method)
        return self._detection
