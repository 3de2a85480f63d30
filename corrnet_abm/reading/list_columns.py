"""The columns of a list of payments."""

import re

from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY
from corrnet_abm.reading.cells.amounts import is_amount
from corrnet_abm.reading.cells.text import filled_values, plain
from corrnet_abm.reading.roles import AGENT, Roles, columns_like
from corrnet_abm.reading.table import Table

_SIDE = "(amount |amt |importe |valor |betrag |montant )?({})( amount| amt| value)?( [a-z]{{3}})?"
_DEBITS = _SIDE.format(
    "debits?|dr|debet|debito|soll|debe|cargos?|(paid |money )?out|outflows?|withdrawals?|ausgang"
)
_CREDITS = _SIDE.format(
    "credits?|cr|credito|haben|haber|abonos?|(paid |money )?in|inflows?|deposits?|refunds?|eingang"
)


def list_columns(table: Table, roles: Roles, period: str | None) -> dict[str, int]:
    """By role, the columns of a list of payments: with `payer` and `payee`, or with `agent`."""
    columns = _dates(table, roles, period) | _amounts(table, roles) | _parties(table, roles)
    columns |= {r: roles.require(table, r) for r in ("direction", "flag") if r in roles.named}
    if len(set(columns.values())) < len(columns):
        raise table.error("one column cannot play two roles")
    if table.header_is_a_row and is_amount(table.header[columns["amount"]]):
        raise table.error("the first row looks like a payment. Put a row of headings above it")
    return columns


def is_from_a_run(table: Table) -> bool:
    """Whether this is a run's ledger, or its table of all payments."""
    own = {"period", "illicit", "flagged", "scandal"}
    return RUN_PERIODS_KEY in table.metadata or own <= set(table.header)


def _dates(table: Table, roles: Roles, period: str | None) -> dict[str, int]:
    """The date. A run keeps its numbered periods, and months are read with their year."""
    if "date" in roles.named:
        return {"date": roles.require(table, "date")}
    has_both = {"period", "date"} <= set(table.header) and not table.header_is_a_row
    if has_both and is_from_a_run(table) and not period:
        return {"date": table.header.index("period"), "day": table.header.index("date")}
    date = roles.require(table, "date")
    years = columns_like(table, "(fiscal |financial )?year|ano|jahr")
    if years and date in columns_like(table, "day|week|quarter"):
        raise table.error(
            "the date seems to be split over columns. Join them, or name one with `date`"
        )
    if years and date in columns_like(table, "month|period|periodo"):
        return {"date": date, "year": years[0]}
    return {"date": date}


def _amounts(table: Table, roles: Roles) -> dict[str, int]:
    """The amount; and with separate columns for debits and credits, the `credit` to take off it."""
    if "amount" in roles.named:
        return {r: roles.require(table, r) for r in ("amount", "credit") if r in roles.named}
    if mixed := mixed_currencies(table):
        raise table.error(
            f"{mixed}. Convert them, or confirm with `amount` that they can be added as they are"
        )
    sides = Roles({"amount": (_DEBITS,), "credit": (_CREDITS,)}, roles.named)
    debits, credits = (sides.candidates(table.header, role) for role in sides.usual)
    others = set(roles.candidates(table.header, "amount")) - {*debits, *credits}
    if debits and credits and not others:
        return {role: sides.require(table, role) for role in sides.usual}
    if "credit" in roles.named:
        return {role: roles.require(table, role) for role in sides.usual}
    for at in credits:
        if others and any(map(is_amount, filled_values(table.columns[at]))):
            raise table.error(
                f'"{table.label(at)}" may hold credits. Name the amounts with `amount`, and add '
                "`credit` if a column is to be taken off them"
            )
    return {"amount": roles.require(table, "amount")}


def mixed_currencies(table: Table) -> str:
    """What a column of currencies shows, if it has several."""
    for at in columns_like(table, "(payment )?currency( code)?|ccy|moneda|moeda|wahrung"):
        kinds = sorted(
            {*map(str.upper, filled_values(table.columns[at]))} - {table.header[at].upper()}
        )
        if len(kinds) > 1:
            return f'"{table.header[at]}" says that some amounts are {kinds[0]} and some {kinds[1]}'
    return ""


def _parties(table: Table, roles: Roles) -> dict[str, int]:
    if "agent" in roles.named:
        if roles.named.keys() & {"payer", "payee"}:
            raise InputError("Give `agent` for a one-sided list, or `payer` and `payee`, not both.")
        return {"agent": roles.require(table, "agent")}
    found = {role: at for role in ("payer", "payee") if (at := roles.find(table, role)) is not None}
    names = " ".join(plain(table.header[at]) for at in found.values())
    if "payer" not in roles.named and re.match(
        r"[\d ]*(source|origin) [\d ]*(supplier|vendor)", names
    ):
        del found["payer"]  # Beside a supplier, that is the system or the fund, and no party.
    if len(found) == 2:
        return found
    if not found:
        return {"agent": roles.require(table, "agent")}
    [(role, column)] = found.items()
    rivals = Roles({"agent": AGENT[:2]}, {}).candidates(table.header, "agent")
    rivals = [at for at in rivals if at != column and len(filled_values(table.columns[at])) > 1]
    if rivals and role not in roles.named:
        both = f'"{table.label(rivals[0])}" or "{table.label(column)}"'
        raise table.error(
            f"the agent could be {both}. Choose with `agent`, or give `payer` and `payee`"
        )
    return {"agent": column}
