"""Each detector's average precision on recidivists, as one condition at a time changes.

Pass --quick for a small trial.
"""

import sys

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
DETECTORS = [
    "information",
    "broker",
    "volume",
    "payments",
    "active_periods",
    "counterparties",
    "betweenness",
    "random",
]
CONDITIONS = {
    "monitor.sensitivity": [0.1, 0.2, 0.4, 0.6, 0.8, 1],
    "monitor.false_alarm_rate": [0.005, 0.02, 0.06, 0.2, 0.5, 1],
    "flows.broker_preference": [0, 0.25, 0.5, 0.75, 1],
    "growth.recidivism_rate": [0.03, 0.06, 0.1, 0.15, 0.25, 0.4],
    "periods": [6, 12, 24, 60, 120, 240],
}


def precision_over(scenario, key, values):
    measures = [f"{name}.average_precision" for name in DETECTORS]
    vary = {key: values[-2:] if QUICK else values}
    summary = cn.sweep(scenario, vary, 1 if QUICK else 40, measures=measures, seed=2027).summary()
    return summary.assign(detector=summary["measure"].str.split(".").str[0]).set_index(key)


for key, values in CONDITIONS.items():
    summary = precision_over("brazil", key, values)
    print(summary.pivot_table("mean", key, "detector", sort=False).round(3).to_string(), flush=True)
    curves = dict(list(summary.groupby("detector", sort=False)))
    log = "x" if key in ("periods", "monitor.false_alarm_rate") else ""
    chart = charts.lines("Average precision on recidivists", curves, key, share=True, log=log)
    charts.save(chart, f"{FIGURES}/where-{key.rpartition('.')[2]}.svg")

# Most auditors have no monitor: their ledger holds every payment.
unfiltered = cn.load_scenario("brazil", {"monitor.sensitivity": 1, "monitor.false_alarm_rate": 1})
summary = precision_over(unfiltered, "periods", [12, 24, 120])
print(
    "Unfiltered ledger:",
    summary[["detector", "mean", "low", "high"]].round(3).to_string(),
    sep="\n",
)
