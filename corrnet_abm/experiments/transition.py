"""The critical recidivism rate: where the giant component grows fastest with the rate."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Unpack

import numpy as np
import pandas as pd
from numpy.polynomial import chebyshev

from corrnet_abm.compiled import Floats
from corrnet_abm.errors import InputError
from corrnet_abm.execution.engines import cores
from corrnet_abm.execution.replicates import Resources, in_stages, replicate, require_feasible
from corrnet_abm.experiments.world import Origin
from corrnet_abm.network.growth import two_largest_by_rate
from corrnet_abm.randomness import as_seed
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario

SIZES = (100, 1_000, 10_000, 100_000)
RATES = np.linspace(0, 1, 50)
# Larger networks vary less, so past this many scandals the runs fall in proportion.
FULL_RUNS_UP_TO, LEAST_RUNS = 1000, 12
# The slope is sought between the rates at which the giant has made these shares of its whole rise.
WINDOW = (0.01, 0.7)
INNER = 0.85  # the share of that window in which a peak is believed
WINDOW_RATES, DEGREE, RESAMPLES = 21, 6, 500


@dataclass(frozen=True, eq=False)
class Transition(Result):
    kind: ClassVar[str] = "critical"
    origin: ClassVar[Origin] = Origin()
    scenario: Scenario
    seed: int
    curve: pd.DataFrame  # by rate, at its own size: giant_fraction, low, high, second_fraction
    by_size: pd.DataFrame  # scandals, critical_rate, low, high, second_peak, runs

    @property
    def estimate(self) -> pd.Series:
        """The row of `by_size` for the scenario's own number of scandals."""
        return self.by_size.set_index("scandals").loc[self.scenario.growth.scandals]

    @property
    def critical_rate(self) -> float:
        return float(self.estimate["critical_rate"])

    @property
    def side(self) -> str:
        rate = self.scenario.growth.recidivism_rate
        low, high = self.estimate[["low", "high"]]
        return "above" if rate > high else "below" if rate < low else "at"

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"by_size": self.by_size, "curve": self.curve.reset_index()}

    def verdict(self) -> str:
        growth, found = self.scenario.growth, self.estimate
        meaning = {
            "above": "recidivists join many of its scandals into one giant component",
            "below": "its scandals stay in fragments",
            "at": "a small change in recidivism moves its giant component most",
        }
        others = self.by_size[self.by_size["scandals"] != growth.scandals]
        sizes = [f"{row.critical_rate:.4f} at {row.scandals:,}" for row in others.itertuples()]
        return (
            f"At {growth.scandals:,} scandals the critical recidivism rate is "
            f"{self.critical_rate:.4f} (95% interval {found['low']:.4f} to {found['high']:.4f}). "
            f"The second-largest component is largest at a rate of "
            f"{found['second_peak']:.4f}. With a rate of "
            f"{growth.recidivism_rate:g}, {self.scenario.name} lies {self.side} the critical rate: "
            f"{meaning[self.side]}."
        ) + (f" The critical rate depends on size: {', '.join(sizes)} scandals." if sizes else "")


