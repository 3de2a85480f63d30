"""A user's files, the options for reading them, and what the reader makes of both."""

import io
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from python_calamine import CalamineWorkbook

from corrnet_abm.dashboard.controls import Control
from corrnet_abm.dashboard.wording import LABELS, error_text
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.reading.cells.date_spellings import UNITS
from corrnet_abm.reading.ledgers import ledger_tables, read_ledger
from corrnet_abm.reading.roles import LEDGER, Roles
from corrnet_abm.reading.signs import NO_DIRECTION
from corrnet_abm.reading.sources import Upload

MAX_UPLOAD_BYTES = 100_000_000
# Options of the reader that are typed, with an example of each.
TYPED = {"date_format": "%d/%m/%Y", "encoding": "cp1250", "totals": "Q1=yes; Total=no"}
# A list has either an agent, or a payer and a payee.
RIVALS = {"agent": ("payer", "payee"), "payer": ("agent",), "payee": ("agent",)}


@dataclass(frozen=True)
class Filing:
    """No link holds this, so that no link can name a file."""

    files: tuple[Upload, ...] = ()
    options: Mapping[str, str] = field(default_factory=dict)  # as their controls spell them
    sheets: tuple[str, ...] = ()

    @classmethod
    def of(cls, files: Sequence[Upload]) -> Self:
        if not files:  # The page sends none when they are too large.
            raise InputError(
                f"The page takes up to {MAX_UPLOAD_BYTES / 1e6:.0f} MB. corrnet detect takes more."
            )
        return cls(tuple(files))

    def changed(self, option: str, text: str) -> Self:
        """An empty text unsets an option. A sheet is added, or else taken away."""
        if option == "sheets":
            others = tuple(sheet for sheet in self.sheets if sheet != text)
            return replace(self, sheets=others if text in self.sheets else (*others, text))
        if option not in LABELS or option == "method":
            raise InputError(f'The reader has no option "{option[:40]}".')
        options = {**self.options, **dict.fromkeys(RIVALS.get(option, ()), ""), option: text}
        return replace(self, options={k: v for k, v in options.items() if v not in ("", "false")})


class Attempt(NamedTuple):
    """How far the reader got."""

    filing: Filing
    header: list[str]
    sheet_names: list[str]
    ledger: Ledger | None
    problem: str = ""
    mends: Sequence[tuple[str, str, str]] = ()  # buttons: label, option and value

    @classmethod
    def at(cls, filing: Filing) -> Self:
        options: dict[str, Any] = {**filing.options, "sheets": filing.sheets}
        options["totals"] = [
            part for x in options.get("totals", "").split(";") if (part := x.strip())
        ]
        options["skip_bad_rows"] = "skip_bad_rows" in options
        header: list[str] = []
        sheet_names = _sheet_names(filing.files[0])
        try:
            roles, encoding = Roles(LEDGER, {}), options.get("encoding")
            table = ledger_tables(filing.files[0], roles, encoding, filing.sheets)[0]
            header = [table.label(at) for at, heading in enumerate(table.header) if heading]
            return cls(filing, header, sheet_names, read_ledger(filing.files, **options))
        except InputError as error:
            return cls(filing, header, sheet_names, None, error_text(error), _mends(str(error)))

    def choices(self) -> list[Control]:
        """The first choice of each is the reader's own."""
        found = self.ledger.reading.columns if self.ledger and self.ledger.reading else {}
        offered: dict[str, Sequence[str]] = dict.fromkeys(LEDGER, self.header)
        offered |= {"direction": [NO_DIRECTION, *self.header], "period": UNITS, "decimal": ".,"}
        return [
            Control.among(f"read.{name}", LABELS[name], ["", *values], found.get(name, ""))
            for name, values in offered.items()
        ]


def _sheet_names(file: Upload) -> list[str]:
    with suppress(BaseException):  # It is no workbook, or the reader will say what is wrong.
        return list(CalamineWorkbook.from_filelike(io.BytesIO(file.data)).sheet_names)
    return []


def _mends(message: str) -> list[tuple[str, str, str]]:
    """A button for each value that a message offers."""
    mends = [
        ("Day first" if form.find("%d") < form.find("%m") else "Month first", "date_format", form)
        for form in re.findall(r'`date_format="([^"]+)"`', message)
    ]
    if len({label for label, *_ in mends}) < max(len(mends), 2):
        mends = [(form, option, form) for _, option, form in mends]
    for mark in re.findall(r'`decimal="([.,])"`', message):
        mends.append((f"Decimal {'point' if mark == '.' else 'comma'}", "decimal", mark))
    if "`skip_bad_rows=True`" in message:
        mends.append((LABELS["skip_bad_rows"], "skip_bad_rows", "true"))
    return mends
