"""The study of docs/policies.md: audits with different detectors, and a reform.

Pass --quick for a small trial.
"""

import sys

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"
RUNS = 2 if QUICK else 200

# The reform halves the critical rate, from the third year on.
critical_rate = cn.critical("brazil", 5 * RUNS, sizes=[]).critical_rate
reform = {"changes.25.growth.recidivism_rate": round(critical_rate / 2, 3)}
print(f"Critical rate {critical_rate:.3f}; reform {reform}")

# Whether the network replaces its convicts is unknown, so look at both ends.
for replacement in (0, 1):
    base = cn.load_scenario("brazil", {"enforcement.replacement": replacement})
    policies = {"no enforcement": base}
    for detector in ("random", "information", "broker", "oracle"):
        policies[detector] = cn.load_scenario(
            base, {"enforcement.detector": detector, "enforcement.budget": 10}
        )
    policies["reform"] = cn.load_scenario(base, reform)

    comparison = cn.compare(policies, RUNS, seed=2027)
    print(f"\nReplacement {replacement}\n{comparison.summary().round(3).to_string(index=False)}")
    print(comparison.verdict(), flush=True)
    curves = comparison.curves().query("outcome == 'giant_fraction'").set_index("period")
    lines = dict(list(curves.groupby("scenario", sort=False)))
    chart = charts.lines(f"Giant component, replacement {replacement}", lines, "period", share=True)
    charts.save(chart, f"{FIGURES}/policies-{replacement}.svg")
