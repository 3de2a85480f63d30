"""Every row of a list of payments, with each cell read where it can be."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.reading.cells.dates import Dates, read_dates
from corrnet_abm.reading.cells.names import read_names
from corrnet_abm.reading.cells.text import as_text, joined, read_flags
from corrnet_abm.reading.list_columns import is_from_a_run
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.periods import strays
from corrnet_abm.reading.signs import apply_direction, read_net_amounts, with_direction
from corrnet_abm.reading.stack import Stack

# A few dates this far from the rest, in days or in numbered periods, are taken for mistyped.
MISTYPED_GAP = {"dates": 730, "numbers": 100}


@dataclass(frozen=True)
class Entries:
    dates: Dates
    mistyped: Bools  # whether the date is far from all the others
    amount: Floats
    as_written: Floats  # the amount before a column of directions gave it a sign
    unread_direction: Bools
    parties: dict[str, Ints]  # by role
    names: pd.Index
    flag: Floats


def read_entries(rows: Stack, options: Options) -> tuple[Stack, Entries]:
    """The cells of every row, and the rows with any column of directions that was found."""
    roles = [role for role in ("payer", "payee", "agent") if role in rows.columns[0]]
    with ThreadPoolExecutor(1) as beside:  # Arrow lets go of the interpreter while it works.
        naming = beside.submit(read_names, joined([rows.cells(role) for role in roles]))
        as_written = read_net_amounts(rows, options.decimal)
        dates = read_dates(
            _date_cells(rows), options.date_format, rows.fault("date"), rows.stored_dates()
        )
    codes, names = naming.result()
    dated = ~np.isnan(dates.values)
    if options.find_direction:
        rows = with_direction(rows, dated)
    amount, unread = apply_direction(rows, as_written, dated, is_named=not options.find_direction)
    return rows, Entries(
        dates=dates,
        mistyped=stray_dates(rows, dates, MISTYPED_GAP),
        amount=amount,
        as_written=as_written,
        unread_direction=unread,
        parties=dict(zip(roles, np.split(codes, len(roles)), strict=True)),
        names=names,
        flag=read_flags(rows.cells("flag")) if "flag" in rows.columns[0] else np.ones(len(amount)),
    )


def stray_dates(rows: Stack, dates: Dates, gaps: dict[str, int]) -> Bools:
    if is_from_a_run(rows.tables[0]):  # Nobody typed a run's dates.
        return np.zeros(len(dates.values), bool)
    return strays(dates.values, gaps["numbers" if dates.unit == "period" else "dates"])


def _date_cells(rows: Stack) -> pa.Array:
    """The dates. Where months stand beside a column of years, the two together."""
    if "year" not in rows.columns[0]:
        return rows.cells("date")
    year, month = as_text(rows.cells("year")), as_text(rows.cells("date"))
    is_bare = pc.match_substring_regex(month, r"^\s*(\d\d?|\pL+\.?)\s*$")
    return pc.if_else(is_bare, pc.binary_join_element_wise(year, month, " "), month)
