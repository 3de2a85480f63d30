"""The page's one widget. It shows a tab's status, and passes on what the user proposes.

Its controls are plain HTML, and hold no state of their own: see screen.js.
"""

from itertools import groupby
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from corrnet_abm.dashboard.controls import Control
from corrnet_abm.dashboard.filing import MAX_UPLOAD_BYTES, TYPED
from corrnet_abm.dashboard.launch import Launch
from corrnet_abm.dashboard.settings import CONTROLS, Settings
from corrnet_abm.dashboard.state import Download
from corrnet_abm.dashboard.tab import Status, Tab
from corrnet_abm.dashboard.wording import LABELS, render
from corrnet_abm.reading.sources import Upload

# By view: the keys whose controls come first. A model's own keys follow, and the rest are folded.
MAIN_KEYS = {
    "simulation": (
        "growth.recidivism_rate",
        "growth.scandals",
        "flows.broker_preference",
        "monitor.sensitivity",
        "monitor.false_alarm_rate",
    ),
    "compare": (
        "enforcement.budget",
        "enforcement.detector",
        "enforcement.interval",
        "enforcement.conviction_probability",
        "behaviour.deterrence",
        "behaviour.evasion",
        "monitor.kind",
    ),
}


class Screen(anywidget.AnyWidget):
    _esm = "".join(
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("canvas.js", "screen.js")
    )
    # HTML, each for the element of screen.js that has its name.
    masthead = traitlets.Unicode().tag(sync=True)
    side = traitlets.Unicode().tag(sync=True)
    toolbar = traitlets.Unicode().tag(sync=True)
    legend = traitlets.Unicode().tag(sync=True)
    question = traitlets.Unicode().tag(sync=True)
    summary = traitlets.Unicode().tag(sync=True)
    details = traitlets.Unicode().tag(sync=True)
    heading = traitlets.Unicode().tag(sync=True)
    sheet = traitlets.Unicode().tag(sync=True)
    notice = traitlets.Unicode().tag(sync=True)
    frame = traitlets.Dict().tag(sync=True)
    facts = traitlets.Dict().tag(sync=True)

    def __init__(self, launch: Launch, link: str) -> None:
        super().__init__()
        self.tab = Tab(launch, link, self._show, self._deliver)
        self.on_msg(self._hear)

    def _hear(self, _widget: object, message: Any, buffers: list[Any]) -> None:
        names = message.get("files", ())
        files = [Upload(str(name), bytes(data)) for name, data in zip(names, buffers, strict=False)]
        self.tab.hear(str(message["name"]), str(message["text"]), message.get("number", 0), files)

    def _deliver(self, download: Download) -> None:
        self.send({"name": download.name}, [download.data])

    def _show(self, status: Status) -> None:
        request, shown = status.request, status.snapshot
        settings = request.settings
        with self.hold_sync():
            self.masthead = render("screen", "masthead", settings)
            self.side = _side(status)
            self.toolbar = render("screen", "toolbar", request, shown)
            self.legend = render("screen", "legend", settings, shown)
            self.question = render("screen", "question", settings, CONTROLS)
            self.heading = _heading(status)
            self.notice = render("screen", "notice", status.problem)
            self.summary, self.details, self.sheet = shown.summary, shown.details, shown.sheet
            self.frame = dict(shown.frame)
            self.facts = {
                "view": settings.view,
                "link": settings.link,
                "playing": request.playing,
                "person": settings.person,
                "picks": list(shown.picks),
                "busy": status.is_busy,
                "answered": status.answered,
                "uploadLimit": MAX_UPLOAD_BYTES,
            }


def _side(status: Status) -> str:
    settings = status.request.settings
    if settings.view == "ledger":
        return render(
            "ledger", "side", status.request.filing, status.snapshot.attempt, TYPED, LABELS
        )
    keys = dict(settings.launch.keys)
    if settings.setup.scenario.growth.size_counts:  # They take the place of the law of sizes.
        keys.pop("growth.size_scale", None)
    first = [*MAIN_KEYS[settings.view], *(key for key in keys if key.startswith("own."))]
    main = [keys.pop(key) for key in first if key in keys]
    by_section = groupby(keys.values(), lambda control: control.name.rpartition(".")[0])
    sections = [(section or "time", list(controls)) for section, controls in by_section]
    scenario = Control.among("scenario", "Scenario", settings.launch.scenarios)
    return render("screen", "side", settings, scenario, CONTROLS["seed"], main, sections)


def _heading(status: Status) -> str:
    settings = status.request.settings
    if settings.view == "ledger":
        return render("ledger", "heading", status.request, CONTROLS["method"])
    return render("compare", "heading", settings, _differences(settings), CONTROLS["runs"])


def _differences(settings: Settings) -> list[tuple[str, Any, Any]]:
    """Each setting that is not as in the baseline: its label, and both values."""
    if not (baseline := settings.baseline):
        return []
    if baseline.name != settings.setup.name:
        return [("Scenario", baseline.name, settings.setup.name)]
    return [
        (control.label, baseline.scenario.value(key), settings.value(key))
        for key, control in settings.launch.keys.items()
        if baseline.scenario.value(key) != settings.value(key)
    ]
