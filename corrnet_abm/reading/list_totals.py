"""The rows of a list of payments, as the rule for totals sees them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Floats
from corrnet_abm.reading.entries import Entries
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.sums import Sums
from corrnet_abm.reading.total_labels import Says, names_say
from corrnet_abm.reading.totals import Lines


def as_lines(rows: Stack, entries: Entries, odd: dict[int, str | None], options: Options) -> Lines:
    """`odd` has the label, or None, of each row that lacks a date or a party."""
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
    _settle_incomplete_rows(answer, incomplete, entries, rows)

    def label(row: int) -> str:
        code = max((codes[row] for codes in sides), key=lambda code: (by_name[code], code >= 0))
        return labels[row] if row in labels else str(entries.names[code])

    unread = np.isnan(entries.amount)
    cells = (np.where(unread, 0, entries.amount) if unread.any() else entries.amount)[:, None]
    return Lines(cells, said, answer, label, rows.place, rows.starts)


def _settle_incomplete_rows(
    answer: Floats, labels: dict[int, str], entries: Entries, rows: Stack
) -> None:
    """Answer for the labelled rows that lack a date or a party, where the plain rule cannot."""
    labelled = np.array([row for row, label in labels.items() if label], int)
    if not len(labelled):
        return
    answer[labelled[answer[labelled] == 0]] = np.nan  # The user meant a firm of that name.
    if (np.isnan(entries.amount) & ~np.isnan(entries.dates.values)).any():
        answer[labelled] = 1  # No sum can be checked, and the unreadable row will be named.
    elif rows.has("direction").any():  # A spreadsheet's sum takes no notice of directions.
        written = np.nan_to_num(entries.as_written)[:, None]
        sums = Sums(written, np.isin(np.arange(len(written)), labelled), rows.starts)
        answer[labelled[sums.usual_runs(labelled) > 0]] = 1


def _remarks_saying_total(rows: Stack) -> dict[int, str]:
    """By row: the cell of a spare column, such as a description, that says only "Subtotal"."""
    found: dict[int, str] = {}
    for spare in rows.spare_columns():
        cells = spare.cells("spare")
        if cells.type in ("string", "large_string") and _may_say_total(cells):
            is_label = pc.match_substring_regex(cells, r"(?i)^ *(grand|sub)?[- ]?total\W*$")
            at = pc.indices_nonzero(is_label)
            found |= zip(at.to_pylist(), map(str.strip, cells.take(at).to_pylist()), strict=True)
    return found


def _may_say_total(cells: pa.Array) -> bool:
    """A search of the column's bytes is far quicker than one of its cells."""
    data = bytes(cells.buffers()[2] or b"")
    return b"otal" in data or b"OTAL" in data
