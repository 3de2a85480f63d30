"""What is known of a real network: a whole case list, or summary figures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field, ValidationError, model_validator

from corrnet_abm.errors import InputError, unknown
from corrnet_abm.files import read_toml
from corrnet_abm.network.measures import NETWORK_MEASURES, measure
from corrnet_abm.network.network import Network
from corrnet_abm.reading.cases import read_cases
from corrnet_abm.reading.networks import shared_cases
from corrnet_abm.reading.sources import Source
from corrnet_abm.scenario.parameters import MAX_SCANDAL_SIZE

BUILT_IN = {path.stem: path for path in Path(__file__).with_name("figures").glob("*.toml")}
MAX_CASES = 100_000
# The values that a figure can take, where they are not all those from 0 up.
RANGES = {
    "giant_fraction": (0, 1),
    "second_fraction": (0, 0.5),
    "clustering": (0, 1),
    "recidivist_share": (0, 1),
    "three_scandal_share": (0, 1),
    "assortativity": (-1, 1),
    "modularity": (-0.5, 1),
    "mean_path": (1, np.inf),
    "line_slope": (-np.inf, np.inf),
    "line_intercept": (-np.inf, np.inf),
}


@dataclass(frozen=True, eq=False)
class Observed:
    name: str
    growth: dict[str, Any]  # the scenario keys that the data give directly
    measures: pd.Series  # those of NETWORK_MEASURES that are known
    network: Network | None = None
    notices: tuple[str, ...] = ()


class Figures(BaseModel, extra="allow", allow_inf_nan=False):
    """A file of summary figures. Any network measure may be given beside these."""

    __pydantic_extra__: dict[str, float]
    people: int = Field(ge=2)
    recidivists: int = Field(ge=0)
    size_counts: list[
        tuple[Annotated[int, Field(ge=2, le=MAX_SCANDAL_SIZE)], Annotated[int, Field(ge=1)]]
    ] = []
    scandals: int = 0
    seats: int = 0

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.size_counts:
            self.scandals = sum(count for _, count in self.size_counts)
            self.seats = sum(size * count for size, count in self.size_counts)
        if self.scandals > MAX_CASES:
            raise ValueError(f"{self.scandals:,} scandals is past the limit of {MAX_CASES:,}")
        for name, value in self.__pydantic_extra__.items():
            low, high = RANGES.get(name, (0, np.inf))
            if not low <= value <= high:
                raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value:g}")
        if not 0 < 2 * self.scandals < self.seats + bool(self.size_counts):
            raise ValueError("give size_counts, or scandals and more than twice as many seats")
        if not self.recidivists <= min(self.people, self.seats - self.people):
            raise ValueError("there must be a seat for each person, and two for each recidivist")
        return self


def observe(source: Source | Network, **columns: Any) -> Observed:
    if isinstance(source, Network):
        return _from_network("fitted", source, dated=True)
    if isinstance(source, pd.DataFrame):
        return _from_cases("fitted", read_cases(source, **columns))
    path = BUILT_IN.get(str(source), Path(source))
    if path.suffix.lower() == ".toml":
        return _from_figures(path)
    return _from_cases(path.stem, read_cases(path, **columns))


def _from_cases(name: str, cases: pd.DataFrame) -> Observed:
    shared = shared_cases(cases)
    undated = shared.groupby("scandal")["opened"].first().isna()
    lone = cases["scandal"].nunique() - len(undated)
    notices = [f"Scandals of one person, left out: {lone:,}."] if lone else []
    if undated.mean() > 0.5:
        notices.append("Most scandals have no date, so the intercept is not fitted, and is 0.")
    elif undated.any():
        notices.append(f"Undated scandals, taken as the latest: {undated.sum():,}.")
    return _from_network(name, Network.from_memberships(shared), undated.mean() <= 0.5, *notices)


def _from_network(name: str, network: Network, dated: bool, *notices: str) -> Observed:
    if not network.n_scandals:
        raise InputError("The network has no scandals, so there is nothing to fit.")
    if network.n_scandals > MAX_CASES:
        raise InputError(f"{network.n_scandals:,} scandals is past the limit of {MAX_CASES:,}.")
    counts = np.column_stack(np.unique(network.sizes, return_counts=True)).tolist()
    growth = {"growth.scandals": network.n_scandals, "growth.size_counts": counts}
    need_dates = ["line_slope", "line_intercept", "new_ties"]
    measures = measure(network).drop([] if dated else need_dates).dropna()
    return Observed(name, growth, measures, network, notices)


def _from_figures(path: Path) -> Observed:
    table = read_toml(path)
    known = [*Figures.model_fields, *NETWORK_MEASURES]
    for key in table.keys() - known:
        raise unknown(f"figure in {path}:", key, known)
    try:
        figures = Figures.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ", ".join(map(str, [path, *fault["loc"][:1]]))
        raise InputError(f"{place}: {fault['msg'].removeprefix('Value error, ')}.") from None
    growth: dict[str, Any] = {"growth.scandals": figures.scandals}
    if figures.size_counts:
        growth["growth.size_counts"] = figures.size_counts
    else:  # Sizes are 2 plus a geometric number, whose mean gives the scale.
        growth["growth.size_scale"] = 1 / np.log1p(1 / (figures.seats / figures.scandals - 2))
    values = figures.model_dump() | {
        "recidivist_share": figures.recidivists / figures.people,
        "seats_per_person": figures.seats / figures.people,
    }
    measures = pd.Series({name: values[name] for name in NETWORK_MEASURES if name in values})
    return Observed(path.stem, growth, measures)
