"""What a tab asks of its worker, and what it has to show. Both are immutable."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from corrnet_abm.dashboard.filing import Attempt, Filing
from corrnet_abm.dashboard.settings import Settings


@dataclass(frozen=True)
class Request:
    settings: Settings
    playing: bool = False
    # On its way to `settings.period`, the run stops once this many scandals have been proposed.
    stop_at: float = math.inf
    filing: Filing = field(default_factory=Filing)
    case: str = ""  # the agent of the user's ledger whose case file is open

    @property
    def subject(self) -> tuple[object, ...]:
        """What is being looked at, whatever the period."""
        return replace(self.settings, period=0), self.filing, self.case


@dataclass(frozen=True)
class Snapshot:
    """The worker's results so far. Text is HTML."""

    period: int = 0
    proposals: int = 0
    has_ended: bool = False
    has_more_scandals: bool = True
    convictions: int = 0
    frame: Mapping[str, Any] = field(default_factory=dict)  # what canvas.js draws
    picks: tuple[int, ...] = ()
    summary: str = ""  # the top of the panel
    details: str = ""  # the rest of the panel, which takes longer
    sheet: str = ""  # the body of Compare or Your ledger
    attempt: Attempt | None = None  # at reading the user's files

    def kept_for(self, old: Request, new: Request) -> "Snapshot":
        """Less whatever would be untrue of a new request."""
        before, after = old.settings, new.settings
        if old.subject == new.subject:
            return self
        attempt = self.attempt if old.filing.files == new.filing.files else None
        if before.run != after.run:
            return Snapshot(attempt=attempt)
        frame = self.frame if before.truth == after.truth else {}
        return replace(
            self, frame=frame, picks=(), summary="", details="", sheet="", attempt=attempt
        )


class Download(NamedTuple):
    name: str
    data: bytes


# Work, cut into pieces. Each gives new values for fields of the snapshot, and after each the rest
# may be dropped.
type Job = Iterator[dict[str, Any]]
