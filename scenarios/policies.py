"""The study of docs/policies.md: what audits do, before and after people react to them.

Pass --quick for a small trial.
"""

import sys

import pandas as pd
from scipy import stats

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
BASE = cn.load_scenario(
    "brazil", {"growth.scandals": 12, "enforcement.interval": 50} if QUICK else {}
)
DETERRED = {"behaviour.deterrence": 0.5}
CRITICAL = cn.critical("brazil", 10 if QUICK else 1000, sizes=[]).critical_rate
print(f"The critical rate is {CRITICAL:.3f}.")


def audits(detector="broker", budget=10, **more):
    return {"enforcement": {"detector": detector, "budget": budget, **more}}


def outcomes(trial):
    series, last = trial.series, trial.series.iloc[-1]
    return {
        "money": last["money_diverted"],
        "late_money": last["money_diverted"] - series.loc[96, "money_diverted"],
        # The slope of the line that the growth rule would need to give this many recidivists.
        "rate": (last["n_recidivists"] - trial.scenario.growth.intercept)
        / max(last["n_offenders"], 1),
    }


def precisions(trial):
    """Of the final ledger's rankings. To pick a front man is not to pick the recidivist behind."""
    found = {}
    for name in ("information", "payments", "broker"):
        scores = trial.detection(name).scores
        found[name] = cn.score(scores, trial.truth["recidivist"])["average_precision"]
    top = trial.detection("broker").ranking["agent"][: trial.network.n_recidivists]
    return found | {"front_men_in_brokers_top": trial.truth.loc[top, "front_man"].sum()}


def runs(settings, count, measure=outcomes):
    """A row per seed. Every call has the same seeds."""
    scenario = cn.load_scenario(BASE, settings)
    table = cn.sweep(
        scenario, {"periods": [120]}, 2 if QUICK else count, measures={"": measure}, seed=2027
    ).results
    return table.filter(like=".").rename(columns=lambda name: name[1:])


def interval(values, scale=1, places=1):
    mean, half = scale * values.mean(), scale * stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return f"{mean:.{places}f} ± {half:.{places}f}"


def saved(more, less, column="money"):
    """How much less money `less` diverts than `more`, in percent of the mean with no audits."""
    return interval(more[column] - less[column], 100 / NO_AUDITS[column].mean())


NO_AUDITS = runs({}, 60)

print("\nAudits among people who do not react")
policies = {"no enforcement": {}} | {
    name: audits(name) for name in ("random", "information", "broker")
}
policies |= {
    "broker, half following": audits(follow_share=0.5),
    "live schemes": audits(live_share=1),
}
policies |= {
    "oracle": audits("oracle"),
    "reform": {"changes.25.growth.recidivism_rate": round(CRITICAL / 2, 3)},
}
scenarios = {name: cn.load_scenario(BASE, settings) for name, settings in policies.items()}
comparison = cn.compare(scenarios, 2 if QUICK else 150, seed=2027)
print(comparison.summary().round(3).to_string(), comparison.savings().round().to_string(), sep="\n")
print(comparison.verdict(), flush=True)

print("\n1. The realised recidivism rate, by budget and deterrence")
design = {"enforcement.budget": [5, 10, 20, 40, 80], "behaviour.deterrence": [0, 0.1, 0.25, 0.5, 1]}
design = {key: values[-2:] if QUICK else values for key, values in design.items()}
summary = cn.sweep(BASE, design, 2 if QUICK else 30, measures=[outcomes], seed=2027).summary()
rates = summary[summary["measure"] == "outcomes.rate"]
table = rates.pivot_table("mean", "behaviour.deterrence", "enforcement.budget")
print(
    table.round(3).to_string(),
    f"The widest interval is ±{(rates['high'] - rates['low']).max() / 2:.3f}",
    sep="\n",
)
chart = charts.heat_map(f"Realised recidivism rate (critical: {CRITICAL:.3f})", table)
for (row, column), rate in pd.DataFrame(table.to_numpy()).stack().items():
    ink = "black" if rate > table.mean(axis=None) else "white"
    weight = "bold" if rate < CRITICAL else "normal"
    chart.axes[0].text(
        column, row, f"{rate:.3f}", ha="center", va="center", color=ink, weight=weight
    )
