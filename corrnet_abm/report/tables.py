"""Tables as people read them, and as CSV that a spreadsheet will not run."""

import math
import re
from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd

from corrnet_abm.scenario.parameters import Parameters, Scenario, keys_with, limits, unit

NAMES = ("agent", "payer", "payee", "counterparty")
LONG_TEXT = 16  # characters, past which a cell may take several lines


def heading(name: object) -> str:
    return str(name).replace("_", " ") if "." not in str(name) else str(name)


def numeric_columns(table: pd.DataFrame) -> list[bool]:
    """Which columns to set flush right: those of numbers, spelt out already or not."""
    return [
        name not in (*NAMES, "date")
        and all(re.fullmatch(r"[-\d.,e%]*", cell) for cell in cells)
        and any(cells)
        for name, *cells in zip(table.columns, *spelt(table), strict=True)
    ]


def spelt(table: pd.DataFrame) -> list[tuple[str, ...]]:
    """Each row's cells as text."""
    return list(zip(*(_spell_column(column) for _, column in table.items()), strict=True))


def _spell_column(column: pd.Series) -> list[str]:
    cells = column.tolist()
    if column.name in ("seed", "row", *NAMES):
        return list(map(str, cells))
    if column.dtype.kind == "f" and (column.dropna().abs() <= 1.05).all():
        places = 3 if column.abs().max() > 0.2 else 4
        return ["" if math.isnan(cell) else f"{cell:z.{places}f}" for cell in cells]
    return list(map(cell_text, cells))


def cell_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return "" if value is None or value is pd.NA else str(value)
    places = 0 if abs(value) >= 1000 or value == 0 else 1 if abs(value) >= 10 else 3
    return "" if math.isnan(value) else f"{value:z,.{places}f}"


def key_table(scenario: Scenario, own: type[Parameters] | None = None) -> pd.DataFrame:
    """Every scenario key, with its value, range, unit and meaning."""
    rows = []
    for key, field in keys_with(own).items():
        value, bounds = scenario.value(key), limits(field)
        shown = f"({len(value)} entries)" if isinstance(value, tuple | list | dict) else str(value)
        span = f"{bounds[0]:,.10g} to {bounds[1]:,.10g}" if bounds else ""
        rows.append((key, shown, span, unit(field), field.description or ""))
    return pd.DataFrame(rows, columns=["key", "value", "range", "unit", "meaning"])


def to_html(table: pd.DataFrame) -> str:
    """The sentences of a last column named `why` go under their rows, where they have room."""
    reasons = [""] * len(table)
    if list(table.columns[-1:]) == ["why"]:
        table, reasons = table.iloc[:, :-1], table.iloc[:, -1].fillna("").astype(str).tolist()
    numeric = numeric_columns(table)

    def row(tag: str, cells: Iterable[str]) -> str:
        pairs = zip(cells, numeric, strict=True)
        return f"<tr>{''.join(_cell(tag, *pair) for pair in pairs)}</tr>"

    rows = [row("th", map(heading, table.columns))]
    for cells, why in zip(spelt(table), reasons, strict=True):
        rows.append(row("td", cells))
        if why:
            sentence = f'<td colspan="{len(cells)}"><div>{escape(why)}</div></td>'
            rows.append(f'<tr class="why">{sentence}</tr>')
    return f'<div class="table"><table>{"".join(rows)}</table></div>'


def _cell(tag: str, text: str, is_number: bool) -> str:
    kind = ' class="number"' * is_number
    if not is_number and len(text) > LONG_TEXT:  # It is kept wide enough for about three lines.
        kind = f' class="long" style="--width: {max(len(text) // 3, LONG_TEXT)}ch"'
    return f"<{tag}{kind}>{escape(text)}</{tag}>"


def to_csv(table: pd.DataFrame) -> str:
    """Text that a spreadsheet would take for a formula gets a leading apostrophe."""
    safe = table.rename(columns=_defused)
    for name in safe.columns[[kind.kind == "O" for kind in safe.dtypes]]:
        safe[name] = safe[name].map(_defused)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def to_saved_csv(table: pd.DataFrame) -> str:
    """With accents, CSV needs a byte order mark, or a spreadsheet will not take it for UTF-8."""
    text = to_csv(table)
    return text if text.isascii() else "\ufeff" + text


def _defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