def critical(
    scenario: ScenarioLike = "brazil",
    replicates: int = 1000,
    *,
    sizes: Sequence[int] = SIZES,
    seed: int = 0,
    **resources: Unpack[Resources],
) -> Transition:
    """Find the critical rate at the scenario's own number of scandals and at each of `sizes`.

    It is a property of the growth rule, so enforcement and scheduled changes play no part.
    """
    scenario, seed = load_scenario(scenario).model_copy(update={"changes": {}}), as_seed(seed)
    require_feasible(len(RATES), replicates, resources)
    if replicates < 2:
        raise InputError("An interval needs at least 2 replicates.")
    scaled = [
        load_scenario(scenario, {"growth.scandals": size})
        for size in sorted({*sizes, scenario.growth.scandals})
    ]
    # The work is all compiled, so threads share it as well as processes would, and start at once.
    with ThreadPoolExecutor(resources.get("jobs") or cores()) as threads:
        if not (resources.get("cluster") or resources.get("executor")):
            resources["executor"] = threads
        stages = in_stages(resources, 2 * len(scaled) + 1)
        by_size = [found for each in scaled if (found := _locate(each, replicates, seed, stages))]
        if scenario.growth.scandals not in [found["scandals"] for found in by_size]:
            raise InputError(
                f"With {scenario.growth.scandals:,} scandals the giant component hardly depends on "
                "the recidivism rate, so there is no critical rate. Raise growth.scandals."
            )
        runs = _runs(scenario, replicates)
        shares = component_shares(scenario, RATES, runs, seed, **next(stages))
    low, high = np.percentile(shares[:, :, 0], [2.5, 97.5], axis=1)
    giant, second = shares.mean(axis=1).T
    columns = {"giant_fraction": giant, "low": low, "high": high, "second_fraction": second}
    curve = pd.DataFrame(columns, pd.Index(RATES, name="rate"))
    return Transition(scenario, seed, curve, pd.DataFrame(by_size))


def _runs(scenario: Scenario, replicates: int) -> int:
    in_proportion = replicates * FULL_RUNS_UP_TO // scenario.growth.scandals
    return min(replicates, max(in_proportion, LEAST_RUNS))


def _two_largest(rates: Floats, scenario: Scenario, seed: int) -> dict[str, Floats]:
    return {"shares": two_largest_by_rate(scenario.growth, rates, seed)}


def component_shares(
    scenario: Scenario, rates: Floats, runs: int, seed: int, **resources: Unpack[Resources]
) -> Floats:
    """By rate and run: the shares of the largest and the second-largest component."""
    [rows] = replicate(partial(_two_largest, rates), [scenario], runs, seed, **resources)
    return np.stack([row["shares"] for row in rows], axis=1)


def _locate(
    scenario: Scenario, replicates: int, seed: int, stages: Iterator[Resources]
) -> dict[str, float] | None:
    """A row of `by_size`, or None where there is no transition."""
    runs, rough, fine = _runs(scenario, replicates), next(stages), next(stages)
    rates = np.append(0, np.geomspace(0.01, 1, 24))
    pilot = component_shares(scenario, rates, max(runs // 8, 1), seed, **rough)
    means = pilot[:, :, 0].mean(axis=1)
    rise = np.maximum.accumulate(means) - means[0]
    if rise[-1] < 0.05:
        return None
    start, stop = np.interp(WINDOW, rise / rise[-1], rates)
    rates = np.linspace(start, stop, WINDOW_RATES)
    shares = component_shares(scenario, rates, runs, seed, **fine)
    giant, second = shares[:, :, 0], shares[:, :, 1]
    resampled = np.random.default_rng(seed).multinomial(runs, np.full(runs, 1 / runs), RESAMPLES)
    low, high = np.percentile(_peak(rates, giant @ resampled.T, order=1), [2.5, 97.5])
    edges = np.interp([-INNER, INNER], [-1, 1], [start, stop])
    return {
        "scandals": scenario.growth.scandals,
        "critical_rate": _peak(rates, giant.sum(axis=1, keepdims=True), order=1)[0],
        # At the edge of the search, the peak may lie anywhere beyond.
        "low": 0.0 if np.isclose(low, edges[0]) else low,
        "high": 1.0 if np.isclose(high, edges[1]) else high,
        "second_peak": _peak(rates, second.sum(axis=1, keepdims=True), order=0)[0],
        "runs": runs,
    }


def _peak(rates: Floats, curves: Floats, order: int) -> Floats:
    """For each column: the rate at which that derivative of a polynomial through it is highest."""
    fitted = chebyshev.chebfit(np.linspace(-1, 1, len(rates)), curves, DEGREE)
    inner = np.linspace(-INNER, INNER, 1001)  # A polynomial's slope is wild at its ends.
    best = inner[chebyshev.chebval(inner, chebyshev.chebder(fitted, order)).argmax(axis=1)]
    return np.asarray(np.interp(best, [-1, 1], rates[[0, -1]]))
