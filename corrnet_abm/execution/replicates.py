"""The one runner of seeded replicates, which every study uses."""

import math
import os
import platform
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import nullcontext
from functools import partial
from typing import Any, TypedDict, Unpack

import cloudpickle
from threadpoolctl import threadpool_limits

from corrnet_abm.errors import InputError
from corrnet_abm.execution.engines import HERE, open_engine
from corrnet_abm.execution.queue import Outcome, Queue, Row, Task
from corrnet_abm.execution.shipping import Parcel, pack
from corrnet_abm.randomness import Process, process_key, subkey

MAX_RUNS = 5_000_000
MAX_JOBS = 256

type Job[Point] = Callable[[Point, int], Row]  # of a point, which is any object, and a seed
type Progress = Callable[[int, int], None]  # of how much is done, and how much there is


class Resources(TypedDict, total=False):
    """Where a study runs. None of these changes its results."""

    jobs: int | None  # local processes; by default every core, if the work is worth it
    cluster: str | None  # the address of a Dask scheduler
    executor: Executor | None
    progress: Progress | None
    most_jobs: int  # how many runs this machine's memory holds at once; a study works it out


def replicate_seed(seed: int, replicate: int) -> int:
    """Short enough for a spreadsheet to show whole."""
    return subkey(process_key(seed, Process.REPLICATE), replicate) >> 15


def in_stages(resources: Resources, count: int) -> Iterator[Resources]:
    """The resources for each stage of a study, whose progress adds up to one bar."""

    def report(stage: int, done: int, total: int) -> None:
        if progress := resources.get("progress"):
            progress(100 * stage + 100 * done // total, 100 * count)

    for stage in range(count):
        yield resources | {"progress": partial(report, stage)}


def require_feasible(points: int, replicates: int, resources: Resources) -> None:
    if stray := resources.keys() - Resources.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {stray.pop()!r}")
    jobs = resources.get("jobs")
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"`jobs` must be from 1 to {MAX_JOBS}, not {jobs}.")
    if resources.get("cluster") and (jobs or resources.get("executor")):
        raise InputError("A cluster decides its own number of jobs: give `cluster` alone.")
    if replicates < 1:
        raise InputError(f"There must be at least 1 replicate, not {replicates}.")
    if points * replicates > MAX_RUNS:
        raise InputError(f"That makes {points * replicates:,} runs, and the limit is {MAX_RUNS:,}.")


def replicate[Point](
    job: Job[Point],
    points: Sequence[Point],
    replicates: int,
    seed: int,
    **resources: Unpack[Resources],
) -> list[list[Row]]:
    """Rows by point and replicate. A run that keeps failing stops the study."""
    require_feasible(len(points), replicates, resources)
    rows: list[list[Row]] = [[{}] * replicates for _ in points]
    tasks = [(point, number) for number in range(replicates) for point in range(len(points))]
    for outcomes in run_tasks(job, points, tasks, seed, **resources):
        for (point, number), row, error in outcomes:
            if row is None:
                name = getattr(points[point], "name", f"point {point}")
                run = f"{name} with seed {replicate_seed(seed, number)}"
                raise InputError(f"The run of {run} failed. {error}")
            rows[point][number] = row
    return rows


def run_tasks[Point](
    job: Job[Point],
    points: Sequence[Point],
    tasks: Sequence[Task],
    seed: int,
    **resources: Unpack[Resources],
) -> Iterator[list[Outcome]]:
    """Each task's final outcome, in batches and in no particular order."""
    where = resources.get("jobs"), resources.get("cluster"), resources.get("executor")
    progress = resources.get("progress") or (lambda done, total: None)
    queue, done, packed = Queue(tasks), 0, None
    flying: dict[Future[Any], list[Task]] = {}
    with open_engine(*where, resources.get("most_jobs", MAX_JOBS)) as engine, threadpool_limits(1):
        while queue or flying:
            # Unless told where to run, start here, and move once the work proves long.
            if packed is None and engine is not HERE and (any(where) or queue.is_long()):
                packed = pack(job)
            submit, room = (engine.submit, 2 * engine.workers()) if packed else (HERE.submit, 1)
            for batch in queue.batches(room, len(flying)):
                needed = {point: points[point] for point, _ in batch}
                call = partial(_run_batch, packed or job, needed, batch, seed, _process())
                flying[submit(Parcel(call) if packed else call)] = batch
            for future in wait(flying, 2, FIRST_COMPLETED).done:
                outcomes = queue.settle(flying.pop(future), future)
                yield outcomes
                progress(done := done + len(outcomes), len(tasks))


def first_difference[Point](
    job: Job[Point],
    points: Sequence[Point],
    stored: Mapping[Task, Row],
    seed: int,
    **resources: Unpack[Resources],
) -> str | None:
    """Run stored rows of numbers again, and describe the first that comes out differently."""
    for outcomes in run_tasks(job, points, list(stored), seed, **resources):
        for task, row, error in outcomes:
            if row is None:
                return f"a run now fails with {error}"
            for name in {**stored[task], **row}:
                old, new = stored[task].get(name, math.nan), row.get(name, math.nan)
                # Another processor may round the last digits differently.
                if not (math.isclose(old, new) or (math.isnan(old) and math.isnan(new))):
                    return f"{name} was {old:.10g}, and is now {new:.10g}"
    return None


def _process() -> tuple[str, int]:
    return platform.node(), os.getpid()


def _run_batch[Point](
    job: Job[Point] | bytes,
    points: Mapping[int, Point],
    batch: list[Task],
    seed: int,
    sender: tuple[str, int],
) -> tuple[list[Outcome], float]:
    try:
        function = cloudpickle.loads(job) if isinstance(job, bytes) else job
    except Exception as error:
        return [Outcome(task, None, f"A worker cannot load it: {error}") for task in batch], 1e-3
    outcomes, started = [], time.perf_counter()
    # One thread each keeps workers off each other's cores, and sums in one order everywhere.
    # The sender has set that limit in its own process.
    with nullcontext() if sender == _process() else threadpool_limits(1):
        for task in batch:
            try:
                row = function(points[task[0]], replicate_seed(seed, task[1]))
                outcomes.append(Outcome(task, row))
            except Exception as error:
                outcomes.append(Outcome(task, None, f"{type(error).__name__}: {error}"))
    return outcomes, time.perf_counter() - started
