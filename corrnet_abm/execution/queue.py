"""What is left to run: cut into batches by the measured pace, and queued again after a failure."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass
from typing import Any, NamedTuple

from corrnet_abm.errors import InputError

ATTEMPTS = 3
BATCH_SECONDS = 0.3
# Starting processes takes a second or two. By default, work shorter than this stays where it is.
WORTH_PROCESSES_SECONDS = 5.0

type Row = Mapping[str, Any]
type Task = tuple[int, int]  # a point and a replicate


class Outcome(NamedTuple):
    task: Task
    row: Row | None
    error: str = ""


@dataclass
class Pace:
    """The first batch also pays for imports, so it is kept apart."""

    first_seconds: float = 0.0
    seconds: float = 0.0
    runs: int = 0

    def add(self, runs: int, seconds: float) -> None:
        if self.first_seconds:
            self.seconds, self.runs = self.seconds + seconds, self.runs + runs
        else:
            self.first_seconds = seconds

    def batch_size(self) -> int:
        return min(int(BATCH_SECONDS * self.runs / self.seconds), 4 * self.runs) if self.runs else 1

    def is_long(self, runs: int) -> bool:
        if not self.runs:
            return self.first_seconds > WORTH_PROCESSES_SECONDS and runs > 1
        return self.seconds > 0.1 and runs * self.seconds / self.runs > WORTH_PROCESSES_SECONDS


class Queue:
    def __init__(self, tasks: Iterable[Task]) -> None:
        self._waiting, self._pace = deque(tasks), Pace()
        # The tasks of batches that were lost with a worker. They run again one at a time, and one
        # that then loses its worker is given up. So a fatal task costs two workers in all.
        self._suspects: deque[Task] = deque()
        self._on_trial: list[Task] | None = None
        self._failures: Counter[Task] = Counter()

    def __bool__(self) -> bool:
        return bool(self._waiting or self._suspects)

    def is_long(self) -> bool:
        return self._pace.is_long(len(self._waiting))

    def batches(self, room: int, flying: int) -> Iterator[list[Task]]:
        """The batches to start, when `flying` are under way and there is `room` for so many."""
        if self._suspects or self._on_trial:
            if not flying:
                self._on_trial = [self._suspects.popleft()]
                yield self._on_trial
            return
        for _ in range(min(room - flying, len(self._waiting))):
            size = max(min(self._pace.batch_size(), len(self._waiting) // room), 1)
            yield [self._waiting.popleft() for _ in range(size)]

    def settle(self, batch: list[Task], future: Future[Any]) -> list[Outcome]:
        """Queue again what deserves another try, and return the rest."""
        alone, self._on_trial = batch is self._on_trial, None
        try:
            answer = future.result()
        except (Exception, CancelledError):
            if alone:
                return [Outcome(batch[0], None, "Its worker was lost, twice.")]
            self._suspects.extend(batch)
            return []
        if isinstance(answer, str):
            raise InputError(f"{answer} Install the same release on every worker.")
        outcomes, seconds = answer
        self._pace.add(len(batch), seconds)
        failed = [each.task for each in outcomes if each.row is None]
        self._failures.update(failed)
        again = {task for task in failed if self._failures[task] < ATTEMPTS}
        if alone:
            self._suspects.extend(again)
        else:
            self._waiting.extendleft(again)
        return [each for each in outcomes if each.task not in again]
