"""Small pieces that the views are made of."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import solara

from corrnet_abm.report.figure import Chart
from corrnet_abm.report.tables import to_html

SIDE_CHART = (3.7, 1.9)  # inches


def component[**P](function: Callable[P, None]) -> Callable[P, Any]:
    """`solara.component`, with the signature kept for type checkers."""
    return cast(Callable[P, Any], solara.component(function))


def box(*classes: str) -> Any:
    return solara.Div(classes=list(classes))


def text(words: str, kind: str = "note") -> None:
    """Plain text, never read as markup."""
    solara.Text(words, classes=[kind])


def markup(html: str | Chart, kind: str = "report") -> None:
    """For charts, tables and pages, which have escaped whatever users wrote."""
    solara.HTML(unsafe_innerHTML=html if isinstance(html, str) else html.svg(), classes=[kind])


def table(frame: Any) -> None:
    markup(to_html(frame))


def tabs(names: list[str], current: Any) -> None:
    """A row of buttons that set a reactive value."""
    with box("tabs"):
        for name in names:
            classes = ["current"] if name == current.value else []
            solara.Button(name, on_click=partial(current.set, name), text=True, classes=classes)
