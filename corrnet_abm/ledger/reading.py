"""The reader for ledgers that users bring."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.ledger.columns import LEDGER, Roles, ledger_columns
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.ledger.lists import read_list
from corrnet_abm.ledger.panels import agent_column, period_columns, read_panels
from corrnet_abm.ledger.rows import Rejects, Rows
from corrnet_abm.ledger.sheets import MAX_ROWS, Sheet, Source, read_sheets, require_at_most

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
    tables = ledger_sheets(source, roles, sheets)
    rejects = Rejects(skip_bad_rows)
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
                    f"Of {tables[0].name} and {table.name}, one names both payer and payee and "
                    "the other does not. Name the columns with --agent, or --payer and --payee."
                )
        ledger = read_list(Rows(tables, columns), period, date_format, decimal, rejects)
    require_at_most(MAX_AGENTS, len(ledger.agents), "agents", "The ledger")
    return ledger


def ledger_sheets(
    source: Source | Sequence[Source], roles: Roles, sheets: Sequence[str] = ()
) -> list[Sheet]:
    """The tables in the sources, each from its header down."""
    sources = [source] if isinstance(source, str | Path | pd.DataFrame) else list(source)
    paths = [Path(each).resolve() for each in sources if isinstance(each, str | Path)]
    if not sources:
        raise InputError("Give at least one file.")
    if twice := [path for path in paths if paths.count(path) > 1]:
        raise InputError(f"{twice[0].name} is given twice, which would double its payments.")

    def score(row: Sequence[str]) -> int:
        named = roles.score(row)
        return named if named > 1 else int(named and len(period_columns(row[:20])) > 1)

    tables = [table for each in sources for table in read_sheets(each, score, sheets)]
    require_at_most(MAX_ROWS, sum(map(len, tables)), "rows", "The ledger")
    return tables
