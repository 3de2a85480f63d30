"""Calibrating the growth rule to a real network, by approximate Bayesian computation.

Networks are grown under parameters drawn from a flat prior. Those whose measures come nearest the
data are kept, and a local regression corrects their parameters for the distance that remains.
The rounds before the last only narrow the prior.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats
from corrnet_abm.errors import InputError
from corrnet_abm.execution.replicates import Resources, in_stages, replicate, replicate_seed
from corrnet_abm.experiments.observed import Observed, observe
from corrnet_abm.files import FITTED_SCENARIO, write_text
from corrnet_abm.network.growth import grow
from corrnet_abm.network.measures import NETWORK_MEASURES
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import as_seed
from corrnet_abm.reading.sources import Source
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario, load_scenario
from corrnet_abm.scenario.loading import to_toml

# Each parameter is fitted if the data give the measure beside it, and is 0 otherwise.
EVIDENCE = {
    "recidivism_rate": "recidivist_share",
    "repeat_probability": "seats_per_person",
    "companion_probability": "giant_fraction",
    "intercept": "line_intercept",
}
# These follow from the sizes and the measures above, so they are no test of the fit.
IMPLIED = ("people", "recidivists")
HEADLINE = ("people", "mean_degree", "giant_fraction", "clustering", "assortativity", "mean_path")
ROUNDS = 3  # With two, the range is still so wide that the regression biases repeat_probability.
KEPT_SHARE = 0.1
LEAST_SIMULATIONS = 1000
CHECK_RUNS = 100


@dataclass(frozen=True, eq=False)
class Fit(Result):
    observed: Observed
    scenario: Scenario
    published: Scenario  # the published rule, with the data's scandals and line
    parameters: pd.DataFrame  # by parameter: estimate, low, high (95%)
    # By measure: role, data, published, fitted (means of fresh runs), low, high (their 95% range).
    measures: pd.DataFrame

    def error(self, model: str = "fitted") -> float:
        """The mean relative error of "fitted" or "published", over the headline measures known."""
        table = self._headline()
        return float((table[model] / table["data"] - 1).abs().mean())

    def _headline(self) -> pd.DataFrame:
        return self.measures[self.measures.index.isin(HEADLINE) & (self.measures["data"] != 0)]

    def verdict(self) -> str:
        table = self._headline()
        outside = self.measures.query("data < low or data > high").index
        predicted = ", ".join(table.index[table["role"] == "predicted"]) or "none"
        return (
            f"Over the {len(table)} main measures of {self.observed.name}, the fitted model's "
            f"mean relative error is {self.error():.3f}, and the published rule's is "
            f"{self.error('published'):.3f}. Of the real values, "
            f"{table['data'].between(table['low'], table['high']).sum()} lie inside the fitted "
            f"model's 95% range. Kept out of the fit, and only predicted: {predicted}. "
            f"Outside that range, of all measures: {', '.join(outside) or 'none'}."
        )

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the fitted scenario, with its intervals as comments."""
        notes = [
            f"# growth.{name}: 95% interval {low:.4g} to {high:.4g}\n"
            for name, low, high in self.parameters[["low", "high"]].itertuples()
        ]
        write_text(Path(path), "".join(notes) + to_toml(self.scenario), FITTED_SCENARIO, overwrite)


def fit(
    source: Source | Network,
    simulations: int = 10_000,
    *,
    scandal: str | None = None,
    person: str | None = None,
    date: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    sheets: Sequence[str] = (),
    seed: int = 0,
    **resources: Unpack[Resources],
) -> Fit:
    """Fit a case list, a `Network`, a TOML file of summary figures, or "brazil" or "spain"."""
    observed = observe(
        source,
        scandal=scandal,
        person=person,
        date=date,
        date_format=date_format,
        encoding=encoding,
        sheets=sheets,
    )
    seed = as_seed(seed)
    stages = in_stages(resources, ROUNDS + 1)
    parameters = estimate(observed, simulations, seed, stages)
    scenario = fitted_scenario(observed, parameters)
    data = observed.measures
    line = {
        "growth.scandals": scenario.growth.scandals,
        "growth.recidivism_rate": np.clip(data.get("line_slope", data["recidivist_share"]), 0, 1),
        "growth.intercept": min(data.get("line_intercept", 0), 0),
    }
    published = load_scenario("published", line)
    names = [name for name in data.index if name != "modularity"]
    rows = replicate(
        partial(_measure, names), [published, scenario], CHECK_RUNS, seed, **next(stages)
    )
    before, after = map(pd.DataFrame, rows)
    used = {*(EVIDENCE[name] for name in parameters.index), *IMPLIED}
    table = pd.DataFrame({"data": data[names], "published": before.mean(), "fitted": after.mean()})
    table = table.assign(low=after.quantile(0.025), high=after.quantile(0.975))
    table.insert(0, "role", ["fitted" if name in used else "predicted" for name in table.index])
    return Fit(observed, scenario, published, parameters, table.rename_axis("measure"))


