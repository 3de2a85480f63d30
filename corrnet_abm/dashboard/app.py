"""The Solara page. It is rendered once for each browser tab, so each has a model of its own."""

from pathlib import Path

import matplotlib as mpl
import solara
from matplotlib import RcParams

from corrnet_abm.dashboard.screen import Screen
from corrnet_abm.dashboard.server import LAUNCHED
from corrnet_abm.report.page import TEMPLATES


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:
    _keep_plain_chart_settings()
    link = solara.use_router().search or ""
    screen = solara.use_memo(lambda: Screen(LAUNCHED[0], link), [])
    solara.use_effect(lambda: screen.tab.close, [])  # Solara calls what it returns on closing.
    with solara.Div():
        solara.Title("corrnet")
        solara.Style(TEMPLATES / "report.css")
        solara.Style(Path(__file__).with_name("dashboard.css"))
        solara.Div(children=[screen])


def _keep_plain_chart_settings() -> None:
    """Once this module is loaded, Solara gives each tab its own Matplotlib settings, and looking
    them up makes a chart three times as slow. Our charts take turns, and need no such thing."""
    mpl.rcParams.__class__ = mpl.RcParams = RcParams  # type: ignore[misc]


@solara.component  # type: ignore[untyped-decorator]
def Layout(children: list[object]) -> None:
    """Nothing around the page, in place of Solara's own frame."""
    solara.Div(children=children)
