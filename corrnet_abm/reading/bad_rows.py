"""What becomes of rows that cannot be read."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from corrnet_abm.errors import InputError, counted


@dataclass
class BadRows:
    """Stops at the first bad row, or counts the bad rows if they may be skipped."""

    skip: bool
    rows: int = 0
    amount: float = 0.0
    unknown_amounts: int = 0
    first: str = field(default="", repr=False)

    def add(self, fault: Callable[[], str], amount: float) -> None:
        if not self.skip:
            raise InputError(f"{fault()} Correct it, or pass `skip_bad_rows=True`.")
        self.first = self.first or fault()
        self.rows += 1
        self.unknown_amounts += bool(np.isnan(amount))
        self.amount += 0.0 if np.isnan(amount) else float(amount)

    def notices(self) -> list[str]:
        if not self.rows:
            return []
        skipped = f"Skipped {counted(self.rows, 'bad row')}, holding {self.amount:,.2f}"
        if self.unknown_amounts:
            skipped += f" ({self.unknown_amounts:,} with no readable amount)"
        return [f"{skipped}. The first: {self.first}"]
