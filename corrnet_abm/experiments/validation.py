"""Every detector against the truth, over many seeds, with controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Unpack

import numpy as np
import pandas as pd

from corrnet_abm.detection.detectors import DETECTORS, Method, name_of, resolve
from corrnet_abm.execution.replicates import Resources, replicate
from corrnet_abm.experiments.controls import ceiling, controls
from corrnet_abm.experiments.intervals import mean_intervals, paired_differences
from corrnet_abm.experiments.scoring import DEFAULT_BUDGET, Hits, aligned, pools, require_budget
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.experiments.world import ModelLike, NetworkLike, Origin, World
from corrnet_abm.files import unused_name
from corrnet_abm.randomness import as_seed
from corrnet_abm.scenario import Scenario, ScenarioLike

TARGETS = ("recidivist", "hub")
FACETS = ["target", "among", "metric"]


@dataclass(frozen=True, eq=False)
class Validation:
    kind: ClassVar[str] = "validate"
    scenario: Scenario
    seed: int
    budget: int
    scores: pd.DataFrame  # replicate, detector, target, among, metric, value
    information: pd.DataFrame  # replicate, detector, value: the share of I_m that its top hold
    controls: pd.DataFrame  # replicate, control, metric, value
    ceilings: pd.DataFrame  # replicate, value: the best average precision that its ledger allows
    origin: Origin

    @property
    def replicates(self) -> int:
        return int(self.scores["replicate"].nunique())

    @property
    def ceiling(self) -> float:
        return float(self.ceilings["value"].mean())

    def tables(self) -> dict[str, pd.DataFrame]:
        raw = {
            name: getattr(self, name) for name in ("scores", "information", "controls", "ceilings")
        }
        return {"summary": self.summary(), "differences": self.differences()} | raw

    def summary(self) -> pd.DataFrame:
        """By detector, target, among and metric: mean, low, high (95%) and runs."""
        return mean_intervals(self.scores, ["detector", *FACETS])

    def differences(self, reference: str | None = None) -> pd.DataFrame:
        """As `summary`, for each detector less `reference` (the best baseline) on the same seed."""
        return paired_differences(self.scores, "detector", reference or self.best_baseline, FACETS)

    def table(
        self, target: str = "recidivist", among: str = "all", metric: str = "average_precision"
    ) -> pd.DataFrame:
        """By detector: mean, low and high of one metric."""
        return mean_intervals(_facet(self.scores, target, among, metric), ["detector"]).set_index(
            "detector"
        )

    def overview(self) -> pd.DataFrame:
        """A row per detector, best first: its means on recidivists, and on hubs."""
        main = self.table().drop(columns="runs").rename(columns={"mean": "average_precision"})
        more = {
            name: self.table(metric=name)["mean"]
            for name in ("lift", "roc_auc", "precision", "recall")
        }
        table = main.assign(**more, on_hubs=self.table("hub")["mean"])
        return table.sort_values("average_precision", ascending=False).reset_index()

    @property
    def best_baseline(self) -> str:
        """The best on recidivists, of all but the information ranking and broker."""
        rivals = self.table()["mean"].drop(["information", "broker"])
        return str(rivals.fillna(0).idxmax())

    @property
    def gap_closed(self) -> float:
        """How much of the way from the best baseline to the ceiling broker goes."""
        means = self.table()["mean"]
        gap = self.ceiling - means[self.best_baseline]
        return (
            float((means["broker"] - means[self.best_baseline]) / gap) if gap > 0 else float("nan")
        )

    def verdict(self) -> str:
        means, best = self.table()["mean"], self.best_baseline
        if means.isna().all():
            return "No run had both recidivists and other people, so there was nothing to find."
        chance = self.table(metric="chance")["mean"].iloc[0]
        return (
            f"Over {self.replicates:,} runs of {self.scenario.name}, the information ranking's "
            f"average precision on recidivists is {means['information']:.3f}, where chance is "
            f"{chance:.3f}. It is {self._standing('information', 'random')} a random order, and "
            f"{self._standing('information', 'volume')} ranking by volume ({means['volume']:.3f}). "
            f"At {means['broker']:.3f}, broker is {self._standing('broker', best)} the best "
            f"baseline, {best} ({means[best]:.3f})"
            + (
                f", and closes {self.gap_closed:.0%} of its gap to the ceiling, {self.ceiling:.3f}."
                if self.gap_closed > 0
                else "."
            )
        )

    def _standing(self, detector: str, reference: str) -> str:
        scores = _facet(self.scores, "recidivist", "all", "average_precision")
        gap = (
            paired_differences(scores, "detector", reference, [])
            .set_index("detector")
            .loc[detector]
        )
        if gap["low"] > 0:
            return "better than"
        return "worse than" if gap["high"] < 0 else "not clearly different from"


def validate(
    scenario: ScenarioLike = "brazil",
    replicates: int = 20,
    *,
    detectors: Sequence[Method] | Mapping[str, Method] = (),
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    **resources: Unpack[Resources],
) -> Validation:
    """Score the built-in detectors, and any `detectors` of your own, on the same simulated runs."""
    world = World.of(model, network)
    scenario, seed = world.scenario(scenario), as_seed(seed)
    require_budget(budget)
    resources = world.within_memory([scenario], seed, resources)
    methods = {
        name: resolve(method)
        for name, method in (
            DETECTORS | _named([detectors] if isinstance(detectors, str) else detectors)
        ).items()
    }
    [rows] = replicate(
        partial(_score_run, methods, budget, world), [scenario], replicates, seed, **resources
    )

    def table(part: str, *columns: str) -> pd.DataFrame:
        records = [(number, *record) for number, row in enumerate(rows) for record in row[part]]
        return pd.DataFrame(records, columns=["replicate", *columns, "value"])

    scores = table("scores", "detector", *FACETS)
    return Validation(
        scenario,
        seed,
        budget,
        scores,
        table("information", "detector"),
        table("controls", "control", "metric"),
        table("ceilings"),
        world.origin,
    )


def _named(detectors: Sequence[Method] | Mapping[str, Method]) -> dict[str, Method]:
    """A detector of the user's never takes the place of another with the same name."""
    pairs = (
        detectors.items()
        if isinstance(detectors, Mapping)
        else [(name_of(each), each) for each in detectors]
    )
    named: dict[str, Method] = {}
    for name, method in pairs:
        if not (isinstance(method, str) and method == name and name in DETECTORS):
            named[unused_name(name, [*DETECTORS, *named])] = method
    return named


