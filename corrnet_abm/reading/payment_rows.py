"""Which rows of a list are payments, which are totals and notes, and which are bad."""

from functools import partial

import numpy as np
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError, counted
from corrnet_abm.reading.cells.text import as_text, is_filled
from corrnet_abm.reading.entries import Entries
from corrnet_abm.reading.list_totals import as_lines
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.signs import NO_DIRECTION
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.total_labels import Says, mentions_total, says
from corrnet_abm.reading.totals import find_totals


def find_payments(rows: Stack, entries: Entries, options: Options) -> tuple[Bools, list[str]]:
    """The rows that are payments to rank, and notices about the others."""
    faults = _faults(rows, entries, options.date_format)
    faulty = np.logical_or.reduce([found for _, _, found in faults])
    undated = np.isnan(entries.dates.values)
    nameless = np.logical_and.reduce([codes < 0 for codes in entries.parties.values()])
    filled = _not_empty(rows, np.flatnonzero(faulty))
    aside, labels = np.zeros(len(faulty), bool), {}
    for row in filled[(undated | nameless)[filled]].tolist():
        aside[row], labels[row] = _read_odd_row(rows, row, entries)
    aside |= find_totals(as_lines(rows, entries, labels, options))
    for row in filled[~aside[filled] & (entries.flag[filled] != 0)].tolist():
        role, reason = next((role, reason) for role, reason, found in faults if found[row])
        options.bad_rows.add(partial(rows.fault(role), row, reason), entries.amount[row])
    notices = options.bad_rows.notices()
    if aside.any():
        first = rows.place(int(aside.argmax()))
        notices.append(f"Totals, headings and notes left out: {aside.sum():,}, from {first} on.")
    if unflagged := np.count_nonzero((entries.flag == 0) & ~undated):
        notices.append(f"Left out {counted(int(unflagged), 'unflagged row')}.")
    return ~faulty & ~aside & (entries.flag == 1), notices


def _not_empty(rows: Stack, some: Ints) -> Ints:
    """A spreadsheet can leave a million empty rows, too many to look at one by one."""
    if not len(some):
        return some
    filled = [is_filled(rows.cells(role).take(some)) for role in rows.columns[0]]
    overlong = np.isin(some, [row for row, _, _ in rows.overlong()])
    return np.asarray(some[np.logical_or.reduce([*filled, overlong])])


def _read_odd_row(rows: Stack, row: int, entries: Entries) -> tuple[bool, str | None]:
    """For a row with no date or no party: whether it is a heading or a note, and its label.

    The label is a cell that speaks of a total; "" if the row has only a sum; and otherwise None.
    """
    table, columns, at = rows.locate(row)
    cells = [table.cell(at, column) for column in range(len(table.header))]
    texts = {role: cells[column] for role, column in columns.items()}
    headings = {role: table.header[column] for role, column in columns.items()}
    if texts == headings:
        return True, None
    if set(headings.values()) <= set(cells):
        raise InputError(f"{rows.place(row)} starts a table with other columns. Split the file.")
    if np.isnan(entries.amount[row]) and sum(map(bool, texts.values())) == 1:
        return True, None
    parties = [texts[role] for role in entries.parties if texts[role]]
    # Beside a party's name, a remark that mentions a total does not make the row one.
    could_label = [texts["date"], *parties] if parties else cells
    labels = [cell for cell in cells if says(cell) >= Says.EITHER]
    labels += [cell for cell in could_label if mentions_total(cell) and (cell not in parties)]
    return False, labels[0] if labels else None if parties or texts["date"] else ""


def _faults(rows: Stack, entries: Entries, date_format: str | None) -> list[tuple[str, str, Bools]]:
    """Each way that a row can be bad: the role at fault, the reason, and the rows that have it."""
    shifted, unread = np.zeros(len(entries.amount), bool), np.isnan(entries.amount)
    for row, cells, columns in rows.overlong():
        amount_is_last = columns["amount"] == max(columns.values())
        shifted[row] = not amount_is_last or cells[columns["amount"] + 1].strip()[:1].isdigit()
    kind = "period number" if entries.dates.unit == "period" else "date from 1900 to 2100"
    kind += f' written as "{date_format}"' if date_format else ""
    no_side = f'is neither a debit nor a credit (`direction="{NO_DIRECTION}"` ignores this column)'
    credits = (
        [("credit", "is not a number", unread & ~is_filled(rows.cells("amount")))]
        if "credit" in rows.columns[0]
        else []
    )
    return [
        ("amount", "may be out of place: the row has more cells than the header", shifted),
        ("amount", "seems to run on into the next column", _spilt(rows, entries.amount)),
        ("date", f"is not a {kind}", np.isnan(entries.dates.values)),
        ("date", "is far from all other dates, and looks mistyped", entries.mistyped),
        (
            "date",
            "is a quarter among shorter periods, and may be their total",
            entries.dates.quarters_among_shorter(),
        ),
        *credits,
        ("amount", "is not a number", unread),
        ("direction", no_side, entries.unread_direction),
        *[(role, "is not a name", codes < 0) for role, codes in entries.parties.items()],
        ("flag", "is neither yes nor no", np.isnan(entries.flag)),
    ]


def _spilt(rows: Stack, amount: Floats) -> Bools:
    """An unquoted 32,066.50 leaves 32, and puts 066.50 in a spare column with no other numbers."""
    spilt, start = (amount == np.round(amount)) & (np.abs(amount) < 1000), 0
    is_paid = ~np.isnan(amount)
    for table, columns in rows:
        own, beside = spilt[start : start + len(table)], columns["amount"] + 1
        start += len(table)
        is_spare = beside < len(table.header) and beside not in columns.values()
        if not (own.any() and is_spare and table.columns[beside].type == "string"):
            own[:] = False
            continue
        cells = as_text(table.columns[beside])
        own[own] = pc.match_substring_regex(cells.filter(own), r"^(\d{3}\.\d+|0\d\d)\)?$")
        if own.any():
            numeric = pc.match_substring_regex(
                cells.filter(~own & is_paid[start - len(table) : start]), r"^\W*\d"
            )
            own &= len(numeric) >= own.sum() and pc.mean(numeric).as_py() < 0.01
    return np.asarray(spilt)
