"""A ledger from lists of payments: one-sided, or with payer and payee."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY, Ledger, Reading
from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.cells.amounts import read_amounts
from corrnet_abm.reading.cells.dates import read_dates
from corrnet_abm.reading.cells.text import as_text, joined, read_flags, read_names
from corrnet_abm.reading.payment_rows import Entries, sift
from corrnet_abm.reading.periods import assign_periods, spell, strays
from corrnet_abm.reading.stack import Stack

# A few dates this far from the rest, in days or in numbered periods, are taken for mistyped.
MISTYPED_GAP = {"dates": 730, "numbers": 100}
# A few dates this far from the rest are kept, and pointed out.
NOTABLE_GAP = {"dates": 120, "numbers": 12}


def read_list(
    rows: Stack, period: str | None, date_format: str | None, decimal: str | None, rejects: BadRows
) -> Ledger:
    entries = _read_entries(rows, date_format, decimal)
    scale = "numbers" if entries.dates.unit == "period" else "dates"
    keep, notices = sift(rows, entries, MISTYPED_GAP[scale], rejects)
    if not keep.any():
        raise InputError(" ".join([f"{rows.sheets[0].name} has no payments to read.", *notices]))
    kept = slice(None) if keep.all() else keep
    dates = replace(entries.dates, values=entries.dates.values[kept])
    apart = strays(dates.values, NOTABLE_GAP[scale])
    if apart.any():
        fault = rows.fault("date")(np.flatnonzero(keep)[apart][0], "is far from the other dates")
        notices.append(f"{fault} It was kept, as one of {apart.sum():,} such; check them.")
    position, periods, unit = assign_periods(dates, period, ~apart)
    run_periods = rows.sheets[0].metadata.get(RUN_PERIODS_KEY, b"")
    if run_periods.isdigit() and unit == "period" and periods[0] >= 1:
        position = position + periods[0] - 1
        periods = pd.RangeIndex(1, max(int(run_periods), periods[-1]) + 1)
    agents, sides = _used_names(entries.names, [codes[kept] for codes in entries.parties.values()])
    reading = Reading(
        files=tuple(sheet.name for sheet in rows.sheets),
        rows=int(keep.sum()),
        columns={role: rows.sheets[0].header[at] for role, at in rows.columns[0].items()},
        period=unit,
        first=spell(dates.values.min(), unit),
        last=spell(dates.values.max(), unit),
        flagged_only="flag" in rows.columns[0] or bool(run_periods),
        skipped_rows=rejects.rows,
        skipped_amount=rejects.amount,
        notices=tuple(notices),
    )
    payer, institutions = sides[0] if len(sides) == 2 else None, np.zeros(len(agents), bool)
    for role, side in zip(entries.parties, sides, strict=True):
        institutions[side[_institution_marks(rows, role)[kept]]] = True
    amount = entries.amount[kept]
    return Ledger(agents, periods, position, payer, sides[-1], amount, institutions, reading)


def _read_entries(rows: Stack, date_format: str | None, decimal: str | None) -> Entries:
    roles = [role for role in ("payer", "payee", "agent") if role in rows.columns[0]]
    with ThreadPoolExecutor(1) as beside:  # Arrow lets go of the interpreter while it works.
        naming = beside.submit(read_names, joined([rows.cells(role) for role in roles]))
        amount = read_amounts(rows.cells("amount"), decimal, rows.fault("amount"))
        dates = read_dates(_date_cells(rows), date_format, rows.fault("date"))
    codes, names = naming.result()
    return Entries(
        dates=dates,
        amount=amount,
        parties=dict(zip(roles, np.split(codes, len(roles)), strict=True)),
        names=names,
        flag=read_flags(rows.cells("flag")) if "flag" in rows.columns[0] else np.ones(len(amount)),
    )


def _date_cells(rows: Stack) -> pa.Array:
    """The dates. Where months stand beside a column of years, the two together."""
    if "year" not in rows.columns[0]:
        return rows.cells("date")
    year, month = as_text(rows.cells("year")), as_text(rows.cells("date"))
    is_bare = pc.match_substring_regex(month, r"^\s*(\d\d?|\pL+\.?)\s*$")
    return pc.if_else(is_bare, pc.binary_join_element_wise(year, month, " "), month)


def _institution_marks(rows: Stack, role: str) -> Bools:
    """By row: whether a column such as `payer_is_institution` says yes."""
    name = f"{role}_is_institution"
    marks = [
        read_flags(sheet.columns[sheet.header.index(name)]) == 1
        if name in sheet.header
        else np.zeros(len(sheet), bool)
        for sheet in rows.sheets
    ]
    return np.concatenate(marks)


def _used_names(names: pd.Index, sides: list[Ints]) -> tuple[pd.Index, list[Ints]]:
    used = np.zeros(len(names), bool)
    for codes in sides:
        used[codes] = True
    if used.all():
        return names, sides
    renumbered = np.cumsum(used, dtype=np.int32) - 1
    return names[used], [renumbered[codes] for codes in sides]