def _facet(scores: pd.DataFrame, *values: str) -> pd.DataFrame:
    return scores[
        np.logical_and.reduce(
            [scores[name] == value for name, value in zip(FACETS, values, strict=True)]
        )
    ]


def _score_run(
    methods: Mapping[str, Method], budget: int, world: World, scenario: Scenario, seed: int
) -> dict[str, list[tuple[str | float, ...]]]:
    trial = Trial(scenario, seed, world)
    truth, people = trial.truth, trial.ledger.people
    detections = {name: trial.detection(name, method) for name, method in methods.items()}
    values = {name: aligned(found.scores, truth.index) for name, found in detections.items()}
    scores: list[tuple[str | float, ...]] = []
    for target in TARGETS:
        for among, pool in pools(truth, target).items():
            wanted = truth[target].to_numpy()[pool]
            for name in methods:
                metrics = Hits.of(values[name][pool], wanted).metrics(budget)
                scores += [(name, target, among, *pair) for pair in metrics.items()]
    ranker = detections["information"].ranker
    tops = {
        name: people.get_indexer(found.ranking["agent"][:budget])
        for name, found in detections.items()
    }
    return {
        "scores": scores,
        "information": [(name, ranker.information_of(top)) for name, top in tops.items() if ranker],
        "controls": list(controls(trial, values["broker"])),
        "ceilings": [(ceiling(trial),)],
    }
