"""The worksheets of xlsx, xls and ods files."""

import io
import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError, MergedCellsNotSupported

from corrnet_abm.errors import InputError, require_at_most, unknown
from corrnet_abm.reading.table import (
    ROWS_ABOVE_HEADER,
    HeaderScore,
    Search,
    Table,
    find_header,
    spell_cell,
)

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_WORKSHEET_CELLS = 100_000_000

type Grid = Sequence[Sequence[object]]


def read_workbook(name: str, content: bytes, search: Search) -> list[Table]:
    """The sheets that `search` names, or else the one whose header fits best."""
    try:
        grids = _grids(name, content, search.sheets)
    except (InputError, KeyboardInterrupt, MemoryError):
        raise
    except BaseException as error:  # Damage shows as many errors, and a Rust panic is no Exception.
        raise InputError(f"{name} is damaged, or is no workbook: {error}") from None
    tables = {
        sheet: _from_grid(f"{name} [{sheet}]", grid, search.score)
        for sheet, grid in grids.items()
        if grid
    }
    if not tables:
        raise InputError(f"{name} is empty.")
    return list(tables.values()) if search.sheets else [_choose(name, tables, search.score)]


def _grids(name: str, content: bytes, sheets: Sequence[str]) -> dict[str, Grid]:
    if content.startswith(b"PK"):
        _require_modest(name, content)
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    if missing := [sheet for sheet in sheets if sheet not in book.sheet_names]:
        raise unknown(f"sheet in {name}:", missing[0], book.sheet_names)
    return {sheet: _grid(book, sheet) for sheet in sheets or book.sheet_names}


def _choose(name: str, tables: dict[str, Table], score: HeaderScore) -> Table:
    """A sheet with three known headings, or as wide as the best, may be more of the same table."""
    best = max(tables.values(), key=lambda table: score(table.header))
    enough = min(score(best.header), 3)
    rivals = [
        sheet
        for sheet, table in tables.items()
        if score(table.header) >= enough or len(table.header) == len(best.header)
    ]
    if len(rivals) > 1:
        raise InputError(
            f"{name} has several sheets that could hold the table: {', '.join(rivals)}. "
            "Name each one to read with `sheets`, or save it as a file of its own."
        )
    if others := [
        f"{sheet} ({len(each):,} rows)" for sheet, each in tables.items() if each is not best
    ]:
        return replace(best, notices=(f"Sheets of {name} not read: {', '.join(others)}.",))
    return best


def _require_modest(path: str, content: bytes) -> None:
    """A worksheet is loaded as a full grid, so one far-off cell can take any amount of memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        require_at_most(MAX_UNPACKED_BYTES, unpacked, "bytes unpacked", path)
        for name in filter(re.compile(r"xl/worksheets/[^/]+$").match, archive.namelist()):
            xml = archive.read(name)
            far = set(re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml))
            last = re.match(rb'<row r="(\d+)"', xml[xml.rfind(b"<row ", 0, xml.rfind(b"</c>")) :])
            width = max((26 ** (len(label) - 1) * (label[0] - 63) for label in far), default=26)
            cells = width * int(last[1]) if last else 0
            require_at_most(MAX_WORKSHEET_CELLS, cells, "cells up to its farthest value", path)


def _grid(book: CalamineWorkbook, name: str) -> Grid:
    """A name or date merged down a column holds for each row. A merged number is one sum."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # in ods files
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (top, left), (bottom, _) in merged:
        if top < len(grid) and left < len(grid[0]) and not isinstance(grid[top][left], float | int):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _from_grid(name: str, grid: Grid, score: HeaderScore) -> Table:
    head = [[_spell(cell).strip() for cell in row] for row in grid[:ROWS_ABOVE_HEADER]]
    top = find_header(head, score)[1]
    cells = [column[1:] for column in zip(*grid[top:], strict=True)]
    columns = [pa.array(map(_spell, column), pa.string()) for column in cells]
    date_cells = {
        at: np.array([isinstance(cell, date) for cell in column], bool)
        for at, column in enumerate(cells)
    }
    return Table(name, head[top], columns, top + 2, date_cells=date_cells)


def _spell(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else spell_cell(cell)
