"""Text files whose cells are parted by commas, semicolons, tabs or bars."""

import csv
import io
import re
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.files import decode
from corrnet_abm.reading.table import (
    MAX_COLUMNS,
    MAX_ROWS,
    ROWS_ABOVE_HEADER,
    Search,
    Table,
    find_header,
)

HEAD_LENGTH = 300_000  # characters in which to look for the header


def read_delimited(name: str, content: bytes, search: Search) -> Table:
    text = decode(content, name, search.encoding)
    if not text or text.isspace():
        raise InputError(f"{name} is empty.")
    if text[:100].count("\0") > 2:  # as in UTF-16 with no byte-order mark
        raise InputError(f"{name} is not plain text. Save it as UTF-8, or name its `encoding`.")
    marks = [mark for mark in search.delimiters if mark in text[:HEAD_LENGTH]]
    heads = {mark: _head(text, mark) for mark in marks or search.delimiters[-1]}
    found = {mark: find_header(head, search.score) for mark, head in heads.items()}
    delimiter = max(found, key=lambda mark: found[mark][0])
    top = found[delimiter][1]
    header = [cell.strip() for cell in heads[delimiter][top]] or [""]
    require_at_most(MAX_COLUMNS, len(header), "columns", name)
    if re.search(f'[{delimiter}] +"', text[:HEAD_LENGTH]):
        text = re.sub(
            f'((?<![^{delimiter}\\r\\n ])"(?:[^"]|"")*")|(?<=[{delimiter}]) +', r"\1", text
        )
    data = text.encode()
    require_at_most(
        MAX_ROWS, int(np.count_nonzero(np.frombuffer(data, np.uint8) == 10)), "rows", name
    )
    columns, ragged = _split(data, delimiter, len(header))
    if b'"' in data:
        breaks = data.count(b"\n") + data.count(b"\r") - data.count(b"\r\n")
        if breaks + (text[-1] not in "\r\n") > len(columns[0]):
            _require_closed_quotes(text, delimiter, len(header), name)
    overlong = {
        row - top - 1: cells
        for row, cells in ragged.items()
        if row > top and "".join(cells[len(header) :]).strip()
    }
    return Table(name, header, [column[top + 1 :] for column in columns], top + 2, overlong)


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


def _require_closed_quotes(text: str, delimiter: str, width: int, name: str) -> None:
    """A stray quote swallows the rows after it, which then look like one cell with line breaks."""
    row = 1
    try:
        for cells in _rows(text, delimiter, strict=True):
            for cell in cells:
                whole_rows = (len(f"{cell}.".splitlines()) - 1) * (width - 1)
                if cell.count(delimiter) == whole_rows > 0 and re.search(r"\d", cell):
                    raise csv.Error
            row += 1
    except csv.Error:
        raise InputError(f'{name}, row {row}: a quote (") is not closed. Correct it.') from None
