"""Payments as an auditor needs them: each with its date, and its place in the user's file."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from corrnet_abm.files import unused_name
from corrnet_abm.ledger.ledger import Ledger


def statement(ledger: Ledger, positions: ArrayLike, flags: pd.Series | None = None) -> pd.DataFrame:
    """Date, parties, amount, any `flags` (by position), file, row and the file's other columns.

    Rows are in order of date, and indexed by position. The period stands in for an unknown day.
    """
    at = np.sort(np.asarray(positions, int))
    days = np.full(len(at), "NaT", "datetime64[D]") if ledger.date is None else ledger.date[at]
    order = np.lexsort((days, ledger.period[at]))
    at, days = at[order], days[order].astype("datetime64[D]")
    sides = {"agent": ledger.payee}
    if ledger.payer is not None:
        sides = {"payer": ledger.payer, "payee": ledger.payee}
    periods = np.array(ledger.periods[ledger.period[at]].astype(str), str)
    table = pd.DataFrame(
        {
            "date": np.where(np.isnat(days), periods, days.astype(str)),
            **{role: ledger.agents[side[at]] for role, side in sides.items()},
            "amount": ledger.amount[at],
        },
        pd.Index(at, name="payment"),
    )
    if flags is not None:
        table["flags"] = flags.reindex(at, fill_value="").to_numpy(str)
    for name, cells in _other_columns(ledger, table).items():
        table[unused_name(str(name), table.columns)] = cells
    return table


def _other_columns(ledger: Ledger, table: pd.DataFrame) -> pd.DataFrame:
    """The file's columns, less those that `table` repeats. A time or another spelling stays."""
    source = ledger.source_rows(table.index)
    if not ledger.reading or ledger.is_panel:
        return source.filter(["file", "row"])
    for role, heading in ledger.reading.columns.items():
        if heading not in source or heading in ("file", "row"):
            continue
        cells = source[heading]
        if role == "date":
            is_repeated = not cells.str.contains(r"[1-9]0?:|:0?[1-9]").any()
        else:
            is_repeated = role == "amount" or (role in table and (cells == table[role]).all())
        if is_repeated:
            source = source.drop(columns=heading)
    return source
