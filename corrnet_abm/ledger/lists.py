"""A ledger from lists of payments: one-sided, or with payer and payee."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError
from corrnet_abm.ledger.amounts import read_amounts
from corrnet_abm.ledger.dates import Dates, read_dates
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY, Ledger, Reading
from corrnet_abm.ledger.periods import assign_periods, spell, strays
from corrnet_abm.ledger.rows import Rejects, Rows, counted, is_total, mentions_total
from corrnet_abm.ledger.texts import joined, read_flags, read_names

# A few dates this far from the rest, in days or in numbered periods, are taken for mistyped.
MISTYPED_GAP = {"dates": 730, "numbers": 100}
# A few dates this far from the rest are kept, and pointed out.
NOTABLE_GAP = {"dates": 120, "numbers": 12}


@dataclass(frozen=True)
class Entries:
    """Every row of the files, each cell read where it can be."""

    dates: Dates
    amount: Floats
    parties: dict[str, Ints]  # by role
    names: pd.Index
    flag: Floats


def read_list(
    rows: Rows, period: str | None, date_format: str | None, decimal: str | None, rejects: Rejects
) -> Ledger:
    entries = _read_entries(rows, date_format, decimal)
    scale = "numbers" if entries.dates.unit == "period" else "dates"
    keep, notices = _sift(rows, entries, MISTYPED_GAP[scale], rejects)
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


def _read_entries(rows: Rows, date_format: str | None, decimal: str | None) -> Entries:
    roles = [role for role in ("payer", "payee", "agent") if role in rows.columns[0]]
    with ThreadPoolExecutor(1) as beside:  # Arrow lets go of the interpreter while it works.
        naming = beside.submit(read_names, joined([rows.cells(role) for role in roles]))
        amount = read_amounts(rows.cells("amount"), decimal, rows.fault("amount"))
        dates = read_dates(rows.cells("date"), date_format, rows.fault("date"))
    codes, names = naming.result()
    return Entries(
        dates=dates,
        amount=amount,
        parties=dict(zip(roles, np.split(codes, len(roles)), strict=True)),
        names=names,
        flag=read_flags(rows.cells("flag")) if "flag" in rows.columns[0] else np.ones(len(amount)),
    )


def _institution_marks(rows: Rows, role: str) -> Bools:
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


def _faults(rows: Rows, entries: Entries, gap: float) -> list[tuple[str, str, Bools]]:
    """Each way that a row can be bad: the role at fault, the reason, and the rows that have it."""
    shifted = np.zeros(len(entries.amount), bool)
    for row, cells, columns in rows.overlong():
        amount_is_last = columns["amount"] == max(columns.values())
        shifted[row] = not amount_is_last or cells[columns["amount"] + 1].strip()[:1].isdigit()
    kind = "period number" if entries.dates.unit == "period" else "date from 1900 to 2100"
    return [
        ("amount", "may be out of place: the row has more cells than the header", shifted),
        ("date", f"is not a {kind}", np.isnan(entries.dates.values)),
        (
            "date",
            "is far from all other dates, and looks mistyped",
            strays(entries.dates.values, gap),
        ),
        ("amount", "is not a number", np.isnan(entries.amount)),
        *[(role, "is not a name", codes < 0) for role, codes in entries.parties.items()],
        ("flag", "is neither yes nor no", np.isnan(entries.flag)),
    ]


def _sift(rows: Rows, entries: Entries, gap: float, rejects: Rejects) -> tuple[Bools, list[str]]:
    """The rows that are payments to rank, and notices about the others."""
    faults = _faults(rows, entries, gap)
    faulty = np.logical_or.reduce([found for _, _, found in faults])
    keep = ~faulty & (entries.flag == 1)
    undated = np.isnan(entries.dates.values)
    nameless = np.logical_and.reduce([codes < 0 for codes in entries.parties.values()])
    asides: list[int] = []
    running = np.append(0, np.nancumsum(np.where(undated, 0, entries.amount)))
    for row in np.flatnonzero(faulty & ((entries.flag != 0) | undated)).tolist():
        sheet, columns, at = rows.locate(row)
        texts = {role: sheet.cell(at, column) for role, column in columns.items()}
        if not any(texts.values()) and at not in sheet.overlong:
            continue
        since = [0, row - at, *asides[-1:]]
        sums = [running[row] - running[start] for start in since] + [running[-1]]
        adds_up = bool((np.abs(np.array(sums) - entries.amount[row]) < 0.011).any())
        repeats_header = all(texts[role] == sheet.header[columns[role]] for role in texts)
        is_note = np.isnan(entries.amount[row]) and sum(map(bool, texts.values())) == 1
        cells = [sheet.cell(at, column) for column in range(len(sheet.header))]
        if undated[row] and (
            repeats_header or is_note or _is_total_row(texts, cells, bool(nameless[row]), adds_up)
        ):
            asides.append(row)
        elif entries.flag[row] != 0:
            role, reason = next((role, reason) for role, reason, found in faults if found[row])
            rejects.add(partial(rows.fault(role), row, reason), entries.amount[row])
    notices = rejects.notices()
    if asides:
        notices.append(
            f"Left out {counted(len(asides), 'total, heading or note')} with no date"
            f"{'' if len(asides) == 1 else ', the first'}: {rows.place(asides[0])}."
        )
    if unflagged := np.count_nonzero((entries.flag == 0) & ~undated):
        notices.append(f"Left out {counted(int(unflagged), 'unflagged row')}.")
    return keep, notices


def _is_total_row(texts: dict[str, str], cells: list[str], nameless: bool, adds_up: bool) -> bool:
    """A firm may be called Total, so that word in a name counts only if the sum bears it out."""
    if mentions_total(texts["date"]):
        return True
    if texts["date"]:
        return nameless and adds_up
    if nameless:
        return adds_up or any(map(mentions_total, cells))
    alone = sum(map(bool, cells)) == 2
    return any(map(mentions_total, cells)) and (adds_up or (alone and any(map(is_total, cells))))
