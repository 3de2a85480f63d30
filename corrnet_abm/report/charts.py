"""The kinds of chart that reports and the dashboard use, each returned as SVG text."""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from itertools import cycle
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from corrnet_abm.errors import InputError
from corrnet_abm.files import Kind, write_text

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
)
INK, GREY, PALE = "#1f2933", "#7b8794", "#e9edf1"
PALETTE = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK)
FIXED_COLOURS = {
    "information": BLUE,
    "broker": VERMILION,
    "chance": GREY,
    "random": GREY,
    "data": INK,
}
MAX_POINTS = 200
CARD = (4.9, 3.3)  # inches

_SVG = Kind("corrnet chart", '<svg stroke-linejoin="round"')
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "corrnet",
    "text.parse_math": False,
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": "#52606d",
    "axes.edgecolor": "#cbd2d9",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": PALE,
    "xtick.color": "#52606d",
    "ytick.color": "#52606d",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_HALO = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 0.8}
_LOCK = threading.Lock()  # Matplotlib's settings are global, and dashboard tabs are threads.


def as_svg[**P](draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def chart(*arguments: P.args, **keywords: P.kwargs) -> str:
        text = io.StringIO()
        with _LOCK, mpl.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings(
                "ignore", "Glyph|Matplotlib currently"
            )  # The browser has fonts.
            metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*arguments, **keywords).savefig(text, format="svg", metadata=metadata)
        # A style element would apply to the whole page, and make the browser restyle all of it.
        svg = re.sub("<style.*?</style>", "", text.getvalue().partition("<svg")[2], count=1)
        return _SVG.mark + svg

    return chart


def short(number: float, _position: object = None) -> str:
    """A number as an axis shows it: 0.25, 1200, 30k, 1.5M."""
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= max(size, 1e4):
            return f"{number / size:.4g}{suffix}"
    return f"{round(number, 12):g}"


def _frame(title: str, size: tuple[float, float], left: float, top: float) -> tuple[Figure, Axes]:
    """Margins are in inches, and fixed: measuring the labels would double the drawing time."""
    figure, (width, height) = Figure(size), size
    figure.text(0.06 / width, 1 - 0.2 / height, title, weight="bold", size=10.5)
    box = (left / width, 0.45 / height, 1 - (left + 0.25) / width, 1 - (top + 0.45) / height)
    return figure, figure.add_axes(box)


def _colours(labels: Iterable[str]) -> dict[str, str]:
    fixed = {label: FIXED_COLOURS[label] for label in labels if label in FIXED_COLOURS}
    free = cycle([colour for colour in PALETTE if colour not in fixed.values()])
    return {label: fixed.get(label) or next(free) for label in labels}


