"""Files of any supported kind, as named columns of cells that have not been interpreted yet."""

import csv
import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from corrnet_abm.errors import InputError, unknown
from corrnet_abm.files import decode

MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_010
MAX_TEXT_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_WORKSHEET_CELLS = 100_000_000
ROWS_ABOVE_HEADER = 100
HEAD_LENGTH = 300_000  # characters in which to look for the header

type Source = str | Path | pd.DataFrame
# How much a row looks like the header that the caller is after; 0 for not at all.
type HeaderScore = Callable[[Sequence[str]], int]


@dataclass(frozen=True)
class Sheet:
    name: str
    header: list[str]
    columns: list[pa.Array]
    first_row: int  # the number that a spreadsheet shows beside the first row of data
    overlong: dict[int, list[str]] = field(default_factory=dict)  # rows with cells past the header
    metadata: dict[bytes, bytes] = field(default_factory=dict)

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


def read_sheets(source: Source, score: HeaderScore, names: Sequence[str] = ()) -> list[Sheet]:
    """The table in a CSV, TSV, xlsx or Parquet file, or the worksheets that `names` picks."""
    if isinstance(source, pd.DataFrame):
        return [_from_frame(source)]
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return _read_workbook(path, score, names)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".pdf", ".zip", ".gz"):
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    try:
        is_parquet = path.suffix.lower() in (".parquet", ".pq")
        return [_read_parquet(path) if is_parquet else _read_delimited(path, score)]
    except (pa.ArrowException, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None


def require_at_most(limit: int, count: int, things: str, where: object) -> None:
    if count > limit:
        raise InputError(f"{where} has {count:,} {things}, and the limit is {limit:,}.")


def _from_frame(frame: pd.DataFrame) -> Sheet:
    try:
        table = pa.Table.from_pandas(frame.rename(columns=str))
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The DataFrame cannot be read: {error.args[-1]}") from None
    return _from_table("The DataFrame", table)


def _read_parquet(path: Path) -> Sheet:
    with pyarrow.parquet.ParquetFile(path) as file:
        require_at_most(MAX_ROWS, file.metadata.num_rows, "rows", path)
        return _from_table(str(path), file.read())


def _from_table(name: str, table: pa.Table) -> Sheet:
    if not table.num_columns:
        raise InputError(f"{name} is empty.")
    columns = [column.combine_chunks() for column in table.columns]
    header = [column.strip() for column in table.column_names]
    return Sheet(name, header, columns, 1, metadata=table.schema.metadata or {})


def _find_header(rows: Sequence[Sequence[str]], score: HeaderScore) -> tuple[tuple[int, int], int]:
    """How good the best header among `rows` is, and its position. Failing names, the fullest."""
    marks = [(score(row), sum(bool(cell.strip()) for cell in row)) for row in rows]
    best = max(range(len(rows)), key=lambda row: marks[row][0] or marks[row][1] / MAX_COLUMNS)
    return (marks[best][0], sum(filled > 1 for _, filled in marks)), best


def _read_delimited(path: Path, score: HeaderScore) -> Sheet:
    require_at_most(MAX_TEXT_BYTES, path.stat().st_size, "bytes", path)
    text = decode(path.read_bytes(), str(path))
    if not text or text.isspace():
        raise InputError(f"{path} is empty.")
    marks = [mark for mark in "\t;|," if mark in text[:HEAD_LENGTH]] or [","]
    heads = {mark: _head(text, mark) for mark in marks}
    delimiter = max(heads, key=lambda mark: _find_header(heads[mark], score)[0])
    top = _find_header(heads[delimiter], score)[1]
    header = [cell.strip() for cell in heads[delimiter][top]]
    require_at_most(MAX_COLUMNS, len(header), "columns", path)
    if re.search(f'[{delimiter}] +"', text[:HEAD_LENGTH]):
        text = re.sub(
            f'((?<![^{delimiter}\\r\\n ])"(?:[^"]|"")*")|(?<=[{delimiter}]) +', r"\1", text
        )
    data = text.encode()
    lines = np.count_nonzero(np.frombuffer(data, np.uint8) == 10)
    require_at_most(MAX_ROWS, int(lines), "rows", path)
    columns, ragged = _split(data, delimiter, len(header))
    if lines > len(columns[0]) or ('"' in text and lines == len(columns[0]) and text[-1] != "\n"):
        _require_closed_quotes(text, delimiter, path)
    overlong = {
        row - top - 1: cells
        for row, cells in ragged.items()
        if row > top and "".join(cells[len(header) :]).strip()
    }
    return Sheet(str(path), header, [column[top + 1 :] for column in columns], top + 2, overlong)


def _rows(text: str, delimiter: str, strict: bool = False) -> Any:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _head(text: str, delimiter: str) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(islice(_rows(text[:HEAD_LENGTH], delimiter), ROWS_ABOVE_HEADER))
    except csv.Error:  # A wrong delimiter can leave a quote open; a right one is checked later.
        rows.append([])
    return rows


def _split(data: bytes, delimiter: str, width: int) -> tuple[list[pa.Array], dict[int, list[str]]]:
    """Every row as `width` cells of text; and, by position, the rows that had another number."""
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        too_long = len(row.text) >= csv.field_size_limit()
        ragged[row.number - 1] = [row.text] if too_long else next(_rows(row.text, delimiter), [])
        return "skip"

    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        # Arrow numbers the ragged rows only when it reads on one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )
    if ragged:
        fitted = zip(*[(cells + [""] * width)[:width] for cells in ragged.values()], strict=True)
        is_ragged = np.zeros(len(table) + len(ragged), bool)
        is_ragged[list(ragged)] = True
        order = np.where(is_ragged, len(table) + is_ragged.cumsum(), (~is_ragged).cumsum()) - 1
        table = pa.concat_tables([table, pa.table(list(map(list, fitted)), names)]).take(order)
    return [column.combine_chunks() for column in table.columns], ragged


def _require_closed_quotes(text: str, delimiter: str, path: Path) -> None:
    """A stray quote swallows the rows after it, which would look like one cell with line breaks."""
    row = 0
    try:
        for row, _ in enumerate(_rows(text, delimiter, strict=True), 1):  # noqa: B007
            pass
    except csv.Error:
        raise InputError(f'{path}, row {row + 1}: a quote (") is not closed. Correct it.') from None


def _read_workbook(path: Path, score: HeaderScore, names: Sequence[str]) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _require_modest_workbook(path)
        book = CalamineWorkbook.from_path(path)
        if missing := [name for name in names if name not in book.sheet_names]:
            raise unknown(f"sheet in {path}:", missing[0], book.sheet_names)
        grids = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for name in dict.fromkeys(names or book.sheet_names)
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}.") from None
    sheets = {
        name: _from_grid(f"{path} [{name}]", grid, score) for name, grid in grids.items() if grid
    }
    if not sheets:
        raise InputError(f"{path} is empty.")
    best = max(score(sheet.header) for sheet in sheets.values())
    chosen = [name for name, sheet in sheets.items() if names or score(sheet.header) == best]
    if len(chosen) > 1 and not names:
        raise InputError(
            f"{path} has several sheets that could hold the table: {', '.join(chosen)}. "
            "Name each one to read with --sheet."
        )
    return [sheets[name] for name in chosen]


