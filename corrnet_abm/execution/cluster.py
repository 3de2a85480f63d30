"""A Dask cluster as a place to run."""

import logging
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from corrnet_abm.errors import InputError

SCHEDULER_PATIENCE = 15  # seconds to wait for its answer
WORKER_PATIENCE = 30  # seconds for which work may wait with no worker to take it


@contextmanager
def open_cluster(address: str) -> Iterator[tuple[Callable[..., Future[Any]], Callable[[], int]]]:
    """Yield one function that submits a call, and one that counts the workers."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            '`cluster` needs Dask. In the checkout: pip install ".[cluster]"'
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=SCHEDULER_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    last_seen = time.monotonic()

    def workers() -> int:
        """At least 1, since an adaptive cluster starts workers only once it has work."""
        nonlocal last_seen
        if client.status == "running":
            with suppress(OSError):
                if threads := sum(client.nthreads().values()):
                    last_seen = time.monotonic()
                    return int(threads)
            if time.monotonic() < last_seen + WORKER_PATIENCE:
                return 1
        problem = "has no workers" if client.status == "running" else "has stopped answering"
        raise InputError(f"The Dask scheduler at {address} {problem}. Mend that, and run again.")

    def corrnet_batch(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """Dask gives a dead worker's call to other workers, which it may kill too. It runs once.

        This function is nested so that it travels whole, to workers that may lack this package.
        """
        from distributed import Event

        begun = Event(name)
        try:
            if begun.is_set():
                raise ChildProcessError
            begun.set()
            return function(*arguments)
        finally:
            begun.clear()

    with client:
        # If calls were pure, Dask would take a retry for the call that failed, and not run it.
        executor = client.get_executor(pure=False)
        yield lambda *call: executor.submit(corrnet_batch, uuid.uuid4().hex, *call), workers
