"""What the user has said about how to read a ledger's cells."""

from dataclasses import dataclass

from corrnet_abm.reading.bad_rows import BadRows
from corrnet_abm.reading.totals import Answers


@dataclass(frozen=True)
class Options:
    period: str | None
    date_format: str | None
    decimal: str | None
    find_direction: bool  # whether to look for a column that tells debits from credits
    totals: Answers
    bad_rows: BadRows
