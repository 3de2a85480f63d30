"""Every detector against the truth, over many seeds, with controls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats
from corrnet_abm.detection.detectors import DETECTORS, Method, detect_or_abstain, name_of, resolve
from corrnet_abm.execution.replicates import Resources, replicate
from corrnet_abm.experiments.intervals import mean_intervals, paired_differences
from corrnet_abm.experiments.scoring import DEFAULT_BUDGET, Hits, aligned, pools, require_budget
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.files import unused_name
from corrnet_abm.randomness import as_seed
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.simulation.model import require_runnable
from corrnet_abm.simulation.payments import CENTS, PAYEE, PAYER, SCANDAL, together

TARGETS = ("recidivist", "hub")
FACETS = ["target", "among", "metric"]


@dataclass(frozen=True, eq=False)
class Validation:
    scenario: Scenario
    seed: int
    budget: int
    scores: pd.DataFrame  # replicate, detector, target, among, metric, value
    information: pd.DataFrame  # replicate, detector, value: the share of I_m that its top hold
    controls: pd.DataFrame  # replicate, control, value: a ROC AUC, for which chance is 0.5

    @property
    def replicates(self) -> int:
        return int(self.scores["replicate"].nunique())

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
        """How much of the way from the best baseline to a perfect ranking broker goes."""
        means = self.table()["mean"]
        gap = 1 - means[self.best_baseline]
        return float((means["broker"] - means[self.best_baseline]) / gap) if gap else float("nan")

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
                f", and closes {self.gap_closed:.0%} of its gap to 1."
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
    **resources: Unpack[Resources],
) -> Validation:
    """Score the built-in detectors, and any `detectors` of your own, on the same simulated runs."""
    scenario, seed = load_scenario(scenario), as_seed(seed)
    require_budget(budget)
    require_runnable(scenario, seed)
    methods = {
        name: resolve(method)
        for name, method in (
            DETECTORS | _named([detectors] if isinstance(detectors, str) else detectors)
        ).items()
    }
    [rows] = replicate(
        partial(_score_run, methods, budget), [scenario], replicates, seed, **resources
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
        table("controls", "control"),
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
    methods: Mapping[str, Method], budget: int, scenario: Scenario, seed: int
) -> dict[str, list[tuple[str | float, ...]]]:
    trial = Trial(scenario, seed)
    truth, people = trial.truth, trial.ledger.people
    detections = {name: detect_or_abstain(trial.ledger, method) for name, method in methods.items()}
    values = {name: aligned(found.scores, truth.index) for name, found in detections.items()}
    scores: list[tuple[str | float, ...]] = []
    for target in TARGETS:
        for among, pool in pools(truth, target).items():
            for name in methods:
                metrics = Hits.of(values[name][pool], truth[target].to_numpy()[pool]).metrics(
                    budget
                )
                scores += [(name, target, among, *pair) for pair in metrics.items()]
    ranker = detections["information"].ranker
    tops = {
        name: people.get_indexer(found.ranking["agent"][:budget])
        for name, found in detections.items()
    }
    return {
        "scores": scores,
        "information": [(name, ranker.information_of(top)) for name, top in tops.items() if ranker],
        "controls": list(_controls(trial, values["broker"]).items()),
    }


def _controls(trial: Trial, broker: Floats) -> dict[str, float]:
    """Things that ought to tell little or nothing. The last three score payments, not people."""
    truth, ledger = trial.truth, trial.ledger
    recidivist = truth["recidivist"].to_numpy()
    # Within a period, where an agent's rows stand could betray how they were generated.
    place = (
        pd.Series(ledger.period).groupby(ledger.period).rank(method="first", pct=True).to_numpy()
    )
    row_order = pd.Series(ledger.by_person(place) / ledger.by_person(), ledger.people)
    flagged = together(settlement.flagged() for settlement in trial.model.books.settlements)
    illicit = flagged[SCANDAL] > 0
    cases = {
        "broker on shuffled labels": (
            broker,
            np.random.default_rng(trial.seed).permutation(recidivist),
        ),
        "id": (truth.index.to_numpy(), recidivist),
        "row order": (row_order.to_numpy(), truth.loc[ledger.people, "recidivist"].to_numpy()),
        "amount": (flagged[CENTS], illicit),
        "roundness": (sum(flagged[CENTS] % 10**zeros == 0 for zeros in range(1, 6)), illicit),
        "institution": (flagged[[PAYER, PAYEE]].max(axis=0) > len(truth), illicit),
    }
    return {
        name: Hits.of(np.asarray(feature, float), wanted).metrics(1)["roc_auc"]
        for name, (feature, wanted) in cases.items()
    }
