"""Columns of names and of yes or no."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.errors import InputError

YES = {"1", "1.0", "true", "t", "yes", "y", "x", "si", "sí", "sim", "ja", "oui", "flagged"}
NO = {"", "0", "0.0", "false", "f", "no", "n", "-", "não", "nao", "nein", "non"}


def as_text(cells: pa.Array) -> pa.Array:
    """Cells of any type as text, with missing ones empty."""
    if pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2.0**62))
        digits = pc.if_else(whole, cells, None).cast(pa.int64()).cast(pa.string())
        cells = pc.coalesce(digits, pc.if_else(pc.is_nan(cells), None, cells).cast(pa.string()))
    if isinstance(cells, pa.ExtensionArray):
        cells = pa.array(pd.Series(cells.to_pandas()).astype("string"), pa.string())
    try:
        return cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        raise InputError(f"A column of type {cells.type} cannot be read as text.") from None


def joined(parts: list[pa.Array]) -> pa.Array:
    """One column from its parts in several files."""
    if len({part.type for part in parts}) > 1:
        parts = [as_text(part) for part in parts]
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def distinct(cells: pa.Array) -> tuple[Ints, pa.Array]:
    """Each cell's position among the column's distinct values, and those values as tidy text."""
    if isinstance(cells, pa.ExtensionArray | pa.DictionaryArray) or cells.type.num_fields:
        cells = as_text(cells)
    encoded = cells.dictionary_encode(null_encoding="encode")
    spaced = pc.replace_substring_regex(
        as_text(encoded.dictionary), r"[\pZ\pC]{2,}|[^ \P{Z}]|[\p{Cc}\x{feff}\x{200b}]", " "
    )
    return encoded.indices.to_numpy(), pc.utf8_normalize(pc.utf8_trim(spaced, " "), "NFC")


def read_names(cells: pa.Array) -> tuple[Ints, pd.Index]:
    """Each cell's position among the sorted names, or -1 if it is blank; and those names.

    Shorter names come first, which puts numeric ids in numeric order.
    """
    codes, spellings = distinct(cells)
    names = spellings.filter(pc.not_equal(spellings, "")).unique()
    keys = pa.table({"length": pc.utf8_length(names), "name": names})
    names = names.take(pc.sort_indices(keys, [("length", "ascending"), ("name", "ascending")]))
    return pc.index_in(spellings, names).fill_null(-1).to_numpy()[codes], pd.Index(names, dtype=str)


def read_flags(cells: pa.Array) -> Floats:
    """1 for yes, 0 for no or blank, and NaN for anything else."""
    codes, spellings = distinct(cells)
    meanings = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
    return np.array([meanings.get(text.lower(), np.nan) for text in spellings.to_pylist()])[codes]
