"""The rows of several sheets taken as one table, and what becomes of those that cannot be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from corrnet_abm.errors import InputError
from corrnet_abm.reading.sheet import Sheet
from corrnet_abm.reading.texts import joined


@dataclass(frozen=True)
class Rows:
    sheets: list[Sheet]
    columns: list[dict[str, int]]  # by sheet and role

    def cells(self, role: str) -> pa.Array:
        pairs = zip(self.sheets, self.columns, strict=True)
        return joined([sheet.columns[columns[role]] for sheet, columns in pairs])

    def locate(self, row: int) -> tuple[Sheet, dict[str, int], int]:
        """The sheet that a row is in, that sheet's columns, and the row's position there."""
        for sheet, columns in zip(self.sheets, self.columns, strict=True):
            if row < len(sheet):
                return sheet, columns, row
            row -= len(sheet)
        raise IndexError(row)

    def fault(self, role: str) -> Callable[[int, str], str]:
        """A function that words an error about a row's cell in this role."""

        def word(row: int, reason: str) -> str:
            sheet, columns, at = self.locate(row)
            return sheet.fault(at, columns[role], reason)

        return word

    def place(self, row: int) -> str:
        sheet, _, at = self.locate(row)
        return f"{sheet.name}, row {sheet.first_row + at}"

    def overlong(self) -> Iterable[tuple[int, list[str], dict[str, int]]]:
        """The rows with cells past their header: position, cells and columns."""
        start = 0
        for sheet, columns in zip(self.sheets, self.columns, strict=True):
            yield from ((start + at, cells, columns) for at, cells in sheet.overlong.items())
            start += len(sheet)


@dataclass
class Rejects:
    """Stops at the first bad row, or counts the bad rows if they may be skipped."""

    skip: bool
    rows: int = 0
    amount: float = 0.0
    unknown_amounts: int = 0
    first: str = field(default="", repr=False)

    def add(self, fault: Callable[[], str], amount: float) -> None:
        if not self.skip:
            raise InputError(f"{fault()} Correct it, or pass --skip-bad-rows.")
        self.first = self.first or fault()
        self.rows += 1
        self.unknown_amounts += bool(np.isnan(amount))
        self.amount += 0.0 if np.isnan(amount) else float(amount)

    def notices(self) -> list[str]:
        if not self.rows:
            return []
        skipped = f"Skipped {counted(self.rows, 'bad row')}, holding {self.amount:,.2f}"
        if self.unknown_amounts:
            skipped += f" ({self.unknown_amounts:,} with no readable amount)"
        return [f"{skipped}. The first: {self.first}"]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