def estimate(
    observed: Observed, simulations: int, seed: int, stages: Iterator[Resources]
) -> pd.DataFrame:
    """By parameter: the median of its posterior, and a 95% interval."""
    if simulations < LEAST_SIMULATIONS:
        raise InputError(f"A fit needs at least {LEAST_SIMULATIONS:,} simulations.")
    data = observed.measures
    priors = {
        "recidivism_rate": (0, min(1, 3 * data["recidivist_share"] + 0.05)),
        "repeat_probability": (0, 0.95),
        "companion_probability": (0, 0.95),
        "intercept": (min(2 * data.get("line_intercept", 0), 0) - data["recidivists"] / 4 - 5, 0),
    }
    names = [name for name, measure in EVIDENCE.items() if measure in data]
    measures = [EVIDENCE[name] for name in names]
    limits = box = np.array([priors[name] for name in names], float).T
    for round_number in range(ROUNDS):
        # Seeds of their own, so that the check of the fit runs on fresh ones.
        round_seed = replicate_seed(seed, 2**40 + round_number)
        job = partial(_try_parameters, names, box, measures)
        [rows] = replicate(
            job, [_starting_point(observed)], simulations // ROUNDS, round_seed, **next(stages)
        )
        trials = pd.DataFrame(rows).fillna(0)
        draws = _adjusted(trials[names].to_numpy(), (trials[measures] - data[measures]).to_numpy())
        draws = np.clip(draws, *limits)
        low, high = np.percentile(draws, [0.5, 99.5], axis=0)
        margin = (high - low) / 2 + (limits[1] - limits[0]) / 100
        box = np.clip([low - margin, high + margin], *limits)
    summary = np.percentile(draws, [50, 2.5, 97.5], axis=0).T.round(4)
    return pd.DataFrame(summary, pd.Index(names, name="parameter"), ["estimate", "low", "high"])


def fitted_scenario(observed: Observed, parameters: pd.DataFrame) -> Scenario:
    estimates = {f"growth.{name}": value for name, value in parameters["estimate"].items()}
    return load_scenario(_starting_point(observed), estimates)


def _starting_point(observed: Observed) -> Scenario:
    rule = {f"growth.{name}": 0 for name in EVIDENCE} | {
        "growth.record_preference": 1,
        "growth.size_preference": 1,
    }
    return load_scenario("lifelike", {"name": observed.name} | observed.growth | rule)


def _measure(names: list[str], scenario: Scenario, seed: int) -> dict[str, float]:
    network = grow(scenario, seed)
    return {name: NETWORK_MEASURES[name](network) for name in names}


def _try_parameters(
    names: list[str], box: Floats, measures: list[str], scenario: Scenario, seed: int
) -> dict[str, float]:
    drawn = dict(
        zip(
            names,
            np.random.default_rng(seed).uniform(box[0], box[1], len(names)).tolist(),
            strict=True,
        )
    )
    trial = scenario.model_copy(update={"growth": scenario.growth.model_copy(update=drawn)})
    return drawn | _measure(measures, trial, seed)


def _adjusted(parameters: Floats, misses: Floats) -> Floats:
    """The parameters of the nearest trials, moved to where they would have hit the data."""
    spread = np.subtract(*np.percentile(misses, [84, 16], axis=0))
    misses = misses / np.where(spread > 0, spread, 1)
    nearest = np.argsort(np.linalg.norm(misses, axis=1))[: int(KEPT_SHARE * len(misses))]
    parameters, misses = parameters[nearest], misses[nearest]
    slopes = np.linalg.lstsq(misses - misses.mean(axis=0), parameters - parameters.mean(axis=0))[0]
    return np.asarray(parameters - misses @ slopes)
