"""The scenario's controls, made from its parameters' own ranges and descriptions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import reacton.ipyvuetify as v
import solara

from corrnet_abm.dashboard.parts import box, component, text
from corrnet_abm.dashboard.session import MAX_SCANDALS, Session
from corrnet_abm.scenario.loading import BUILT_IN, parse_value
from corrnet_abm.scenario.parameters import KEYS, limits, unit

SLIDERS = {
    "growth.recidivism_rate": (0, 0.4, 0.005),
    "growth.scandals": (5, MAX_SCANDALS, 5),
    "flows.broker_preference": (0, 1, 0.05),
    "monitor.sensitivity": (0, 1, 0.05),
    "monitor.false_alarm_rate": (0, 0.3, 0.005),
}

# Starts a new run. It takes any of `base`, `settings` and `seed` that are to change.
type Restart = Callable[..., None]


@component
def controls(session: Session, restart: Restart, error: str) -> None:
    unfolded = solara.use_reactive(False)

    def change(key: str, value: Any) -> None:
        restart(settings=session.settings | {key: value})

    def type_in(key: str, typed: str) -> None:
        change(key, parse_value(typed))

    with box("pair"):
        solara.Select(
            "Scenario", list(BUILT_IN), session.base, lambda base: restart(base=base, settings={})
        )
        solara.InputText("Seed", str(session.seed), lambda typed: restart(seed=parse_value(typed)))
    if error:
        text(error, "problem")
    for key in SLIDERS:
        _slider(key, session.scenario.value(key), partial(change, key))
    text("A change starts the run again.")
    label = "Fewer parameters" if unfolded.value else "More parameters"
    solara.Button(
        label, on_click=lambda: unfolded.set(not unfolded.value), text=True, classes=["link"]
    )
    if not unfolded.value:
        return
    # Observed sizes, where a scenario has them, take the place of the law of sizes.
    idle = ["growth.size_scale"] if session.scenario.growth.size_counts else []
    for key, field in KEYS.items():
        if limits(field) and key not in idle:
            with box("field"):
                solara.InputText(
                    key, str(session.scenario.value(key)), partial(type_in, key), hide_details=True
                )
                text(f"{field.description} ({unit(field)})")


@component
def _slider(key: str, value: float, on_value: Callable[[float], None]) -> None:
    """Follows a drag, and reports only its end."""
    shown, show = solara.use_state(value)
    solara.use_effect(lambda: show(value), [value])
    low, high, step = SLIDERS[key]
    name = key.rpartition(".")[2]
    with solara.Div(classes=["slider", name], attributes={"title": KEYS[key].description}):
        with box("caption-row"):
            text(name.replace("_", " ").capitalize(), "label")
            text(f"{value if abs(shown - value) < 0.6 * step else shown:g}", "value")
        slider = v.Slider(
            v_model=shown, min=low, max=max(high, value), step=step, dense=True, hide_details=True
        )
        v.use_event(slider, "input", lambda _widget, _event, moved: show(moved))
        v.use_event(slider, "change", lambda _widget, _event, moved: on_value(moved))
