"""Columns of any type as tidy text, and columns of yes or no."""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Bools, Floats, Ints

# Words an error about one cell of a column, given the cell's position and what is wrong with it.
type Fault = Callable[[int, str], str]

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
    except pa.ArrowException:  # lists, bytes and the like
        return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], "string")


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


def is_filled(cells: pa.Array) -> Bools:
    codes, spellings = distinct(cells)
    return np.asarray(pc.not_equal(spellings, ""))[codes]


def filled_values(cells: pa.Array) -> list[str]:
    """The distinct texts in a column, without the blank."""
    return [text for text in distinct(cells)[1].unique().to_pylist() if text]


def read_flags(cells: pa.Array) -> Floats:
    """1 for yes, 0 for no or blank, and NaN for anything else."""
    codes, spellings = distinct(cells)
    meanings = dict.fromkeys(YES, 1.0) | dict.fromkeys(NO, 0.0)
    return np.array([meanings.get(text.lower(), np.nan) for text in spellings.to_pylist()])[codes]


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A heading or a name as lower-case words, without accents or punctuation."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID)", " ", name[:200])
    letters = unicodedata.normalize("NFKD", spaced).casefold()
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", letters)))
