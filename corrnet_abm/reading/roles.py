"""Which column of a table plays which role."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from corrnet_abm.reading.cells.text import plain
from corrnet_abm.reading.table import Table

# By role: patterns for its usual names, the most telling first.
type Names = Mapping[str, Sequence[str]]

_ID = "( (node |account |bank )?(name|id|no|number|code|account))?"
_PAYER = "payer|sender|from|source|src|origin|originator|debtor|pagador|ordenante"
_PAYEE = (
    "payee|supplier|vendor|recipient|receiver|beneficiary|merchant|creditor|to|target|dst|"
    "destination|counterparty|proveedor|beneficiario|(nome )?(fornecedor|favorecido)|fournisseur|"
    "lieferant|empfanger"
)
DATE = (
    "date",
    "(payment|transaction|paid) date|date (paid|of payment|of transaction)|fecha|data|datum",
    r".*\b(date|fecha|datum)\b.*|data \w+( \w+)?|\w+datum|buchungstag",
    "period|time|timestamp|datetime|step|day|week|month|quarter|periodo",
    "year",
)
AGENT = (
    "agent",
    f"(agent|person|card ?holder|holder|employee|customer|client|member|titular|nombre|nome){_ID}",
    "name|node ?id",
    "company|firm|organi[sz]ation|empresa",
    f"account{_ID}|id",
)
LEDGER: Names = {
    "date": DATE,
    "amount": (
        "amount",
        "(payment|transaction) (amount|value)|amount (paid|.{1,3})|"
        "(importe|valor|monto|betrag|montant)( .{1,3})?",
        r"(?!.*\b((vat|tax) am|amount (of )?(vat|tax)|fecha|data\b))"
        r".*\b(amount|amt|importe|valor)\b.*",
        "((net|gross|total|invoice|payment) )?(value|total|sum|spend|cost|paid)( .{1,3})?",
        "(net|gross|expenditure|payment)( .{1,3})?",
    ),
    "payer": ("payer", f"({_PAYER})( name)?|name orig", f"({_PAYER}){_ID}"),
    "payee": ("payee", f"({_PAYEE})( name)?|name dest", f"({_PAYEE}){_ID}"),
    "agent": AGENT,
    "credit": (),
    "direction": (),
    "flag": (),
}
_POSITION = re.compile(r"([0-9]{1,5})(:.*)?", re.DOTALL)  # 3, or "3: Account"


@dataclass(frozen=True)
class Roles:
    """The roles that a kind of table has, and the columns that the user named for them."""

    usual: Names
    named: Mapping[str, str]

    @classmethod
    def given(cls, usual: Names, **columns: str | int | None) -> "Roles":
        named = {role: str(name).strip() for role, name in columns.items() if name is not None}
        return cls(usual, {role: name for role, name in named.items() if name})

    def candidates(self, header: Sequence[str], role: str) -> list[int]:
        if role in self.named:
            return _named_columns(header, self.named[role])
        taken = {at for name in self.named.values() for at in _named_columns(header, name)}
        free = [(at, cell) for at, cell in enumerate(header) if at not in taken]
        for with_suffix in (True, False):
            ranks = {at: _rank(cell, tuple(self.usual[role]), with_suffix) for at, cell in free}
            if best := max(ranks.values(), default=0):
                return [at for at, rank in ranks.items() if rank == best]
        return []

    def score(self, header: Sequence[str]) -> int:
        """How many columns of this row would have a role, were it the header."""
        by_name = {role: name for role, name in self.named.items() if not _POSITION.fullmatch(name)}
        roles = Roles(self.usual, by_name)
        return len({at for role in self.usual for at in roles.candidates(header, role)[:1]})

    def find(self, table: Table, role: str) -> int | None:
        """The column for a role that a table need not have."""
        found = self.candidates(table.header, role)
        if len(found) > 1 and len({table.header[at] for at in found}) == 1:
            raise table.error(
                f"columns {found[0] + 1} and {found[1] + 1} are both called "
                f'"{table.header[found[0]]}". Pick columns by position, as in '
                f"`{role}={found[0] + 1}`" + (", or with `payer` and `payee`" * (role == "agent"))
            )
        if len(found) > 1:
            rivals = " or ".join(f'"{table.label(at)}"' for at in found)
            raise table.error(f"the {role} could be {rivals}. Choose with `{role}`")
        if not found and role in self.named:
            raise table.error(f'`{role}` names "{self.named[role]}", which is not a column')
        return found[0] if found else None

    def require(self, table: Table, role: str) -> int:
        found = self.find(table, role)
        if found is None:
            raise table.error(f"no column looks like the {role}. Name it with `{role}`")
        return found


def columns_like(table: Table, pattern: str) -> list[int]:
    return Roles({"any": (pattern,)}, {}).candidates(table.header, "any")


def _named_columns(header: Sequence[str], name: str) -> list[int]:
    """The columns with this heading. Failing that, a number is a position, counted from 1."""
    exact = [at for at, cell in enumerate(header) if cell.strip() == name]
    if not exact and (position := _POSITION.fullmatch(name)):
        return [int(position[1]) - 1] if 0 < int(position[1]) <= len(header) else []
    return exact or [at for at, cell in enumerate(header) if plain(cell) == plain(name) != ""]


@lru_cache(maxsize=65_536)
def _rank(heading: str, patterns: tuple[str, ...], with_suffix: bool) -> int:
    """Higher for a heading that fits an earlier pattern, and 0 if it fits none.

    A number in front does not count, and a suffix in brackets counts only `with_suffix`.
    """
    if not with_suffix:
        heading = re.sub(r"(?i)[(\[](?!vat|tax|iva)[^(\[]*[)\]]\W*$", "", heading[:200])
    words = re.sub(r"^(\d{1,3} )+|^\d{1,3}(?=[a-z]{4})", "", plain(heading))
    fitting = (at for at, pattern in enumerate(patterns) if re.fullmatch(pattern, words))
    return len(patterns) - next(fitting, len(patterns))
