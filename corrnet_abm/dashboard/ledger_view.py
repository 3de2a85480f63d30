"""The view in which users rank a ledger of their own."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import solara
import traitlets

from corrnet_abm.dashboard.parts import box, component, markup, text
from corrnet_abm.dashboard.server import MAX_UPLOAD_BYTES
from corrnet_abm.detection.detectors import DETECTORS, Detection, detect
from corrnet_abm.errors import InputError, reworded
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.reading.cells.date_spellings import UNITS
from corrnet_abm.reading.ledgers import ledger_tables, read_ledger
from corrnet_abm.reading.roles import LEDGER, Roles
from corrnet_abm.reading.signs import NO_DIRECTION
from corrnet_abm.reading.sources import Upload
from corrnet_abm.report.detection_page import detection_page
from corrnet_abm.report.findings import describe_input
from corrnet_abm.report.page import Page
from corrnet_abm.report.tables import to_csv

UNSET = "(auto)"
# By option of the reader: the label of its control.
LABELS = {role: f"{role.capitalize()} column" for role in LEDGER} | {
    "period": "Period",
    "decimal": "Decimal mark",
    "date_format": "Date format",
    "encoding": "Encoding",
    "sheets": "Sheets",
    "totals": "Totals",
    "skip_bad_rows": "Skip bad rows",
}
SEVERAL = {"sheets": "such as Jan; Feb", "totals": "such as Q1=yes; Total=no"}
INVITATION = (
    "Bring a list of payments (a date, an amount, and one or both parties), or a panel of agents "
    "by periods, just as it was saved. The file stays on this machine."
)


class FilePicker(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("picker.js").read_text(encoding="utf-8")
    limit = traitlets.Int(MAX_UPLOAD_BYTES).tag(sync=True)
    file = traitlets.Dict().tag(sync=True)


class Attempt(NamedTuple):
    """A file, and how far the reader got with it."""

    file: Mapping[str, Any]
    options: dict[str, Any]
    header: list[str]
    ledger: Ledger | None
    error: str


@component
def ledger_view() -> None:
    upload, set_upload = solara.use_state(None, eq=lambda one, other: one is other)
    outcome, set_outcome = solara.use_state(None, eq=lambda one, other: one is other)
    method = solara.use_reactive("information")

    def read(file: Mapping[str, Any], options: dict[str, Any]) -> None:
        set_outcome(None)
        set_upload(_read(file, options))

    def choose(option: str, value: Any) -> None:
        # A list has either an agent, or a payer and a payee.
        rivals = {"agent": ["payer", "payee"], "payer": ["agent"], "payee": ["agent"]}.get(
            option, []
        )
        chosen = dict.fromkeys(rivals) | {option: None if value == UNSET else value}
        read(upload.file, upload.options | chosen)

    def rank() -> None:
        try:
            detection = detect(upload.ledger, method.value if method.value in DETECTORS else "")
            page = detection_page(detection)
            set_outcome((detection, page, page.html("body.html")))  # Its charts are drawn once.
        except InputError as error:
            set_outcome(str(error))

    with box("workspace", "ledger"):
        with box("side"):
            with box():  # A widget of anywidget's needs a box of its own, or its siblings freeze.
                FilePicker.element(on_file=lambda file: read(file, {}))
            with box():
                if upload:
                    _options(upload, choose)
        with box("sheet"):
            if not upload:
                text("Rank your own ledger", "heading")
                text(INVITATION, "lead")
            elif upload.error or isinstance(outcome, str):
                text(_in_own_words(upload.error or outcome), "problem")
            if upload and upload.ledger and not isinstance(outcome, tuple):
                text("Is this right? If not, change the columns on the left.", "heading")
                notices = upload.ledger.reading.notices
                text(_in_own_words(" ".join([describe_input(upload.ledger), *notices])), "lead")
            if upload and upload.ledger:
                with box("toolbar"):
                    solara.Select("Method", list(DETECTORS), method)
                    solara.Button("Rank", on_click=rank, classes=["main"])
                    if isinstance(outcome, tuple):
                        _downloads(*outcome[:2])
            if isinstance(outcome, tuple):
                markup(outcome[2])


def _in_own_words(message: str) -> str:
    return reworded(message, {option: f"[{label}]" for option, label in LABELS.items()})


def _options(upload: Attempt, choose: Any) -> None:
    choices = dict.fromkeys(LEDGER, upload.header) | {
        "direction": [NO_DIRECTION, *upload.header],
        "period": UNITS,
        "decimal": (".", ","),
    }
    found = upload.ledger.reading.columns if upload.ledger and upload.ledger.reading else {}
    with box("options"):
        for name, values in choices.items():
            chosen = upload.options.get(name) or found.get(name, UNSET)
            solara.Select(LABELS[name], [UNSET, *values], chosen, partial(choose, name))
        for name in ("date_format", "encoding", *SEVERAL):
            typed = upload.options.get(name) or ""
            solara.InputText(LABELS[name], typed, partial(choose, name), message=SEVERAL.get(name))
    skipping = bool(upload.options.get("skip_bad_rows"))
    solara.Switch(
        label=LABELS["skip_bad_rows"], value=skipping, on_value=partial(choose, "skip_bad_rows")
    )


def _downloads(detection: Detection, page: Page) -> None:
    solara.FileDownload(
        lambda: to_csv(detection.ranking),
        "ranking.csv",
        "Ranking (CSV)",
        string_encoding="utf-8-sig",
    )
    solara.FileDownload(page.html, "report.html", "Report (HTML)")


def _read(file: Mapping[str, Any], options: dict[str, Any]) -> Attempt:
    if file["size"] > MAX_UPLOAD_BYTES:
        limit = f"{MAX_UPLOAD_BYTES / 1e6:.0f} MB"
        return Attempt(
            file, options, [], None, f"The page takes up to {limit}. Use `corrnet detect`."
        )
    given = {name: value for name, value in options.items() if value}
    for name in SEVERAL:
        given[name] = [part.strip() for part in given.get(name, "").split(";") if part.strip()]
    source, header = Upload(str(file["name"]), bytes(file["data"])), []
    try:
        table = ledger_tables(source, Roles(LEDGER, {}), given.get("encoding"), given["sheets"])[0]
        header = [table.label(at) for at, heading in enumerate(table.header) if heading]
        return Attempt(file, options, header, read_ledger(source, **given), "")
    except InputError as error:
        return Attempt(file, options, header, None, str(error))