def _label_axis(axis: mpl.axis.Axis, labels: pd.Index, count: int) -> None:
    """Ticks that show `labels` at the positions 0, 1, 2, ..."""
    ticks = range(0, len(labels), -(-len(labels) // max(count, 1)) or 1)
    names = [labels[at] for at in ticks]
    axis.set_ticks(
        ticks, [short(name) if isinstance(name, float) else _clip(name) for name in names]
    )


def _clip(label: object) -> str:
    return text if len(text := str(label)) <= 26 else text[:25] + "…"


@as_svg
def lines(
    title: str,
    curves: Mapping[str, pd.Series | pd.DataFrame],
    xlabel: str,
    *,
    marks: Mapping[str, float] | None = None,
    log: str = "",
    share: bool = False,
    size: tuple[float, float] = CARD,
) -> Figure:
    """A Series is a line. A DataFrame of mean, low and high is a line with a band.

    `marks` are labelled places on the x axis, `log` names the log axes, and `share` fixes the y
    axis from 0 to 1.
    """
    columns = max(int(size[0] * 13 // (max(map(len, map(_clip, curves)), default=0) + 6)), 1)
    rows = -(-len(curves) // columns) * (len(curves) > 1)
    figure, axes = _frame(title, size, 0.55, 0.38 + 0.19 * rows)
    for label, colour in _colours(curves).items():
        table = curves[label]
        table = table.to_frame("mean") if isinstance(table, pd.Series) else table
        x = table.index
        if not pd.api.types.is_numeric_dtype(x):
            _label_axis(axes.xaxis, x, 5)
            x = np.arange(len(x))
        marker, dashes = "o" if len(x) <= 15 else None, "--" if colour == GREY else "-"
        axes.plot(x, table["mean"], dashes, color=colour, label=_clip(label), marker=marker, ms=3.5)
        if "low" in table:
            axes.fill_between(x, table["low"], table["high"], color=colour, alpha=0.16, lw=0)
    for at, (label, place) in enumerate((marks or {}).items()):
        axes.axvline(place, color=GREY, ls=":", lw=1.1)
        foot = axes.get_xaxis_transform()
        axes.annotate(
            label, (place, 0), (3, 30 - 12 * at), foot, "offset points", size=8.5, bbox=_HALO
        )
    for name, axis in (("x", axes.xaxis), ("y", axes.yaxis)):
        if name in log:
            axes.set(**{f"{name}scale": "log"})
            axes.minorticks_off()
        if name in log or isinstance(axis.get_major_locator(), mpl.ticker.AutoLocator):
            axis.set_major_formatter(FuncFormatter(short))
        if isinstance(axis.get_major_locator(), mpl.ticker.AutoLocator):
            axis.set_major_locator(
                MaxNLocator(6 if name == "x" or size[1] > 2 else 3, steps=[1, 2, 5, 10])
            )
    axes.set(xlabel=xlabel, **({"ylim": (0, 1.03)} if share else {}))
    axes.grid(axis="y")
    if len(curves) and table["mean"].isna().any() and not log:  # room for what is yet to come
        axes.set_xlim(min(x), max(x))
    if rows:
        corner = (0, 1 - 0.27 / size[1])
        figure.legend(
            loc="upper left",
            bbox_to_anchor=corner,
            ncols=columns,
            borderpad=0.1,
            handlelength=1.3,
            columnspacing=1.2,
            handletextpad=0.5,
            labelspacing=0.35,
        )
    return figure


@as_svg
def whiskers(title: str, table: pd.DataFrame, xlabel: str, mark: float | None = None) -> Figure:
    """A dot for each row's mean, on a bar from low to high."""
    figure, axes = _frame(title, (CARD[0], max(2.2, 0.9 + 0.27 * len(table))), 1.85, 0.35)
    colours = [FIXED_COLOURS.get(label, INK) for label in table.index]
    axes.hlines(range(len(table)), table["low"], table["high"], colours, lw=2)
    axes.scatter(table["mean"], range(len(table)), 26, colours, zorder=3)
    if mark is not None:
        axes.axvline(mark, color=GREY, ls=":", lw=1.1)
    _label_axis(axes.yaxis, table.index, len(table))
    axes.xaxis.set(
        major_formatter=FuncFormatter(short), major_locator=MaxNLocator(6, steps=[1, 2, 5, 10])
    )
    axes.set(xlabel=xlabel, ylim=(max(len(table), 1) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure


@as_svg
def heat_map(
    title: str, table: pd.DataFrame, signed: bool = False, size: tuple[float, float] = CARD
) -> Figure:
    """`signed` cells are red below zero and blue above, each row on a scale of its own."""
    labels = max((len(_clip(label)) for label in table.index), default=0)
    figure, axes = _frame(title, size, 0.45 + 0.075 * min(labels, 26 if signed else 8), 0.35)
    cells = table.to_numpy(float)
    if signed:
        cells = cells / np.maximum(np.abs(cells).max(axis=1, keepdims=True), 1e-300)
        axes.imshow(cells, "RdBu", aspect="auto", vmin=-1, vmax=1, interpolation="none")
    else:
        image = axes.imshow(cells, "cividis", aspect="auto", origin="lower", interpolation="none")
        figure.colorbar(image, ax=axes, format=FuncFormatter(short), pad=0.03)
    _label_axis(axes.xaxis, table.columns, 8)
    _label_axis(axes.yaxis, table.index, 25 if signed else 10)
    axes.set(xlabel=table.columns.name, ylabel=None if signed else table.index.name)
    return figure


@as_svg
def moving_together(title: str, sums: pd.DataFrame) -> Figure:
    """A thin line for each column of sums by period. On this log scale, shares run in parallel."""
    figure, axes = _frame(title, (CARD[0], 2.3), 0.7, 0.35)
    axes.plot(sums.to_numpy(float), color=VERMILION, alpha=0.6, lw=1, marker="o", ms=2)
    _label_axis(axes.xaxis, sums.index, 5)
    axes.set(yscale="log", xlabel="period", ylabel="sum paid")
    axes.minorticks_off()
    axes.yaxis.set(
        major_formatter=FuncFormatter(short), major_locator=LogLocator(subs=(1, 3), numticks=9)
    )
    axes.grid(axis="y")
    return figure


def save(chart: str, path: str | Path) -> None:
    """Write a chart to an SVG file, in place of any earlier chart there."""
    if Path(path).suffix.lower() != ".svg":
        raise InputError(f"A chart is saved as SVG, so its name must end in .svg, unlike {path}.")
    write_text(Path(path), chart, _SVG, overwrite=True)


def thinned(curve: pd.Series) -> pd.Series:
    """At most MAX_POINTS of a long curve, closest together at its start."""
    if len(curve) <= MAX_POINTS:
        return curve
    return curve.iloc[np.unique(np.geomspace(1, len(curve), MAX_POINTS).round().astype(int)) - 1]
