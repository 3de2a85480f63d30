"""The main job: simulate, rank, and say whether the hubs were found."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from corrnet_abm.detection.detectors import BASELINES, DETECTORS
from corrnet_abm.errors import InputError, counted
from corrnet_abm.execution.replicates import Progress
from corrnet_abm.experiments.scoring import Hits, require_budget
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.experiments.world import ModelLike, World
from corrnet_abm.network.network import NetworkLike
from corrnet_abm.randomness import Seed
from corrnet_abm.result import Result
from corrnet_abm.scenario import ScenarioLike
from corrnet_abm.simulation.model import CorruptionModel

LEAST_BUDGET = 10


class Run(Trial, Result):
    """A trial with every detector's ranking of its ledger, and a verdict on them."""

    budget: int  # how many of the top-ranked are looked at
    rankings: dict[str, pd.DataFrame]  # by method
    payment_batches: Callable[[], Iterator[pd.DataFrame]]

    def __repr__(self) -> str:
        return f"<Run of {self.scenario.name} with seed {self.seed}>"

    @classmethod
    def of(
        cls, model: CorruptionModel, budget: int | None = None, progress: Progress | None = None
    ) -> Self:
        """Rank a model's ledger as it stands. The default budget is its number of recidivists."""
        if not model.period:
            raise InputError("The model has not run yet. Call its run_model or step first.")
        budget = max(model.n_recidivists, LEAST_BUDGET) if budget is None else budget
        require_budget(budget)
        run = super().of(model)
        for part in Trial.PARTS:  # Made now, since the model may go on.
            getattr(run, part)
        run.budget, run.rankings = min(budget, model.population.people), {}
        run.payment_batches = partial(model.books.payment_batches, model.period)
        for name in DETECTORS:
            run.rankings[name] = run.detection(name).ranking
            if progress:
                progress(len(run.rankings), len(DETECTORS))
        return run

    def payments(self) -> pd.DataFrame:
        """Every payment, flagged or not."""
        return pd.concat(self.payment_batches(), ignore_index=True)

    def hits(self, method: str, target: str = "recidivist") -> Hits:
        return Hits.of_ranking(self.rankings[method], self.truth[target])

    @cached_property
    def scores(self) -> pd.DataFrame:
        """By method, then chance: recidivists and hubs in the top `budget`; average precisions.

        Front men, where there are any, are counted apart. To find one is not to find the person
        behind them.
        """
        rows: dict[str, list[float]] = {}
        for method in self.rankings:
            both = [self.hits(method, target) for target in ("recidivist", "hub")]
            rows[method] = [float(hits.among_top(self.budget)) for hits in both]
            rows[method] += [hits.metrics(self.budget)["average_precision"] for hits in both]
        shares = self.truth[["recidivist", "hub"]].mean().to_numpy()
        rows["chance"] = [*(shares * self.budget), *np.where(shares > 0, shares, np.nan)]
        columns = ["recidivists", "hubs", "average_precision", "hub_average_precision"]
        table = pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("method")
        if "front_man" in self.truth and self.truth["front_man"].any():
            found = [
                float(self.hits(each, "front_man").among_top(self.budget)) for each in self.rankings
            ]
            table["front_men"] = [*found, self.truth["front_man"].mean() * self.budget]
        return table

    @property
    def best_baseline(self) -> str:
        ranked = [name for name in BASELINES if name in self.rankings]
        return str(self.scores.loc[ranked, "average_precision"].fillna(0).idxmax())

    @property
    def headline_methods(self) -> list[str]:
        return list(dict.fromkeys(["information", "broker", self.best_baseline, "volume"]))

    def facts(self) -> str:
        truth, periods = self.truth, self.scenario.periods
        part = f"the first {len(self.series):,} of " if len(self.series) < periods else ""
        replayed = ""
        if "source_id" in truth:
            replayed = " Any cases of one person were left out, and any undated ones came last."
        return (
            f"{self.origin.describe(self.scenario)}, seed {self.seed}: "
            f"{len(self.scandals):,} scandals in {part}{periods:,} periods. "
            f"Of {len(truth):,} people, {self.network.n_people:,} "
            f"offended, {truth['recidivist'].sum():,} are recidivists and {truth['hub'].sum():,} "
            f"are hubs. The ledger holds {len(self.ledger.amount):,} flagged payments. "
            f"The money diverted is {self.series['money_diverted'].iloc[-1]:,.0f}, with "
            f"{counted(truth['convicted'].sum(), 'conviction')}.{replayed}"
        )

    def verdict(self) -> str:
        """In plain words: did the information ranking find them, and what did better?"""
        if not self.truth["recidivist"].any():
            return "Nobody offended twice in this run, so there were no hubs to find."
        if self.rankings["information"].empty:
            return "The ledger is too thin for the information ranking: nobody's payments vary."
        found, hubs = self.scores.round(1), self.truth["hub"].sum()

        def counts(method: str) -> str:
            return f"{found.loc[method, 'recidivists']:,g} and {found.loc[method, 'hubs']:,g}"

        recidivists, top_hubs = found.loc["information", ["recidivists", "hubs"]]
        return (
            f"The information ranking {self._answer()}. Its top {self.budget:,} hold "
            f"{recidivists:,g} of the {self.network.n_recidivists:,} recidivists and {top_hubs:,g} "
            f"of the {hubs:,} hubs. Chance would give {counts('chance')}; ranking by volume gives "
            f"{counts('volume')}; the best baseline, {self.best_baseline}, gives "
            f"{counts(self.best_baseline)}; and broker gives {counts('broker')}."
        )

    def _answer(self) -> str:
        """A top so large that a random one would do much the same has found nothing."""
        found, by_chance = self.scores.loc[["information", "chance"], "hubs"]
        hubs = int(self.truth["hub"].sum())
        share = found / min(hubs, self.budget)
        if share < 0.5:
            return "did not find the hubs"
        luck = bdtrc(round(found) - 1, hubs, self.budget / len(self.truth))  # of finding as many
        if found < 2 * by_chance or luck > 0.05:
            return "is not clearly better than chance with a top of this size"
        return "found the hubs" if share >= 0.8 else "partly found the hubs"


def run(
    scenario: ScenarioLike = "brazil",
    rng: Seed = None,
    *,
    budget: int | None = None,
    model: ModelLike = None,
    network: NetworkLike | None = None,
) -> Run:
    """Simulate a scenario to its end, and rank its ledger with every detector.

    `model` is a subclass of `CorruptionModel`, and `network` is a case list to replay.
    """
    simulation = World.of(model, network).start(scenario, rng)
    simulation.run_model()
    return Run.of(simulation, budget)
