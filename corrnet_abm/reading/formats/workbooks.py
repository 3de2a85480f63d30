"""The worksheets of an xlsx file."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from corrnet_abm.errors import InputError, require_at_most, unknown
from corrnet_abm.reading.table import ROWS_ABOVE_HEADER, HeaderScore, Table, find_header

MAX_UNPACKED_BYTES = 1_000_000_000
MAX_WORKSHEET_CELLS = 100_000_000


def read_workbook(path: Path, score: HeaderScore, names: Sequence[str]) -> list[Table]:
    """The sheets with these names, or else the one whose header fits best."""
    try:
        _require_modest(path)
        book = CalamineWorkbook.from_path(path)
        if missing := [name for name in names if name not in book.sheet_names]:
            raise unknown(f"sheet in {path}:", missing[0], book.sheet_names)
        sheets = {
            name: _from_grid(f"{path} [{name}]", grid, score)
            for name in dict.fromkeys(names or book.sheet_names)
            if (grid := _grid(book.get_sheet_by_name(name, load_merged_cells=True)))
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}.") from None
    if not sheets:
        raise InputError(f"{path} is empty.")
    return list(sheets.values()) if names else [_choose(path, sheets, score)]


def _choose(path: Path, sheets: dict[str, Table], score: HeaderScore) -> Table:
    """A sheet as wide as the best one may be more of the same table, whatever its header."""
    best = max(sheets.values(), key=lambda sheet: score(sheet.header))
    rivals = [
        name
        for name, sheet in sheets.items()
        if score(sheet.header) == score(best.header) or len(sheet.header) == len(best.header)
    ]
    if len(rivals) > 1:
        raise InputError(
            f"{path} has several sheets that could hold the table: {', '.join(rivals)}. "
            "Name each one to read with --sheet."
        )
    if others := [
        f"{name} ({len(each):,} rows)" for name, each in sheets.items() if each is not best
    ]:
        return replace(best, notices=(f"Sheets of {path} not read: {', '.join(others)}.",))
    return best


def _require_modest(path: Path) -> None:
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


def _grid(sheet: CalamineSheet) -> Sequence[Sequence[object]]:
    """A name or date merged down a column holds for each row. A merged number is one sum."""
    grid = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if top < len(grid) and left < len(grid[0]) and not isinstance(grid[top][left], float | int):
            for row in grid[top + 1 : bottom + 1]:
                row[left] = grid[top][left]
    return grid


def _from_grid(name: str, grid: Sequence[Sequence[object]], score: HeaderScore) -> Table:
    head = [[_spell(cell) for cell in row] for row in grid[:ROWS_ABOVE_HEADER]]
    top = find_header(head, score)[1]
    columns = [pa.array(map(_spell, cells), pa.string())[1:] for cells in zip_longest(*grid[top:])]
    return Table(name, [cell.strip() for cell in head[top]], columns, top + 2)


def _spell(cell: object) -> str:
    """A cell as text. An exponent keeps 1.234 from looking like a thousand and more."""
    if type(cell) is not float:
        return str(cell)
    if cell.is_integer():
        return str(int(cell))
    return text if "e" in (text := repr(cell)) else text + "e0"
