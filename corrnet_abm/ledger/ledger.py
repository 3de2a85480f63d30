"""All that a detector may see: payments, with nothing that tells the truth."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_PANEL_CELLS = 250_000_000
DUST = 4e-15  # a sum below this share of all that a person moved is rounding, and counts as zero
# The Parquet metadata key under which a run's ledger states its number of periods.
RUN_PERIODS_KEY = b"corrnet.periods"


class OneSidedError(InputError):
    """A method needs both parties, and the ledger names one."""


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
    date: NDArray[np.datetime64] | None = None  # by payment: its day, where days are known
    # Looks up payments in the files that they were read from. Use it through `source_rows`.
    source: Callable[[Ints], pd.DataFrame] | None = field(default=None, repr=False)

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
    def is_panel(self) -> bool:
        """Whether it was read from a table of sums by period, and not from single payments."""
        return self.reading is not None and "amount" not in self.reading.columns

    @property
    def total(self) -> float:
        return float(self.amount.sum())

    def payments(self) -> pd.DataFrame:
        """A row per payment: period, payer, payee, amount; or period, agent, amount."""
        parties = {"agent": self.agents[self.payee]}
        if self.payer is not None:
            parties = {"payer": self.agents[self.payer], "payee": parties["agent"]}
        return pd.DataFrame({"period": self.periods[self.period], **parties, "amount": self.amount})

    def with_notices(self, *notices: str) -> "Ledger":
        """A ledger that was read from files, with more to say about how it was read."""
        assert self.reading
        return replace(self, reading=replace(self.reading, notices=self.reading.notices + notices))

    def source_rows(self, positions: ArrayLike) -> pd.DataFrame:
        """The rows behind the payments at these positions, which index the result.

        `file` names the file and any sheet, and `row` is the number that a spreadsheet shows. The
        file's own columns follow, as text. A simulated ledger gives no columns.
        """
        index = pd.RangeIndex(len(self.amount), name="payment").take(np.asarray(positions, int))
        if self.source is None:
            return pd.DataFrame(index=index)
        return self.source(index.to_numpy()).set_axis(index)

    def panel(self, people: Iterable[Any] | None = None, gross: bool = False) -> pd.DataFrame:
        """People by periods: what each received less what they paid, or both added if `gross`.

        With `people`, only those of them that the ledger has.
        """
        shown = ~self.is_institution if people is None else self.agents.isin(list(people))
        shape = (int(shown.sum()), len(self.periods))
        if shape[0] * shape[1] > MAX_PANEL_CELLS:
            raise InputError(
                f"{shape[0]:,} agents by {shape[1]:,} periods is past the limit of "
                f"{MAX_PANEL_CELLS:,} cells. Use a longer `period`."
            )
        row, cells, flow = (
            np.where(shown, np.cumsum(shown) - 1, -1),
            np.zeros(shape),
            np.zeros(shape[0]),
        )
        amount = np.abs(self.amount) if gross else self.amount
        _post(cells, flow, row, self.payee, self.period, amount)
        if self.payer is not None:
            _post(cells, flow, row, self.payer, self.period, amount if gross else -amount)
        _sweep_dust(cells, flow)
        index = self.agents[shown].rename("agent")
        return pd.DataFrame(cells, index, self.periods.rename("period"), copy=False)

    def sparse_panel(self) -> "csr_array":
        """The cells of `panel()` that are not zero, at any number of people and periods."""
        from scipy.sparse import csr_array

        def sums(agent: Ints) -> csr_array:
            shape = (len(self.agents), len(self.periods))
            return csr_array((self.amount, (agent, self.period)), shape)

        net = sums(self.payee) if self.payer is None else sums(self.payee) - sums(self.payer)
        cells = net[~self.is_institution]
        flow = np.repeat(self.by_person(np.abs(self.amount)), np.diff(cells.indptr))
        cells.data[np.abs(cells.data) < DUST * flow] = 0
        cells.eliminate_zeros()
        return cells

    @property
    def usual_sign(self) -> int:
        """-1 where most amounts are negative: some files write what is paid out that way."""
        return -1 if np.sign(self.amount).sum() < 0 else 1

    def by_person(self, weights: Floats | None = None) -> Floats:
        """For each of `people`: the sum of `weights` over their payments, or their number."""
        sides = [self.payee] if self.payer is None else [self.payee, self.payer]
        sums = [np.bincount(side, weights, len(self.agents)) for side in sides]
        return np.asarray(np.sum(sums, axis=0), float)[~self.is_institution]

    def pairs(self, needed_by: str) -> tuple[Ints, Ints]:
        """The payers and the payees, for a method that cannot do without both."""
        if self.payer is None:
            raise OneSidedError(
                f"{needed_by} needs to know who paid whom, and this ledger names one side only. "
                "If the file has both, name them with `payer` and `payee`."
            )
        return self.payer, self.payee


@kernel
def _post(
    cells: Floats, flow: Floats, row: Ints, agent: Ints, period: Ints, amount: Floats
) -> None:
    for payment in range(len(amount)):
        person = row[agent[payment]]
        if person >= 0:
            cells[person, period[payment]] += amount[payment]
            flow[person] += abs(amount[payment])


@kernel
def _sweep_dust(cells: Floats, flow: Floats) -> None:
    """Sums that cancel must leave exactly zero, which means missing, in any order of rows."""
    for person in range(len(cells)):
        for period in range(cells.shape[1]):
            if abs(cells[person, period]) < DUST * flow[person]:
                cells[person, period] = 0.0
