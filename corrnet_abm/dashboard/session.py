"""One browser tab's model, and what the page asks of it."""

import shlex
import shutil
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from corrnet_abm.dashboard.parts import SIDE_CHART
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.errors import InputError, unknown
from corrnet_abm.experiments.runs import Run
from corrnet_abm.experiments.transition import Transition, critical
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.network.growth import grow, seat_starts
from corrnet_abm.randomness import as_seed
from corrnet_abm.report.layout import lay_out
from corrnet_abm.report.run_page import GROWTH_CHARTS, growth_chart
from corrnet_abm.report.saving import save_run
from corrnet_abm.report.study_pages import transition_chart
from corrnet_abm.scenario import load_scenario
from corrnet_abm.scenario.loading import BUILT_IN
from corrnet_abm.scenario.parameters import Growth, Scenario
from corrnet_abm.simulation.memory import estimated_bytes
from corrnet_abm.simulation.model import CorruptionModel
from corrnet_abm.simulation.population import Population

# What one tab may ask for, so that the server stays responsive.
MAX_SCANDALS, MAX_PERIODS, MAX_PEOPLE, MAX_NODES, MAX_BYTES = 1000, 360, 30_000, 3000, 2.5e9
SLICE_SECONDS, CHART_SECONDS = 0.5, 0.6


class Session:
    def __init__(self, base: str, settings: Mapping[str, Any], seed: int) -> None:
        if base not in BUILT_IN:  # A page may name no file and no module.
            raise unknown("scenario", base, BUILT_IN)
        self.base, self.settings, self.seed = base, dict(settings), as_seed(seed)
        self.scenario = scenario = load_scenario(base, settings)
        if scenario.enforcement.detector not in DETECTORS:
            raise unknown("detector", scenario.enforcement.detector, DETECTORS)
        _require_within("scandals", scenario.growth.scandals, MAX_SCANDALS)
        _require_within("periods", scenario.periods, MAX_PERIODS)
        seats = int(seat_starts(scenario.growth, seed)[-1])
        _require_within("people", Population.for_seats(scenario, seats).people, MAX_PEOPLE)
        _require_within("MB", estimated_bytes(scenario, seats) / 1e6, MAX_BYTES / 1e6)
        # The network to come is laid out at the start, so that nothing moves as it grows.
        planned = grow(scenario, seed)
        nodes = planned.n_scandals + planned.n_recidivists
        _require_within("scandals and recidivists", nodes, MAX_NODES)
        self.layout = lay_out(planned, aspect=1.25)
        self.reset()

    def reset(self) -> None:
        self.model = CorruptionModel(self.scenario, self.seed)
        self.now = Trial.of(self.model)
        self._charts: list[str] = []
        self._charted_period, self._charted_at = 0, 0.0

    def step(self) -> None:
        if self.model.running:
            self.model.step()
            self.now = Trial.of(self.model)

    def next_scandal(self) -> None:
        before = self.model.n_scandals
        while self.model.running and self.model.n_scandals == before:
            self.step()

    def hurry(self) -> None:
        """Step for a moment, so that a long run can be watched and paused."""
        deadline = time.monotonic() + SLICE_SECONDS
        while self.model.running and time.monotonic() < deadline:
            self.step()

    def growth_charts(self, may_lag: bool) -> list[str]:
        """They take longer to draw than the network, so during play they may be a moment old."""
        is_recent = may_lag and time.monotonic() < self._charted_at + CHART_SECONDS
        if self._charted_period != self.model.period and not is_recent:
            series = self.model.series().reindex(range(1, self.scenario.periods + 1))
            self._charts = [growth_chart(series, name, SIDE_CHART).svg() for name in GROWTH_CHARTS]
            self._charted_period, self._charted_at = self.model.period, time.monotonic()
        return self._charts

    @cached_property
    def critical_chart(self) -> str:
        """Empty where there are too few scandals for a transition."""
        rule = self.scenario.growth.model_copy(update={"recidivism_rate": 0})
        if not (transition := _rough_transition(rule)):
            return ""
        return transition_chart(replace(transition, scenario=self.scenario), SIDE_CHART).svg()

    def command(self, budget: int) -> str:
        """What reproduces the run so far."""
        words = ["corrnet", "run", self.base, "--seed", self.seed, "--budget", budget]
        if self.model.running:
            words += ["--until", self.model.period]
        for key, value in self.settings.items():
            words += ["--set", f"{key}={value}"]
        return shlex.join(map(str, words))

    def zipped_run(self, budget: int) -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            save_run(Run.of(self.model, budget), folder := Path(scratch, "run"))
            return Path(shutil.make_archive(str(folder), "zip", scratch, "run")).read_bytes()


@lru_cache(maxsize=32)
def _rough_transition(rule: Growth) -> Transition | None:
    try:
        return critical(Scenario(growth=rule), min(40_000 // rule.scandals, 150), sizes=(), jobs=1)
    except InputError:
        return None


def _require_within(things: str, count: float, limit: float) -> None:
    if count > limit:
        raise InputError(
            f"That needs {count:,.0f} {things}, and the dashboard allows {limit:,.0f}. "
            "`corrnet run` goes much further."
        )
