"""The view in which a network grows."""

from collections.abc import Callable
from typing import Any

import solara

from corrnet_abm.dashboard import canvas, panels
from corrnet_abm.dashboard.controls import controls
from corrnet_abm.dashboard.parts import box, component, markup, tabs, text
from corrnet_abm.dashboard.session import Session
from corrnet_abm.errors import InputError, counted


@component
def simulation_view() -> None:
    first = solara.use_memo(lambda: Session("brazil", {}, 1), [])
    session, set_session = solara.use_state(first)
    error, set_error = solara.use_state("")
    pace, set_pace = solara.use_state(None)  # what each tick of the browser calls, while playing
    selected, set_selected = solara.use_state(0)
    _, set_period = solara.use_state(0)  # The model changes in place, and this makes it show.
    panel, detector = solara.use_reactive("Live"), solara.use_reactive("broker")
    budget, show_truth = solara.use_reactive(40), solara.use_reactive(True)
    scene = solara.use_memo(lambda: canvas.scene(session), [session])
    model = session.model

    def restart(**changes: Any) -> None:
        settings = {"base": session.base, "settings": session.settings, "seed": session.seed}
        set_pace(None)
        try:
            set_session(Session(**settings | changes))
        except InputError as problem:
            set_error(str(problem))
        else:
            set_error("")
            set_selected(0)
            set_period(0)

    def do(action: Callable[[], None]) -> None:
        action()
        set_period(session.model.period)
        if not session.model.running:
            set_pace(None)

    def stop_and(action: Callable[[], None]) -> Callable[[], None]:
        def handle() -> None:
            set_pace(None)
            do(action)

        return handle

    def select(agent: int) -> None:
        set_selected(agent)
        if agent:
            panel.set("Person")

    picks = None
    if panel.value == "Detect" and model.period:
        picks = session.now.detection(detector.value).ranking["agent"][: budget.value].tolist()

    with box("workspace"):
        with box("side"):
            controls(session, restart, error)
        with box("stage"):
            with box("toolbar"):
                ended = not model.running
                solara.Button(
                    "Pause" if pace else "Play",
                    on_click=lambda: set_pace(None if pace else "step"),
                    disabled=ended,
                    classes=["main"],
                )
                solara.Button("Step", on_click=stop_and(session.step), disabled=ended)
                solara.Button(
                    "Next scandal", on_click=stop_and(session.next_scandal), disabled=ended
                )
                solara.Button("To the end", on_click=lambda: set_pace("hurry"), disabled=ended)
                solara.Button("Reset", on_click=stop_and(session.reset))
                text(
                    f"Period {model.period} of {session.scenario.periods} · "
                    + counted(model.n_scandals, "scandal"),
                    "clock",
                )
            canvas.NetworkCanvas.element(
                scene=scene,
                frame=canvas.frame(session, picks, show_truth.value),
                playing=bool(pace),
                on_tick=lambda _: do(getattr(session, pace)) if pace else None,
                selected=selected,
                on_selected=select,
            )
            _legend(show_truth.value, picks is not None, bool(model.n_convictions))
        with box("side", "right"):
            tabs(["Live", "Detect", "Person", "Export"], panel)
            with box("panel").key(panel.value):
                if panel.value == "Live":
                    panels.live_panel(session, bool(pace))
                elif panel.value == "Detect":
                    panels.detect_panel(session, detector, budget, show_truth, restart)
                elif panel.value == "Person":
                    panels.person_panel(session, selected, show_truth.value, bool(pace))
                elif pace:
                    text("Pause to take the run away.")
                else:
                    panels.export_panel(session, budget.value)


def _legend(show_truth: bool, detecting: bool, convictions: bool) -> None:
    entries = {"live": "live scandal", "past": "past scandal", "person": "offender"}
    if show_truth:
        entries |= {"recidivist": "missed" if detecting else "recidivist", "hub": "hub"}
    if detecting:
        entries |= {"hit": "hit", "false-lead": "false lead"} if show_truth else {"pick": "picked"}
    if convictions:
        entries["convict"] = "convicted"
    markup(
        "".join(f'<span><i class="{kind}"></i>{label}</span>' for kind, label in entries.items()),
        "legend",
    )
