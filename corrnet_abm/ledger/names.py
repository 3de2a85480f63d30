"""When two spellings name one agent: if they differ only in case or spacing, and are no codes."""

from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from corrnet_abm.compiled import Ints

# A code is one word that has a digit, or that starts small and goes on with a capital.
CODE = r"^(\S*\d|\p{Ll}\S*\p{Lu})\S*$"


def name_keys(names: pa.Array) -> pa.Array:
    """Texts that are equal where the names are one agent's. A space between digits counts."""
    folded = pc.utf8_lower(pc.utf8_upper(pc.replace_substring(names, "ß", "ss")))
    for _ in range(2):  # Matches cannot overlap, so "1 2 3" takes two passes.
        folded = pc.replace_substring_regex(folded, r"(\d) +(\d)", "\\1\t\\2")
    # The one space that is left keeps a name's key from being some code.
    keys = pc.binary_join_element_wise(pc.replace_substring(folded, " ", ""), "", " ")
    return pc.if_else(pc.match_substring_regex(names, CODE), names, keys)


def find_names(names: Iterable[object], agents: Iterable[object]) -> Ints:
    """Each name's position among `agents`, or -1.

    >>> find_names(["C E F A S", "ab3x", "7"], ["aB3x", "Cefas", 7]).tolist()
    [1, -1, 2]
    """
    wanted, known = (
        name_keys(pa.array(pd.Index(list(each)).astype(str).tolist(), pa.string()))
        for each in (names, agents)
    )
    positions: Ints = pc.index_in(wanted, known).fill_null(-1).to_numpy()
    return positions
