"""Parquet files and DataFrames, whose columns come with their names and types."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.reading.table import MAX_ROWS, Table, spell_cell


def read_frame(frame: pd.DataFrame) -> Table:
    """The index is a column too, unless it only numbers the rows."""
    if frame.index.names != [None] or not pd.api.types.is_integer_dtype(frame.index):
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    if not len(frame.columns):
        raise InputError("The DataFrame is empty.")
    columns, date_cells = [], {}
    for at, (_, column) in enumerate(frame.items()):
        try:
            columns.append(pa.table([pa.array(column)], [""])[0].combine_chunks())
        except (pa.ArrowException, OverflowError, TypeError):  # cells of mixed types
            cells = column.astype(object).where(column.notna(), "").tolist()
            columns.append(pa.array(map(spell_cell, cells), pa.string()))
            date_cells[at] = np.array([isinstance(cell, date) for cell in cells], bool)
    header = [str(name).strip() for name in frame.columns]
    return Table("The DataFrame", header, columns, 1, date_cells=date_cells)


def read_parquet(name: str, content: bytes) -> Table:
    try:
        with pyarrow.parquet.ParquetFile(pa.BufferReader(content)) as file:
            require_at_most(MAX_ROWS, file.metadata.num_rows, "rows", name)
            table = _with_index(file.read())
        table.validate(full=True)
        header = [column.strip() for column in table.column_names]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(
            f"{name} is damaged, or is no Parquet file: {str(error).strip()}"
        ) from None
    if not header:
        raise InputError(f"{name} is empty.")
    columns = [column.combine_chunks() for column in table.columns]
    return Table(name, header, columns, 1, metadata=table.schema.metadata or {})


def _with_index(table: pa.Table) -> pa.Table:
    """Bring the index that pandas saved to the front, unless it only numbers the rows."""
    for index in (table.schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(index, dict) and index["name"]:  # A range is saved as its ends alone.
            numbers = np.arange(index["start"], index["stop"], index["step"])
            table = table.add_column(0, str(index["name"]), pa.array(numbers))
        elif index in table.column_names:
            column, table = table[index], table.drop_columns(index)
            if not (index.startswith("__index") and pa.types.is_integer(column.type)):
                table = table.add_column(0, index, column)
    return table