charts.save(chart, f"{FIGURES}/policies-map.svg")
BEYOND_THE_MAP = {
    "320 once a year": audits(budget=320),
    "40 each quarter": audits(budget=40, interval=3),
    "80 each quarter": audits(budget=80, interval=3),
    "80 a year, and no offender stands in": audits(budget=80, replacement=0),
}
for name, settings in list(BEYOND_THE_MAP.items())[: 1 if QUICK else None]:
    print(name, interval(runs(settings | DETERRED, 30)["rate"], places=3), sep=" | ", flush=True)

print(
    "\n2. Money saved (%) without and with a deterrence of 0.5, and the part that deterrence adds"
)
for name in ("random", "broker", "live schemes"):
    calm, afraid = (runs(policies[name] | extra, 60) for extra in ({}, DETERRED))
    figures = saved(NO_AUDITS, calm), saved(NO_AUDITS, afraid), saved(calm, afraid)
    print(name, *figures, f"rate {interval(afraid['rate'], places=3)}", sep=" | ", flush=True)

print("\n3. Under broker's audits: average precision of each ranking, by evasion")
for evasion in (0, 1) if QUICK else (0, 0.5, 1):
    table = runs(audits() | {"behaviour.evasion": evasion}, 40, precisions)
    print(evasion, {name: interval(values, places=2) for name, values in table.items()})
print("Money saved (%) beyond random audits, at an evasion of 0 and of 1")
at_random = [runs(audits("random") | {"behaviour.evasion": evasion}, 60) for evasion in (0, 1)]
print("random itself", *(saved(NO_AUDITS, each) for each in at_random), sep=" | ")
for name in ("information", "broker", "live schemes"):
    tables = [runs(policies[name] | {"behaviour.evasion": evasion}, 60) for evasion in (0, 1)]
    print(name, *map(saved, at_random, tables), sep=" | ", flush=True)

print("\n4. Audits of 20 a year that stop after five years")
STOP = {"changes.61.enforcement.budget": 0}
arms = {
    "no enforcement": {},
    "audits": audits(budget=20),
    "audits that stop": audits(budget=20) | STOP,
}
scenarios = {name: cn.load_scenario(BASE, settings | DETERRED) for name, settings in arms.items()}
series = cn.compare(scenarios, 2 if QUICK else 60, seed=2027).series
yearly = series.query("period % 12 == 0").pivot_table(
    "money_diverted", ["replicate", "period"], "scenario"
)
yearly = yearly - yearly.groupby("replicate").shift(fill_value=0)
usual = yearly["no enforcement"].groupby("period").transform("mean")
curves = {}
for name in list(arms)[1:]:
    shares = (1 + (yearly[name] - yearly["no enforcement"]) / usual).groupby("period")
    half = stats.t.ppf(0.975, shares.size() - 1) * shares.sem()
    curves[name] = pd.DataFrame(
        {"mean": shares.mean(), "low": shares.mean() - half, "high": shares.mean() + half}
    )
    print(name, curves[name].round(2).T.to_string(), sep="\n")
chart = charts.lines(
    "Money diverted in a year",
    curves,
    "period",
    ylabel="share of that with no audits",
    marks={"audits stop": 60},
    share=True,
)
charts.save(chart, f"{FIGURES}/policies-stop.svg")

print("\nDo the answers flip? For each variant: the rate at a budget of 40; broker's lead over")
print("random audits, without and with evasion; and the saving in the last two years after a stop")
VARIANTS = {
    "as above": {},
    "deterrence 0.1": {"behaviour.deterrence": 0.1},
    "memory 6": {"behaviour.memory": 6},
    "memory 96": {"behaviour.memory": 96},
    "replacement 0": {"enforcement.replacement": 0},
    "replacement 1": {"enforcement.replacement": 1},
    "poor monitor": {"monitor.sensitivity": 0.3, "monitor.false_alarm_rate": 0.06},
}
NO_AUDITS = NO_AUDITS[:30]
for name, variant in list(VARIANTS.items())[: 1 if QUICK else None]:
    base, evasive = DETERRED | variant, DETERRED | variant | {"behaviour.evasion": 1}
    leads = [
        saved(*(runs(each | audits(d), 30) for d in ("random", "broker")))
        for each in (base, evasive)
    ]
    rate = interval(runs(base | audits(budget=40), 30)["rate"], places=3)
    print(
        name,
        rate,
        *leads,
        saved(NO_AUDITS, runs(base | audits(budget=20) | STOP, 30), "late_money"),
        sep=" | ",
        flush=True,
    )
