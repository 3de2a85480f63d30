"""Compare: the settings against a pinned baseline, on the seeds that `cn.compare` would use."""

import time
from typing import Any

from corrnet_abm.dashboard.exports import file_stem
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.state import Download, Job
from corrnet_abm.dashboard.wording import render
from corrnet_abm.errors import InputError
from corrnet_abm.execution.queue import Row
from corrnet_abm.execution.replicates import replicate_seed
from corrnet_abm.experiments.comparison import Comparison, outcomes_of
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.report.charts import lines
from corrnet_abm.report.study_pages import comparison_page
from corrnet_abm.scenario import Scenario

# By outcome: its title and its unit.
SHOWN = {
    "money_diverted": ("Money diverted", "currency"),
    "convictions": ("Convictions", "people"),
    "recidivists": ("Recidivists", "people"),
    "honest_investigated": ("Honest people investigated", "investigations"),
}
CHART_SIZE = (4.5, 2.5)  # inches
REDRAW_SECONDS = 1.5


class Comparer:
    def __init__(self) -> None:
        # By scenario and base seed: the runs so far. A baseline's serve for every change.
        self._rows: dict[tuple[str, int], list[Row]] = {}

    def job(self, settings: Settings) -> Job:
        if not settings.baseline or settings.baseline == settings.setup:
            return
        arms, world, drawn_at = _arms(settings), settings.launch.world, 0.0
        self._rows = {key: self._rows.get(key, []) for key in _keys(settings)}
        for number in range(min(self._done(settings), settings.runs - 1), settings.runs):
            for scenario, key in zip(arms.values(), _keys(settings), strict=True):
                if len(rows := self._rows[key]) == number:
                    model = world.start(scenario, replicate_seed(settings.seed, number))
                    while model.running and model.period < scenario.periods:
                        model.step()
                        yield {}
                    rows.append(outcomes_of(Trial.of(model), world))
            is_due = time.monotonic() > drawn_at + REDRAW_SECONDS or number == settings.runs - 1
            if number and is_due:
                yield {"sheet": self._sheet(settings)}
                drawn_at = time.monotonic()

    def download(self, settings: Settings) -> Download:
        if self._done(settings) < 2:
            raise InputError("A report needs at least two paired runs.")
        stem = file_stem(f"compare-seed{settings.seed}", _keys(settings), self._done(settings))
        return Download(f"{stem}.html", comparison_page(self._so_far(settings)).html().encode())

    def _done(self, settings: Settings) -> int:
        return min(settings.runs, *(len(self._rows.get(key, [])) for key in _keys(settings)))

    def _so_far(self, settings: Settings) -> Comparison:
        rows = [self._rows[key][: self._done(settings)] for key in _keys(settings)]
        return Comparison.of(_arms(settings), settings.seed, rows, settings.launch.world.origin)

    def _sheet(self, settings: Settings) -> str:
        comparison = self._so_far(settings)
        curves, summary = comparison.curves(), comparison.summary().set_index("outcome")
        own = [name for name in settings.launch.world.own_series if name in comparison.outcomes]
        cards: list[dict[str, Any]] = []
        for outcome, (title, unit) in (SHOWN | {name: (name, "") for name in own}).items():
            rows = curves[curves["outcome"] == outcome].set_index("period")
            bands = dict(list(rows.groupby("scenario", sort=False)))
            before, after = summary.loc[outcome].itertuples()
            chart = lines(title, bands, "period", ylabel=unit, size=CHART_SIZE)
            cards.append({"title": title, "before": before, "after": after, "chart": chart})
        done = self._done(settings)
        return render("compare", "results", comparison.verdict(), cards, done, settings.runs)


def _arms(settings: Settings) -> dict[str, Scenario]:
    baseline = settings.baseline or settings.setup
    return {"the baseline": baseline.scenario, "the change": settings.setup.scenario}


def _keys(settings: Settings) -> list[tuple[str, int]]:
    return [(each.model_dump_json(), settings.seed) for each in _arms(settings).values()]
