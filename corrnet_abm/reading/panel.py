"""A ledger from panels: a row per agent, a column per period."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError, listed, require_at_most
from corrnet_abm.ledger.ledger import Ledger, Reading
from corrnet_abm.reading.cells.amounts import read_amounts
from corrnet_abm.reading.cells.names import read_names
from corrnet_abm.reading.cells.text import distinct, plain
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.panel_columns import longer_periods, money_columns, period_columns
from corrnet_abm.reading.periods import MAX_PERIODS
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.table import Table
from corrnet_abm.reading.total_labels import Says, names_say, says
from corrnet_abm.reading.totals import Lines, find_totals

_MISSING = {"", "-", "\u2013", "na", "n/a", "nan", "null"}


@dataclass(frozen=True)
class Grid:
    """One table's columns of money, totals and all."""

    table: Table
    agent_column: int
    columns: list[int]
    cells: Floats  # NaN where blank or unreadable
    text_columns: list[int]

    @property
    def labels(self) -> list[str]:
        return [self.table.header[at] or f"column {at + 1}" for at in self.columns]


@dataclass(frozen=True)
class Panel:
    """One table's periods and agents."""

    periods: list[str]
    cells: Floats  # 0 where blank, and in rows that are no agents
    is_agent: Bools
    notices: list[str]

    def payments(self, first_row: int, all_periods: pd.Index) -> tuple[Ints, Ints, Floats]:
        """The row, the period and the amount of each cell that holds money."""
        column, row = np.nonzero(self.cells.T)
        return (
            first_row + row,
            all_periods.get_indexer(self.periods)[column],
            self.cells[row, column],
        )


def read_panels(rows: Stack, options: Options) -> Ledger:
    """Several panels are joined by their agents' names and their periods' headings."""
    agent, names = read_names(rows.cells("agent"))
    sheets = zip(_read_grids(rows, options), np.split(agent, rows.starts[1:-1]), strict=True)
    panels = [_without_totals(grid, codes, names, options) for grid, codes in sheets]
    keep = np.concatenate([panel.is_agent for panel in panels])
    periods = pd.Index([heading for panel in panels for heading in panel.periods]).unique()
    if not keep.any() or not len(periods):
        raise InputError(f"{rows.tables[0].name} has no agents or no periods to read.")
    require_at_most(MAX_PERIODS, len(periods), "periods", "The panel")
    parts = [
        panel.payments(start, periods) for panel, start in zip(panels, rows.starts, strict=False)
    ]
    row, period, amount = map(np.concatenate, zip(*parts, strict=True))
    used = np.unique(agent[keep])
    _require_no_overlap(rows, row, agent[row] * np.int64(len(periods)) + period)
    reading = Reading(
        files=tuple(table.name for table in rows.tables),
        rows=int(keep.sum()),
        columns={"agent": rows.heading("agent")},
        period="period",
        first=periods[0],
        last=periods[-1],
        skipped_rows=options.bad_rows.rows,
        skipped_amount=options.bad_rows.amount,
        notices=(
            *options.bad_rows.notices(),
            *(note for panel in panels for note in panel.notices),
        ),
    )
    return Ledger(
        agents=names[used],
        periods=periods,
        period=period,
        payer=None,
        payee=np.searchsorted(used, agent[row]),
        amount=amount,
        is_institution=np.zeros(len(used), bool),
        reading=reading,
        source=partial(rows.source_rows, row),
    )


def _read_grids(rows: Stack, options: Options) -> Iterator[Grid]:
    """All columns are read end to end, so that together they settle the decimal mark."""
    found = [(table, at["agent"], *money_columns(table, at["agent"])) for table, at in rows]
    strips = [(table, {"amount": at}) for table, _, money, _ in found for at in money]
    if not strips:
        raise rows.tables[0].error("no column looks like a period")
    cells = Stack([table for table, _ in strips], [columns for _, columns in strips])
    amounts = read_amounts(cells.cells("amount"), options.decimal, cells.fault("amount"))
    for table, agent, money, others in found:
        own, amounts = np.split(amounts, [len(money) * len(table)])
        yield Grid(table, agent, money, own.reshape(len(money), len(table)).T, others)


