"""Whether a table is a panel, and what each of its columns is."""

import re
from collections.abc import Sequence
from itertools import compress, pairwise

import numpy as np

from corrnet_abm.compiled import Bools
from corrnet_abm.reading.cells.amounts import is_amount
from corrnet_abm.reading.cells.date_spellings import MONTHS, are_fiscal_years, date_unit
from corrnet_abm.reading.cells.text import filled_values, plain
from corrnet_abm.reading.roles import LEDGER, Roles, columns_like
from corrnet_abm.reading.table import Table
from corrnet_abm.reading.total_labels import mentions_total

_AGENTS = {"agent": (*LEDGER["agent"][:2], *LEDGER["payee"], *LEDGER["agent"])}
_NUMBERED = re.compile(r"(p|t|m|w|y|period|month|week|day|year|step)? ?\d+( \d+)?")
_YEAR = r"(?:(?:fy|cy|year) ?)?(?:19|20)\d\d|fy ?\d\d"
# By length in days: the headings of the periods that may be sums of shorter ones.
_LONG_PERIODS = {
    days: re.compile(rf"(({_YEAR}) ?)?({form})( ?({_YEAR}|\d\d))?")
    for days, form in {
        91: r"(q|qtr|quarter|trimestre|quartal) ?\d+|[1-4](st|nd|rd|th)? ?(q|t|qtr|quarter)",
        182: r"(h|half|semester|semestre) ?[12]|[12] ?h",
        365: rf"{_YEAR}|fy ?\d+|full year",
    }.items()
}
_IDENTIFIERS = r".*\b(id|code|no|nr|number|ref|reference|account|zip|postcode|phone|rank)|"


def _days_in(heading: str) -> int:
    """About how long the period is that a heading names: 1 if short or numbered, and 0 for none."""
    words, unit = plain(heading), date_unit(heading)
    if unit == "day":
        return 1
    if unit == "month" or words in MONTHS:
        return 30
    long = (days for days, form in _LONG_PERIODS.items() if form.fullmatch(words))
    return next(long, int(bool(_NUMBERED.fullmatch(words))))


def period_columns(header: Sequence[str]) -> list[int]:
    return [at for at, heading in enumerate(header) if _days_in(heading)]


def longer_periods(headings: Sequence[str]) -> Bools:
    """By heading: whether it names a longer period than others do, as Q1 does among months."""
    days = np.array([_days_in(heading) for heading in headings])
    if are_fiscal_years(list(compress(headings, days))):
        return np.zeros(len(days), bool)
    if len(days) > 1900:  # Among so many numbered periods, 2020 is not a year.
        days[list(map(str.isdecimal, headings))] = 1
    if (days == 1).sum() < 2 * (days == 30).sum():  # A spreadsheet may write a month as a day.
        days[days == 1] = 30
    return np.asarray(days > days[days > 0].min(initial=365))


def is_panel_header(row: Sequence[str], roles: Roles) -> bool:
    """Amounts look like numbered periods, so numbers must count up, or follow a known heading."""
    row = [cell.strip() for cell in row[:20]]
    periods = [row[at] for at in period_columns(row)]
    if len(periods) < 2:
        return False
    counts_up = all(map(str.isdecimal, periods)) and all(
        int(later) == int(earlier) + 1 for earlier, later in pairwise(periods)
    )
    are_words = not any(map(is_amount, periods)) and 2 * len(periods) > sum(map(bool, row))
    return counts_up or are_words or bool(Roles(_AGENTS, roles.named).candidates(row, "agent"))


def agent_column(table: Table, roles: Roles) -> int | None:
    """The column of agents if the table is a panel, and None if it is not."""
    periods = period_columns(table.header)
    if not periods or roles.named.keys() - {"agent"} or roles.candidates(table.header, "date"):
        return None
    headed = {
        at for at, name in enumerate(table.header) if not mentions_total(name) and (name or not at)
    }
    others = sorted(headed - set(periods))
    if len(others) == 1 and not roles.named:
        is_named = len(periods) > 1 and others == Roles(_AGENTS, {}).candidates(
            table.header, "agent"
        )
        return (
            others[0] if others[0] < periods[0] or is_named or not table.header_is_a_row else None
        )
    is_panel = len(periods) > 1 and (len(periods) >= len(others) > 0 or bool(roles.named))
    return Roles(_AGENTS, roles.named).require(table, "agent") if is_panel else None


def money_columns(table: Table, agent: int) -> tuple[list[int], list[int]]:
    """The columns that hold money, periods or not; and the others that hold anything."""
    periods = set(period_columns(table.header)) - {agent}
    identifiers = {at for at in columns_like(table, _IDENTIFIERS) if table.header[at] or not at}
    money, others = list(periods), list[int]()
    for at in sorted(set(range(len(table.header))) - periods - {agent}):
        if values := filled_values(table.columns[at]):
            is_money = at not in identifiers and any(map(is_amount, values))
            (money if is_money else others).append(at)
    return sorted(money), others
