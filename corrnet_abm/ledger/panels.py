"""A ledger from panels: a row per agent, a column per period."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.ledger.amounts import read_amounts
from corrnet_abm.ledger.columns import Roles, plain
from corrnet_abm.ledger.dates import MONTHS, is_date
from corrnet_abm.ledger.ledger import Ledger, Reading
from corrnet_abm.ledger.rows import Rejects, Rows, is_total
from corrnet_abm.ledger.sheets import Sheet
from corrnet_abm.ledger.texts import distinct, joined, read_names

_NUMBERED = re.compile(r"(p|t|m|w|q|y|fy|period|month|week|day|quarter|year|step)? ?\d+( \d+)?")
_MISSING = {"", "-", "\u2013", "na", "n/a", "nan", "null"}


def period_columns(header: Sequence[str]) -> list[int]:
    """The columns whose names are numbers, dates or months."""
    return [
        at
        for at, name in enumerate(header)
        if _NUMBERED.fullmatch(plain(name)) or plain(name) in MONTHS or is_date(name)
    ]


def agent_column(sheet: Sheet, roles: Roles) -> int | None:
    """The column of agents if the sheet is a panel, and None if it is not."""
    periods = period_columns(sheet.header)
    if not periods or roles.named.keys() - {"agent"} or roles.candidates(sheet.header, "date"):
        return None
    others = [at for at, name in enumerate(sheet.header) if not is_total(name) and (name or not at)]
    others = sorted(set(others) - set(periods))
    if len(others) == 1 and not roles.named:
        return others[0] if others[0] < periods[0] or sheet.metadata else None
    is_panel = len(periods) > 1 and (len(periods) > len(others) > 0 or bool(roles.named))
    return roles.require(sheet, "agent") if is_panel else None


def read_panels(
    sheets: list[Sheet], agent_columns: list[int], decimal: str | None, rejects: Rejects
) -> Ledger:
    """Each column of each sheet is a strip of cells, and the strips are read end to end."""
    strips = [
        (number, {"agent": agent_columns[number], "amount": at})
        for number, sheet in enumerate(sheets)
        for at in period_columns(sheet.header)
    ]
    rows = Rows([sheets[number] for number, _ in strips], [columns for _, columns in strips])
    amount = read_amounts(rows.cells("amount"), decimal, rows.fault("amount"))
    agent, names = read_names(
        joined([s.columns[at] for s, at in zip(sheets, agent_columns, strict=True)])
    )
    starts = np.cumsum([0, *map(len, sheets)])
    row = np.concatenate([np.arange(starts[number], starts[number + 1]) for number, _ in strips])
    labels = [sheets[number].header[columns["amount"]] for number, columns in strips]
    if len(set(zip(labels, (number for number, _ in strips), strict=True))) < len(labels):
        raise InputError(f"{sheets[0].name} has two columns for one period. Name them apart.")
    period, periods = pd.Index(labels).factorize()

    keep = np.append(~names.map(is_total).to_numpy(bool), False)[agent]
    unread = np.flatnonzero(np.isnan(amount))
    codes, texts = distinct(rows.cells("amount").take(unread))
    unread = unread[
        np.array([text.lower() not in _MISSING for text in texts.to_pylist()], bool)[codes]
    ]
    amount = np.nan_to_num(amount)
    sums = np.bincount(row, amount, len(agent))
    faults = {
        int(row[cell]): partial(rows.fault("amount"), cell, "is not a number")
        for cell in unread[keep[row[unread]]][::-1].tolist()
    }
    for at in np.flatnonzero(
        (agent < 0) & (sums != 0) & ~np.isclose(sums, sums[keep].sum())
    ).tolist():
        faults[at] = partial(rows.fault("agent"), int(np.argmax(row == at)), "is not a name")
    for at, _, _ in Rows(sheets, [{}] * len(sheets)).overlong():
        reason = "has more cells than the header"
        faults[at] = partial(rows.fault("agent"), int(np.argmax(row == at)), reason)
    for at in sorted(faults):
        rejects.add(faults[at], sums[at])
        keep[at] = False
    if not keep.any():
        raise InputError(f"{sheets[0].name} has no agents to read.")

    used, agent = np.unique(np.where(keep, agent, agent[keep][0]), return_inverse=True)
    cells = keep[row] & (amount != 0)
    reading = Reading(
        files=tuple(sheet.name for sheet in sheets),
        rows=int(keep.sum()),
        columns={"agent": sheets[0].header[agent_columns[0]]},
        period="period",
        first=periods[0],
        last=periods[-1],
        skipped_rows=rejects.rows,
        skipped_amount=rejects.amount,
        notices=tuple(rejects.notices()),
    )
    period = np.repeat(period, [len(sheet) for sheet in rows.sheets])[cells]
    no_institutions = np.zeros(len(used), bool)
    return Ledger(
        names[used],
        periods,
        period,
        None,
        agent[row[cells]],
        amount[cells],
        no_institutions,
        reading,
    )
