"""The panels beside the network."""

from html import escape
from typing import Any

import pandas as pd
import solara

from corrnet_abm.dashboard.controls import Restart
from corrnet_abm.dashboard.parts import SIDE_CHART, box, markup, table, text
from corrnet_abm.dashboard.session import Session
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.experiments.runs import Run
from corrnet_abm.experiments.scoring import Hits, aligned
from corrnet_abm.report.charts import lines
from corrnet_abm.report.detection_page import information_chart
from corrnet_abm.report.run_page import precision_and_recall, run_page
from corrnet_abm.scenario.loading import to_toml

WAITING = "Nothing has happened yet. Press Play or Step."


def live_panel(session: Session, playing: bool) -> None:
    model = session.model
    figures(
        {
            "offenders": model.n_offenders,
            "recidivists": model.n_recidivists,
            "convicted": model.n_convictions,
        }
    )
    for chart in session.growth_charts(may_lag=playing):
        markup(chart)
    markup(session.critical_chart)


def figures(values: dict[str, Any]) -> None:
    with box("figures"):
        for name, value in values.items():
            with box():
                text(f"{value:,}", "figure")
                text(name)


def detect_panel(
    session: Session, detector: Any, budget: Any, show_truth: Any, restart: Restart
) -> None:
    enforcement = session.scenario.enforcement

    def enforce(on: bool) -> None:
        rules = {"enforcement.budget": budget.value * on, "enforcement.detector": detector.value}
        restart(settings=session.settings | rules)

    with box("pair"):
        solara.Select("Detector", list(DETECTORS), detector)
        solara.InputInt("Budget", budget.value, lambda count: budget.set(min(max(count, 1), 500)))
    with box("switches"):
        solara.Switch(label="Show the truth", value=show_truth)
        solara.Switch(label="Enforce", value=enforcement.budget > 0, on_value=enforce)
    if enforcement.budget:
        text(
            f"Every {enforcement.interval} periods, the top {enforcement.budget} by "
            f"{enforcement.detector} are investigated."
        )
    if not session.model.period:
        text(WAITING)
        return
    detection = session.now.detection(detector.value)
    if show_truth.value:
        wanted = session.now.truth["recidivist"]
        picks = detection.ranking["agent"][: budget.value]
        right = int(wanted[picks].sum())
        figures({"hits": right, "missed": wanted.sum() - right, "false leads": len(picks) - right})
        hits = Hits.of(aligned(detection.scores, wanted.index), wanted.to_numpy())
        for chart in precision_and_recall({detector.value: hits}, budget.value, SIDE_CHART):
            markup(chart)
    if detection.ranker:
        markup(information_chart(detection.ranking, SIDE_CHART))
    table(detection.ranked[["rank", "agent", "score"]].head(min(budget.value, 10)))


def person_panel(session: Session, agent: int, show_truth: bool, playing: bool) -> None:
    model = session.model
    if not 1 <= agent <= model.population.people or not model.period:
        text("Click a person in the network.")
        return
    person = model.person(agent)
    text(f"Person {agent}" + f": {person.state}" * show_truth, "heading")
    if show_truth and person.scandals:
        scandals = [model.scandals[number - 1] for number in person.scandals]
        rows = [
            (
                s.number,
                f"{s.opened} to {s.closed}",
                len(s.members),
                "organiser" if s.organiser == agent else "member",
            )
            for s in scandals
        ]
        table(pd.DataFrame(rows, columns=["scandal", "periods", "people", "role"]))
    markup(
        lines(
            "Net flagged amount",
            {"net": person.history},
            "period",
            ylabel="currency",
            size=SIDE_CHART,
        )
    )
    text("Counterparties", "heading")
    others = model.books.counterparties(agent).head(6).reset_index()
    table(others.assign(kind=others["agent"].map(model.population.kind_of)))
    text("Rank by detector", "heading")
    if playing:
        text("Pause to see them.")
        return
    ranks = {
        name: session.now.detection(name).ranked.set_index("agent")["rank"].get(agent)
        for name in DETECTORS
    }
    spelt = [f"{rank:,}" if rank else "unranked" for rank in ranks.values()]
    table(pd.DataFrame({"detector": list(ranks), "rank": spelt}))


def export_panel(session: Session, budget: int) -> None:
    model = session.model
    name = f"{session.base}-seed{session.seed}"
    solara.FileDownload(to_toml(session.scenario), f"{session.base}.toml", "Scenario (TOML)")
    if not model.period:
        text(WAITING)
        return
    solara.FileDownload(
        lambda: session.zipped_run(budget), f"{name}.zip", "Tables (Parquet, zipped)"
    )
    solara.FileDownload(
        lambda: run_page(Run.of(model, budget)).html(), f"{name}.html", "Report (HTML)"
    )
    text("The command for what is on screen", "heading")
    words = session.command(budget).split(" ")
    markup(" ".join(f"<span>{escape(word)}</span>" for word in words), "command")
