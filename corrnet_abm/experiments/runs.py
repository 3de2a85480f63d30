"""The main job: simulate, rank, and say whether the hubs were found."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pandas as pd

from corrnet_abm.detection.detectors import BASELINES, DETECTORS, detect_or_abstain
from corrnet_abm.errors import InputError
from corrnet_abm.execution.replicates import Progress
from corrnet_abm.experiments.scoring import Hits, aligned, require_budget
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import Seed
from corrnet_abm.scenario import Scenario, ScenarioLike
from corrnet_abm.scenario.loading import describe
from corrnet_abm.simulation.model import CorruptionModel, Investigation

LEAST_BUDGET = 10


@dataclass(frozen=True, eq=False)
class Run:
    """A simulation and every detector's ranking of its ledger. docs/formats.md has the columns."""

    scenario: Scenario
    seed: int
    budget: int  # how many of the top-ranked are looked at
    ledger: Ledger
    network: Network
    truth: pd.DataFrame
    series: pd.DataFrame
    scandals: pd.DataFrame
    investigations: pd.DataFrame
    rankings: dict[str, pd.DataFrame]  # by method
    payment_batches: Callable[[], Iterator[pd.DataFrame]] = field(repr=False)

    def __repr__(self) -> str:
        return f"<Run of {self.scenario.name} with seed {self.seed}>"

    @classmethod
    def of(
        cls, model: CorruptionModel, budget: int | None = None, progress: Progress | None = None
    ) -> "Run":
        """Rank a model's ledger as it stands. The default budget is its number of recidivists."""
        if not model.period:
            raise InputError("The model has not run yet. Call its run_model or step first.")
        budget = max(model.n_recidivists, LEAST_BUDGET) if budget is None else budget
        require_budget(budget)
        ledger, rankings = model.ledger(), {}
        for name in DETECTORS:
            rankings[name] = detect_or_abstain(ledger, name).ranking
            if progress:
                progress(len(rankings), len(DETECTORS))
        kinds = Investigation.__annotations__
        return cls(
            model.parameters,
            model.seed,
            min(budget, model.population.people),
            ledger,
            model.network,
            model.truth(),
            model.series(),
            _scandal_table(model),
            pd.DataFrame(model.investigations, columns=list(kinds)).astype(kinds),
            rankings,
            partial(model.books.payment_batches, model.period),
        )

    def payments(self) -> pd.DataFrame:
        """Every payment, flagged or not."""
        return pd.concat(self.payment_batches(), ignore_index=True)

    def hits(self, method: str, target: str = "recidivist") -> Hits:
        scores = aligned(self.rankings[method].set_index("agent")["score"], self.truth.index)
        return Hits.of(scores, self.truth[target].to_numpy())

    @cached_property
    def scores(self) -> pd.DataFrame:
        """By method, then chance: recidivists and hubs in the top `budget`; average precisions."""
        rows: dict[str, list[float]] = {}
        for method in self.rankings:
            both = [self.hits(method, target) for target in ("recidivist", "hub")]
            rows[method] = [float(hits.among_top(self.budget)) for hits in both]
            rows[method] += [hits.metrics(self.budget)["average_precision"] for hits in both]
        shares = self.truth[["recidivist", "hub"]].mean().to_numpy()
        rows["chance"] = [*(shares * self.budget), *np.where(shares > 0, shares, np.nan)]
        columns = ["recidivists", "hubs", "average_precision", "hub_average_precision"]
        return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("method")

    @property
    def best_baseline(self) -> str:
        return str(self.scores.loc[list(BASELINES), "average_precision"].fillna(0).idxmax())

    @property
    def headline_methods(self) -> list[str]:
        return list(dict.fromkeys(["information", "broker", self.best_baseline, "volume"]))

    def facts(self) -> str:
        truth = self.truth
        return (
            f"{describe(self.scenario)}, seed {self.seed}: {len(self.scandals):,} scandals in "
            f"{len(self.series):,} periods. Of {len(truth):,} people, {self.network.n_people:,} "
            f"offended, {truth['recidivist'].sum():,} are recidivists and {truth['hub'].sum():,} "
            f"are hubs. The ledger holds {len(self.ledger.amount):,} flagged payments."
        )

    def verdict(self) -> str:
        """In plain words: did the information ranking find them, and what did better?"""
        if not self.truth["recidivist"].any():
            return "Nobody offended twice in this run, so there were no hubs to find."
        if self.rankings["information"].empty:
            return "The ledger is too thin for the information ranking: nobody's payments vary."
        found, hubs = self.scores.round(1), self.truth["hub"].sum()
        share = found.loc["information", "hubs"] / min(hubs, self.budget)
        answer = "found" if share >= 0.8 else "partly found" if share >= 0.5 else "did not find"

        def counts(method: str) -> str:
            return f"{found.loc[method, 'recidivists']:,g} and {found.loc[method, 'hubs']:,g}"

        recidivists, top_hubs = found.loc["information", ["recidivists", "hubs"]]
        return (
            f"The information ranking {answer} the hubs. Its top {self.budget:,} hold "
            f"{recidivists:,g} of the {self.network.n_recidivists:,} recidivists and {top_hubs:,g} "
            f"of the {hubs:,} hubs. Chance would give {counts('chance')}; ranking by volume gives "
            f"{counts('volume')}; the best baseline, {self.best_baseline}, gives "
            f"{counts(self.best_baseline)}; and broker gives {counts('broker')}."
        )


def run(scenario: ScenarioLike = "brazil", rng: Seed = None, *, budget: int | None = None) -> Run:
    """Simulate a scenario to its end, and rank its ledger with every detector."""
    model = CorruptionModel(scenario, rng)
    model.run_model()
    return Run.of(model, budget)


def _scandal_table(model: CorruptionModel) -> pd.DataFrame:
    columns = [
        "scandal",
        "opened",
        "closed",
        "size",
        "pattern",
        "organiser",
        "body",
        "contractor",
        "disrupted",
    ]
    rows = [
        (
            s.number,
            s.opened,
            s.closed,
            len(s.members),
            s.pattern.__name__,
            s.organiser,
            s.body,
            s.contractor,
            s.disrupted,
        )
        for s in model.scandals
    ]
    return pd.DataFrame(rows, columns=columns)
