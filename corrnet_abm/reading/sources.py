"""From a file of any supported kind, an upload or a DataFrame, to tables."""

import csv
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.reading.formats.delimited import read_delimited
from corrnet_abm.reading.formats.typed import read_frame, read_parquet
from corrnet_abm.reading.formats.workbooks import read_workbook
from corrnet_abm.reading.table import MAX_ROWS, Search, Table

MAX_FILE_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Upload:
    """A file that is in memory. Its name gives its kind, and stands for it in messages."""

    name: str
    data: bytes = field(repr=False)


type Source = str | Path | pd.DataFrame


def read_tables(sources: Sequence[Source | Upload], search: Search) -> list[Table]:
    """The table in each source, or the worksheets that `search` names. No file may come twice."""
    tables: list[Table] = []
    seen: dict[bytes, str] = {}
    rows = 0
    for source in sources:
        if isinstance(source, pd.DataFrame):
            found = [read_frame(source)]
        else:
            file = _load(source)
            found = _parse(file, search)
            if len(sources) > 1 and any(map(len, found)):
                _require_new(file, seen)
        tables += found
        rows += sum(map(len, found))
        require_at_most(MAX_ROWS, rows, "rows", "The input")
    return tables


def _load(source: str | Path | Upload) -> Upload:
    if isinstance(source, Upload):
        return source
    if not isinstance(source, str | PathLike):
        raise InputError(
            f"A table is read from a path or a DataFrame, not {type(source).__name__}."
        )
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    require_at_most(MAX_FILE_BYTES, path.stat().st_size, "bytes", path)
    try:
        return Upload(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from None


def _parse(file: Upload, search: Search) -> list[Table]:
    suffix = Path(file.name).suffix.lower()
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods"):
        return read_workbook(file.name, file.data, search)
    if suffix in (".parquet", ".pq"):
        return [read_parquet(file.name, file.data)]
    if suffix in (".xlsb", ".pdf", ".zip", ".gz"):
        raise InputError(f"{file.name}: {suffix} files are not read. Save it as xlsx or CSV.")
    try:
        return [read_delimited(file.name, file.data, search)]
    except (pa.ArrowException, csv.Error) as error:
        raise InputError(f"{file.name} cannot be read as a table: {error}") from None


def _require_new(file: Upload, seen: dict[bytes, str]) -> None:
    digest = hashlib.sha256(file.data).digest()
    if digest in seen:
        raise InputError(
            f"{seen[digest]} and {file.name} are the same, so its payments would count twice."
        )
    seen[digest] = file.name