def _require_modest_workbook(path: Path) -> None:
    """A worksheet is loaded as a full grid, so one far-off cell can take any amount of memory."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_at_most(MAX_UNPACKED_BYTES, unpacked, "bytes unpacked", path)
        for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
            xml = archive.read(name)
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
            last = re.match(rb'<row r="(\d+)"', xml[xml.rfind(b"<row ", 0, xml.rfind(b"</c>")) :])
            width = max((26 ** (len(label) - 1) * (label[0] - 63) for label in far), default=26)
            cells = width * int(last[1]) if last else 0
            require_at_most(MAX_WORKSHEET_CELLS, cells, "cells up to its farthest value", path)


def _from_grid(name: str, grid: Sequence[Sequence[object]], score: HeaderScore) -> Sheet:
    head = [[_spell(cell) for cell in row] for row in grid[:ROWS_ABOVE_HEADER]]
    top = _find_header(head, score)[1]
    columns = [pa.array(map(_spell, cells), pa.string())[1:] for cells in zip_longest(*grid[top:])]
    return Sheet(name, [cell.strip() for cell in head[top]], columns, top + 2)


def _spell(cell: object) -> str:
    """A workbook's cell as text. An exponent keeps 1.234 from looking like a thousand and more."""
    if type(cell) is not float:
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    return text if "e" in (text := repr(cell)) else text + "e0"
