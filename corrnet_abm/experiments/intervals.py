"""Means over replicates, with their 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def mean_intervals(table: pd.DataFrame, by: Sequence[str], value: str = "value") -> pd.DataFrame:
    """For each group: mean, low and high (Student's t), and the number of runs with a value."""
    stats = table.groupby(list(by), sort=False)[value].agg(["mean", "sem", "count"])
    half = stdtrit(np.maximum(stats["count"] - 1, 1), 0.975) * stats["sem"]
    columns = {"mean": stats["mean"], "low": stats["mean"] - half, "high": stats["mean"] + half}
    return pd.DataFrame(columns | {"runs": stats["count"]}).reset_index()


def paired_differences(
    table: pd.DataFrame, arm: str, reference: str, by: Sequence[str]
) -> pd.DataFrame:
    """Each other `arm`'s value less that of `reference` in the same replicate, with intervals."""
    keys, is_reference = [*by, "replicate"], table[arm] == reference
    base = table.loc[is_reference, [*keys, "value"]].rename(columns={"value": "base"})
    pairs = table[~is_reference].merge(base, on=keys)
    return mean_intervals(pairs.assign(value=pairs["value"] - pairs["base"]), [arm, *by])
