"""The page. Solara renders it once for each browser tab, so each has a model of its own."""

from pathlib import Path

import matplotlib as mpl
import solara
from matplotlib import RcParams

from corrnet_abm.dashboard.ledger_view import ledger_view
from corrnet_abm.dashboard.parts import box, component, tabs, text
from corrnet_abm.dashboard.simulation_view import simulation_view
from corrnet_abm.report.page import TEMPLATES

VIEWS = {"Simulation": simulation_view, "Your ledger": ledger_view}


@component
def Page() -> None:
    _keep_plain_chart_settings()
    view = solara.use_reactive("Simulation")
    with box("corrnet"):
        solara.Title("corrnet")
        solara.Style(TEMPLATES / "report.css")
        solara.Style(Path(__file__).with_name("dashboard.css"))
        with box("masthead"):
            text("corrnet", "name")
            text("Corruption networks, their money, and who gets found", "motto")
            tabs(list(VIEWS), view)
        for name, render in VIEWS.items():
            # Both stay alive, so that a run survives a look at the other view.
            with box("view" if name == view.value else "away"):
                render()


def _keep_plain_chart_settings() -> None:
    """Once this module is loaded, Solara gives each tab its own Matplotlib settings, and looking
    them up makes a chart three times as slow. Our charts take turns, and need no such thing."""
    mpl.rcParams.__class__ = mpl.RcParams = RcParams  # type: ignore[misc]


@component
def Layout(children: list[object]) -> None:
    """Nothing around the page, in place of Solara's own frame."""
    solara.Div(children=children)
