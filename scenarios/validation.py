"""The main experiment of docs/findings.md: every detector under each monitor, on fresh seeds.

Pass a case list to replay it in place of Spain's grown network, or --quick for a small trial.
"""

import sys

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
FRESH_SEEDS = 2027  # No detector was tuned on the seeds that follow from this one.
CASE_LIST = next((word for word in sys.argv[1:] if word != "--quick"), None)
RUNS = {"brazil": 2} if QUICK else {"spain": 6} if CASE_LIST else {"brazil": 40, "spain": 10}

for country, runs in RUNS.items():
    for monitor in ("informed", "rules", "none"):
        settings = {"monitor.kind": monitor} | (
            {"growth.scandals": 20, "periods": 24} if QUICK else {}
        )
        scenario = cn.load_scenario(country, settings)
        result = cn.validate(scenario, runs, network=CASE_LIST, seed=FRESH_SEEDS)
        print(f"\n{country}, monitor {monitor}")
        print(result.overview().round(3).to_string(index=False), result.verdict(), sep="\n")
        means = result.scores.query("metric == 'average_precision'")
        print(means.pivot_table("value", "detector", ["target", "among"]).round(3).to_string())
        print("Information held:", result.information.groupby("detector")["value"].mean().round(3))
        print(result.controls.groupby("control")["value"].agg(["mean", "sem"]).round(3), flush=True)
        if country == "brazil" and monitor != "rules":
            chart = charts.whiskers(
                f"Finding brazil's recidivists, monitor {monitor}",
                result.table().sort_values("mean", ascending=False),
                "average precision",
                mark=result.table(metric="chance")["mean"].iloc[0],
            )
            charts.save(chart, f"{FIGURES}/validation-{monitor}.svg")
