"""Where batches of runs are carried out: here, in local processes, or on a Dask cluster."""

import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

from corrnet_abm.errors import InputError, remark
from corrnet_abm.execution.cluster import open_cluster

_WORKER_ENVIRONMENT = {
    **{f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")},
    # loky restarts a worker that grows by this much. One honest run can pass its default of 300 MB.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",
}


@dataclass(frozen=True)
class Engine:
    submit: Callable[..., Future[Any]]
    workers: Callable[[], int]  # raises InputError once there is no hope of any


def _run_now(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_result(function(*arguments))
    return future


HERE = Engine(_run_now, lambda: 1)


def cores() -> int:
    import loky

    return int(loky.cpu_count())


@contextmanager
def open_engine(
    jobs: int | None, cluster: str | None, executor: Executor | None, most_jobs: int
) -> Iterator[Engine]:
    """Local processes start at the first submission, so an unused engine costs nothing."""
    if jobs and jobs > most_jobs and not executor:
        remark(f"Using {most_jobs} of the {jobs} jobs, since memory holds no more runs at once.")
    if cluster:
        with open_cluster(cluster) as (submit, workers):
            yield _borrowed(submit, workers)
    elif executor:
        count = jobs or cores()
        yield _borrowed(executor.submit, lambda: count)
    elif 1 in (jobs, most_jobs):
        yield HERE
    else:
        with _local(jobs, most_jobs) as engine:
            yield engine


def _borrowed(send: Callable[..., Future[Any]], workers: Callable[[], int]) -> Engine:
    def submit(*call: Any) -> Future[Any]:
        try:
            return send(*call)
        except (BrokenExecutor, RuntimeError) as error:
            raise InputError(f"The executor takes no more work: {error}") from None

    return Engine(submit, workers)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Processes that start meanwhile inherit this, so Ctrl-C cannot catch them as they import."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def _local(jobs: int | None, most_jobs: int) -> Iterator[Engine]:
    pools: set[Any] = set()
    count = cache(lambda: min(jobs or cores(), most_jobs))

    def submit(*call: Any) -> Future[Any]:
        import loky

        # Such a worker is replaced, and nothing is lost.
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted)")
        # This replaces a pool that has lost a worker. Idle workers leave after the timeout, so
        # they serve the next study and yet do not outlive a killed parent.
        pool = loky.get_reusable_executor(
            count(), timeout=10, initializer=_leave_interrupts_to_parent, env=_WORKER_ENVIRONMENT
        )
        is_new = pool not in pools and threading.current_thread() is threading.main_thread()
        pools.add(pool)
        try:
            with _interrupts_ignored() if is_new else nullcontext():
                return pool.submit(*call)  # type: ignore[no-any-return]
        except BrokenExecutor:
            return submit(*call)

    try:
        yield Engine(submit, count)
    except BaseException:
        for pool in pools:
            pool.shutdown(kill_workers=True)
        raise
