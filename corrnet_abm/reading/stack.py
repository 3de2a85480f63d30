"""The rows of several tables taken as one, each row still knowing where it came from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.files import unused_name
from corrnet_abm.reading.cells.text import Fault, as_text, joined, plain
from corrnet_abm.reading.table import Table, as_shown


@dataclass(frozen=True)
class Stack:
    tables: list[Table]
    columns: list[dict[str, int]]  # by table and role

    @cached_property
    def starts(self) -> Ints:
        """The position of each table's first row, and then the number of rows."""
        return np.cumsum([0, *map(len, self.tables)])

    def __iter__(self) -> Iterator[tuple[Table, dict[str, int]]]:
        return zip(self.tables, self.columns, strict=True)

    def cells(self, role: str) -> pa.Array:
        """A role's cells, which are blank in tables that lack it."""
        return joined(
            [table.columns[at[role]] if role in at else pa.nulls(len(table)) for table, at in self]
        )

    def has(self, role: str) -> Bools:
        """By row: whether its table has a column for this role."""
        return np.repeat([role in columns for columns in self.columns], np.diff(self.starts))

    def heading(self, role: str) -> str:
        return next(table.label(columns[role]) for table, columns in self if role in columns)

    def stored_dates(self) -> Bools:
        return np.concatenate([table.stored_dates(columns["date"]) for table, columns in self])

    def spare_columns(self) -> list["Stack"]:
        """For each heading that plays no role, a stack in which it has the role "spare"."""
        found: dict[str, dict[int, dict[str, int]]] = {}
        for number, (table, columns) in enumerate(self):
            for at in sorted(set(range(len(table.header))) - set(columns.values())):
                label = table.label(at)
                found.setdefault(plain(label) or label, {})[number] = {"spare": at}
        numbers = range(len(self.tables))
        return [Stack(self.tables, [each.get(n, {}) for n in numbers]) for each in found.values()]

    def locate(self, row: int) -> tuple[Table, dict[str, int], int]:
        """The table that a row is in, that table's columns, and the row's position there."""
        number = int(np.searchsorted(self.starts, row, "right")) - 1
        return self.tables[number], self.columns[number], int(row - self.starts[number])

    def fault(self, role: str) -> Fault:
        def word(row: int, reason: str) -> str:
            table, columns, at = self.locate(row)
            return table.fault(at, columns[role], reason)

        return word

    def place(self, row: int) -> str:
        table, _, at = self.locate(row)
        return f"{table.name}, row {table.first_row + at}"

    def overlong(self) -> Iterator[tuple[int, list[str], dict[str, int]]]:
        """The rows with cells past their header: position, cells and columns."""
        for start, (table, columns) in zip(self.starts.tolist(), self, strict=False):
            yield from ((start + at, cells, columns) for at, cells in table.overlong.items())

    def source_rows(self, row_of_payment: Ints | None, payments: Ints) -> pd.DataFrame:
        """What `Ledger.source_rows` gives. Without `row_of_payment`, every row is a payment."""
        rows = payments if row_of_payment is None else row_of_payment[payments]
        numbers = np.searchsorted(self.starts, rows, "right") - 1
        parts = [
            _as_frame(self.tables[number], rows[asked] - self.starts[number]).set_axis(asked)
            for number in np.unique(numbers).tolist() or [0]
            for asked in [np.flatnonzero(numbers == number)]
        ]
        return pd.concat(parts).sort_index().fillna("")


def _as_frame(table: Table, rows: Ints) -> pd.DataFrame:
    columns = {"file": [table.name] * len(rows), "row": table.first_row + rows}
    for at, column in enumerate(table.columns):
        texts = as_text(column.take(rows)).to_pylist()
        if table.header[at] or any(texts):
            columns[unused_name(table.label(at), columns)] = list(map(as_shown, texts))
    return pd.DataFrame(columns)
