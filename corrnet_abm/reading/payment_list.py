"""A ledger from lists of payments: one-sided, or with payer and payee."""

from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from corrnet_abm.compiled import Bools, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY, Ledger, Reading
from corrnet_abm.reading.cells.text import read_flags
from corrnet_abm.reading.entries import read_entries, stray_dates
from corrnet_abm.reading.list_columns import is_from_a_run
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.payment_rows import find_payments
from corrnet_abm.reading.periods import assign_periods, date_text
from corrnet_abm.reading.stack import Stack

# A few dates this far from the rest are kept, and pointed out.
NOTABLE_GAP = {"dates": 120, "numbers": 12}


def read_list(rows: Stack, options: Options) -> Ledger:
    rows, entries = read_entries(rows, options)
    keep, notices = find_payments(rows, entries, options)
    if not keep.any():
        raise InputError(" ".join([f"{rows.tables[0].name} has no payments to read.", *notices]))
    kept = slice(None) if keep.all() else keep
    dates = entries.dates.select(kept)
    apart = stray_dates(rows, dates, NOTABLE_GAP)
    if apart.any():
        fault = rows.fault("date")(np.flatnonzero(keep)[apart][0], "is far from the other dates")
        notices.append(f"{fault} It was kept, as one of {apart.sum():,} such; check them.")
    position, periods, unit = assign_periods(dates, options.period, ~apart)
    if is_from_a_run(rows.tables[0]) and unit == "period" and periods[0] >= 1:
        position, periods = position + periods[0] - 1, _run_periods(rows, periods[-1])
    agents, sides = _used_names(entries.names, [codes[kept] for codes in entries.parties.values()])
    institutions = np.zeros(len(agents), bool)
    for role, side in zip(entries.parties, sides, strict=True):
        institutions[side[_institution_marks(rows, role)[kept]]] = True
    reading = Reading(
        files=tuple(table.name for table in rows.tables),
        rows=int(keep.sum()),
        columns={role: rows.heading(role) for role in rows.columns[0]},
        period=unit,
        first=date_text(dates.values.min(), unit),
        last=date_text(dates.values.max(), unit),
        flagged_only="flag" in rows.columns[0] or RUN_PERIODS_KEY in rows.tables[0].metadata,
        skipped_rows=options.bad_rows.rows,
        skipped_amount=options.bad_rows.amount,
        notices=tuple(notices),
    )
    return Ledger(
        agents=agents,
        periods=periods,
        period=position,
        payer=sides[0] if len(sides) == 2 else None,
        payee=sides[-1],
        amount=entries.amount[kept],
        is_institution=institutions,
        reading=reading,
        date=_run_days(rows)[kept] if "day" in rows.columns[0] else dates.days(),
        source=partial(rows.source_rows, None if keep.all() else np.flatnonzero(keep)),
    )


def _run_periods(rows: Stack, last: int) -> pd.Index:
    """All the periods of a run, with those at either end in which nothing was paid."""
    stated = rows.tables[0].metadata.get(RUN_PERIODS_KEY, b"")
    return pd.RangeIndex(1, max(int(stated) if stated.isdigit() else 0, last) + 1)


def _run_days(rows: Stack) -> NDArray[np.datetime64]:
    return np.asarray(rows.cells("day").to_numpy(zero_copy_only=False), "datetime64[D]")


def _institution_marks(rows: Stack, role: str) -> Bools:
    """By row: whether a column such as `payer_is_institution` says yes."""
    name = f"{role}_is_institution"
    marks = [
        read_flags(table.columns[table.header.index(name)]) == 1
        if name in table.header
        else np.zeros(len(table), bool)
        for table in rows.tables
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
