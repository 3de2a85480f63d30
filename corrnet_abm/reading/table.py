"""A table from any kind of file, as named columns of cells that have not been interpreted yet."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from corrnet_abm.compiled import Bools
from corrnet_abm.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 16_384
ROWS_ABOVE_HEADER = 100

# How much a row looks like the header that the caller is after; 0 for not at all.
type HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Search:
    """How to find the table in a file."""

    score: HeaderScore
    encoding: str | None = None
    sheets: Sequence[str] = ()
    delimiters: str = "\t;|,"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: list[str]
    columns: list[pa.Array]
    first_row: int  # the number that a spreadsheet shows beside the first row of data
    overlong: dict[int, list[str]] = field(default_factory=dict)  # rows with cells past the header
    metadata: dict[bytes, bytes] = field(default_factory=dict)
    notices: tuple[str, ...] = ()
    date_cells: dict[int, Bools] = field(default_factory=dict)  # by column of mixed types

    def __len__(self) -> int:
        return len(self.columns[0])

    @property
    def header_is_a_row(self) -> bool:
        """False for Parquet files and DataFrames, whose headings cannot be data."""
        return self.first_row > 1

    def label(self, column: int) -> str:
        """A column's heading, with its position in front if the heading alone does not pick it."""
        heading = self.header[column]
        is_unique = heading and self.header.count(heading) == 1
        return heading if is_unique else f"{column + 1}: {heading}".removesuffix(": ")

    def cell(self, row: int, column: int) -> str:
        value = self.columns[column][row].as_py()
        return "" if value is None else as_shown(str(value).strip())

    def stored_dates(self, column: int) -> Bools:
        """By row: whether the file holds the cell as a date, and not as text."""
        kind = self.columns[column].type
        is_temporal = pa.types.is_date(kind) or pa.types.is_timestamp(kind)
        return self.date_cells.get(column, np.full(len(self), is_temporal))

    def fault(self, row: int, column: int, reason: str) -> str:
        """Where a cell is, what it holds, and what is wrong with it."""
        place = f"{self.name}, row {self.first_row + row}, column {self.label(column)}"
        value = " ".join(self.cell(row, column).split())[:80]
        return f'{place}: "{value}" {reason}.' if value else f"{place}: the cell is empty."

    def error(self, problem: str) -> InputError:
        """An error about the columns, which lists them."""
        names = [f'"{" ".join(name.split())[:60]}"' for name in self.header if name]
        listed = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
        return InputError(f"{self.name}: {problem}. Its columns are {listed}.")


def find_header(rows: Sequence[Sequence[str]], score: HeaderScore) -> tuple[tuple[int, int], int]:
    """How good the best header among `rows` is, and its position. Failing names, the fullest."""
    marks = [(score(row), sum(bool(cell.strip()) for cell in row)) for row in rows]
    best = max(range(len(rows)), key=lambda row: marks[row][0] or marks[row][1] / MAX_COLUMNS)
    return (marks[best][0], sum(filled > 1 for _, filled in marks)), best


def spell_cell(cell: object) -> str:
    """A typed cell as text. An exponent keeps 1.234 from looking like a thousand and more."""
    if not isinstance(cell, float):
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    return text if "e" in (text := str(cell)) else text + "e0"


def as_shown(text: str) -> str:
    """A cell without the exponent that `spell_cell` added."""
    return re.sub(r"^(-?\d+\.\d+)e0$", r"\1", text)
