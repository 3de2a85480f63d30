"""A tab's settings: one checked value, which is also the query string of its link."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlencode

from corrnet_abm.dashboard.controls import MAX_BUDGET, MAX_PERIODS, Control, setting_text
from corrnet_abm.dashboard.launch import Launch, Setup
from corrnet_abm.detection.detectors import DETECTORS

AUDIT = "all three"  # the methods of `cn.audit`
BASELINE = "baseline."  # starts the names of the baseline's settings in a link
# The controls of the fields of `Settings` that are not scenarios.
CONTROLS = {
    control.name: control
    for control in (
        Control("seed", "Seed", high=10**15),
        Control("period", "Period", high=MAX_PERIODS),
        Control.among("view", "View", ("simulation", "compare", "ledger")),
        Control.among("panel", "Panel", ("live", "detect", "person", "export")),
        Control.among("truth", "Show the truth", (False, True)),
        Control.among("detector", "Detector", DETECTORS),
        Control("budget", "Budget", low=1, high=MAX_BUDGET),
        Control("person", "Person"),
        Control("runs", "Paired runs", low=2, high=200),
        Control.among("method", "Method", [AUDIT, *DETECTORS]),
    )
}


@dataclass(frozen=True)
class Settings:
    launch: Launch = field(repr=False)
    setup: Setup
    baseline: Setup | None = None
    seed: int = 0
    period: int = 0
    view: str = "simulation"
    panel: str = "live"
    truth: bool = True
    detector: str = "broker"
    budget: int = 40
    person: int = 0  # an id, or 0
    runs: int = 20
    method: str = AUDIT  # for the user's own ledger

    @classmethod
    def read(cls, launch: Launch, texts: Mapping[str, str]) -> Self:
        """From the pairs of a link. Every setting passes through here."""
        values = {name: CONTROLS[name].read(texts[name]) for name in CONTROLS if name in texts}
        rest = {name: text for name, text in texts.items() if name not in CONTROLS}
        pinned = {
            name.removeprefix(BASELINE): rest.pop(name)
            for name in list(rest)
            if name.startswith(BASELINE)
        }
        seed = values.get("seed", cls.seed)
        setup = launch.setup(rest, seed)
        values["period"] = min(values.get("period", 0), setup.scenario.periods)
        settings = cls(launch, setup, launch.setup(pinned, seed) if pinned else None, **values)
        if settings.audits_by_detect:
            audit = setup.scenario.enforcement
            return replace(settings, detector=audit.detector, budget=audit.budget)
        return settings

    def texts(self) -> dict[str, str]:
        """The pairs of its link, less those that have their default."""
        values = {name: getattr(self, name) for name in CONTROLS}
        own = {name: value for name, value in values.items() if value != getattr(Settings, name)}
        pinned = _texts(self.baseline, BASELINE) if self.baseline else {}
        return (
            _texts(self.setup) | {name: setting_text(value) for name, value in own.items()} | pinned
        )

    @property
    def link(self) -> str:
        return "?" + urlencode(self.texts())

    @property
    def run(self) -> tuple[Setup, int]:
        """All that the run depends on."""
        return self.setup, self.seed

    @property
    def audits_by_detect(self) -> bool:
        """Whether there are audits, whose detector and budget are then those of Detect."""
        audit = self.setup.scenario.enforcement
        return 0 < audit.budget <= MAX_BUDGET and audit.detector in DETECTORS

    def value(self, name: str) -> Any:
        return getattr(self, name) if name in CONTROLS else self.setup.scenario.value(name)

    def changed(self, name: str, text: str) -> Self:
        """With what a control proposes. A change to the run starts it again."""
        new = self.read(self.launch, self._proposal(name, text))
        return new if new.run == self.run else replace(new, period=0, person=0)

    def _proposal(self, name: str, text: str) -> dict[str, str]:
        texts = self.texts()
        if name == "baseline":
            rest = {key: value for key, value in texts.items() if not key.startswith(BASELINE)}
            return rest | (_texts(self.setup, BASELINE) if text == "pin" else {})
        if name == "enforce":
            audit = {"enforcement.budget": str(self.budget), "enforcement.detector": self.detector}
            return texts | (audit if text == "true" else {"enforcement.budget": "0"})
        if name in ("detector", "budget") and self.audits_by_detect:
            CONTROLS[name].read(text)
            return texts | {f"enforcement.{name}": text}
        if name == "person":
            return texts | {"person": text} | ({"panel": "person"} if text != "0" else {})
        if name == "scenario" and text != self.setup.name:
            texts = {key: value for key, value in texts.items() if key not in self.setup.overrides}
        return texts | {name: text}


def _texts(setup: Setup, prefix: str = "") -> dict[str, str]:
    values = {"scenario": setup.name, **setup.overrides}
    return {prefix + name: setting_text(value) for name, value in values.items()}
