"""Sobol indices: which keys a measure's variance is owed to, and how much is only the seed.

The design is Saltelli's (2010). Each sample has two independent points, A and B, and for each input
a copy of A that takes that input from B. The seed is one more input, so its part is kept apart.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Unpack

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats, Ints
from corrnet_abm.errors import InputError, require_at_most
from corrnet_abm.execution.replicates import Resources
from corrnet_abm.experiments.design import MAX_POINTS, is_whole
from corrnet_abm.experiments.measures import Measure
from corrnet_abm.experiments.sweep_result import Sweep
from corrnet_abm.experiments.sweeps import sweep
from corrnet_abm.experiments.world import ModelLike, Origin, World
from corrnet_abm.network.network import NetworkLike
from corrnet_abm.randomness import as_seed
from corrnet_abm.result import Result
from corrnet_abm.scenario import ScenarioLike

LEAST_SAMPLES, RESAMPLES = 8, 999
TRUSTED_SAMPLES = 64  # With fewer, bootstrap intervals are too narrow to name any key.
COLUMNS = ["first", "first_low", "first_high", "total", "total_low", "total_high"]


@dataclass(frozen=True, eq=False)
class Sensitivity(Result):
    kind: ClassVar[str] = "sensitivity"
    sweep: Sweep  # every run
    ranges: dict[str, tuple[float, float]]
    samples: int

    @property
    def seed(self) -> int:
        return self.sweep.seed

    @property
    def origin(self) -> Origin:
        return self.sweep.origin

    @property
    def folder(self) -> Path | None:
        return self.sweep.folder

    @property
    def indices(self) -> pd.DataFrame:
        """By measure and key: first and total, each with a 95% interval.

        They are the shares of variance that a key explains alone, and that it has any part in.
        """
        table = self._all_inputs.drop(columns="samples")
        return table[table["key"] != "seed"].reset_index(drop=True)

    @property
    def noise(self) -> pd.DataFrame:
        """By measure: the share of variance left with every key fixed, and the samples used."""
        table = self._all_inputs[self._all_inputs["key"] == "seed"].reset_index(drop=True)
        names = {"total": "seed_share", "total_low": "low", "total_high": "high"}
        return table[["measure", *names, "samples"]].rename(columns=names)

    @property
    def independent_runs(self) -> pd.DataFrame:
        """The rows of A and B. The other runs share most of their inputs with A."""
        results = self.sweep.results
        return results[results["point"] % (len(self.ranges) + 3) < 2]

    @cached_property
    def _all_inputs(self) -> pd.DataFrame:
        inputs = [*self.ranges, "seed"]
        results = self.sweep.results.set_index("point")
        results = results.reindex(range(self.samples * (len(inputs) + 2)))
        rows = []
        for measure in self.sweep.measures:
            values = _complete(results[measure].to_numpy(float).reshape(self.samples, -1))
            rows += [
                (measure, key, *found, len(values))
                for key, found in zip(inputs, _indices(values, self.seed), strict=True)
            ]
        return pd.DataFrame(rows, columns=["measure", "key", *COLUMNS, "samples"])

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"indices": self.indices, "noise": self.noise}

    def verdict(self) -> str:
        start = f"From {self.samples:,} samples, in {len(self.sweep.results):,} runs."
        findings = [self._finding(measure) for measure in self.sweep.measures]
        return " ".join([start, *findings]) + self.sweep.failures_in_words()

    def _finding(self, measure: str) -> str:
        noise = self.noise.set_index("measure").loc[measure]
        if not noise["samples"]:
            return f"Too few runs gave a value of {measure}, so it has no indices."
        if self.sweep.results[measure].nunique() == 1:
            return f"{measure} never changes."
        table = self.indices.query("measure == @measure and first_low > 0")
        clear = [
            f"{row.key} {row.first:.0%} ({row.first_low:.0%} to {row.first_high:.0%})"
            for row in table.sort_values("first", ascending=False).itertuples()
        ]
        text = (
            f"Of the variance of {measure}, {noise['seed_share']:.0%} is only the seed (95% "
            f"interval {noise['low']:.0%} to {noise['high']:.0%}). "
        )
        if noise["samples"] < TRUSTED_SAMPLES:
            text += f"It takes at least {TRUSTED_SAMPLES} samples to say which keys matter."
        elif clear:
            text += f"The keys that clearly explain some of it alone are: {', '.join(clear)}."
        else:
            text += "No key clearly explains any of it alone. More samples may tell."
        if noise["samples"] < self.samples:
            text += (
                f" Some runs gave no value, so this rests on {noise['samples']:,.0f} samples in "
                "which all did, and may not hold for the rest."
            )
        return text


def sensitivity(
    scenario: ScenarioLike,
    vary: Mapping[str, Sequence[float] | str],
    samples: int = 1024,
    *,
    measures: Sequence[str | Measure] | Mapping[str, Measure] = (),
    seed: int = 0,
    out: str | Path | None = None,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    **resources: Unpack[Resources],
) -> Sensitivity:
    """Sobol indices of each measure, with each key uniform over its (low, high) in `vary`.

    `samples` is rounded up to a power of 2, and each takes three more runs than there are keys.
    The other arguments are those of `sweep`, and with `out` the study resumes as a sweep does.
    """
    world, seed = World.of(model, network), as_seed(seed)
    scenario = world.scenario(scenario)
    if not vary:
        raise InputError("Nothing to vary. Give `vary` a scenario key and its range.")
    ranges = {key: _range(key, given) for key, given in vary.items()}
    for ends in zip(*ranges.values(), strict=True):
        world.scenario(scenario, dict(zip(ranges, ends, strict=True)))
    if samples < LEAST_SAMPLES:
        raise InputError(f"`samples` must be at least {LEAST_SAMPLES}, not {samples}.")
    samples = 2 ** math.ceil(math.log2(samples))
    require_at_most(MAX_POINTS, samples * (len(ranges) + 3), "runs", "The study")
    runs = sweep(
        scenario,
        _design(ranges, samples, seed, world),
        1,
        measures=measures,
        seed=seed,
        out=out,
        model=world.own_model,
        network=world.network,
        **resources,
    )
    return Sensitivity(runs, ranges, samples)


def _range(key: str, given: Sequence[float] | str) -> tuple[float, float]:
    try:
        low, high = map(float, given.split(":") if isinstance(given, str) else given)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise InputError(f"{key} needs a range of two numbers, low:high, and not {given!r}.")
    return low, high


def _design(
    ranges: Mapping[str, tuple[float, float]], samples: int, seed: int, world: World
) -> pd.DataFrame:
    """For each sample in turn: A, B, and then A with each input from B."""
    from scipy.stats import qmc  # It is slow to import, and a plain sweep does without it.

    draws = qmc.Sobol(2 * len(ranges), rng=seed).random(samples).reshape(samples, -1, 2)
    pairs = {}  # by input: its values in A and in B
    for (key, (low, high)), shares in zip(ranges.items(), draws.swapaxes(0, 1), strict=True):
        if is_whole(key, world):  # Each whole number is as likely, both ends included.
            pairs[key] = (low + np.floor(shares * (high - low + 1))).astype(int)
        else:
            pairs[key] = low + shares * (high - low)
    pairs["replicate"] = np.arange(2 * samples).reshape(samples, 2)
    columns = {
        name: pair[:, [0, 1, *(int(name == other) for other in pairs)]].ravel()
        for name, pair in pairs.items()
    }
    return pd.DataFrame(columns)


def _complete(values: Floats) -> Floats:
    """The samples in which every run has a value, cut to the power of 2 that SciPy needs."""
    values = values[np.isfinite(values).all(axis=1)]
    return values[: 2 ** int(math.log2(len(values))) if len(values) >= LEAST_SAMPLES else 0]


def _indices(values: Floats, seed: int) -> Floats:
    """From values by sample and run: a row for each input, with COLUMNS."""
    from scipy import stats

    if not len(values):
        return np.full((values.shape[1] - 2, len(COLUMNS)), np.nan)

    def estimate(samples: Ints) -> Floats:
        runs = values[samples].T
        outputs = {"f_A": runs[0], "f_B": runs[1], "f_AB": runs[2:, None]}
        found = stats.sobol_indices(func=outputs, n=len(samples))
        return np.array([found.first_order, found.total_order])

    # The result's own bootstrap method takes no seed, so its intervals would differ on each call.
    everything = np.arange(len(values))
    low, high = stats.bootstrap(
        [everything], estimate, n_resamples=RESAMPLES, method="percentile", rng=seed
    ).confidence_interval
    table = np.stack([estimate(everything), low, high], axis=1).reshape(len(COLUMNS), -1).T
    return np.clip(table, 0, 1)  # Estimates of a share can stray past its limits.
