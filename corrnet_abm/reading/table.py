"""A table from any kind of file, as named columns of cells that have not been interpreted yet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_010
ROWS_ABOVE_HEADER = 100

# How much a row looks like the header that the caller is after; 0 for not at all.
type HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    header: list[str]
    columns: list[pa.Array]
    first_row: int  # the number that a spreadsheet shows beside the first row of data
    overlong: dict[int, list[str]] = field(default_factory=dict)  # rows with cells past the header
    metadata: dict[bytes, bytes] = field(default_factory=dict)
    notices: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.columns[0])

    def cell(self, row: int, column: int) -> str:
        value = self.columns[column][row].as_py()
        return "" if value is None else str(value).strip()

    def fault(self, row: int, column: int, reason: str) -> str:
        """Where a cell is, what it holds, and what is wrong with it."""
        place = (
            f"{self.name}, row {self.first_row + row}, column {self.header[column] or column + 1}"
        )
        value = " ".join(self.cell(row, column).split())[:80]
        return f'{place}: "{value}" {reason}.' if value else f"{place}: the cell is empty."


def find_header(rows: Sequence[Sequence[str]], score: HeaderScore) -> tuple[tuple[int, int], int]:
    """How good the best header among `rows` is, and its position. Failing names, the fullest."""
    marks = [(score(row), sum(bool(cell.strip()) for cell in row)) for row in rows]
    best = max(range(len(rows)), key=lambda row: marks[row][0] or marks[row][1] / MAX_COLUMNS)
    return (marks[best][0], sum(filled > 1 for _, filled in marks)), best
