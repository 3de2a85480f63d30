"""A column of names."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Ints
from corrnet_abm.ledger.names import name_keys
from corrnet_abm.reading.cells.text import distinct

_NO_NAME = r"^(#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC)!))?$"  # blank, or an error
# A spreadsheet may run such a text as a formula, or turn it into a number, a date or a truth value.
_AT_RISK = re.compile(r"[\W\d]|[^\W\d]+\W*\d[\W\d]*$|(true|false)$", re.IGNORECASE)


def read_names(cells: pa.Array) -> tuple[Ints, pd.Index]:
    """Each cell's position among the sorted names, or -1 if it has none; and those names.

    The spellings of one name go under the commonest. Shorter names come first, which puts numeric
    ids in numeric order.
    """
    codes, spellings = distinct(cells)
    uses = pa.table({"name": spellings, "uses": np.bincount(codes, minlength=len(spellings))})
    uses = uses.filter(pc.invert(pc.match_substring_regex(spellings, _NO_NAME)))
    uses = uses.group_by("name", use_threads=False).aggregate([("uses", "sum")])
    ranked = uses.sort_by([("uses_sum", "descending"), ("name", "ascending")])["name"]
    keys = name_keys(ranked.combine_chunks())
    commonest = ranked.take(pc.index_in(keys, keys)).combine_chunks()
    names = commonest.unique()
    order = pa.table({"length": pc.utf8_length(names), "name": names})
    names = names.take(pc.sort_indices(order, [("length", "ascending"), ("name", "ascending")]))
    position = pc.index_in(commonest, names).take(pc.index_in(spellings, ranked))
    return position.fill_null(-1).to_numpy()[codes], pd.Index(names, dtype=str)


def guarded(name: str) -> str:
    """A name for a CSV file, with an apostrophe in front if a spreadsheet might change it."""
    return f"'{name}" if _AT_RISK.match(name) else name


def unguarded(text: str) -> str:
    """The reverse of `guarded`. An apostrophe that it would not have added is part of the name."""
    return text[1:] if guarded(text[1:]) == text else text
