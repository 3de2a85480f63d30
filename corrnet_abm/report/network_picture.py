"""A network drawn with its recidivists, and a detector's picks, marked."""

from collections.abc import Collection
from typing import Any

import numpy as np
from matplotlib.collections import EllipseCollection
from matplotlib.lines import Line2D

from corrnet_abm.network.network import Network
from corrnet_abm.report.chart_style import BLUE, GREY, PALE, VERMILION, literal, styled
from corrnet_abm.report.figure import Chart
from corrnet_abm.report.layout import Layout

MAX_SCANDALS = 500
MAX_SEATS = 6000
SIZE = (9.8, 6.2)


def drawable(network: Network) -> Network:
    """The network, or as many of its first scandals as a picture has room for."""
    by_seats = int(np.searchsorted(network.starts, MAX_SEATS, side="right")) - 1
    return network.up_to(min(network.n_scandals, MAX_SCANDALS, max(by_seats, 1)))


@styled()
def network_picture(
    whole: Network, layout: Layout, picks: Collection[Any] = (), picks_label: str = ""
) -> Chart:
    """`layout` is that of `drawable(whole)`. People are marked by their part in the whole."""
    network, figure = whole.up_to(len(layout.radii)), Chart(SIZE)
    figure.set_label("network")
    axes = figure.add_panel(*np.multiply(SIZE * 2, (0.01, 0.07, 0.01, 0.01)))
    axes.set(frame_on=False, xticks=[], yticks=[], aspect="equal")
    low = (layout.centres - layout.radii[:, None]).min(axis=0) - 2
    high = (layout.centres + layout.radii[:, None]).max(axis=0) + 2
    unit = min(*(72 * np.multiply(SIZE, (0.98, 0.92)) / (high - low)), 9)  # points per unit
    half = 36 * np.multiply(SIZE, (0.98, 0.92)) / unit
    middle = (low + high) / 2
    axes.set(
        xlim=middle[0] + half[0] * np.array([-1, 1]), ylim=middle[1] + half[1] * np.array([-1, 1])
    )
    widths = 2 * layout.radii
    axes.add_collection(
        EllipseCollection(
            widths,
            widths,
            0,
            units="x",
            offsets=layout.centres,
            offset_transform=axes.transData,
            facecolors=PALE,
            zorder=1,
        ),
        autolim=False,
    )
    returns = network.is_recidivist[network.seat_person]
    ends = layout.seats[network.holder[returns]], layout.centres[network.seat_scandal[returns]]
    links = np.stack([*ends, np.full_like(ends[0], np.nan)], axis=1).reshape(-1, 2)
    axes.plot(*links.T, color=VERMILION, alpha=0.55, lw=max(0.2 * unit, 0.5), zorder=0)
    places, count = layout.seats[network.is_first_seat], network.n_people
    recidivist, hub = whole.is_recidivist[:count], whole.is_hub[:count]
    kinds: dict[str, tuple[Any, float, dict[str, Any]]] = {
        "one-time offender": (~recidivist, 1.05, {"color": GREY, "mew": 0}),
        "recidivist": (recidivist & ~hub, 1.7, {"color": VERMILION, "mew": 0}),
        "hub": (hub, 1.9, {"color": VERMILION, "mew": 0, "marker": "D"}),
    }
    if picks_label:
        ring = {"color": BLUE, "mfc": "none", "mew": max(0.3 * unit, 0.8)}
        kinds[picks_label] = (np.isin(network.agents, list(picks)), 3.2, ring)
    handles = [Line2D([], [], ls="", marker="o", ms=13, color=PALE, label="scandal")]
    for label, (chosen, width, style) in kinds.items():
        style = {"ls": "", "marker": "o"} | style
        axes.plot(*places[chosen].T, ms=width * unit, **style)
        handles.append(Line2D([], [], ms=2 + 2.8 * width, label=literal(label), **style))
    figure.legend(
        handles=handles, loc="outside lower center", ncols=len(handles), handletextpad=0.4
    )
    return figure
