"""A dated case list, and its division into a past and a future."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.network.network import Network

# By default, the future begins once these shares of the scandals have opened.
SHARES = (0.4, 0.5, 0.6, 0.7, 0.8)
LEAST_SCANDALS = 10  # in the past

type Date = Any  # a Timestamp, or a number such as a year


@dataclass(frozen=True)
class Split:
    past: Network
    future: pd.DataFrame  # `scandal` and `agent`, for the scandals that open from the date on


def cases_of(network: Network) -> pd.DataFrame:
    """A network as a case list. Where it has no dates, a scandal's number is its date."""
    cases = network.memberships()
    if network.cases is None:
        return cases.assign(date=cases["scandal"])
    return cases.assign(date=network.cases["opened"].to_numpy()[network.seat_scandal])


def split_at(cases: pd.DataFrame, date: Date) -> Split:
    """The past is the rows before `date`. Later rows of its scandals are on neither side."""
    before = _shared(cases[cases["date"] < date])
    opened = before.groupby("scandal", sort=False)["date"].min()
    if len(opened) < LEAST_SCANDALS:
        raise InputError(
            f"Prediction needs {LEAST_SCANDALS} scandals of two or more people before each split, "
            f"and there are {len(opened)} before {label(date)}. Give later `splits`, or more cases."
        )
    names = opened.rename_axis("name").reset_index(name="opened")
    past = replace(Network.from_memberships(before), cases=names)
    is_new = cases.groupby("scandal")["date"].transform("min") >= date
    return Split(past, _shared(cases[is_new])[["scandal", "agent"]])


def split_dates(cases: pd.DataFrame, given: Sequence[Date]) -> list[Date]:
    """The dates that the user gave, or else the default ones. The rows must be in order."""
    opened = _shared(cases).groupby("scandal", sort=False)["date"].min()
    if opened.nunique() < 2:
        raise InputError(
            "Prediction splits a case list in time, so it needs scandals of two or more people "
            "on different dates. If the list has a column of dates, name it with `date`."
        )
    if given:
        dates = sorted({_as_date(each, opened) for each in given})
        if dates[-1] > opened.max():
            raise InputError(f"No scandal opens from {label(dates[-1])} on. Give earlier `splits`.")
        return dates
    dates = sorted({opened.iloc[int(share * len(opened))] for share in SHARES})
    return [date for date in dates if (opened < date).sum() >= LEAST_SCANDALS] or [opened.max()]


def label(date: Date) -> str:
    return f"{date:%Y-%m-%d}" if isinstance(date, pd.Timestamp) else f"{date:.10g}"


def _as_date(given: Date, like: pd.Series) -> Date:
    try:
        date = pd.Timestamp(np.datetime64(str(given))) if like.dtype.kind == "M" else float(given)
    except (TypeError, ValueError):
        date = None
    if pd.isna(date):
        raise InputError(f'Write `splits` like {label(like.iloc[-1])}, and not "{given}".')
    return date


def _shared(cases: pd.DataFrame) -> pd.DataFrame:
    """The rows of scandals with two or more people."""
    return cases[cases.groupby("scandal")["agent"].transform("nunique") > 1]
