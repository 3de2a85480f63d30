"""The one runner of seeded replicates, which every study uses."""

import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypedDict, Unpack

import cloudpickle
from threadpoolctl import threadpool_limits

from corrnet_abm.errors import InputError
from corrnet_abm.experiments.engines import HERE, Engine, open_engine
from corrnet_abm.randomness import Process, process_key, subkey
from corrnet_abm.scenario import Scenario

MAX_RUNS = 5_000_000
MAX_JOBS = 256
ATTEMPTS = 3
BATCH_SECONDS = 0.3
# Starting processes takes a second or two. By default, work shorter than this stays where it is.
WORTH_PROCESSES_SECONDS = 5.0

type Row = Mapping[str, Any]
type Job = Callable[[Scenario, int], Row]  # of a scenario and a seed
type Task = tuple[int, int]  # a point and a replicate
type Progress = Callable[[int, int], None]  # of how much is done, and how much there is


class Resources(TypedDict, total=False):
    """Where a study runs. None of these changes its results."""

    jobs: int | None  # local processes; by default every core, if the work is worth it
    cluster: str | None  # the address of a Dask scheduler
    executor: Executor | None
    progress: Progress | None


class Outcome(NamedTuple):
    task: Task
    row: Row | None
    error: str = ""


def replicate_seed(seed: int, replicate: int) -> int:
    """Short enough for a spreadsheet to show whole."""
    return subkey(process_key(seed, Process.REPLICATE), replicate) >> 15


def require_feasible(points: int, replicates: int, resources: Resources) -> None:
    if stray := resources.keys() - Resources.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {stray.pop()!r}")
    jobs = resources.get("jobs")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs must be from 1 to {MAX_JOBS}, not {jobs}.")
    if resources.get("cluster") and (jobs or resources.get("executor")):
        raise InputError("A cluster decides its own number of jobs: give --cluster alone.")
    if replicates < 1:
        raise InputError(f"There must be at least 1 replicate, not {replicates}.")
    if points * replicates > MAX_RUNS:
        raise InputError(f"That makes {points * replicates:,} runs, and the limit is {MAX_RUNS:,}.")


def replicate(
    job: Job, points: Sequence[Scenario], replicates: int, seed: int, **resources: Unpack[Resources]
) -> list[list[Row]]:
    """Rows by point and replicate. A run that keeps failing stops the study."""
    require_feasible(len(points), replicates, resources)
    rows: list[list[Row]] = [[{}] * replicates for _ in points]
    tasks = [(point, number) for number in range(replicates) for point in range(len(points))]
    for outcomes in run_tasks(job, points, tasks, seed, **resources):
        for (point, number), row, error in outcomes:
            if row is None:
                run = f"{points[point].name} with seed {replicate_seed(seed, number)}"
                raise InputError(f"The run of {run} failed. {error}")
            rows[point][number] = row
    return rows


def run_tasks(
    job: Job,
    points: Sequence[Scenario],
    tasks: Sequence[Task],
    seed: int,
    **resources: Unpack[Resources],
) -> Iterator[list[Outcome]]:
    """Each task's final outcome, in batches and in no particular order."""
    where = resources.get("jobs"), resources.get("cluster"), resources.get("executor")
    progress = resources.get("progress") or (lambda done, total: None)
    queue, done = Queue(deque(tasks)), 0
    with open_engine(*where) as engine, threadpool_limits(1):
        flying: dict[Future[Any], list[Task]] = {}
        shipped: Job | bytes = job
        while queue or flying:
            here = engine is HERE or (not any(where) and shipped is job and not queue.is_long())
            if not here and shipped is job:
                shipped = _pack(job)
            for batch in queue.batches(HERE if here else engine, len(flying)):
                needed = {point: points[point] for point, _ in batch}
                submit = (HERE if here else engine).submit
                flying[submit(_run_batch, shipped, needed, batch, seed)] = batch
            for future in wait(flying, 2, FIRST_COMPLETED).done:
                outcomes = queue.settle(flying.pop(future), future)
                yield outcomes
                progress(done := done + len(outcomes), len(tasks))


