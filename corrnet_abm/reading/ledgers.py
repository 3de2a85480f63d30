"""The reader for ledgers that users bring."""

import filecmp
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from io import IOBase
from itertools import combinations
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.panel import agent_column, period_columns, read_panels
from corrnet_abm.reading.payment_list import read_list
from corrnet_abm.reading.roles import LEDGER, Roles, ledger_columns
from corrnet_abm.reading.sources import Source, read_tables
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.table import MAX_ROWS, Table

MAX_AGENTS = 2_000_000


def read_ledger(
    source: Source | Sequence[Source],
    *,
    date: str | None = None,
    amount: str | None = None,
    payer: str | None = None,
    payee: str | None = None,
    agent: str | None = None,
    flag: str | None = None,
    period: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    sheets: Sequence[str] = (),
    skip_bad_rows: bool = False,
) -> Ledger:
    """Read a panel or a list of payments from CSV, TSV, xlsx, Parquet or a DataFrame.

    Several sources are read as one ledger. `date` to `flag` name columns, where the usual names do
    not find them. `period` is day, week, month, quarter or year. docs/ledgers.md has the rules.
    """
    given = {"date": date, "amount": amount, "payer": payer, "payee": payee, "agent": agent}
    roles = Roles(LEDGER, {role: name for role, name in (given | {"flag": flag}).items() if name})
    tables = ledger_tables(source, roles, [sheets] if isinstance(sheets, str) else sheets)
    rejects = BadRows(skip_bad_rows)
    agent_columns = [at for table in tables if (at := agent_column(table, roles)) is not None]
    if len(agent_columns) == len(tables):
        if period:
            raise InputError(
                "--period needs a list of payments: a panel's columns are its periods."
            )
        ledger = read_panels(tables, agent_columns, decimal, rejects)
    else:
        columns = [ledger_columns(table, roles) for table in tables]
        for table, found in zip(tables, columns, strict=True):
            if found.keys() != columns[0].keys():
                raise InputError(
                    f"Of {tables[0].name} and {table.name}, one has columns for "
                    f"{', '.join(columns[0])}, and the other for {', '.join(found)}. "
                    "Name them by option."
                )
        ledger = read_list(Stack(tables, columns), period, date_format, decimal, rejects)
    require_at_most(MAX_AGENTS, len(ledger.agents), "agents", "The ledger")
    assert ledger.reading
    unread = [notice for table in tables for notice in table.notices]
    notices = (*ledger.reading.notices, *unread, *_doubtful_names(ledger.people))
    tables.clear()
    pa.default_memory_pool().release_unused()  # Arrow would keep it, and the detector needs it.
    return replace(ledger, reading=replace(ledger.reading, notices=notices))


def _doubtful_names(people: pd.Index) -> Iterator[str]:
    """Names are never merged or dropped on a guess, but some deserve a second look."""
    lower = people.str.lower()
    if len(twins := people[lower.duplicated()]):
        yield (
            f'Names that differ from another only in case, such as "{twins[0]}", are separate '
            f"agents: {len(twins):,}."
        )
    labels = people[
        lower.str.fullmatch("(grand |sub-? ?)?total:?|(opening|closing) balance|saldo.*")
    ]
    if len(labels):
        yield f'"{labels[0]}" is ranked as an agent: its sums are not those of other rows.'


def ledger_tables(
    source: Source | Sequence[Source], roles: Roles, sheets: Sequence[str] = ()
) -> list[Table]:
    """The tables in the sources, each from its header down."""
    sources = (
        list(source)
        if isinstance(source, Iterable) and not isinstance(source, str | pd.DataFrame | IOBase)
        else [source]
    )
    if not sources or not all(isinstance(each, str | PathLike | pd.DataFrame) for each in sources):
        raise InputError("A ledger is read from a path, a DataFrame, or a list of them.")
    files = [each for each in sources if isinstance(each, str | Path) and Path(each).is_file()]
    for one, other in combinations(files, 2):
        if filecmp.cmp(one, other, shallow=False):
            raise InputError(f"{one} and {other} are the same, so its payments would count twice.")

    def score(row: Sequence[str]) -> int:
        named = roles.score(row)
        return named if named > 1 else int(named and len(period_columns(row[:20])) > 1)

    tables = [table for each in sources for table in read_tables(each, score, sheets)]
    require_at_most(MAX_ROWS, sum(map(len, tables)), "rows", "The ledger")
    return tables
