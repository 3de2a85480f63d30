"""The reports of studies over many runs."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Floats
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.experiments.comparison import Comparison
from corrnet_abm.experiments.fitting import Fit
from corrnet_abm.experiments.intervals import mean_intervals
from corrnet_abm.experiments.transition import Transition
from corrnet_abm.experiments.validation_results import Validation
from corrnet_abm.network.growth import grow
from corrnet_abm.network.measures import degree_distribution, growth_history, scandals_per_person
from corrnet_abm.network.network import Network
from corrnet_abm.report.charts import CARD, Chart, lines, whiskers
from corrnet_abm.report.page import Page, Section
from corrnet_abm.report.tables import heading
from corrnet_abm.report.units import measure_label
from corrnet_abm.scenario.loading import describe

POOLS = {"all": "all people", "offenders": "offenders", "matched": "offenders as busy as they"}
BANDS = "Bands and bars are 95% intervals of the mean."


def transition_chart(transition: Transition, size: tuple[float, float] = CARD) -> Chart:
    rate, critical = transition.scenario.growth.recidivism_rate, transition.critical_rate
    curve = transition.curve.loc[: 2.5 * max(rate, critical)]
    chart = lines(
        f"The rate is {transition.side} the critical one",
        {
            "largest component": curve.rename(columns={"giant_fraction": "mean"}),
            "second": curve["second_fraction"],
        },
        "recidivism rate",
        ylabel="share of people",
        marks={f"this scenario, {rate:.3g}": rate, f"critical, {critical:.2g}": critical},
        share=True,
        size=size,
    )
    chart.set_label("transition")
    return chart


def transition_page(transition: Transition) -> Page:
    by_size = transition.by_size.set_index("scandals")
    peaks = {
        "steepest growth": by_size.rename(columns={"critical_rate": "mean"}),
        "second component's peak": by_size["second_peak"],
    }
    charts = [
        transition_chart(transition),
        lines("The critical rate by size", peaks, "scandals", ylabel="recidivism rate", log="x"),
    ]
    text = (
        "The critical rate is where the largest component grows fastest. On the left, the band "
        "holds 95% of runs. On the right it is a 95% interval, from resampling the runs."
    )
    section = Section("The transition", text, charts, transition.by_size)
    facts = f"{describe(transition.scenario)}, base seed {transition.seed}."
    return Page(
        "The critical recidivism rate",
        facts,
        transition.verdict(),
        [section],
        [transition.scenario],
    )


def fit_page(fit: Fit) -> Page:
    models = {"published": fit.published, "fitted": fit.scenario}
    networks = {
        name: [grow(scenario, seed) for seed in range(30)] for name, scenario in models.items()
    }
    if fit.observed.network:
        networks["data"] = [fit.observed.network]

    def mean_of(curve: Callable[[Network], pd.Series]) -> dict[str, pd.Series]:
        return {
            name: pd.concat(map(curve, runs), axis=1).fillna(0).mean(axis=1)
            for name, runs in networks.items()
        }

    def history(column: str) -> dict[str, pd.Series]:
        return mean_of(lambda network: growth_history(network, 30)[column])

    charts = [
        lines(
            "Share with at least so many co-offenders",
            mean_of(lambda n: _tail(degree_distribution(n))),
            "co-offenders",
            ylabel="share of people",
            log="xy",
        ),
        lines(
            "Share in at least so many scandals",
            mean_of(lambda n: _tail(scandals_per_person(n))),
            "scandals",
            ylabel="share of people",
            log="xy",
        ),
        lines(
            "People in the largest component",
            history("largest_component"),
            "scandals so far",
            ylabel="people",
        ),
        lines("Recidivists", history("recidivists"), "scandals so far", ylabel="people"),
    ]
    sections = [
        Section(
            "Parameters",
            "Posterior medians, with 95% intervals.",
            table=fit.parameters.reset_index(),
        ),
        Section(
            "The data beside both models",
            "The fit saw only the measures marked fitted. The models' values are means of 100 "
            "fresh runs, and low to high holds 95% of the fitted model's runs.",
            table=fit.measures.reset_index(),
        ),
        Section(
            "Distributions and growth",
            "Means of 30 runs. The fit saw only the ends of the lower two.",
            charts,
        ),
    ]
    facts = " ".join([f"{fit.scenario.growth.scandals:,} scandals.", *fit.observed.notices])
    return Page(
        f"The growth rule, fitted to {fit.observed.name}",
        facts,
        fit.verdict(),
        sections,
        [fit.scenario],
    )


def _tail(shares: Floats) -> pd.Series:
    return pd.Series(np.cumsum(shares[::-1])[::-1]).iloc[1:]


def validation_page(validation: Validation) -> Page:
    def precision_chart(target: str, among: str) -> Chart:
        table = validation.table(target, among).sort_values("mean", ascending=False)
        chance = validation.table(target, among, "chance")["mean"].iloc[0]
        return whiskers(
            f"{target.title()}s among {POOLS[among]}", table, "average precision", chance
        )

    gaps = validation.differences().query(
        "target == 'recidivist' & among == 'all' & metric == 'average_precision'"
    )
    held = mean_intervals(validation.information, ["detector"]).set_index("detector")
    controls = mean_intervals(validation.controls, ["control", "metric"])
    sections = [
        Section(
            "Average precision",
            f"The dotted line is chance. {BANDS} The last pair sets each target against a one-time "
            "offender with as many illicit payments, so being busy is of no help there.",
            [precision_chart(target, among) for among in POOLS for target in ("recidivist", "hub")],
        ),
        Section(
            "Recidivists among all people",
            f"Precision and recall are those of the top {validation.budget:,}. "
            f"Lift is average precision over chance. The ceiling is {validation.ceiling:.3f}: the "
            "score of someone who knew which flagged payments pass on which income, but not "
            "which incomes are lawful.",
            [
                whiskers(
                    f"Margin over {validation.best_baseline}, seed by seed",
                    gaps.set_index("detector"),
                    "average precision",
                    0,
                )
            ],
            validation.overview(),
        ),
        Section(
            "On the information ranking's own terms, and controls",
            "The chart shows what the information ranking sets out to maximise. The first three "
            "controls ought to score a ROC AUC of 0.5 on people. The others show how well a "
            "trivial rule tells an illicit payment from a lawful one, among all payments.",
            [
                whiskers(
                    f"Information held by the top {validation.budget:,}",
                    held,
                    "share of all information",
                ),
            ],
            controls,
        ),
    ]
    facts = f"{validation.origin.describe(validation.scenario)}, base seed {validation.seed}."
    return Page(
        "Which detector finds the hubs?",
        facts,
        validation.verdict(),
        sections,
        [validation.scenario],
        list(DETECTORS),
    )


def comparison_page(comparison: Comparison) -> Page:
    curves, summary = comparison.curves(), comparison.summary()
    others = summary[summary["scenario"] != comparison.reference].drop(columns="mean")
    gaps = others.rename(columns={"difference": "mean"}).set_index("scenario")
    over_time, differences = [], []
    for outcome in comparison.outcomes:
        rows = curves[curves["outcome"] == outcome].set_index("period")
        title = heading(outcome).capitalize()
        by_scenario, label = (
            dict(list(rows.groupby("scenario", sort=False))),
            measure_label(outcome),
        )
        over_time.append(lines(title, by_scenario, "period", ylabel=label))
        gap = gaps[gaps["outcome"] == outcome]
        differences.append(whiskers(f"Difference in {heading(outcome)}", gap, label, 0))
    sections = [
        Section(
            f"Differences from {comparison.reference}, at the end",
            f"Runs are paired by seed. {BANDS}",
            differences,
        ),
        Section("Over time", "Money and counts are totals to date.", over_time),
        Section(
            "Figures",
            "Narrowing is how many times wider the interval would be without pairing.",
            table=summary,
        ),
    ]
    runs = comparison.series["replicate"].nunique()
    facts = f"{runs:,} runs of each, from base seed {comparison.seed}{comparison.origin.remark}."
    return Page(
        "Policies compared",
        facts,
        comparison.verdict(),
        sections,
        list(comparison.scenarios.values()),
    )
