"""The rows of a sweep, kept as they come."""

import json
import shutil
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from corrnet_abm.errors import InputError
from corrnet_abm.execution.queue import Row, Task

PATIENCE = 60  # seconds for which a reader and the writer wait for each other
_TABLE = "CREATE TABLE IF NOT EXISTS runs (point, replicate, row, PRIMARY KEY (point, replicate))"


@contextmanager
def open_journal(path: Path) -> Iterator[Callable[[Mapping[Task, Row]], None]]:
    """Yield a function that adds rows: all of them or none, whatever ends the process."""

    def add(rows: Mapping[Task, Row]) -> None:
        records = ((*task, json.dumps(row)) for task, row in rows.items())
        with database:
            database.executemany("INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", records)

    try:
        with closing(sqlite3.connect(path, timeout=PATIENCE)) as database:
            database.execute(_TABLE)
            yield add
    except sqlite3.Error as error:
        raise InputError(
            f"{path}: {error}. If the disk is full, make room and run the same command to resume."
        ) from None


def read_journal(path: Path) -> dict[Task, Row]:
    """The rows so far. This writes nothing to the journal's folder."""
    if not path.exists():
        return {}
    try:
        return _rows(path, "ro")
    except sqlite3.Error as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
            raise InputError(f"{path} cannot be read: {error}.") from None
    # A killed process left a batch half written. SQLite undoes that, here in a copy.
    with tempfile.TemporaryDirectory() as scratch:
        for name in (path.name, f"{path.name}-journal"):
            shutil.copyfile(path.with_name(name), Path(scratch, name))
        return _rows(Path(scratch, path.name), "rw")


def _rows(path: Path, mode: str) -> dict[Task, Row]:
    address = f"{path.resolve().as_uri()}?mode={mode}"
    with closing(sqlite3.connect(address, timeout=PATIENCE, uri=True)) as database:
        if not database.execute("SELECT name FROM sqlite_master").fetchall():
            return {}
        records = database.execute("SELECT * FROM runs")
        return {(point, replicate): json.loads(row) for point, replicate, row in records}
