"""The kinds of chart that reports and the dashboard use. Each is a Matplotlib figure."""

from collections.abc import Mapping
from textwrap import shorten

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import AutoLocator, FuncFormatter, LogLocator, MaxNLocator

from corrnet_abm.report.chart_style import FIXED_COLOURS, GREY, VERMILION, colours, literal, styled
from corrnet_abm.report.figure import Chart as Chart
from corrnet_abm.report.figure import save as save

MAX_POINTS = 200
CARD = (4.9, 3.3)  # inches


def short(number: float, _position: object = None) -> str:
    """A number as an axis shows it: 0.25, 1200, 30k, 1.5M."""
    for size, suffix in ((1e9, "bn"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= max(size, 1e4):
            return f"{number / size:.4g}{suffix}"
    return f"{round(number, 12):g}"


def frame(
    title: str, size: tuple[float, float], left: float, bottom: float = 0.45
) -> tuple[Chart, Axes]:
    """Margins are in inches."""
    figure = Chart(size)
    figure.set_label(title)
    figure.suptitle(literal(title), x=0.012, ha="left", size=1.1 * mpl.rcParams["font.size"])
    return figure, figure.add_panel(left, bottom, 0.25, 0.35)


def _name_axes(axes: Axes, x: object, y: object) -> None:
    axes.set(xlabel=literal(x or ""), ylabel=literal(y or ""))


def label_axis(axis: Axis, labels: pd.Index, count: int) -> None:
    """Ticks that show `labels` at the positions 0, 1, 2, ..."""
    ticks = range(0, len(labels), -(-len(labels) // max(count, 1)) or 1)
    names = [labels[at] for at in ticks]
    axis.set_ticks(
        ticks, [short(name) if isinstance(name, float) else _clip(name) for name in names]
    )


def _clip(label: object) -> str:
    return literal(text if len(text := str(label)) <= 26 else text[:25] + "…")


@styled()
def lines(
    title: str,
    curves: Mapping[str, pd.Series | pd.DataFrame],
    xlabel: str,
    *,
    ylabel: str = "",
    marks: Mapping[str, float] | None = None,
    log: str = "",
    share: bool = False,
    size: tuple[float, float] = CARD,
) -> Chart:
    """A Series is a line. A DataFrame of mean, low and high is a line with a band.

    `marks` are labelled places on the x axis, `log` names the log axes, and `share` fixes the y
    axis from 0 to 1. Without a `ylabel`, the title names the y axis too.
    """
    letters = size[0] * 118 / mpl.rcParams["font.size"]  # that fit in a row of the legend
    columns = max(int(letters // (max(map(len, map(_clip, curves)), default=0) + 6)), 1)
    rows = -(-len(curves) // columns) * (len(curves) > 1)
    figure, axes = frame(title, size, 0.72, 0.45 + 0.2 * rows + 0.05 * (rows > 0))
    for label, colour in colours(curves).items():
        table = curves[label]
        table = table.to_frame("mean") if isinstance(table, pd.Series) else table
        x = table.index
        if not pd.api.types.is_numeric_dtype(x):
            label_axis(axes.xaxis, x, 5)
            x = np.arange(len(x))
        marker, dashes = "o" if len(x) <= 15 else None, "--" if colour == GREY else "-"
        axes.plot(x, table["mean"], dashes, color=colour, label=_clip(label), marker=marker)
        if "low" in table:
            axes.fill_between(x, table["low"], table["high"], color=colour, alpha=0.16, lw=0)
    handles = list(axes.lines)
    _mark_places(axes, marks or {})
    number_axes(axes, log, y_ticks=6 if size[1] > 2 else 3)
    _name_axes(axes, xlabel, ylabel or shorten(title, 30, placeholder="…"))
    if share:
        axes.set_ylim(0, 1.03)
    axes.grid(axis="y")
    if len(curves) and table["mean"].isna().any() and not log:  # room for what is yet to come
        axes.set_xlim(min(x), max(x))
    if rows:
        figure.legend(handles=handles, loc="outside lower center", ncols=columns)
    return figure


def _mark_places(axes: Axes, marks: Mapping[str, float]) -> None:
    size, foot = 0.9 * mpl.rcParams["font.size"], axes.get_xaxis_transform()
    halo = {"facecolor": axes.get_facecolor(), "edgecolor": "none", "alpha": 0.75, "pad": 0.8}
    for at, (label, place) in enumerate(marks.items()):
        axes.axvline(place, color=GREY, ls=":", lw=1.1)
        offset = (3, size * (3.5 - 1.4 * at))
        axes.annotate(
            literal(label), (place, 0), offset, foot, "offset points", size=size, bbox=halo
        )


def number_axes(axes: Axes, log: str, y_ticks: int) -> None:
    """Round ticks and short numbers, on each axis that has no labels of its own."""
    for name, axis, count in (("x", axes.xaxis, 6), ("y", axes.yaxis, y_ticks)):
        if name in log:
            axes.set(**{f"{name}scale": "log"})
            axes.minorticks_off()
            axis.set_major_formatter(FuncFormatter(short))
        elif isinstance(axis.get_major_locator(), AutoLocator):
            axis.set_major_locator(MaxNLocator(count, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(FuncFormatter(short))


@styled()
def whiskers(title: str, table: pd.DataFrame, xlabel: str, mark: float | None = None) -> Chart:
    """A dot for each row's mean, on a bar from low to high. The index's name labels the y axis."""
    figure, axes = frame(title, (CARD[0], max(2.2, 0.9 + 0.27 * len(table))), 2.05)
    inks = [FIXED_COLOURS.get(label, mpl.rcParams["text.color"]) for label in table.index]
    axes.hlines(range(len(table)), table["low"], table["high"], inks, lw=2)
    axes.scatter(table["mean"], range(len(table)), 26, inks, zorder=3)
    if mark is not None:
        axes.axvline(mark, color=GREY, ls=":", lw=1.1)
    label_axis(axes.yaxis, table.index, len(table))
    number_axes(axes, "", len(table))
    _name_axes(axes, xlabel, table.index.name)
    axes.set(ylim=(max(len(table), 1) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure


@styled()
def heat_map(
    title: str, table: pd.DataFrame, signed: bool = False, size: tuple[float, float] = CARD
) -> Chart:
    """`signed` cells are red below zero and blue above, each row on a scale of its own."""
    labels = max((len(_clip(label)) for label in table.index), default=0)
    figure, axes = frame(title, size, 0.5 + 0.075 * labels)
    cells = table.to_numpy(float)
    if signed:
        cells = cells / np.maximum(np.abs(cells).max(axis=1, keepdims=True), 1e-300)
        axes.imshow(cells, "RdBu", aspect="auto", vmin=-1, vmax=1, interpolation="none")
    else:
        image = axes.imshow(cells, "cividis", aspect="auto", origin="lower", interpolation="none")
        scale = figure.colorbar(image, ax=axes, use_gridspec=False, pad=0.03)
        scale.formatter = FuncFormatter(short)
        scale.set_label(literal(title))
    label_axis(axes.xaxis, table.columns, 8)
    label_axis(axes.yaxis, table.index, 25 if signed else 10)
    _name_axes(axes, table.columns.name, table.index.name)
    return figure


@styled()
def moving_together(title: str, sums: pd.DataFrame) -> Chart:
    """A thin line for each column of sums by period. On this log scale, shares run in parallel."""
    figure, axes = frame(title, (CARD[0], 2.3), 0.7)
    axes.plot(sums.to_numpy(float), color=VERMILION, alpha=0.6, lw=1, marker="o", ms=2)
    label_axis(axes.xaxis, sums.index, 5)
    axes.set(yscale="log", xlabel="period", ylabel="sum paid")
    axes.minorticks_off()
    axes.yaxis.set(
        major_formatter=FuncFormatter(short), major_locator=LogLocator(subs=(1, 3), numticks=9)
    )
    axes.grid(axis="y")
    return figure


def thinned(curve: pd.Series) -> pd.Series:
    """At most MAX_POINTS of a long curve, closest together at its start."""
    if len(curve) <= MAX_POINTS:
        return curve
    return curve.iloc[np.unique(np.geomspace(1, len(curve), MAX_POINTS).round().astype(int)) - 1]
