"""Names that belong to one agent, though they differ in more than case and spacing."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.errors import InputError, counted, listed
from corrnet_abm.files import Kind, write_text
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.ledger.names import CODE, find_names
from corrnet_abm.reading.cells.names import guarded, read_names, unguarded
from corrnet_abm.reading.cells.text import distinct, plain
from corrnet_abm.reading.roles import Roles
from corrnet_abm.reading.sources import Source, read_tables
from corrnet_abm.reading.table import Search, Table

_COLUMNS = Roles({"name": ("name",), "same_as": ("same as",)}, {})
ALIAS_TABLE = Kind("table of aliases", "name,same_as")
_LEGAL_FORM = re.compile(
    r"( (and )?(ltda?|limited|p ?l ?c|inc|incorporated|l ?l ?[cp]|co|company|corp|corporation|gmbh|"
    r"s ?[al]|ag|[bn] ?v))+$"
)


def likely_aliases(ledger: Ledger) -> pd.DataFrame:
    """Names that differ from another only in punctuation, accents, "&", "the" or a legal form.

    A row says that `name` may be the `same_as` the spelling with the most payments, and gives the
    payments and money of both. Delete the rows that are wrong, and pass the rest as `aliases`.
    """
    agents = pd.DataFrame(
        {
            "name": ledger.people.astype(str),
            "payments": ledger.by_person().astype(int),
            "money": ledger.by_person(ledger.amount).round(2),
        }
    ).sort_values(["payments", "name"], ascending=[False, True])
    stems = agents["name"].map(_stem)
    is_name = ~np.asarray(pc.match_substring_regex(pa.array(agents["name"], pa.string()), CODE))
    agents = agents[stems.isin(set(stems[is_name]) - {""})]
    usual = agents.groupby(stems).transform("first").add_prefix("same_as_")
    table = agents.join(usual).rename(columns={"same_as_name": "same_as"})
    columns = ["name", "same_as", "payments", "money", "same_as_payments", "same_as_money"]
    variants = table.loc[table["name"] != table["same_as"], columns]
    return variants.sort_values(["same_as", "name"], ignore_index=True)


def _stem(name: str) -> str:
    words = _LEGAL_FORM.sub("", plain(name.replace("&", " and ")).removeprefix("the "))
    return re.sub(r"(?<!\d) | (?!\d)", "", words) if re.search(r"[^\W\d]", words) else ""


def write_aliases(table: pd.DataFrame, path: Path, overwrite: bool = False) -> None:
    """Write CSV whose names and accents survive a spreadsheet. It replaces only such a file."""
    names = {column: table[column].map(guarded) for column in _COLUMNS.usual}
    text = table.assign(**names).to_csv(index=False, lineterminator="\n")
    write_text(path, "\ufeff" + text, ALIAS_TABLE, overwrite)


def typed_names(table: Table, column: int) -> list[str]:
    """A column of names from a table that may have been through a spreadsheet."""
    codes, spellings = distinct(table.columns[column])
    names = spellings.take(codes).to_pylist()
    return list(map(unguarded, names) if table.header_is_a_row else names)


def read_aliases(source: Source | None, encoding: str | None) -> dict[str, str]:
    """By name: the name that it goes under in the end. Rows with no `same_as` say nothing."""
    if source is None:
        return {}
    [table] = read_tables([source], Search(_COLUMNS.score, encoding))
    if _COLUMNS.score(table.header) < 2:
        raise table.error('a table of aliases needs the columns "name" and "same_as"')
    if table.overlong:
        row = table.first_row + min(table.overlong)
        raise InputError(
            f"{table.name}, row {row} has more cells than the header. Quote its names."
        )
    names, targets = (typed_names(table, _COLUMNS.require(table, role)) for role in _COLUMNS.usual)
    pairs = [pair for pair in zip(names, targets, strict=True) if all(pair)]
    spellings = [name for _, name in pairs] + [name for name, _ in pairs]
    one = dict(
        zip(spellings, (spellings[at] for at in find_names(spellings, spellings)), strict=True)
    )
    step = {one[name]: one[target] for name, target in pairs if one[name] != one[target]}
    same_as = {name: _last_name(name, step, table.name) for name in one.values()}
    for name, target in pairs:
        if same_as[one[name]] != same_as[one[target]]:
            both = f'"{target}" and "{step[one[name]]}"'
            raise InputError(f'{table.name} gives "{name}" as the same as both {both}. Keep one.')
    return same_as


def _last_name(name: str, step: dict[str, str], file: str) -> str:
    passed = set()
    while name in step:
        if name in passed:
            raise InputError(f'{file} leads from "{name}" back to itself. Delete one of its rows.')
        passed.add(name)
        name = step[name]
    return name


def renamed(names: list[str], same_as: dict[str, str]) -> list[str]:
    targets = list(same_as.values())
    found = find_names(names, same_as).tolist()
    return [targets[at] if at >= 0 else name for name, at in zip(names, found, strict=True)]


def apply_aliases(ledger: Ledger, same_as: dict[str, str]) -> Ledger:
    code, agents = read_names(pa.array(renamed(ledger.agents.tolist(), same_as), pa.string()))
    aliases = pd.Index([name for name, target in same_as.items() if name != target], dtype=str)
    absent = aliases[find_names(aliases, ledger.agents) < 0]
    notice = f"Put {counted(len(aliases) - len(absent), 'name')} under another, as the aliases say."
    return replace(
        ledger,
        agents=agents,
        payer=None if ledger.payer is None else code[ledger.payer],
        payee=code[ledger.payee],
        is_institution=np.bincount(code, ledger.is_institution) > 0,
    ).with_notices(notice + (f" Not in the ledger: {listed(absent)}." if len(absent) else ""))
