"""The reports of a sweep and of a sensitivity study."""

from typing import TYPE_CHECKING

import pandas as pd

from corrnet_abm.experiments.intervals import mean_intervals
from corrnet_abm.experiments.sweep_result import Sweep
from corrnet_abm.report.charts import Chart, heat_map, lines, whiskers
from corrnet_abm.report.page import Page, Section
from corrnet_abm.report.tables import heading
from corrnet_abm.report.units import key_label, measure_label

if TYPE_CHECKING:
    from corrnet_abm.experiments.sensitivity import Sensitivity

MAX_TABLE_ROWS, MAX_CHARTS, BINS = 300, 40, 8


def sweep_page(sweep: Sweep) -> Page:
    summary, design = sweep.summary(), sweep.plan.design
    note = "Low to high is a 95% interval of the mean."
    if len(summary) > MAX_TABLE_ROWS:
        note += f" These are the first {MAX_TABLE_ROWS} of {len(summary):,} rows."
    sections = [
        *_failures(sweep),
        _by_key(sweep, sweep.results) if design.is_table else _over_grid(sweep, summary),
        Section("Summary", note, table=readable(sweep, summary.head(MAX_TABLE_ROWS))),
    ]
    facts = f"{_fixed_settings(sweep)}, base seed {sweep.seed} at every point."
    title = f"Sweep of {' and '.join(design.keys)}"
    return Page(title, facts, sweep.verdict(), sections, [sweep.scenario], _methods(sweep))


def readable(sweep: Sweep, summary: pd.DataFrame) -> pd.DataFrame:
    """A grid's values are shown as they were typed. A sampler's are rounded like other numbers."""
    design = sweep.plan.design
    return summary if design.is_table else summary.astype(dict.fromkeys(design.keys, str))


def sensitivity_page(study: "Sensitivity") -> Page:
    sweep, charts = study.sweep, []
    for measure, rows in study.indices.groupby("measure", sort=False):
        rows = rows.sort_values("first", ascending=False).set_index("key")
        for order, label in (("first", "alone"), ("total", "alone or with others")):
            names = {order: "mean", f"{order}_low": "low", f"{order}_high": "high"}
            table = rows.rename(columns=names)
            charts.append(whiskers(heading(measure), table, f"share of variance, {label}", 0))
    ranges = pd.DataFrame(
        [(key, f"{low:g}", f"{high:g}") for key, (low, high) in study.ranges.items()],
        columns=["key", "low", "high"],
    )
    sections = [
        *_failures(sweep),
        Section(
            "Sobol indices",
            "First is the share of the variance that a key explains alone. Total adds what it does "
            "together with other keys and with the seed, so a key that only reshuffles the luck of "
            "a run has a high total too. Bars are 95% intervals, from resampling.",
            charts,
            study.indices,
        ),
        Section(
            "The seed",
            "The share of the variance that would be left if every key were fixed.",
            table=study.noise,
        ),
        _by_key(sweep, study.independent_runs),
        Section("Ranges", "Each key is uniform over its range, whatever the others.", table=ranges),
    ]
    facts = f"{_fixed_settings(sweep)}, base seed {sweep.seed}."
    return Page(
        "Which keys matter?", facts, study.verdict(), sections, [sweep.scenario], _methods(sweep)
    )


def _fixed_settings(sweep: Sweep) -> str:
    return sweep.origin.describe(sweep.scenario, sweep.plan.design.keys)


def _methods(sweep: Sweep) -> list[str]:
    """The detectors that are scored, or that the auditor is given in turn."""
    in_turn = sweep.results.get("enforcement.detector", [])
    return [*(measure.partition(".")[0] for measure in sweep.measures), *set(in_turn)]


def _failures(sweep: Sweep) -> list[Section]:
    section = Section("Runs that kept failing", table=sweep.failures.head(MAX_TABLE_ROWS))
    return [section] if len(sweep.failures) else []


def _over_grid(sweep: Sweep, summary: pd.DataFrame) -> Section:
    """Curves for one key, and heat maps for two or more."""
    varied = [key for key, values in sweep.vary.items() if len(values) > 1] or list(sweep.vary)[:1]
    labels = [key_label(key) for key in varied]
    charts = [
        _curve(measure, varied[0], rows)
        if len(varied) == 1
        else heat_map(
            heading(measure),
            rows.pivot_table("mean", varied[1], varied[0], dropna=False).rename_axis(
                index=labels[1], columns=labels[0]
            ),
        )
        for measure, rows in summary.groupby("measure", sort=False)
    ]
    if len(varied) == 1:
        return Section("Outcomes", "Bands are 95% intervals of the mean.", charts)
    others = f" over {', '.join(varied[2:])}" if varied[2:] else ""
    return Section("Outcomes", f"Colour is the mean{others}.", charts)


def _curve(measure: str, key: str, rows: pd.DataFrame) -> Chart:
    curves, xlabel = {"mean": rows.set_index(key).sort_index()}, key_label(key)
    return lines(heading(measure), curves, xlabel, ylabel=measure_label(measure))


def _by_key(sweep: Sweep, results: pd.DataFrame) -> Section:
    """Each measure against each key, over scattered points."""
    keys, charts = sweep.plan.design.keys, []
    means = results.groupby([*keys, "point"])[sweep.measures].mean().reset_index()
    pairs = [(measure, key) for measure in sweep.measures for key in keys]
    for measure, key in pairs[:MAX_CHARTS]:
        values = means[key]
        if values.dtype.kind in "if" and values.nunique() > BINS:
            bins = pd.qcut(values, BINS, labels=False, duplicates="drop")
            values = values.groupby(bins).transform("mean")
        curve = mean_intervals(means.assign(**{key: values}), [key], measure)
        charts.append(_curve(measure, key, curve))
    text = (
        f"Points with like values of a key are pooled, in up to {BINS} groups, while the other "
        "keys vary. Bands are 95% intervals of the mean over those points."
    )
    if len(pairs) > MAX_CHARTS:
        text += f" These are the first {MAX_CHARTS} of {len(pairs):,} charts."
    return Section("Outcomes", text, charts)
