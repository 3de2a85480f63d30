"""The other tables that users bring: case lists, and lists of known offenders."""

from collections.abc import Container

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.reading.columns import AGENT, DATE, LEDGER, Names, Roles, column_error
from corrnet_abm.reading.dates import read_dates
from corrnet_abm.reading.rows import Rows
from corrnet_abm.reading.sources import Source, read_sheets
from corrnet_abm.reading.texts import read_flags, read_names

CASES: Names = {
    "scandal": ("scandal", "(scandal|case|caso|escandalo|investigation)( name| id| no| number)?"),
    "person": ("person", "(offender|defendant|suspect|persona|pessoa)( name| id)?", *AGENT),
    "date": DATE,
}
KNOWN: Names = {
    "agent": (*AGENT, *LEDGER["payee"]),
    "label": ("(is )?(fraud|fraudulent|sar|corrupt|guilty|recidivist|known)|label|truth|flag",),
}


def read_cases(
    source: Source,
    *,
    scandal: str | None = None,
    person: str | None = None,
    date: str | None = None,
    date_format: str | None = None,
) -> pd.DataFrame:
    """A case list as `scandal`, `agent` and `opened`, in order of opening, undated scandals last.

    `opened` is a scandal's earliest date, as a number that serves only to order them, or NaN.
    """
    given = {"scandal": scandal, "person": person, "date": date}
    roles = Roles(CASES, {role: name for role, name in given.items() if name})
    [sheet] = read_sheets(source, roles.score)
    columns = {role: roles.require(sheet, role) for role in ("scandal", "person")}
    if (dated := roles.find(sheet, "date")) is not None:
        columns["date"] = dated
    rows = Rows([sheet], [columns])
    scandals, scandal_names = read_names(rows.cells("scandal"))
    people, names = read_names(rows.cells("person"))
    filled = (scandals >= 0) | (people >= 0)
    faults = {"scandal": scandals < 0, "person": people < 0}
    opened = np.full(len(sheet), np.nan)
    if dated is not None:
        opened = read_dates(rows.cells("date"), date_format, rows.fault("date")).values
        faults["date"] = np.isnan(opened) & (read_names(rows.cells("date"))[0] >= 0)
    if sheet.overlong:
        raise InputError(f"{rows.place(min(sheet.overlong))} has more cells than the header.")
    for role, found in faults.items():
        if (found & filled).any():
            row = int(np.argmax(found & filled))
            raise InputError(f"{rows.fault(role)(row, f'is not a {role}')} Correct it.")
    if not filled.any():
        raise InputError(f"{sheet.name} has no cases to read.")
    cases = pd.DataFrame(
        {"scandal": scandal_names[scandals], "agent": names[people], "opened": opened}
    )[filled]
    cases["opened"] = cases.groupby("scandal")["opened"].transform("min")
    return cases.sort_values("opened", kind="stable", ignore_index=True)


def read_known(source: Source, agents: Container[str]) -> pd.Series:
    """By agent: whether they are a known offender.

    The table is one column of ids, with or without a heading, or ids beside a column of yes or no.
    The first cell of a single column is taken for an id only if it is among `agents`.
    """
    roles = Roles(KNOWN, {})
    [sheet] = read_sheets(source, roles.score)
    ids, labels = (roles.candidates(sheet.header, role) for role in KNOWN)
    if len(sheet.header) == 1:
        names = read_names(sheet.columns[0])[1]
        return pd.Series(True, names.union(sheet.header) if sheet.header[0] in agents else names)
    if len(ids) != 1 or len(labels) > 1:
        raise column_error(sheet, 'name the ids "agent", and at most one column "label"')
    codes, names = read_names(sheet.columns[ids[0]])
    known = read_flags(sheet.columns[labels[0]]) if labels else np.ones(len(codes))
    if np.isnan(known).any():
        row = int(np.isnan(known).argmax())
        raise InputError(f"{sheet.fault(row, labels[0], 'is neither yes nor no')} Correct it.")
    return pd.Series(np.bincount(codes[codes >= 0], known[codes >= 0], len(names)) > 0, names)
