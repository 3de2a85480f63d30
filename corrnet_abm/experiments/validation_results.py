"""What a validation found, in tables and in words."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from corrnet_abm.experiments.intervals import mean_intervals, paired_differences
from corrnet_abm.experiments.world import Origin
from corrnet_abm.result import Result
from corrnet_abm.scenario import Scenario

FACETS = ["target", "among", "metric"]


@dataclass(frozen=True, eq=False)
class Validation(Result):
    kind: ClassVar[str] = "validate"
    scenario: Scenario
    seed: int
    budget: int
    scores: pd.DataFrame  # replicate, detector, target, among, metric, value
    information: pd.DataFrame  # replicate, detector, value: the share of I_m that its top hold
    controls: pd.DataFrame  # replicate, control, metric, value
    ceilings: pd.DataFrame  # replicate, value: the average precision of perfect counting of schemes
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
        rivals = self.table()["mean"].drop(["information", "broker"], errors="ignore")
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


@dataclass(frozen=True, eq=False)
class PlantedValidation(Validation):
    """Of schemes that were hidden in a user's ledger. It has no controls."""

    # replicate, detector, trait (size or life), band, and value: the share of the recidivists in
    # such scandals who are in a top as long as the list of recidivists
    found: pd.DataFrame
    files: str
    limits: str  # what a file with these sides cannot show

    def by_scheme(self) -> pd.DataFrame:
        """By trait, band and detector: mean, low, high (95%) and runs of the share found."""
        table = mean_intervals(self.found, ["trait", "band", "detector"])
        start = table["band"].str.extract(r"(\d+)")[0].astype(int)
        return table.iloc[np.lexsort((start, table["trait"] == "life"))].reset_index(drop=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables() | {"by_scheme": self.by_scheme()}
        return {name: table for name, table in tables.items() if name != "controls"}

    def verdict(self) -> str:
        means = self.table()["mean"].dropna().sort_values(ascending=False)
        if means.empty:
            return f"No account was in two of the planted scandals. {self.limits}"
        chance = self.table(metric="chance")["mean"].iloc[0]
        shown = [
            name for name in means.index if name in (*means.index[:2], "information", "broker")
        ]
        return (
            f"{self.scenario.growth.scandals:,} scandals and their look-alikes were hidden in "
            f"{self.files}, {self.replicates:,} times. Average precision on repeat offenders is "
            f"{', '.join(f'{means[name]:.2f} for {name}' for name in shown)}, where chance is "
            f"{chance:.3f} and the ceiling {self.ceiling:.2f}. {self.limits}"
        )


def _facet(scores: pd.DataFrame, *values: str) -> pd.DataFrame:
    return scores[
        np.logical_and.reduce(
            [scores[name] == value for name, value in zip(FACETS, values, strict=True)]
        )
    ]
