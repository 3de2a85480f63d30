"""The result of a prediction study."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
import pandas as pd

from corrnet_abm.errors import counted
from corrnet_abm.experiments.intervals import mean_intervals
from corrnet_abm.experiments.prediction.tasks import TASKS
from corrnet_abm.experiments.world import Origin
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario

LEARNED = "learned"


@dataclass(frozen=True, eq=False)
class Prediction(Result):
    kind: ClassVar[str] = "predict"
    name: str
    scenario: Scenario | None  # None for a case list
    seed: int
    # replicate, split, task, method, average_precision, chance, candidates, events
    by_split: pd.DataFrame
    # Each method's first picks: replicate, split, task, method, rank, agent, other, score, happened
    top: pd.DataFrame
    baselines: frozenset[str]  # which of the methods are baselines
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"Prediction on {self.name}\n{self.scores.to_string(index=False)}"

    @property
    def origin(self) -> Origin:
        return Origin(network=None if self.scenario else self.name)

    @property
    def scored(self) -> pd.DataFrame:
        """The rows of `by_split` that have a score, which needs at least one event."""
        return self.by_split[self.by_split["events"] > 0]

    @property
    def scores(self) -> pd.DataFrame:
        """By task and method, best first: mean average_precision and chance, and their ratio."""
        means = self.scored.groupby(["task", "method"])[["average_precision", "chance"]].mean()
        table = means.assign(lift=means["average_precision"] / means["chance"]).reset_index()
        table = table.sort_values("lift", ascending=False, kind="stable")
        order = {task: place for place, task in enumerate(TASKS)}
        return table.sort_values(
            "task", key=lambda t: t.map(order), kind="stable", ignore_index=True
        )

    def overview(self) -> pd.DataFrame:
        """`scores` for people to read, with three digits however small the chance."""
        spell = partial(np.format_float_positional, precision=3, fractional=False, trim="-")
        table = self.scores
        return table.assign(**table[["average_precision", "chance", "lift"]].map(spell))

    def counts(self) -> pd.DataFrame:
        """By task and split: the numbers of candidates and of events, as means over replicates."""
        groups = self.by_split.groupby(["task", "split"], sort=False)
        return groups[["candidates", "events"]].mean().round().astype(int).reset_index()

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scores": self.scores, "by_split": self.by_split, "top": self.top}

    def verdict(self) -> str:
        splits = counted(self.by_split["split"].nunique(), "split")
        findings = " ".join(self._finding(task) for task in self.by_split["task"].unique())
        return f"Average precision on {self.name}, over {splits} in time. {findings}"

    def _finding(self, task: str) -> str:
        lifts = self.scores.query("task == @task").set_index("method")["lift"]
        question = TASKS[task].capitalize()
        if lifts.empty:
            return f"{question}: there was no such event after any split, so there is no score."
        baseline = next(method for method in lifts.index if method in self.baselines)
        others = "".join(
            f" {method} scores {lift:,.1f} times chance."
            for method, lift in lifts.items()
            if method not in {LEARNED, *self.baselines}
        )
        return (
            f"{question}: learning from simulations scores {lifts[LEARNED]:,.1f} times chance, and "
            f"the best baseline, {baseline}, {lifts[baseline]:,.1f}. "
            f"{self._contest(task, baseline)}{others}"
        )

    def _contest(self, task: str, baseline: str) -> str:
        table = self.scored.query("task == @task").pivot_table(
            "average_precision", ["replicate", "split"], "method"
        )
        lead = table[LEARNED] - table[baseline]
        # The splits of one list overlap, so only separate lists can give an interval.
        by_list = lead.groupby("replicate").mean().to_frame("value").assign(task=task)
        if len(by_list) < 2:
            return f"Learning is ahead at {(lead > 0).sum()} of {counted(len(lead), 'split')}."
        found = mean_intervals(by_list, ["task"], bounded=False).iloc[0]
        side = "ahead" if found["low"] > 0 else "behind" if found["high"] < 0 else None
        return (
            f"Learning is {side or 'not clearly ahead or behind'}: the difference is "
            f"{found['mean']:+.4f} (95% interval "
            f"{found['low']:+.4f} to {found['high']:+.4f}, over {len(by_list)} lists)."
        )
