"""Average precision on brazil's recidivists, as one condition at a time changes.

Pass --quick for a small trial.
"""

import sys

import corrnet_abm as cn
from corrnet_abm.experiments.controls import ceiling
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
DETECTORS = ["information", "broker", "pass_through", "payments"]
# By key: the monitor, and the values.
CONDITIONS = {
    "everyday.sharing_share": ("none", [0, 0.2, 0.4, 0.6, 0.8, 1]),
    "periods": ("none", [6, 12, 24, 60, 120]),
    "monitor.sensitivity": ("informed", [0.1, 0.2, 0.4, 0.6, 0.8, 1]),
    "monitor.false_alarm_rate": ("informed", [0.005, 0.02, 0.06, 0.2, 0.5]),
}

for key, (monitor, values) in CONDITIONS.items():
    settings = {"monitor.kind": monitor} | ({"growth.scandals": 15} if QUICK else {})
    measures = [*(f"{name}.average_precision" for name in DETECTORS), ceiling]
    summary = cn.sweep(
        cn.load_scenario("brazil", settings),
        {key: values[:2] if QUICK else values},
        1 if QUICK else 20,
        measures=measures,
        seed=2027,
    ).summary()
    summary = summary.assign(line=summary["measure"].str.split(".").str[0]).set_index(key)
    print(summary.pivot_table("mean", key, "line", sort=False).round(3).to_string())
    print(f"The widest interval is ±{(summary['high'] - summary['low']).max() / 2:.3f}", flush=True)
    chart = charts.lines(
        f"Finding recidivists, monitor {monitor}",
        dict(list(summary.groupby("line", sort=False))),
        key,
        ylabel="average precision",
        share=True,
        log="x" if key in ("periods", "monitor.false_alarm_rate") else "",
    )
    charts.save(chart, f"{FIGURES}/where-{key.rpartition('.')[2]}.svg")
