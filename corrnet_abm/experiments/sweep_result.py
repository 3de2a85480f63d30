"""What a sweep gives: its rows as tables, a summary and a verdict."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.execution.queue import Row, Task
from corrnet_abm.execution.replicates import replicate_seed
from corrnet_abm.experiments.design import Design
from corrnet_abm.experiments.intervals import mean_intervals
from corrnet_abm.experiments.world import Origin
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a sweep's rows depend on, but for the code."""

    scenario: Scenario
    design: Design
    seed: int
    measures: list[str]  # as they were asked for
    origin: Origin
    case_list: str | None  # a digest of the network that is replayed
    release: str

    @property
    def point_columns(self) -> list[str]:
        """A table may hold the same settings twice, so its points are also numbered, from 0."""
        return self.design.keys + ["point"] * self.design.is_table

    def table(self, rows: Mapping[Task, Row]) -> pd.DataFrame:
        records = [
            self.design.points[point]
            | ({"point": point} if self.design.is_table else {})
            | {"replicate": number, "seed": replicate_seed(self.seed, number)}
            | dict(rows[point, number])
            for point, number in sorted(rows)
        ]
        columns = [*self.point_columns, "replicate", "seed"]
        return pd.DataFrame(records, columns=None if records else columns)

    def rows(self, table: pd.DataFrame) -> dict[Task, Row]:
        """The reverse of `table`."""
        numbers = {tuple(each.values()): point for point, each in enumerate(self.design.points)}
        rows: dict[Task, Row] = {}
        columns = self.point_columns
        try:
            for row in table.to_dict("records"):
                place = tuple(None if pd.isna(value := row.pop(key)) else value for key in columns)
                row.pop("seed")
                point = place[-1] if self.design.is_table else numbers[place]
                rows[point or 0, row.pop("replicate")] = row
        except KeyError as error:
            raise InputError(f"The results do not fit the sweep's design, at {error}.") from None
        return rows


@dataclass(frozen=True, eq=False)
class Sweep(Result):
    plan: Plan
    results: pd.DataFrame  # a row per point and replicate: the keys, replicate, seed, the measures
    failures: pd.DataFrame  # the keys, replicate, seed and error of runs that kept failing
    folder: Path | None = None
    reused: int = 0  # how many of the rows were in the folder already

    @property
    def scenario(self) -> Scenario:
        return self.plan.scenario

    @property
    def seed(self) -> int:
        return self.plan.seed

    @property
    def origin(self) -> Origin:
        return self.plan.origin

    @property
    def vary(self) -> dict[str, list[Any]]:
        return self.plan.design.values()

    @property
    def measures(self) -> list[str]:
        return list(self.results.columns[len(self.plan.point_columns) + 2 :])

    def summary(self) -> pd.DataFrame:
        """A row per point and measure: the keys, measure, mean, low, high (95%) and runs."""
        values = self.results.melt(self.plan.point_columns, self.measures, "measure", "_value")
        return mean_intervals(values, [*self.plan.point_columns, "measure"], "_value")

    def _idle_keys(self) -> Iterator[str]:
        keys = self.plan.design.keys
        for key in [] if self.plan.design.is_table else keys:
            others = [*(other for other in keys if other != key), "replicate"]
            if self.results[key].nunique() > 1:
                kinds = self.results.groupby(others)[self.measures].nunique(dropna=False)
                if (kinds == 1).all(axis=None):
                    yield key

    def verdict(self) -> str:
        done = f"{len(self.results):,} runs are done, at {len(self.plan.design.points):,} points."
        for key in self._idle_keys():
            done += f" No measure changes with {key}."
        return done + self.failures_in_words()

    def failures_in_words(self) -> str:
        """A sentence to add to a verdict, if any runs failed."""
        if self.failures.empty:
            return ""
        first = self.failures.iloc[0]
        where = ", ".join(f"{key}={first[key]}" for key in [*self.plan.design.keys, "seed"])
        return f" {len(self.failures):,} kept failing, the first at {where}. {first['error']}"
