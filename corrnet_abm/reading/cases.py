"""Case lists: who was in which scandal."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.dates import read_dates
from corrnet_abm.reading.cells.names import read_names
from corrnet_abm.reading.cells.text import is_filled
from corrnet_abm.reading.roles import AGENT, DATE, Names, Roles
from corrnet_abm.reading.sources import Source, read_tables
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.table import Search

CASES: Names = {
    "scandal": ("scandal", "(scandal|case|caso|escandalo|investigation)( name| id| no| number)?"),
    "person": ("person", "(offender|defendant|suspect|persona|pessoa)( name| id)?", *AGENT),
    "date": DATE,
}
# As a scandal's name, one of these would join everyone whose scandal is not known.
UNKNOWN = ("na", "n/a", "nan", "null", "none", "unknown", "-", "?")


def read_cases(
    source: Source,
    *,
    scandal: str | None = None,
    person: str | None = None,
    date: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
) -> pd.DataFrame:
    """A case list as `scandal`, `agent`, `opened` and `date`, in order of opening, undated last.

    `opened` is a scandal's earliest date, or NaN: in days since 1970, or as the file numbers its
    years or periods. `date` is the row's own, or else its scandal's, as a day or such a number.
    """
    roles = Roles.given(CASES, scandal=scandal, person=person, date=date)
    table, *others = read_tables([source], Search(roles.score, encoding, list(sheets)))
    if others:
        raise InputError("A case list is one table. Name one sheet with `sheets`.")
    columns = {role: roles.require(table, role) for role in ("scandal", "person")}
    if (dated := roles.find(table, "date")) is not None:
        columns["date"] = dated
    rows = Stack([table], [columns])
    scandals, scandal_names = read_names(rows.cells("scandal"))
    people, names = read_names(rows.cells("person"))
    filled = (scandals >= 0) | (people >= 0)
    is_unknown = np.isin(scandals, np.flatnonzero(scandal_names.str.lower().isin(UNKNOWN)))
    faults = {"scandal": (scandals < 0) | is_unknown, "person": people < 0}
    opened = np.full(len(table), np.nan)
    are_days = False
    if dated is not None:
        dates = read_dates(rows.cells("date"), date_format, rows.fault("date"), rows.stored_dates())
        opened, are_days = dates.values, dates.unit != "period"
        faults["date"] = np.isnan(opened) & is_filled(rows.cells("date"))
    if table.overlong:
        raise InputError(f"{rows.place(min(table.overlong))} has more cells than the header.")
    for role, found in faults.items():
        if (found & filled).any():
            row = int(np.argmax(found & filled))
            raise InputError(f"{rows.fault(role)(row, f'is not a {role}')} Correct it.")
    if not filled.any():
        raise InputError(f"{table.name} has no cases to read.")
    cases = pd.DataFrame(
        {"scandal": scandal_names[scandals], "agent": names[people], "opened": opened}
    )[filled]
    cases["opened"] = cases.groupby("scandal")["opened"].transform("min")
    own = pd.Series(opened)[filled].fillna(cases["opened"])
    cases["date"] = own.to_numpy().astype("datetime64[D]") if are_days else own
    return cases.sort_values("opened", kind="stable", ignore_index=True)
