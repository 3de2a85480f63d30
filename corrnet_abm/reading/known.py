"""Lists of known offenders."""

from collections.abc import Container

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.text import read_flags, read_names
from corrnet_abm.reading.roles import AGENT, LEDGER, Names, Roles, column_error
from corrnet_abm.reading.sources import Source, read_tables

KNOWN: Names = {
    "agent": (*AGENT, *LEDGER["payee"]),
    "label": ("(is )?(fraud|fraudulent|sar|corrupt|guilty|recidivist|known)|label|truth|flag",),
}


def read_known(source: Source, agents: Container[str]) -> pd.Series:
    """By agent: whether they are a known offender.

    The table is one column of ids, with or without a heading, or ids beside a column of yes or no.
    The first cell of a single column is taken for an id only if it is among `agents`.
    """
    roles = Roles(KNOWN, {})
    [sheet] = read_tables(source, roles.score)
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