def _without_totals(grid: Grid, agent: Ints, names: pd.Index, options: Options) -> Panel:
    table, cells = grid.table, np.nan_to_num(grid.cells)
    columns = _column_lines(grid, cells, options)
    is_period = (columns.answer == 0) | (np.isnan(columns.answer) & (columns.says == Says.NAME))
    rows = _row_lines(grid, cells[:, is_period], agent, names, options)
    # No sum can be checked where a cell is unreadable, so there the label decides.
    if _faults(grid, is_period, (rows.says != Says.TOTAL) & (agent >= 0), agent):
        rows.answer[(rows.says == Says.TOTAL) & (agent >= 0) & np.isnan(rows.answer)] = 1
    is_total = find_totals(rows)
    is_rule = np.array([not plain(name) for name in names] + [True])  # blank, or such as "-----"
    keep = ~is_total & ~(is_rule[agent] & ~cells.any(axis=1))
    for row, fault in sorted(_faults(grid, is_period, keep, agent).items()):
        options.bad_rows.add(fault, cells[row, is_period].sum())
        keep[row] = False
    is_sum = find_totals(replace(columns, cells=cells[keep].T), look_for_groups=False)
    periods = list(compress(grid.labels, ~is_sum))
    if len(set(periods)) < len(periods):
        raise table.error("two columns name the same period")
    left_out: dict[str, list[Any]] = {
        "Numbers of the rows left out as totals": (
            table.first_row + np.flatnonzero(is_total)
        ).tolist(),
        "Columns left out as totals": list(compress(grid.labels, is_sum)),
        "Columns left out, which hold no money": [table.label(at) for at in grid.text_columns],
    }
    notices = [
        f"{what}, in {table.name}: {listed(which)}." for what, which in left_out.items() if which
    ]
    return Panel(periods, cells[:, ~is_sum] * keep[:, None], keep, notices)


def _column_lines(grid: Grid, cells: Floats, options: Options) -> Lines:
    """A heading says "total" in so many words, or by naming a longer period than others do."""
    table = grid.table
    headings, labels = [table.header[at] for at in grid.columns], grid.labels
    periods = set(period_columns(headings))
    is_total = longer_periods(headings) | [
        not h or (says(h) > Says.NAME and at not in periods) for at, h in enumerate(headings)
    ]
    lines = Lines(
        cells=cells.T,
        says=np.where(is_total, Says.TOTAL, Says.NAME),
        answer=options.totals.about(labels),
        label=labels.__getitem__,
        place=lambda line: f"{table.name}, column {grid.columns[line] + 1}",
        starts=np.zeros(1, int),
    )
    for line in np.flatnonzero(~is_total & np.isnan(lines.answer)).tolist():
        if line not in periods:
            raise lines.doubt(line, "holds numbers, but names no period")
    return lines


def _row_lines(grid: Grid, cells: Floats, agent: Ints, names: pd.Index, options: Options) -> Lines:
    """A row with no name, or a plain "Total" at either end of the money, says that it is one."""
    table = grid.table
    said = np.where(agent < 0, Says.TOTAL, names_say(names)[agent])
    paid = np.flatnonzero(cells.any(axis=1))
    for row in paid[[0, -1]] if len(paid) else []:
        if agent[row] >= 0 and plain(names[agent[row]]) in ("total", "totals"):
            said[row] = Says.TOTAL
    return Lines(
        cells=cells,
        says=said,
        answer=np.append(options.totals.about(names), np.nan)[agent],
        label=lambda row: str(names[agent[row]]) if agent[row] >= 0 else "",
        place=lambda row: f"{table.name}, row {table.first_row + row}",
        starts=np.zeros(1, int),
    )


def _faults(grid: Grid, is_period: Bools, keep: Bools, agent: Ints) -> dict[int, Callable[[], str]]:
    """By bad row: a function that words what is wrong with it."""
    table = grid.table
    faults: dict[int, Callable[[], str]] = {}
    for line in np.flatnonzero(is_period & np.isnan(grid.cells).any(axis=0)).tolist():
        unread, column = np.flatnonzero(np.isnan(grid.cells[:, line]) & keep), grid.columns[line]
        codes, texts = distinct(table.columns[column].take(unread))
        is_bad = np.array([text.lower() not in _MISSING for text in texts.to_pylist()], bool)
        for row in unread[is_bad[codes]].tolist():
            faults.setdefault(row, partial(table.fault, row, column, "is not a number"))
    for row in np.flatnonzero(keep & (agent < 0)).tolist():
        faults[row] = partial(table.fault, row, grid.agent_column, "is not a name")
    for row in table.overlong:
        faults[row] = partial(table.fault, row, grid.agent_column, "has more cells than the header")
    return faults


def _require_no_overlap(rows: Stack, row: Ints, cell: Ints) -> None:
    if len(rows.tables) > 1:
        tables = pd.Series(np.searchsorted(rows.starts, row, "right"))
        if (tables.groupby(cell).nunique() > 1).any():
            raise InputError(
                f"{rows.tables[0].name} and another panel give one agent twice for one period. If "
                "they are different years, put the year in the headings, as in Jan 2023."
            )
