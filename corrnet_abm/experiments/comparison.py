"""Policies compared on paired seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self, Unpack

import numpy as np
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.execution.queue import Row
from corrnet_abm.execution.replicates import Resources, replicate
from corrnet_abm.experiments.intervals import mean_intervals, paired_differences
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.experiments.world import ModelLike, Origin, World
from corrnet_abm.files import unused_name
from corrnet_abm.network.network import NetworkLike
from corrnet_abm.randomness import as_seed
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario, ScenarioLike

# By outcome: the model's series that gives it.
OUTCOMES = {
    "money_diverted": "money_diverted",
    "giant_fraction": "giant_fraction",
    "recidivists": "n_recidivists",
    "convictions": "n_convictions",
    "honest_investigated": "n_honest_investigated",
    "investigations": "n_investigations",
    "giant_at_large": "giant_at_large",
}


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    kind: ClassVar[str] = "compare"
    scenarios: dict[str, Scenario]  # the first is the reference
    seed: int
    series: pd.DataFrame  # scenario, replicate, period, and a column per outcome
    origin: Origin

    @classmethod
    def of(
        cls, scenarios: dict[str, Scenario], seed: int, rows: list[list[Row]], origin: Origin
    ) -> Self:
        """`rows` has the `outcomes_of` each run, by scenario and replicate."""
        frames = [
            pd.DataFrame({"scenario": name, "replicate": number, **row})
            for name, runs in zip(scenarios, rows, strict=True)
            for number, row in enumerate(runs)
        ]
        return cls(scenarios, seed, pd.concat(frames, ignore_index=True), origin)

    @property
    def reference(self) -> str:
        return next(iter(self.scenarios))

    @property
    def outcomes(self) -> list[str]:
        return list(self.series.columns[3:])

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"summary": self.summary(), "curves": self.curves(), "savings": self.savings()}

    def curves(self) -> pd.DataFrame:
        """By scenario, outcome and period: mean, low, high (95%) and runs."""
        return mean_intervals(_long(self.series), ["scenario", "outcome", "period"])

    def summary(self) -> pd.DataFrame:
        """By scenario and outcome, at the end: the mean; its difference from the reference, with a
        95% interval; and `narrowing`, how many times wider that would be without pairing."""
        final = _long(self.series.groupby(["scenario", "replicate"], sort=False).tail(1))
        keys = ["scenario", "outcome"]
        means = mean_intervals(final, keys, bounded=False).set_index(keys)
        gaps = paired_differences(final, "scenario", self.reference, ["outcome"]).set_index(keys)
        widths = means["high"] - means["low"]
        unpaired = np.sqrt((widths**2).add(widths[self.reference] ** 2, level="outcome"))
        paired = gaps["high"] - gaps["low"]
        return (
            means[["mean"]]
            .assign(
                difference=gaps["mean"],
                low=gaps["low"],
                high=gaps["high"],
                narrowing=unpaired / paired[paired > 0],
            )
            .reset_index()
        )

    def savings(self) -> pd.DataFrame:
        """By scenario that investigates more than the reference: the money saved for each further
        investigation, with a 95% interval."""
        gaps = self.summary().set_index(["outcome", "scenario"])
        further = gaps.loc["investigations", "difference"]
        saved = -gaps.loc["money_diverted", ["difference", "high", "low"]].div(further, axis=0)
        saved.columns = pd.Index(["saved_per_investigation", "low", "high"])
        return saved[further > 0].reset_index()

    def verdict(self) -> str:
        table = self.summary().set_index(["scenario", "outcome"])
        base = table.loc[self.reference, "mean"]
        sentences = [
            f"Under {self.reference}, {base['money_diverted']:,.0f} is diverted on average, and "
            f"the giant component holds {base['giant_fraction']:.0%} of offenders."
        ]
        saved = self.savings().set_index("scenario")
        unit = "%" if base["money_diverted"] else ""
        for name in list(self.scenarios)[1:]:
            money = _change(
                table.loc[name, "money_diverted"] / (base["money_diverted"] or 100), unit
            )
            giant = _change(table.loc[name, "giant_fraction"], " points")
            sentences.append(f"Under {name}, the money {money}, and the giant component {giant}.")
            if name in saved.index and saved.loc[name, "low"] > 0:
                each = saved.loc[name, "saved_per_investigation"]
                sentences.append(f"Each further investigation saves {each:,.0f}.")
        return " ".join(sentences)


def _change(row: pd.Series, unit: str) -> str:
    change, low, high = 100 * row[["difference", "low", "high"]]
    if low == high == 0:
        return "is exactly the same"
    verb = "rises" if low > 0 else "falls" if high < 0 else "does not clearly change"
    return f"{verb} ({change:+.1f}{unit}, 95% interval {low:+.1f} to {high:+.1f})"


def compare(
    scenarios: Sequence[ScenarioLike] | Mapping[str, ScenarioLike],
    replicates: int = 50,
    *,
    seed: int = 0,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    **resources: Unpack[Resources],
) -> Comparison:
    """Run each scenario on the same seeds, and set it against the first."""
    if isinstance(scenarios, str) or len(scenarios) < 2 or replicates < 2:
        raise InputError("A comparison needs at least two scenarios and two replicates.")
    seed, named, world = as_seed(seed), dict[str, Scenario](), World.of(model, network)
    loaded = map(
        world.scenario, scenarios.values() if isinstance(scenarios, Mapping) else scenarios
    )
    for given, scenario in zip(scenarios, loaded, strict=True):
        name = str(given) if isinstance(scenarios, Mapping) else scenario.name
        named[unused_name(name, named)] = scenario
    resources = world.within_memory(named.values(), seed, resources)
    rows = replicate(partial(_outcomes, world), list(named.values()), replicates, seed, **resources)
    return Comparison.of(named, seed, rows, world.origin)


def _outcomes(world: World, scenario: Scenario, seed: int) -> Row:
    return outcomes_of(Trial(scenario, seed, world), world)


def outcomes_of(trial: Trial, world: World) -> Row:
    """Each outcome by period. A run that stops early keeps its last values."""
    series = trial.series.select_dtypes(["number", "bool"])
    series = series.reindex(range(1, trial.scenario.periods + 1), method="ffill")
    columns = OUTCOMES | {name: name for name in world.own_series if name in series}
    outcomes = {name: series[column].to_numpy(float) for name, column in columns.items()}
    return {"period": series.index.to_numpy()} | outcomes


def _long(series: pd.DataFrame) -> pd.DataFrame:
    return series.melt(["scenario", "replicate", "period"], var_name="outcome")
