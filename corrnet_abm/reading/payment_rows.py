"""Which rows of a list are payments, which are totals and notes, and which are bad."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.errors import InputError, counted
from corrnet_abm.reading.cells.dates import Dates
from corrnet_abm.reading.cells.text import as_text, is_filled
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.signs import NO_DIRECTION
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.total_labels import Says, mentions_total, names_say, says
from corrnet_abm.reading.totals import Lines, find_totals


@dataclass(frozen=True)
class Entries:
    """Every row of the files, each cell read where it can be."""

    dates: Dates
    mistyped: Bools  # whether the date is far from all the others
    amount: Floats
    unread_direction: Bools
    parties: dict[str, Ints]  # by role
    names: pd.Index
    flag: Floats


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
    aside |= find_totals(_lines(rows, entries, labels, options))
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


def _lines(rows: Stack, entries: Entries, odd: dict[int, str | None], options: Options) -> Lines:
    """The rows as the rule for totals sees them. `odd` has the labels of `_read_odd_row`."""
    sides, by_name = list(entries.parties.values()), names_say(entries.names)
    said, answer = np.zeros(len(entries.amount), np.int8), np.full(len(entries.amount), np.nan)
    if by_name.any():
        said = np.maximum.reduce([by_name[codes] for codes in sides])
    if len(sides) == 2 and by_name.any():  # Two different parties make a payment likelier.
        two = (sides[0] >= 0) & (sides[1] >= 0) & (sides[0] != sides[1])
        said[two & (said == Says.EITHER)] = Says.LIKELY_NAME
    labels = _remarks_saying_total(rows)
    said[list(labels)] = np.maximum(said[list(labels)], Says.EITHER)
    incomplete = {row: label for row, label in odd.items() if label is not None}
    said[list(incomplete)] = Says.TOTAL
    labels |= incomplete
    if options.totals.labels:
        by_answer = np.append(options.totals.about(entries.names), np.nan)
        answer = np.fmax.reduce([by_answer[codes] for codes in sides])
        answer[list(labels)] = options.totals.about(labels.values())
    _settle_incomplete_rows(answer, incomplete, entries)

    def label(row: int) -> str:
        code = max((codes[row] for codes in sides), key=lambda code: (by_name[code], code >= 0))
        return labels[row] if row in labels else str(entries.names[code])

    cells = np.where(np.isnan(entries.amount), 0, entries.amount)[:, None]
    return Lines(cells, said, answer, label, rows.place, rows.starts)


def _settle_incomplete_rows(answer: Floats, labels: dict[int, str], entries: Entries) -> None:
    """Rows that lack a date or a party cannot be kept, so keeping a firm of their name leaves them
    to the rule. And where an amount is unreadable no sum can be checked, so their label decides."""
    labelled = np.array([row for row, label in labels.items() if label], int)
    answer[labelled[answer[labelled] == 0]] = np.nan
    if len(labelled) and (np.isnan(entries.amount) & ~np.isnan(entries.dates.values)).any():
        answer[labelled] = 1


def _remarks_saying_total(rows: Stack) -> dict[int, str]:
    """By row: the cell of a spare column, such as a description, that says only "Subtotal"."""
    found: dict[int, str] = {}
    for spare in rows.spare_columns():
        cells = spare.cells("spare")
        if cells.type in ("string", "large_string"):
            is_label = pc.match_substring_regex(cells, r"(?i)^ *(grand|sub)?[- ]?total\W*$")
            at = pc.indices_nonzero(is_label)
            found |= zip(at.to_pylist(), map(str.strip, cells.take(at).to_pylist()), strict=True)
    return found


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
