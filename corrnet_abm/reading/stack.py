"""The rows of several sheets taken as one table, and what becomes of those that cannot be read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pyarrow as pa

from corrnet_abm.reading.cells.text import joined
from corrnet_abm.reading.table import Table


@dataclass(frozen=True)
class Stack:
    sheets: list[Table]
    columns: list[dict[str, int]]  # by sheet and role

    def cells(self, role: str) -> pa.Array:
        pairs = zip(self.sheets, self.columns, strict=True)
        return joined([sheet.columns[columns[role]] for sheet, columns in pairs])

    def locate(self, row: int) -> tuple[Table, dict[str, int], int]:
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
