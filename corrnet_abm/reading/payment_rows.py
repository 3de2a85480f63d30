"""Which rows of a list are payments, which are totals and notes, and which are bad."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError, counted
from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.cells.dates import Dates
from corrnet_abm.reading.cells.text import as_text, read_names
from corrnet_abm.reading.periods import strays
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.totals import TOLERANCE, RunningTotal, is_total, mentions_total, total_like


@dataclass(frozen=True)
class Entries:
    """Every row of the files, each cell read where it can be."""

    dates: Dates
    amount: Floats
    parties: dict[str, Ints]  # by role
    names: pd.Index
    flag: Floats


def sift(rows: Stack, entries: Entries, gap: float, rejects: BadRows) -> tuple[Bools, list[str]]:
    """The rows that are payments to rank, and notices about the others."""
    faults = _faults(rows, entries, gap)
    faulty = np.logical_or.reduce([found for _, _, found in faults])
    keep, undated = ~faulty & (entries.flag == 1), np.isnan(entries.dates.values)
    suspect = np.append(total_like(entries.names), False)
    labelled = np.logical_or.reduce([suspect[codes] for codes in entries.parties.values()])
    labelled &= sum(codes >= 0 for codes in entries.parties.values()) == 1  # Two make a payment.
    doubtful = np.flatnonzero(labelled | faulty & ((entries.flag != 0) | undated))
    asides = []
    for row, is_aside in _judge(rows, entries, doubtful, labelled):
        if is_aside:
            asides.append(row)
            keep[row] = False
        elif faulty[row] and entries.flag[row] != 0:
            role, reason = next((role, reason) for role, reason, found in faults if found[row])
            rejects.add(partial(rows.fault(role), row, reason), entries.amount[row])
    notices = rejects.notices()
    if asides:
        first = rows.place(asides[0])
        notices.append(f"Totals, headings and notes left out: {len(asides):,}, from {first} on.")
    if unflagged := np.count_nonzero((entries.flag == 0) & ~undated):
        notices.append(f"Left out {counted(int(unflagged), 'unflagged row')}.")
    return keep, notices


def _judge(
    rows: Stack, entries: Entries, doubtful: Ints, labelled: Bools
) -> Iterator[tuple[int, bool]]:
    """Each doubtful row that is not empty, and whether it is a total, a heading or a note."""
    if not len(doubtful):
        return
    undated = np.isnan(entries.dates.values)
    running = RunningTotal(np.where(undated, 0, entries.amount))
    with_undated = np.nancumsum(entries.amount)
    for row in _not_empty(rows, doubtful).tolist():
        amount = entries.amount[row]
        adds_up = running.rows_summed(row, amount, start=row - rows.locate(row)[2])
        if undated[row]:
            sums_all = abs(with_undated[row] - 2 * amount) < TOLERANCE
            is_aside = _is_aside(rows, row, entries, bool(adds_up or sums_all))
        else:
            is_aside = labelled[row] and adds_up > 1
        if is_aside:
            running.set_aside(row)
        yield row, is_aside


def _not_empty(rows: Stack, some: Ints) -> Ints:
    """A spreadsheet can leave a million empty rows, too many to look at one by one."""
    filled = [read_names(rows.cells(role).take(some))[0] >= 0 for role in rows.columns[0]]
    overlong = np.isin(some, [row for row, _, _ in rows.overlong()])
    return np.asarray(some[np.logical_or.reduce([*filled, overlong])])


def _is_aside(rows: Stack, row: int, entries: Entries, adds_up: bool) -> bool:
    """Whether an undated row is a heading, a note or a total, and not a payment gone wrong."""
    sheet, columns, at = rows.locate(row)
    cells = [sheet.cell(at, column) for column in range(len(sheet.header))]
    texts = {role: cells[column] for role, column in columns.items()}
    headings = {role: sheet.header[column] for role, column in columns.items()}
    if texts == headings:
        return True
    if set(headings.values()) <= set(cells):
        raise InputError(f"{rows.place(row)} starts a table with other columns. Split the file.")
    is_note = np.isnan(entries.amount[row]) and sum(map(bool, texts.values())) == 1
    if is_note or mentions_total(texts["date"]):
        return True
    if not any(texts[role] for role in entries.parties):
        return adds_up or (not texts["date"] and any(map(mentions_total, cells)))
    # A firm may be called Total, so that word in a name needs more to bear it out.
    stands_alone = sum(map(bool, cells)) == 2 and any(map(is_total, cells))
    return not texts["date"] and any(map(mentions_total, cells)) and (adds_up or stands_alone)


def _faults(rows: Stack, entries: Entries, gap: float) -> list[tuple[str, str, Bools]]:
    """Each way that a row can be bad: the role at fault, the reason, and the rows that have it."""
    shifted, dates = np.zeros(len(entries.amount), bool), entries.dates.values
    for row, cells, columns in rows.overlong():
        amount_is_last = columns["amount"] == max(columns.values())
        shifted[row] = not amount_is_last or cells[columns["amount"] + 1].strip()[:1].isdigit()
    kind = "period number" if entries.dates.unit == "period" else "date from 1900 to 2100"
    return [
        ("amount", "may be out of place: the row has more cells than the header", shifted),
        ("amount", "seems to run on into the next column", _spilt(rows, entries.amount)),
        ("date", f"is not a {kind}", np.isnan(dates)),
        ("date", "is far from all other dates, and looks mistyped", strays(dates, gap)),
        ("amount", "is not a number", np.isnan(entries.amount)),
        *[(role, "is not a name", codes < 0) for role, codes in entries.parties.items()],
        ("flag", "is neither yes nor no", np.isnan(entries.flag)),
    ]


def _spilt(rows: Stack, amount: Floats) -> Bools:
    """An unquoted 32,066.50 leaves 32, and puts 066.50 in a spare column with no other numbers."""
    spilt, start = (amount == np.round(amount)) & (np.abs(amount) < 1000), 0
    for sheet, columns in zip(rows.sheets, rows.columns, strict=True):
        own, beside = spilt[start : start + len(sheet)], columns["amount"] + 1
        start += len(sheet)
        is_spare = beside < len(sheet.header) and beside not in columns.values()
        if not (own.any() and is_spare and sheet.columns[beside].type == "string"):
            own[:] = False
            continue
        cells = as_text(sheet.columns[beside])
        own[own] = pc.match_substring_regex(cells.filter(own), r"^(\d{3}\.\d+|0\d\d)\)?$")
        if own.any():
            numeric = pc.match_substring_regex(cells.filter(~own), r"^\W*\d")
            own &= len(numeric) > 0 and pc.mean(numeric).as_py() < 0.01
    return np.asarray(spilt)
