"""The report of one run."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from corrnet_abm.detection.broker.reasons import in_brief
from corrnet_abm.experiments.runs import Run
from corrnet_abm.experiments.scoring import Hits
from corrnet_abm.report.charts import CARD, Chart, lines, thinned
from corrnet_abm.report.detection_page import information_chart
from corrnet_abm.report.layout import lay_out
from corrnet_abm.report.network_picture import drawable, network_picture
from corrnet_abm.report.page import Page, Section

TOP_ROWS = 15
# By chart: its title, its y axis, and its lines with the model's series that give them.
GROWTH_CHARTS = {
    "people": (
        "Offenders so far",
        "people",
        {"all offenders": "n_offenders", "recidivists": "n_recidivists"},
    ),
    "components": (
        "Share of offenders in a component",
        "share",
        {"largest": "giant_fraction", "second": "second_fraction"},
    ),
    "money": ("Money diverted so far", "currency", {"diverted": "money_diverted"}),
}


def run_page(run: Run) -> Page:
    hits = {method: run.hits(method) for method in run.headline_methods}
    sections = [
        Section(
            f"What each detector's top {run.budget:,} hold",
            "A recidivist is in two or more scandals. Hubs are the quarter of them with the most "
            "co-offenders. Average precision scores the whole ranking, and 1 is perfect. "
            "Fractions come from equal scores.",
            table=score_table(run),
        ),
        *_network_sections(run),
        Section(
            "Precision and recall",
            "Going down each ranking: the share of those picked who are recidivists, and the share "
            "of all recidivists who have been picked.",
            precision_and_recall(hits, run.budget),
        ),
        Section("Growth", charts=[growth_chart(run.series, name) for name in GROWTH_CHARTS]),
        *_ranking_sections(run),
    ]
    return Page(
        "Were the hubs found?",
        run.facts(),
        run.verdict(),
        sections,
        [run.scenario],
        list(run.rankings),
    )


def score_table(run: Run) -> pd.DataFrame:
    """The headline detectors beside chance, to read."""
    table = run.scores.loc[[*run.headline_methods, "chance"]]
    counts = {
        name: table[name].map("{:,.1f}".format).str.removesuffix(".0")
        for name in ("recidivists", "hubs")
    }
    return table.assign(**counts).reset_index()


def growth_chart(series: pd.DataFrame, name: str, size: tuple[float, float] = CARD) -> Chart:
    title, ylabel, columns = GROWTH_CHARTS[name]
    curves = {label: series[column] for label, column in columns.items()}
    return lines(title, curves, "period", ylabel=ylabel, share=name == "components", size=size)


def precision_and_recall(
    hits: Mapping[str, Hits], budget: int, size: tuple[float, float] = CARD
) -> list[Chart]:
    any_hits = next(iter(hits.values()))
    everyone, wanted = any_hits.picked[-1], max(any_hits.right[-1], 1)
    picked = thinned(pd.Series(np.arange(1.0, everyone + 1), np.arange(1, everyone + 1)))
    found = {name: each.among_top(picked.to_numpy()) for name, each in hits.items()}
    found["chance"] = picked.to_numpy() * any_hits.right[-1] / everyone
    return [
        lines(
            title,
            {name: pd.Series(right / whole, picked.index) for name, right in found.items()},
            "people picked",
            ylabel=title.lower(),
            marks={f"top {budget:,}": budget},
            log="x",
            share=True,
            size=size,
        )
        for title, whole in (("Precision", picked.to_numpy()), ("Recall", wanted))
    ]


def _network_sections(run: Run) -> list[Section]:
    shown = drawable(run.network)
    if not shown.n_scandals:
        return []
    layout, sections = lay_out(shown), []
    part = ""
    if shown.n_scandals < len(run.scandals):
        part = f" The first {shown.n_scandals:,} scandals are drawn."
    for method, name in (("information", "the information ranking"), ("broker", "broker")):
        picks = run.rankings[method]["agent"][: run.budget]
        honest = (run.truth.loc[picks, "scandals"] == 0).sum()
        text = f"Honest people among its top {len(picks):,}, who are not drawn: {honest:,}.{part}"
        picture = network_picture(run.network, layout, picks, f"top {run.budget:,} by {method}")
        picture.set_label(f"network {method}")
        sections.append(Section(f"The network, and whom {name} picks", text, [picture], wide=True))
    return sections


def _ranking_sections(run: Run) -> list[Section]:
    def beside_truth(method: str) -> pd.DataFrame:
        top = run.rankings[method].head(TOP_ROWS).drop(columns=["core", "groups"], errors="ignore")
        if "why" in top:
            top["why"] = in_brief(top["why"])
        truth = run.truth.loc[top["agent"]]
        kind = np.select(
            [truth["hub"], truth["recidivist"], truth["scandals"] > 0],
            ["hub", "recidivist", "offender"],
            "honest",
        )
        top.insert(2, "truth", kind)
        top.insert(3, "scandals", truth["scandals"].to_numpy())
        if "source_id" in truth:
            top.insert(2, "id in the case list", truth["source_id"].fillna("").to_numpy())
        return top

    ranking = run.rankings["information"]
    return [
        Section(
            "The top of the information ranking",
            "The method picks those whose payments say most about the ledger's hidden factors. "
            "Score is a pick's share of all that information.",
            [information_chart(ranking)] if len(ranking) else [],
            beside_truth("information"),
        ),
        Section(
            "The top of broker's ranking",
            "It picks those in several groups whose payments move as shares of one take.",
            table=beside_truth("broker"),
        ),
    ]
