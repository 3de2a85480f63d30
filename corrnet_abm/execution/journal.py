"""The rows of a sweep, kept as they come."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from corrnet_abm.errors import InputError
from corrnet_abm.execution.queue import Outcome, Row, Task


class Journal:
    """A batch is stored whole or not at all, whatever ends the process."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add(self, outcomes: Iterable[Outcome]) -> None:
        rows = [(*task, json.dumps(row)) for task, row, _ in outcomes if row is not None]
        with self._database:
            self._database.executemany("INSERT INTO runs VALUES (?, ?, ?)", rows)

    def tasks(self) -> set[Task]:
        return set(self._database.execute("SELECT point, replicate FROM runs"))

    def rows(self) -> Iterator[tuple[int, int, Row]]:
        for point, replicate, row in self._database.execute("SELECT * FROM runs ORDER BY 1, 2"):
            yield point, replicate, json.loads(row)


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    """Hold a journal against all other processes. Without a path it lives in memory."""
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=0)) as database:
            database.executescript("""
                PRAGMA locking_mode = EXCLUSIVE;
                BEGIN EXCLUSIVE;
                CREATE TABLE IF NOT EXISTS runs
                    (point, replicate, row, PRIMARY KEY (point, replicate));
                COMMIT;
            """)
            yield Journal(database)
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{path and path.parent} is in use by another sweep.") from None
        raise InputError(
            f"{path}: {error}. If the disk is full, make room and run the same command to resume."
        ) from None
