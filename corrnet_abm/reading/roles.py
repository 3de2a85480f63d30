"""Which column of a table plays which role."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from corrnet_abm.errors import InputError
from corrnet_abm.reading.cells.text import read_names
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
    "flag": (),
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column's name as lower-case words, without accents or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", name[:200])
    letters = unicodedata.normalize("NFKD", spaced).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))


@dataclass(frozen=True)
class Roles:
    """The roles that a kind of table has, and the columns that the user named for them."""

    usual: Names
    named: Mapping[str, str]

    def candidates(self, header: Sequence[str], role: str) -> list[int]:
        names = [plain(cell) for cell in header]
        if role in self.named:
            wanted = self.named[role].strip()
            exact = [at for at, cell in enumerate(header) if cell.strip() == wanted]
            return exact or [at for at, name in enumerate(names) if name and name == plain(wanted)]
        taken = {at for other in self.named for at in self.candidates(header, other)}
        for pattern in map(re.compile, self.usual[role]):
            found = [at for at, name in enumerate(names) if pattern.fullmatch(name)]
            if found := [at for at in found if at not in taken]:
                return found
        return []

    def score(self, header: Sequence[str]) -> int:
        """How many columns of this row would have a role, were it the header."""
        return len({at for role in self.usual for at in self.candidates(header, role)[:1]})

    def find(self, sheet: Table, role: str) -> int | None:
        """The column for a role that a table need not have."""
        found = self.candidates(sheet.header, role)
        if len(found) > 1:
            rivals = " or ".join(f'"{sheet.header[at]}"' for at in found)
            if len({sheet.header[at] for at in found}) == 1:
                raise column_error(
                    sheet, f'two columns are called "{sheet.header[found[0]]}". Rename one'
                )
            raise column_error(sheet, f"the {role} could be {rivals}. Choose with --{role}")
        if not found and role in self.named:
            raise column_error(sheet, f'--{role} names "{self.named[role]}", which is not a column')
        return found[0] if found else None

    def require(self, sheet: Table, role: str) -> int:
        found = self.find(sheet, role)
        if found is None:
            raise column_error(sheet, f"no column looks like the {role}. Name it with --{role}")
        return found


def column_error(sheet: Table, problem: str) -> InputError:
    names = [f'"{" ".join(name.split())[:60]}"' for name in sheet.header if name]
    listed = ", ".join(names[:60]) + (", ..." if len(names) > 60 else "")
    return InputError(f"{sheet.name}: {problem}. Its columns are {listed}.")


def ledger_columns(sheet: Table, roles: Roles) -> dict[str, int]:
    """By role, the columns of a list of payments: with `payer` and `payee`, or with `agent`."""
    columns = {role: roles.require(sheet, role) for role in ("date", "amount")} | _parties(
        sheet, roles
    )
    if "flag" in roles.named:
        columns["flag"] = roles.require(sheet, "flag")
    if "date" not in roles.named:
        columns |= _year_beside(sheet, columns["date"])
    if "amount" not in roles.named:
        _require_plain_amounts(sheet)
    if len(set(columns.values())) < len(columns):
        raise column_error(sheet, "one column cannot play two roles")
    return columns


def _named(sheet: Table, pattern: str) -> list[int]:
    return [at for at, name in enumerate(sheet.header) if re.fullmatch(pattern, plain(name))]


def _year_beside(sheet: Table, date: int) -> dict[str, int]:
    """Months that start again in each year must not be folded into one year."""
    years, name = _named(sheet, "(fiscal |financial )?year|ano|jahr"), plain(sheet.header[date])
    if not years or name not in ("day", "week", "month", "quarter", "period", "periodo"):
        return {}
    if name in ("day", "week", "quarter"):
        problem = "the date seems to be split over columns. Join them, or name one with --date"
        raise column_error(sheet, problem)
    return {"year": years[0]}


def _require_plain_amounts(sheet: Table) -> None:
    """Another column may give the amounts' currency or sign, and then they cannot be added."""
    for at in _named(sheet, "currency( code)?|ccy|moneda|moeda|wahrung|dr cr|d c|debit credit"):
        if len(kinds := read_names(sheet.columns[at])[1]) > 1:
            raise column_error(
                sheet,
                f'"{sheet.header[at]}" says that some amounts are {kinds[0]} and some {kinds[1]}. '
                "Convert them, or confirm with --amount that they can be added as they are",
            )


def _parties(sheet: Table, roles: Roles) -> dict[str, int]:
    if "agent" in roles.named:
        if roles.named.keys() & {"payer", "payee"}:
            raise InputError("Give --agent for a one-sided list, or --payer and --payee, not both.")
        return {"agent": roles.require(sheet, "agent")}
    found = {role: at for role in ("payer", "payee") if (at := roles.find(sheet, role)) is not None}
    names = [plain(sheet.header[at]) for at in found.values()]
    if "payer" not in roles.named and re.match(
        "(source|origin) (supplier|vendor)", " ".join(names)
    ):
        del found["payer"]  # Beside a supplier, that is the system or the fund, and no party.
    if len(found) == 2:
        return found
    if not found:
        return {"agent": roles.require(sheet, "agent")}
    [(role, column)] = found.items()
    rivals = Roles({"agent": AGENT[:2]}, {}).candidates(sheet.header, "agent")
    rivals = [at for at in rivals if at != column and len(read_names(sheet.columns[at])[1]) > 1]
    if rivals and role not in roles.named:
        both = f'"{sheet.header[rivals[0]]}" or "{sheet.header[column]}"'
        raise column_error(
            sheet, f"the agent could be {both}. Choose with --agent, or give --payer and --payee"
        )
    return {"agent": column}
