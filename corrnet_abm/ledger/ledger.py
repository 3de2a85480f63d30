"""All that a detector may see: payments, with nothing that tells the truth."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.errors import InputError

MAX_PANEL_CELLS = 250_000_000
# The Parquet metadata key under which a run's ledger states its number of periods.
RUN_PERIODS_KEY = b"corrnet.periods"


@dataclass(frozen=True)
class Reading:
    """How a ledger was read from a user's files."""

    files: tuple[str, ...]
    rows: int
    columns: dict[str, str]  # by role: the column that filled it
    period: str  # day, week, month, quarter or year; "period" where the file numbers them
    first: str
    last: str
    flagged_only: bool = False
    skipped_rows: int = 0
    skipped_amount: float = 0.0
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Ledger:
    """Payments, as positions in `periods` and `agents`. A one-sided list has no `payer`."""

    agents: pd.Index
    periods: pd.Index
    period: Ints
    payer: Ints | None
    payee: Ints
    amount: Floats
    is_institution: Bools  # by agent: left out of panels and rankings
    reading: Reading | None = field(default=None, repr=False)

    def __repr__(self) -> str:
        return (
            f"<Ledger: {len(self.amount):,} payments, {len(self.people):,} agents, "
            f"{len(self.periods):,} periods, total {self.total:,.2f}>"
        )

    @cached_property
    def people(self) -> pd.Index:
        """The agents that get ranked."""
        return self.agents[~self.is_institution].rename("agent")

    @property
    def total(self) -> float:
        return float(self.amount.sum())

    def only(self, people: Iterable[Any]) -> "Ledger":
        """The same payments, with everyone but `people` left out of panels and rankings."""
        return replace(self, is_institution=~self.agents.isin(list(people)))

    def payments(self) -> pd.DataFrame:
        """A row per payment: period, payer, payee, amount; or period, agent, amount."""
        parties = {"agent": self.agents[self.payee]}
        if self.payer is not None:
            parties = {"payer": self.agents[self.payer], "payee": parties["agent"]}
        return pd.DataFrame({"period": self.periods[self.period], **parties, "amount": self.amount})

    def panel(self, gross: bool = False) -> pd.DataFrame:
        """People by periods: what each received less what they paid, or both added if `gross`."""
        shape = (len(self.people), len(self.periods))
        if shape[0] * shape[1] > MAX_PANEL_CELLS:
            raise InputError(
                f"{shape[0]:,} agents by {shape[1]:,} periods is past the limit of "
                f"{MAX_PANEL_CELLS:,} cells. Use a longer --period."
            )
        row = np.where(self.is_institution, -1, np.cumsum(~self.is_institution) - 1)
        cells = np.zeros(shape)
        amount = np.abs(self.amount) if gross else self.amount
        _post(cells, row, self.payee, self.period, amount, 1.0)
        if self.payer is not None:
            _post(cells, row, self.payer, self.period, amount, 1.0 if gross else -1.0)
        return pd.DataFrame(cells, self.people, self.periods.rename("period"), copy=False)

    def by_person(self, weights: Floats | None = None) -> Floats:
        """For each of `people`: the sum of `weights` over their payments, or their number."""
        sides = [self.payee] if self.payer is None else [self.payee, self.payer]
        sums = [np.bincount(side, weights, len(self.agents)) for side in sides]
        return np.asarray(sums, float).sum(axis=0)[~self.is_institution]

    def pairs(self, needed_by: str) -> tuple[Ints, Ints]:
        """The payers and the payees, for a method that cannot do without both."""
        if self.payer is None:
            raise InputError(
                f"{needed_by} needs to know who paid whom, and this ledger names one side only. "
                "Name both with --payer and --payee, or use another --method."
            )
        return self.payer, self.payee


@kernel
def _post(cells: Floats, row: Ints, agent: Ints, period: Ints, amount: Floats, sign: float) -> None:
    for payment in range(len(amount)):
        person = row[agent[payment]]
        if person >= 0:
            total = cells[person, period[payment]] + sign * amount[payment]
            # Sums that cancel must leave exactly zero, which means missing, not rounding dust.
            cancels = abs(total) < 1e-11 * abs(amount[payment])
            cells[person, period[payment]] = 0.0 if cancels else total
