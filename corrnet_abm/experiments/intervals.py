"""Means over replicates, with their 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def mean_intervals(
    table: pd.DataFrame, by: Sequence[str], value: str = "value", bounded: bool = True
) -> pd.DataFrame:
    """For each group: mean, low and high (Student's t), and the number of runs with a value.

    If `bounded`, an interval stops at 0 where no value is negative, and also at 1 where no value
    is above that. So those of shares, counts and money hold only possible values.
    """
    stats = table.groupby(list(by), sort=False)[value].agg(["mean", "sem", "count", "min", "max"])
    half = stdtrit(np.maximum(stats["count"] - 1, 1), 0.975) * stats["sem"]
    low, high = stats["mean"] - half, stats["mean"] + half
    if bounded:
        never_negative = stats["min"] >= 0
        low = low.mask(never_negative & (low < 0), 0.0)
        high = high.mask(never_negative & (stats["max"] <= 1) & (high > 1), 1.0)
    columns = {"mean": stats["mean"], "low": low, "high": high, "runs": stats["count"]}
    return pd.DataFrame(columns).reset_index()


def paired_differences(
    table: pd.DataFrame, arm: str, reference: str, by: Sequence[str]
) -> pd.DataFrame:
    """Each other `arm`'s value less that of `reference` in the same replicate, with intervals."""
    keys, is_reference = [*by, "replicate"], table[arm] == reference
    base = table.loc[is_reference, [*keys, "value"]].rename(columns={"value": "base"})
    pairs = table[~is_reference].merge(base, on=keys)
    gaps = pairs.assign(value=pairs["value"] - pairs["base"])
    return mean_intervals(gaps, [arm, *by], bounded=False)
