"""The Matplotlib figure that every chart is, and the files that it becomes."""

import io
import re
import warnings
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from corrnet_abm.errors import InputError
from corrnet_abm.files import Kind, staged, write_text
from corrnet_abm.report.chart_style import is_restyled, styled

_SVG = Kind("corrnet chart", '<svg stroke-linejoin="round"')
_PDF_OR_PNG = Kind("corrnet chart", "A chart from corrnet_abm")


class Chart(Figure):
    """A Matplotlib figure that fits its margins to its labels when it is saved.

    Until then its margins are fixed, because measuring the labels doubles the time to draw a page.
    """

    def add_panel(self, left: float, bottom: float, right: float, top: float) -> Axes:
        """Axes with these margins, in inches."""
        if is_restyled():
            self._fit_margins()
        width, height = self.get_size_inches()
        grid = self.add_gridspec(
            left=left / width, bottom=bottom / height, right=1 - right / width, top=1 - top / height
        )
        return self.add_subplot(grid[0])

    def savefig(self, fname: Any, **options: Any) -> None:
        """Matplotlib's `savefig`, with nothing clipped and with text that can be edited."""
        self._fit_margins()
        options.setdefault("bbox_inches", "tight")
        options.setdefault("pad_inches", 0.04)
        with styled():
            super().savefig(fname, **options)

    def svg(self) -> str:
        """The chart as an SVG element, for a page."""
        text = io.StringIO()
        write = self.savefig if self.get_layout_engine() else super().savefig
        with styled(), warnings.catch_warnings():
            # A browser has fonts for the letters that Matplotlib lacks.
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently")
            write(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        # A style element would apply to the whole page, and make the browser restyle all of it.
        svg = re.sub("<style.*?</style>", "", text.getvalue().partition("<svg")[2], count=1)
        return _SVG.mark + svg

    def __html__(self) -> str:
        """How a template shows the chart."""
        return self.svg()

    def _repr_png_(self) -> bytes:
        """How a notebook shows the chart."""
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=110)
        return picture.getvalue()

    def _fit_margins(self) -> None:
        if not self.get_layout_engine():
            self.set_layout_engine("constrained")


def save(chart: Chart, path: str | Path) -> None:
    """Write a chart as PDF, PNG or SVG. It replaces an earlier chart there, but no other file."""
    path = Path(path)
    form = path.suffix.lower().removeprefix(".")
    if form == "svg":
        chart._fit_margins()
        write_text(path, chart.svg(), _SVG, overwrite=True)
    elif form in ("pdf", "png"):
        with staged(path, _PDF_OR_PNG, overwrite=True) as draft:
            chart.savefig(draft, format=form, metadata={"Creator": _PDF_OR_PNG.mark})
    else:
        raise InputError(f"A chart's name must end in .pdf, .png or .svg, unlike {path}.")
