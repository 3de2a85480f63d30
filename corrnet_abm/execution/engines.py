"""Where batches of runs are carried out: here, in local processes, or on a Dask cluster."""

import logging
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from corrnet_abm.errors import InputError

CLUSTER_PATIENCE = 15  # seconds to wait for a scheduler, and for a first or a new worker
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}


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
    jobs: int | None, cluster: str | None, executor: Executor | None
) -> Iterator[Engine]:
    """Local processes start at the first submission, so an unused engine costs nothing."""
    if cluster:
        with _cluster(cluster) as engine:
            yield engine
    elif executor:
        yield _borrowed(executor, jobs or getattr(executor, "_max_workers", None) or cores())
    elif jobs == 1:
        yield HERE
    else:
        with _local(jobs) as engine:
            yield engine


def _borrowed(executor: Executor, workers: int) -> Engine:
    def submit(*call: Any) -> Future[Any]:
        try:
            return executor.submit(*call)
        except (BrokenExecutor, RuntimeError) as error:
            raise InputError(f"The executor takes no more work: {error}") from None

    return Engine(submit, lambda: workers)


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
def _local(jobs: int | None) -> Iterator[Engine]:
    pools: set[Any] = set()
    count = cache(lambda: jobs or cores())

    def submit(*call: Any) -> Future[Any]:
        import loky

        warnings.filterwarnings("ignore", "A worker stopped")  # It is replaced, and nothing lost.
        # This replaces a pool that has lost a worker. Idle workers leave after the timeout, so
        # they serve the next study and yet do not outlive a killed parent.
        pool = loky.get_reusable_executor(
            count(), timeout=10, initializer=_leave_interrupts_to_parent, env=_ONE_THREAD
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


@contextmanager
def _cluster(address: str) -> Iterator[Engine]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '`cluster` needs Dask. In the checkout: pip install ".[cluster]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None

    def workers() -> int:
        deadline = time.monotonic() + CLUSTER_PATIENCE
        while client.status == "running" and time.monotonic() < deadline:
            with suppress(OSError):
                if threads := sum(client.nthreads().values()):
                    return int(threads)
            time.sleep(0.2)
        problem = "has no workers" if client.status == "running" else "has stopped answering"
        raise InputError(f"The Dask scheduler at {address} {problem}. Mend that, and run again.")

    with client:
        # Dask would otherwise take a retry for the call that failed, and not run it.
        yield Engine(_borrowed(client.get_executor(pure=False), 1).submit, workers)
