"""Lists of names: known offenders, and bodies to leave out of rankings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError, counted, listed
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.ledger.names import find_names
from corrnet_abm.reading.aliases import read_aliases, renamed, typed_names
from corrnet_abm.reading.cells.names import unguarded
from corrnet_abm.reading.cells.text import NO, YES, filled_values, plain, read_flags
from corrnet_abm.reading.roles import AGENT, Roles
from corrnet_abm.reading.sources import Source, read_tables
from corrnet_abm.reading.table import Search, Table

_PARTY = "payee|payer|supplier|vendor|recipient|beneficiary|merchant|suspect|offender|body|entity"
_COLUMNS = Roles(
    {
        "agent": (*AGENT, f"({_PARTY})( name| id| no| number| code)?"),
        "label": (
            "label",
            "recidivist",
            "(is )?(fraud|fraudulent|sar|corrupt|guilty|recidivist|known)|truth|flag",
        ),
    },
    {},
)
# The heading of a single column is made of such words alone.
_HEADING = re.compile(
    rf"(({_PARTY}|agent|person|people|name|id|node ?id|account|number|code|company|companies|firm|"
    "bodies|institution|known|fraud|fraudster|guilty|corrupt|recidivist|truth|exclude|excluded|"
    "customer|client|employee|member|nombre|nome|list|of|to)s? ?)+"
)


def read_known(
    source: Source,
    agents: Iterable[Any],
    *,
    encoding: str | None = None,
    aliases: Source | None = None,
) -> pd.Series:
    """By agent: whether they are a known offender. Ids are spelt as in `agents`, if they are there.

    The file has one id on each line, or is a table with ids beside a yes-or-no `label`. In a run's
    truth, the label is `recidivist`. Give the `aliases` that the ledger was read with.
    """
    return _read_list(source, list(agents), read_aliases(aliases, encoding), encoding)


def apply_exclusions(
    ledger: Ledger, source: Source, same_as: dict[str, str], encoding: str | None
) -> Ledger:
    """The listed agents become institutions: unranked, while those they dealt with keep all."""
    marks = _read_list(source, ledger.agents.tolist(), same_as, encoding)
    names = marks.index[marks]
    absent, is_institution = (
        names[~names.isin(ledger.agents)],
        ledger.is_institution | ledger.agents.isin(names),
    )
    if is_institution.all():
        raise InputError("`exclude` lists every agent, which leaves nobody to rank.")
    notice = f"Excluded {len(names) - len(absent):,} of {counted(len(names), 'listed name')}."
    return replace(ledger, is_institution=is_institution).with_notices(
        notice + (f" Not in the ledger: {listed(absent, 100)}." if len(absent) else "")
    )


def _read_list(
    source: Source, agents: list[Any], same_as: dict[str, str], encoding: str | None
) -> pd.Series:
    def score(row: Sequence[str]) -> int:
        is_wide = sum(bool(cell.strip()) for cell in row) > 1
        return _COLUMNS.score(row) if is_wide and _COLUMNS.candidates(row, "agent") else 0

    [table] = read_tables([source], Search(score, encoding))
    if score(table.header) or not table.header_is_a_row:
        names, marks = _from_columns(table)
    else:
        names = _from_lines(source, [*agents, *same_as], encoding)
        marks = [True] * len(names)
    names = renamed(names, same_as)
    everyone = [*agents, *names]
    index = pd.Index([everyone[at] for at in find_names(names, everyone)])
    return (
        pd.Series(marks, index, bool).groupby(level=0, sort=False).any().drop("", errors="ignore")
    )


def _from_columns(table: Table) -> tuple[list[str], list[bool]]:
    ids, labels = (_COLUMNS.candidates(table.header, role) for role in _COLUMNS.usual)
    if len(table.header) == 1:
        ids, labels = [0], []
    if len(ids) != 1 or len(labels) > 1:
        raise table.error('name the ids "agent", and at most one column "label"')
    if table.overlong:
        row = table.first_row + min(table.overlong)
        raise InputError(f"{table.name}, row {row} has more cells than the header. Quote its name.")
    if not labels:
        _require_no_labels(table, ids[0])
    marks = read_flags(table.columns[labels[0]]) if labels else np.ones(len(table))
    for row in np.flatnonzero(np.isnan(marks)).tolist():
        raise InputError(f"{table.fault(row, labels[0], 'is neither yes nor no')} Correct it.")
    return typed_names(table, ids[0]), (marks == 1).tolist()


def _require_no_labels(table: Table, ids: int) -> None:
    for at, column in enumerate(table.columns):
        values = {text.lower() for text in filled_values(column)}
        if at != ids and values and values <= YES | NO:
            raise table.error(f'"{table.label(at)}" says yes or no. Call it "label", or delete it')


def _from_lines(source: Source, agents: list[Any], encoding: str | None) -> list[str]:
    """Each line is one name, commas and all. A heading, and what is above it, is left out."""
    [table] = read_tables([source], Search(lambda row: int(any(row)), encoding, delimiters="\x1f"))
    filled = [
        at for at, cells in enumerate(table.columns) if table.header[at] or filled_values(cells)
    ]
    lines = [unguarded(table.header[filled[0]]), *typed_names(table, filled[0])] if filled else []
    names = [name for line in lines if plain(name := line.strip(",;| "))]
    is_agent = find_names(names, agents) >= 0
    first_cells = [re.split(r"[,;|](?! )", name)[0] for name in names]
    if len(filled) > 1 or (~is_agent & (find_names(first_cells, agents) >= 0)).any():
        raise InputError(f'{table.name} has several columns. Head the one with the ids "agent".')
    for at, name in enumerate(names[: is_agent.argmax() if is_agent.any() else 1]):
        only_wordy_line = (
            len(names) > 2 and not at and [*map(str.isdecimal, names)].count(False) == 1
        )
        if _HEADING.fullmatch(plain(name)) or (only_wordy_line and not name.isdecimal()):
            return names[at + 1 :]
    return names
