"""The worked example of the detection paper."""

from pathlib import Path

import pandas as pd


def paper_example() -> pd.DataFrame:
    """Table 1 of "A Statistical Method for Corrupt Agents Detection", arXiv:1707.04461.

    It has 33 agents by 7 periods. A misprint in agent 11's row is corrected: see docs/method.md.
    """
    return pd.read_csv(Path(__file__).with_name("table1.csv"), index_col="agent")
