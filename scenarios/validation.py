"""The main experiment of docs/findings.md: every detector, on both countries, on fresh seeds.

It needs PyOD: uv run --group benchmark python scenarios/validation.py
Pass --quick for a small trial without it.
"""

import sys
from itertools import product

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
FRESH_SEEDS = 2027  # No detector was tuned on the seeds that follow from this one.
OUTLIER_MODELS = {
    "IForest": "pyod.models.iforest:IForest",
    "ECOD": "pyod.models.ecod:ECOD",
    "KNN": "pyod.models.knn:KNN",
    "HBOS": "pyod.models.hbos:HBOS",
}
MONITORS = {"default": {}, "poor": {"monitor.sensitivity": 0.4, "monitor.false_alarm_rate": 0.06}}

for country, monitor, preference in product(
    ["brazil"] if QUICK else ["brazil", "spain"], MONITORS, [0.5, 0]
):
    scenario = cn.load_scenario(
        country, MONITORS[monitor] | {"flows.broker_preference": preference}
    )
    result = cn.validate(
        scenario, 2 if QUICK else 100, detectors={} if QUICK else OUTLIER_MODELS, seed=FRESH_SEEDS
    )
    print(f"\n{country}, {monitor} monitor, broker preference {preference}")
    print(result.overview().round(3).to_string(index=False), result.verdict(), sep="\n", flush=True)
    if (monitor, preference) != ("default", 0.5):
        continue

    means = result.scores.query("metric == 'average_precision'").pivot_table(
        "value", "detector", ["target", "among"]
    )
    print(means.round(3).to_string())
    print("Information held:", result.information.groupby("detector")["value"].mean().round(3))
    print(result.controls.groupby("control")["value"].agg(["mean", "sem"]).round(3))
    chart = charts.whiskers(
        f"Finding the recidivists of {country}",
        result.table().sort_values("mean", ascending=False),
        "average precision",
        mark=result.table(metric="chance")["mean"].iloc[0],
    )
    charts.save(chart, f"{FIGURES}/validation-{country}.svg")
