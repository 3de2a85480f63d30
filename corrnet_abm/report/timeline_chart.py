"""One agent's money, period by period."""

import numpy as np
import pandas as pd

from corrnet_abm.report.chart_style import BLUE, GREY, VERMILION, styled
from corrnet_abm.report.charts import CARD, Chart, frame, label_axis, number_axes


@styled()
def timeline(sums: pd.DataFrame) -> Chart:
    """Bars by period, of `received` and its `questioned` part upwards, and `paid` downwards."""
    figure, axes = frame("Money by period", (CARD[0], 2.5), 0.72, 0.7)
    edges = np.arange(len(sums) + 1) - 0.5
    for name, sign, colour in [
        ("received", 1, BLUE),
        ("questioned", 1, VERMILION),
        ("paid", -1, GREY),
    ]:
        if sums[name].any():
            # One outline for all bars, with a gap after each, is far quicker than a bar each.
            heights = np.column_stack([sign * sums[name], np.zeros(len(sums))]).ravel()[:-1]
            ends = np.column_stack([edges[:-1] + 0.1, edges[1:] - 0.1]).ravel()
            axes.stairs(heights, ends, fill=True, color=colour, lw=0.4, label=name)
    label_axis(axes.xaxis, sums.index, 5)
    number_axes(axes, "", 4)
    axes.set(xlabel="period", ylabel="sum", xlim=(edges[0], edges[-1]))
    axes.grid(axis="y")
    if axes.patches:
        figure.legend(loc="outside lower center", ncols=3)
    return figure
