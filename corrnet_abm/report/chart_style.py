"""How charts look, unless the user's Matplotlib settings say otherwise."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib as mpl
from matplotlib.rcsetup import cycler

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
PURPLE, ORANGE, SKY = "#CC79A7", "#E69F00", "#56B4E9"
INK, GREY, PALE = "#1f2933", "#7b8794", "#e9edf1"
PALETTE = [BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, INK]
FIXED_COLOURS = {
    "information": BLUE,
    "broker": VERMILION,
    "chance": GREY,
    "random": GREY,
    "data": INK,
}

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.color": INK,
    "figure.titleweight": "bold",
    "axes.prop_cycle": cycler(color=PALETTE),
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
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.borderpad": 0.3,
    "legend.borderaxespad": 0.1,
    "legend.handlelength": 1.3,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.35,
    "savefig.dpi": 300,
    "svg.hashsalt": "corrnet",
    # With these three, text in a saved file can be edited.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
}
# `plain` needs the first two, and a page that stands alone needs the third.
_REQUIRED: dict[Any, Any] = {
    "text.parse_math": True,
    "text.usetex": False,
    "svg.image_inline": True,
}
_LOCK = threading.RLock()  # Matplotlib's settings are global, and dashboard tabs are threads.


@contextmanager
def styled() -> Iterator[None]:
    """Apply our style to each setting that the user has left at Matplotlib's default."""
    with _LOCK:
        ours = {k: v for k, v in _STYLE.items() if mpl.rcParams[k] == mpl.rcParamsDefault[k]}
        # Matplotlib's rc_context copies every setting, which slows a small chart down.
        before = {key: mpl.rcParams[key] for key in ours | _REQUIRED}
        mpl.rcParams.update(ours | _REQUIRED)
        try:
            yield
        finally:
            mpl.rcParams.update(before)


def is_restyled() -> bool:
    """Within `styled`, whether the user's settings have replaced any of ours."""
    return any(mpl.rcParams[key] != value for key, value in _STYLE.items())


def literal(text: object) -> str:
    """Text that Matplotlib shows as it stands, and never reads as a formula."""
    return str(text).replace("$", r"\$")


def colours(labels: Collection[str]) -> dict[str, Any]:
    """In our own palette, some names have the same colour in every chart."""
    palette = mpl.rcParams["axes.prop_cycle"].by_key().get("color", [INK])
    known = FIXED_COLOURS if palette == PALETTE else {}
    fixed = {label: known[label] for label in labels if label in known}
    free = cycle([colour for colour in palette if colour not in fixed.values()])
    return {label: fixed.get(label) or next(free) for label in labels}
