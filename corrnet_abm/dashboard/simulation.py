"""A tab's model, stepped to the period that its settings name."""

import time
from typing import Any

from corrnet_abm.dashboard.frames import SchemeFrames, TrueFrames
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.state import Job, Request
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.simulation.growth_rule import GrowthRule

PROGRESS_SECONDS = 0.3


class Simulation:
    def __init__(self, settings: Settings) -> None:
        self._run = settings.run
        self.model = settings.launch.world.start(settings.setup.scenario, settings.seed)
        self.now = Trial.of(self.model)  # It holds this period's ledger and rankings.
        self.charted_at = 0.0
        self._true_frames, self._scheme_frames = TrueFrames(), SchemeFrames()

    def leads_to(self, settings: Settings) -> bool:
        return settings.run == self._run and self.model.period <= settings.period

    @property
    def has_ended(self) -> bool:
        return not self.model.running or self.model.period == self.model.parameters.periods

    def advance(self, request: Request) -> Job:
        """Step, and on a long way show the progress."""
        model, settings, shown_at = self.model, request.settings, time.monotonic()
        while (
            not self.has_ended
            and model.period < settings.period
            and model.n_proposals < request.stop_at
        ):
            model.step()
            self.now = Trial.of(model)
            if time.monotonic() < shown_at + PROGRESS_SECONDS or model.period == settings.period:
                yield {}
            else:  # Finding schemes would take far longer than the steps.
                frame = self.frame(truth=True) if settings.truth else {}
                yield self.progress() | {"frame": frame, "picks": (), "summary": "", "details": ""}
                shown_at = time.monotonic()

    def progress(self) -> dict[str, Any]:
        model = self.model
        planned = float("inf")  # A recruitment of the user's own may propose any number.
        if model.case_list:
            planned = model.case_list.n_scandals
        elif type(model.recruitment) is GrowthRule:
            planned = model.parameters.growth.scandals
        return {
            "period": model.period,
            "proposals": model.n_proposals,
            "has_ended": self.has_ended,
            "has_more_scandals": model.n_proposals < planned,
            "convictions": model.n_convictions,
        }

    def frame(self, truth: bool) -> dict[str, Any]:
        if truth:
            return self._true_frames.of(self.model)
        return self._scheme_frames.of(self.now.detection("broker"), list(self.model.convictions))