@dataclass
class Queue:
    """What is left to run, cut into batches by the measured pace."""

    waiting: deque[Task]

    def __post_init__(self) -> None:
        # Batches that were lost with a worker. They run one at a time, to find any at fault.
        self._suspects: deque[list[Task]] = deque()
        self._on_trial: list[Task] | None = None
        self._failures: Counter[Task] = Counter()
        self._seconds, self._timed, self._first_seconds = 0.0, 0, 0.0

    def __bool__(self) -> bool:
        return bool(self.waiting or self._suspects)

    def is_long(self) -> bool:
        if not self._timed:
            return self._first_seconds > WORTH_PROCESSES_SECONDS and len(self.waiting) > 1
        expected = len(self.waiting) * self._seconds / self._timed
        return self._seconds > 0.1 and expected > WORTH_PROCESSES_SECONDS

    def batches(self, engine: Engine, flying: int) -> Iterator[list[Task]]:
        workers = engine.workers()
        if self._suspects or self._on_trial:
            if not flying:
                self._on_trial = self._suspects.popleft()
                yield self._on_trial
            return
        for _ in range((1 if engine is HERE else 2 * workers) - flying):
            by_pace = int(BATCH_SECONDS * self._timed / self._seconds) if self._timed else 1
            share = len(self.waiting) // (1 if engine is HERE else 2 * workers)
            size = max(min(by_pace, 4 * self._timed, share), 1)
            if self.waiting:
                yield [self.waiting.popleft() for _ in range(size)]

    def settle(self, batch: list[Task], future: Future[Any]) -> list[Outcome]:
        """Queue again what deserves another try, and return the rest."""
        alone, self._on_trial = batch is self._on_trial, None
        try:
            outcomes, seconds = future.result()
            self._time(len(batch), seconds)
        except (Exception, CancelledError) as error:
            if not alone or len(batch) > 1:
                half = (len(batch) + 1) // 2 if alone else len(batch)
                self._suspects.extend(filter(None, (batch[:half], batch[half:])))
                return []
            outcomes = [Outcome(batch[0], None, f"Its worker was lost ({type(error).__name__}).")]
        self._failures.update(each.task for each in outcomes if each.row is None)
        again = {each.task for each in outcomes if each.row is None}
        again = {task for task in again if self._failures[task] < ATTEMPTS}
        if alone:
            self._suspects.extend([task] for task in again)
        else:
            self.waiting.extendleft(again)
        return [each for each in outcomes if each.task not in again]

    def _time(self, runs: int, seconds: float) -> None:
        if not self._first_seconds:  # The first run also pays for imports.
            self._first_seconds = seconds
        else:
            self._seconds, self._timed = self._seconds + seconds, self._timed + runs


def _pack(job: Job) -> bytes:
    """Modules from the working folder travel whole, since workers may not have those files."""
    local = [
        module
        for name, module in list(sys.modules.items())
        if name != "__main__" and name == getattr(module, "__name__", "")
        if Path(vars(module).get("__file__") or "/").parent == Path.cwd()
    ]
    for module in local:
        cloudpickle.register_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(job))
    except Exception as error:
        raise InputError(f"The work cannot go to other processes ({error}). Use one job.") from None
    finally:
        for module in local:
            cloudpickle.unregister_pickle_by_value(module)


def _run_batch(
    job: Job | bytes, points: Mapping[int, Scenario], batch: list[Task], seed: int
) -> tuple[list[Outcome], float]:
    try:
        function = cloudpickle.loads(job) if isinstance(job, bytes) else job
    except Exception as error:
        return [Outcome(task, None, f"A worker cannot load it: {error}") for task in batch], 1e-3
    outcomes, started = [], time.perf_counter()
    # One thread each keeps workers off each other's cores, and sums in one order everywhere.
    with threadpool_limits(1) if isinstance(job, bytes) else nullcontext():
        for task in batch:
            try:
                row = function(points[task[0]], replicate_seed(seed, task[1]))
                outcomes.append(Outcome(task, row))
            except Exception as error:
                outcomes.append(Outcome(task, None, f"{type(error).__name__}: {error}"))
    return outcomes, time.perf_counter() - started
