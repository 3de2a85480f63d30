"""The network and the panel beside it. What is quick to make is shown first."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.dashboard.exports import command
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.simulation import Simulation
from corrnet_abm.dashboard.state import Job, Request
from corrnet_abm.dashboard.wording import render
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.errors import InputError
from corrnet_abm.experiments.scoring import Hits
from corrnet_abm.experiments.transition import Transition, critical
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.report.charts import Chart, lines
from corrnet_abm.report.detection_page import information_chart
from corrnet_abm.report.run_page import GROWTH_CHARTS, growth_chart, precision_and_recall
from corrnet_abm.report.study_pages import transition_chart
from corrnet_abm.scenario.parameters import Growth, Scenario

SIDE_CHART, TALL_CHART = (3.7, 1.9), (3.7, 2.7)  # inches
CHART_SECONDS = 0.8  # During play, charts are drawn only this often.
TOP_ROWS = 10

# A panel gives its summary, and then its details, as often as they grow.
type Parts = Iterator[str]


def job(simulation: Simulation, request: Request) -> Job:
    settings, now = request.settings, simulation.now
    yield {}  # A request that is stale by now needs no frame.
    frame = simulation.frame(settings.truth)
    news = simulation.progress() | {"frame": frame}
    if settings.panel == "detect" and now.model.period:
        news["picks"] = tuple(_top(now, settings)[0])
    parts = PANELS[settings.panel](now, request)
    yield {"picks": ()} | news | {"summary": next(parts)}
    if not request.playing or time.monotonic() > simulation.charted_at + CHART_SECONDS:
        details = next(parts, "")
        simulation.charted_at = time.monotonic()
        yield {"details": details}
        for details in parts:
            yield {"details": details}


def _live(now: Trial, request: Request) -> Parts:
    model = now.model
    if not request.settings.truth:
        yield from _live_ledger(now)
        return
    counts = {"offenders": model.n_offenders, "recidivists": model.n_recidivists}
    counts["convicted"] = model.n_convictions
    yield render("panels", "live", counts, model.money_diverted, model.n_scandals)
    charts = ""
    if model.period:
        series = now.series.reindex(range(1, now.scenario.periods + 1))
        charts = _charts([growth_chart(series, name, SIDE_CHART) for name in GROWTH_CHARTS])
    if request.settings.launch.world.is_built_in:
        charts += _transition_chart(now.scenario.growth)
    yield charts


def _live_ledger(now: Trial) -> Parts:
    ledger, schemes = now.ledger, now.detection("broker").schemes
    found = schemes.memberships["group"].nunique() if schemes else 0
    counts = {"flagged payments": len(ledger.amount), "schemes found": found}
    yield render("panels", "hidden", counts | {"convicted": now.model.n_convictions})
    if schemes:
        periods = pd.RangeIndex(1, now.scenario.periods + 1)
        flagged = pd.Series(np.bincount(ledger.period, None, len(ledger.periods)), ledger.periods)
        money = schemes.sums.groupby("period")["amount"].sum().reindex(ledger.periods).fillna(0)
        curves = {"Flagged payments": (flagged, "payments"), "Paid in schemes": (money, "currency")}
        yield _charts(
            [
                lines(name, {name: y.reindex(periods)}, "period", ylabel=unit, size=SIDE_CHART)
                for name, (y, unit) in curves.items()
            ]
        )


def _detect(now: Trial, request: Request) -> Parts:
    settings = request.settings
    if not now.model.period:
        yield render("panels", "waiting")
        return
    detection, (sure, tied) = now.detection(settings.detector), _top(now, settings)
    budget, counts, charts = min(settings.budget, now.model.population.people), {}, []
    if settings.truth:
        hits = Hits.of_ranking(detection.ranking, now.truth["recidivist"])
        right = float(hits.among_top(budget))
        counts = {"hits": right, "missed": hits.right[-1] - right, "false leads": budget - right}
    yield render("panels", "detect", counts, budget - len(sure), tied)
    if settings.truth:
        charts = precision_and_recall({settings.detector: hits}, budget, SIDE_CHART)
    if detection.ranker:
        charts.append(information_chart(detection.ranking, SIDE_CHART))
    top = detection.ranked.head(min(budget, TOP_ROWS))
    yield _charts(charts) + render("panels", "ranking", top)


def _top(now: Trial, settings: Settings) -> tuple[list[int], int]:
    """Those who are in the top however ties fall, and how many tie for its other places."""
    everyone = pd.RangeIndex(1, now.model.population.people + 1)
    scores = now.detection(settings.detector).scores.reindex(everyone).fillna(-np.inf)
    sure = scores.rank(method="max", ascending=False) <= settings.budget
    maybe = scores.rank(method="min", ascending=False) <= settings.budget
    return everyone[sure].tolist(), int((maybe & ~sure).sum())


def _person(now: Trial, request: Request) -> Parts:
    model, agent = now.model, request.settings.person
    if not (1 <= agent <= model.population.people and model.period):
        yield render("panels", "nobody")
        return
    person = model.person(agent)
    if request.settings.truth:
        yield render("panels", "true_person", person, model.memberships.of(agent))
    else:
        yield render("panels", "seen_person", person.convicted_in, _schemes_of(now, agent))
    history = {"net": person.history}
    chart = lines("Net flagged amount", history, "period", ylabel="currency", size=SIDE_CHART)
    others = model.books.counterparties(agent).reset_index()
    others["kind"] = others["agent"].map(model.population.kind_of)
    known = _charts([chart]) + render("panels", "counterparties", others, TOP_ROWS)
    ranks = dict.fromkeys(DETECTORS, "…")
    yield known + render("panels", "ranks", {} if request.playing else ranks)
    for name in () if request.playing else reversed(DETECTORS):  # The slowest are listed first.
        rank = now.detection(name).ranked.set_index("agent")["rank"].get(agent)
        ranks[name] = f"{rank:,}" if rank else "unranked"
        yield known + render("panels", "ranks", ranks)


def _schemes_of(now: Trial, agent: int) -> list[Any]:
    schemes = now.detection("broker").schemes
    return list(schemes.memberships.query(f"agent == {agent}").itertuples()) if schemes else []


def _export(now: Trial, request: Request) -> Parts:
    settings = replace(request.settings, period=now.model.period)
    yield render("panels", "export", settings, command(settings))


def _charts(charts: list[Chart]) -> str:
    return render("panels", "charts", charts)


@lru_cache(maxsize=32)
def _transition_chart(growth: Growth) -> str:
    """Empty where there are too few scandals for a transition."""
    if not (transition := _rough_transition(growth.model_copy(update={"recidivism_rate": 0}))):
        return ""
    here = replace(transition, scenario=Scenario(growth=growth))
    return _charts([transition_chart(here, TALL_CHART)])


@lru_cache(maxsize=32)
def _rough_transition(rule: Growth) -> Transition | None:
    try:
        return critical(Scenario(growth=rule), min(40_000 // rule.scandals, 150), sizes=(), jobs=1)
    except InputError:
        return None


PANELS = {"live": _live, "detect": _detect, "person": _person, "export": _export}
