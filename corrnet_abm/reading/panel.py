"""A ledger from panels: a row per agent, a column per period."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger, Reading
from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.cells.amounts import read_amounts
from corrnet_abm.reading.cells.dates import MONTHS, is_date
from corrnet_abm.reading.cells.text import distinct, read_names
from corrnet_abm.reading.roles import LEDGER, Roles, column_error, plain
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.table import Table
from corrnet_abm.reading.totals import RunningTotal, is_total, mentions_total, total_like

_NUMBERED = re.compile(r"(p|t|m|w|q|y|fy|period|month|week|day|quarter|year|step)? ?\d+( \d+)?")
_MISSING = {"", "-", "\u2013", "na", "n/a", "nan", "null"}


def period_columns(header: Sequence[str]) -> list[int]:
    """The columns whose names are numbers, dates or months."""
    return [
        at
        for at, name in enumerate(header)
        if _NUMBERED.fullmatch(plain(name)) or plain(name) in MONTHS or is_date(name)
    ]


def agent_column(sheet: Table, roles: Roles) -> int | None:
    """The column of agents if the sheet is a panel, and None if it is not."""
    periods = period_columns(sheet.header)
    if not periods or roles.named.keys() - {"agent"} or roles.candidates(sheet.header, "date"):
        return None
    others = [at for at, name in enumerate(sheet.header) if not is_total(name) and (name or not at)]
    others = sorted(set(others) - set(periods))
    if len(others) == 1 and not roles.named:
        return others[0] if others[0] < periods[0] or sheet.metadata else None
    is_panel = len(periods) > 1 and (len(periods) > len(others) > 0 or bool(roles.named))
    parties = Roles(
        {"agent": (*LEDGER["agent"][:2], *LEDGER["payee"], *LEDGER["agent"])}, roles.named
    )
    return parties.require(sheet, "agent") if is_panel else None


def read_panels(
    sheets: list[Table], agent_columns: list[int], decimal: str | None, rejects: BadRows
) -> Ledger:
    """Each period column of each sheet is a strip of cells, and the strips are read end to end."""
    notices = [note for pair in zip(sheets, agent_columns, strict=True) for note in _ignored(*pair)]
    rows = Stack(sheets, [{"agent": at} for at in agent_columns])
    strips = [(sheet, at) for sheet in sheets for at in period_columns(sheet.header)]
    cells = Stack([sheet for sheet, _ in strips], [{"amount": at} for _, at in strips])
    starts = dict(zip(sheets, np.cumsum([0, *map(len, sheets)]), strict=False))
    row = np.concatenate([starts[sheet] + np.arange(len(sheet)) for sheet, _ in strips])
    strip = np.repeat(np.arange(len(strips)), list(map(len, cells.sheets)))
    amount = read_amounts(cells.cells("amount"), decimal, cells.fault("amount"))
    agent, names = read_names(rows.cells("agent"))

    keep, totals = _sift(rows, cells, row, amount, agent, names, rejects)
    if totals:
        notices.append(f"Totals left out: {len(totals):,}, from {rows.place(totals[0])} on.")
    if not keep.any():
        raise InputError(f"{sheets[0].name} has no agents to read.")
    labels = pd.Index([sheet.header[at] for sheet, at in strips])
    paid = keep[row] & (np.nan_to_num(amount) != 0)
    is_sum = _sum_columns(labels, np.bincount(strip[paid], amount[paid], len(strips)))
    if is_sum.any():
        notices.append(f"Columns left out as sums of others: {', '.join(labels[is_sum])}.")
    paid &= ~is_sum[strip]
    periods = labels[~is_sum].unique()
    period = periods.get_indexer(labels)[strip[paid]]
    used, agent = np.unique(np.where(keep, agent, agent[keep][0]), return_inverse=True)
    if len(sheets) > 1:
        cell = pd.Series(strip[paid]).groupby(agent[row[paid]] * len(periods) + period)
        if (cell.nunique() > 1).any():
            raise InputError(
                f"{sheets[0].name} and another panel give one agent twice for one period. If they "
                "are different years, put the year in the headings, as in Jan 2023."
            )
    reading = Reading(
        files=tuple(sheet.name for sheet in sheets),
        rows=int(keep.sum()),
        columns={"agent": sheets[0].header[agent_columns[0]]},
        period="period",
        first=periods[0],
        last=periods[-1],
        skipped_rows=rejects.rows,
        skipped_amount=rejects.amount,
        notices=(*rejects.notices(), *notices),
    )
    no_institutions = np.zeros(len(used), bool)
    return Ledger(
        names[used], periods, period, None, agent[row[paid]], amount[paid], no_institutions, reading
    )


def _sum_columns(labels: pd.Index, sums: Floats) -> Bools:
    """Columns such as Q1 among months: named unlike most, and equal to the sum of others."""
    forms = labels.map(
        lambda label: "" if plain(label) in MONTHS else re.sub(r"\d{1,3}", "9", label)
    )
    is_sum, running = np.zeros(len(labels), bool), RunningTotal(sums)
    for at in np.flatnonzero(forms != forms.value_counts().idxmax()).tolist():
        if running.rows_summed(at, sums[at]) > 1:
            running.set_aside(at)
            is_sum[at] = True
    return is_sum


def _ignored(sheet: Table, agent_column: int) -> list[str]:
    """A notice of the columns that are not periods. One in their midst is an error."""
    periods = period_columns(sheet.header)
    if len({sheet.header[at] for at in periods}) < len(periods):
        raise column_error(sheet, "two columns name the same period")
    others = sorted(set(range(len(sheet.header))) - {agent_column, *periods})
    others = [
        at
        for at in others
        if not mentions_total(sheet.header[at]) and len(read_names(sheet.columns[at])[1])
    ]
    for at in others:
        if periods[0] < at < periods[-1]:
            raise column_error(
                sheet, f"column {at + 1} lies among the periods, and does not name one"
            )
    listed = ", ".join(f'"{sheet.header[at]}"' for at in others)
    return (
        [f"Left out the columns of {sheet.name} that name no period: {listed}."] if others else []
    )


def _sift(
    rows: Stack,
    cells: Stack,
    row: Ints,
    amount: Floats,
    agent: Ints,
    names: pd.Index,
    rejects: BadRows,
) -> tuple[Bools, list[int]]:
    """The rows that are agents, and those that are totals. `row` and `amount` are by cell."""
    sums = np.bincount(row, np.nan_to_num(amount), len(agent))
    running, totals = RunningTotal(sums), list[int]()
    for at in np.flatnonzero(np.append(total_like(names), True)[agent] & (sums != 0)).tolist():
        # Totals of rounded cells are a little out, so a plain "Total" that comes last is trusted.
        is_last = agent[at] >= 0 and is_total(names[agent[at]]) and not sums[at + 1 :].any()
        is_near = is_last and np.isclose(sums[at], sums[:at].sum() - sums[totals].sum(), rtol=0.01)
        if is_near or running.rows_summed(at, sums[at], at - rows.locate(at)[2]):
            running.set_aside(at)
            totals.append(at)
    is_rule = np.array([not plain(name) for name in names] + [True])  # blank, or such as "-----"
    keep = ~(is_rule[agent] & (sums == 0))
    keep[totals] = False
    unread = np.flatnonzero(np.isnan(amount) & keep[row])
    codes, texts = distinct(cells.cells("amount").take(unread))
    is_bad = np.array([text.lower() not in _MISSING for text in texts.to_pylist()], bool)
    faults: dict[int, Callable[[], str]] = {}
    for cell in unread[is_bad[codes]].tolist():
        faults.setdefault(int(row[cell]), partial(cells.fault("amount"), cell, "is not a number"))
    for at in np.flatnonzero(keep & (agent < 0)).tolist():
        faults[at] = partial(rows.fault("agent"), at, "is not a name")
    for at, _, _ in rows.overlong():
        faults[at] = partial(rows.fault("agent"), at, "has more cells than the header")
    for at in sorted(faults):
        rejects.add(faults[at], sums[at])
        keep[at] = False
    return np.asarray(keep), totals
