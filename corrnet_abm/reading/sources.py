"""From a file of any supported kind, or a DataFrame, to sheets."""

import csv
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.reading.formats.delimited import read_delimited
from corrnet_abm.reading.formats.workbooks import read_workbook
from corrnet_abm.reading.table import MAX_ROWS, HeaderScore, Table

type Source = str | Path | pd.DataFrame


def read_tables(source: Source, score: HeaderScore, names: Sequence[str] = ()) -> list[Table]:
    """The table in a CSV, TSV, xlsx or Parquet file, or the worksheets that `names` picks."""
    if isinstance(source, pd.DataFrame):
        return [_from_frame(source)]
    path = Path(source)
    if not path.is_file():
        raise InputError(f"{path} is a folder." if path.is_dir() else f"There is no file {path}.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return read_workbook(path, score, names)
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".pdf", ".zip", ".gz"):
        raise InputError(f"{path}: {path.suffix} files are not read. Save it as xlsx or CSV.")
    try:
        is_parquet = path.suffix.lower() in (".parquet", ".pq")
        return [_read_parquet(path) if is_parquet else read_delimited(path, score)]
    except (pa.ArrowException, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None


def _from_frame(frame: pd.DataFrame) -> Table:
    try:
        table = pa.Table.from_pandas(frame.rename(columns=str))
    except (pa.ArrowException, ValueError) as error:
        raise InputError(f"The DataFrame cannot be read: {error.args[-1]}") from None
    return _from_table("The DataFrame", table)


def _read_parquet(path: Path) -> Table:
    with pyarrow.parquet.ParquetFile(path) as file:
        require_at_most(MAX_ROWS, file.metadata.num_rows, "rows", path)
        return _from_table(str(path), file.read())


def _from_table(name: str, table: pa.Table) -> Table:
    if not table.num_columns:
        raise InputError(f"{name} is empty.")
    columns = [column.combine_chunks() for column in table.columns]
    header = [column.strip() for column in table.column_names]
    return Table(name, header, columns, 1, metadata=table.schema.metadata or {})
