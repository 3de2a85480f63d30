"""The reader for ledgers that users bring."""

from collections.abc import Iterable, Sequence
from io import IOBase

import pandas as pd
import pyarrow as pa

from corrnet_abm.errors import InputError, listed, require_at_most
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.reading.aliases import apply_aliases, read_aliases
from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.list_columns import list_columns, mixed_currencies
from corrnet_abm.reading.name_lists import apply_exclusions
from corrnet_abm.reading.options import Options
from corrnet_abm.reading.panel import read_panels
from corrnet_abm.reading.panel_columns import agent_column, is_panel_header
from corrnet_abm.reading.payment_list import read_list
from corrnet_abm.reading.roles import LEDGER, Roles
from corrnet_abm.reading.signs import NO_DIRECTION
from corrnet_abm.reading.sources import Source, Upload, read_tables
from corrnet_abm.reading.stack import Stack
from corrnet_abm.reading.table import Search, Table
from corrnet_abm.reading.totals import Answers

MAX_AGENTS = 2_000_000

type Column = str | int | None  # a heading, or a position counted from 1


def read_ledger(
    source: Source | Upload | Sequence[Source | Upload],
    *,
    date: Column = None,
    amount: Column = None,
    payer: Column = None,
    payee: Column = None,
    agent: Column = None,
    credit: Column = None,
    direction: Column = None,
    flag: Column = None,
    period: str | None = None,
    date_format: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
    totals: Sequence[str] = (),
    skip_bad_rows: bool = False,
    aliases: Source | None = None,
    exclude: Source | None = None,
) -> Ledger:
    """Read a panel or a list of payments from CSV, TSV, a workbook, Parquet or a DataFrame.

    Several sources are read as one ledger. `date` to `flag` name columns, where the usual names do
    not find them. `period` is day, week, month, quarter or year. `totals` settles doubtful rows and
    columns, as in `["Q1=yes", "Total=no"]`. `aliases` is a table like that of `likely_aliases`, and
    `exclude` lists the names to leave out of rankings. docs/reading.md has the rules.
    """
    roles = Roles.given(
        LEDGER, date=date, amount=amount, payer=payer, payee=payee, agent=agent, credit=credit,
        direction=None if direction == NO_DIRECTION else direction, flag=flag,
    )  # fmt: skip
    answers = Answers(_as_list(totals))
    options = Options(period, date_format, decimal, not direction, answers, BadRows(skip_bad_rows))
    tables = ledger_tables(source, roles, encoding, sheets)
    ledger = _to_ledger(tables, roles, options)
    if answers.unused:
        raise InputError(f"`totals` names {listed(sorted(answers.unused))}, which labels nothing.")
    require_at_most(MAX_AGENTS, len(ledger.agents), "agents", "The ledger")
    ledger = ledger.with_notices(*(notice for table in tables for notice in table.notices))
    same_as = read_aliases(aliases, encoding)
    if aliases is not None:
        ledger = apply_aliases(ledger, same_as)
    if exclude is not None:
        ledger = apply_exclusions(ledger, exclude, same_as, encoding)
    pa.default_memory_pool().release_unused()  # Arrow would keep it, and the detector needs it.
    return ledger


def ledger_tables(
    source: Source | Upload | Sequence[Source | Upload],
    roles: Roles,
    encoding: str | None,
    sheets: Sequence[str],
) -> list[Table]:
    """The tables in the sources, each from its header down."""

    def score(row: Sequence[str]) -> int:
        named = roles.score(row)
        return named if named > 1 else int(is_panel_header(row, roles))

    if not (sources := _as_list(source)):
        raise InputError("A ledger is read from a path, a DataFrame, or a list of them.")
    return read_tables(sources, Search(score, encoding, _as_list(sheets)))


def _as_list[Item](given: Item | Sequence[Item]) -> list[Item]:
    is_one = isinstance(given, str | bytes | pd.DataFrame | IOBase) or not isinstance(
        given, Iterable
    )
    return [given] if is_one else list(given)  # type: ignore[arg-type, list-item]


def _to_ledger(tables: list[Table], roles: Roles, options: Options) -> Ledger:
    agents = [{"agent": at} for table in tables if (at := agent_column(table, roles)) is not None]
    if len(agents) == len(tables):
        if options.period:
            raise InputError(
                "`period` needs a list of payments: a panel's columns are its periods."
            )
        return read_panels(Stack(tables, agents), options)
    columns = [list_columns(table, roles, options.period) for table in tables]
    for table, found in zip(tables, columns, strict=True):
        if found.keys() != columns[0].keys():
            raise InputError(
                f"Of {tables[0].name} and {table.name}, one has columns for "
                f"{', '.join(columns[0])}, and the other for {', '.join(found)}. "
                "Name them by option."
            )
    ledger = read_list(Stack(tables, columns), options)
    if "amount" in roles.named and (mixed := next(filter(None, map(mixed_currencies, tables)), "")):
        return ledger.with_notices(f"{mixed}. The amounts that you named are added as they stand.")
    return ledger
