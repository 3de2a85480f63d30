"""Recruitment that replays a real case list."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.network.growth import recruits
from corrnet_abm.network.network import Network, NetworkLike
from corrnet_abm.simulation.recruitment import Recruitment

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


def as_network(source: NetworkLike | None) -> Network | None:
    if source is None or isinstance(source, Network):
        return source

    from corrnet_abm.reading.networks import read_network

    return read_network(source)


class Replay(Recruitment):
    """Each case is proposed to its own members, at its own date. Nobody stands in for them."""

    def __init__(self, model: "CorruptionModel", network: Network) -> None:
        super().__init__(model)
        self.network = network
        self._ids = recruits(model.parameters, self.seats(), model.seed)[: network.n_people]
        dates = np.full(network.n_scandals, np.nan)
        if network.cases is not None:
            dates = network.cases["opened"].to_numpy(float)
        self._opened = opening_periods(dates, model.parameters.periods)

    def seats(self) -> int:
        return len(self.network.holder)

    def proposals(self) -> Iterator[Sequence[int]]:
        network = self.network
        for case in np.flatnonzero(self._opened == self.model.period):
            people = network.seat_person[network.starts[case] : network.starts[case + 1]]
            yield self._ids[people].tolist()

    def likeness(self, seed: int) -> tuple[Network, Ints]:
        return self.network, self._opened

    def people_ids(self) -> pd.Series:
        """By a person's id in the run: their id in the case list."""
        return pd.Series(self.network.agents, self._ids, "string")

    def case_ids(self) -> pd.Series:
        """By the number of a proposal: its name in the case list."""
        numbers, cases = np.arange(1, self.network.n_scandals + 1), self.network.cases
        return pd.Series(numbers if cases is None else cases["name"].to_numpy(), numbers, "string")


def opening_periods(dates: Floats, periods: int) -> Ints:
    """Stretch rising dates over the run. The undated cases come last, at the average pace.

    Cases with one date, such as a year, are spread over the shortest step between any two dates.

    >>> opening_periods(np.array([2001, 2001, 2002, 2004, np.nan]), 20)
    array([ 1,  3,  5, 13, 17])
    """
    shares = np.arange(len(dates)) / len(dates)
    if count := np.count_nonzero(~np.isnan(dates)):
        distinct, first, which, size = np.unique(dates[:count], True, True, True)
        step = np.diff(distinct).min() if len(distinct) > 1 else 1
        times = dates[:count] - distinct[0] + step * (np.arange(count) - first[which]) / size[which]
        shares[:count] = times / (np.ptp(distinct) + step) * count / len(dates)
    return np.asarray(np.floor(shares * periods + 1e-9) + 1, np.int64)
