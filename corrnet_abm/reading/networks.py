"""A case list as a network."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.network.network import Network
from corrnet_abm.reading.cases import read_cases
from corrnet_abm.reading.sources import Source
from corrnet_abm.scenario.parameters import MAX_SCANDAL_SIZE


def read_network(source: Source, **columns: Any) -> Network:
    """The network of a case list: scandal, person and, if known, date.

    Scandals of one person tie nobody, and are left out. `scandal`, `person` and `date` name the
    columns where the usual names do not find them, and `date_format`, `encoding` and `sheets` are
    as for ledgers.
    """
    shared = shared_cases(read_cases(source, **columns))
    cases = shared.drop_duplicates("scandal", ignore_index=True)
    return replace(
        Network.from_memberships(shared),
        cases=pd.DataFrame({"name": cases["scandal"], "opened": cases["opened"]}),
        source=Path(source).name if isinstance(source, str | Path) else "",
    )


def shared_cases(cases: pd.DataFrame) -> pd.DataFrame:
    """The rows of scandals with two or more people."""
    size = cases.groupby("scandal")["agent"].transform("nunique")
    if not 2 <= size.max() <= MAX_SCANDAL_SIZE:
        raise InputError(
            f"The largest scandal must have from 2 to {MAX_SCANDAL_SIZE:,} people, and has "
            f"{size.max():,}. The list needs a row for each person in each scandal."
        )
    return cases[size > 1]
