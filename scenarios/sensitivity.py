"""Which assumptions does the main finding rest on?

The finding is that the information ranking does poorly on recidivists, and that broker does better.
Six keys that no data fix are varied together. Pass --quick for a small trial.
"""

import sys

import corrnet_abm as cn

QUICK = "--quick" in sys.argv
ASSUMED = {
    "flows.broker_preference": (0, 1),
    "flows.member_spread": (0.3, 2),
    "flows.skip_probability": (0, 0.5),
    "everyday.lookalikes": (0, 3),
    "monitor.sensitivity": (0.2, 1),
    "monitor.false_alarm_rate": (0.005, 0.1),
}


def precision(trial, detector):
    scores = trial.detection(detector).scores
    return cn.score(scores, trial.truth["recidivist"])["average_precision"]


def information(trial):
    return precision(trial, "information")


def broker_lead(trial):
    return precision(trial, "broker") - information(trial)


scenario = cn.load_scenario("brazil", {"growth.scandals": 15, "periods": 12} if QUICK else {})
study = cn.sensitivity(
    scenario,
    ASSUMED,
    8 if QUICK else 256,
    measures=[broker_lead, information],
    seed=2027,
    jobs=1 if QUICK else None,
)
for table in study.tables().values():
    print(table.round(3).to_string(index=False))
print(study.verdict())

# Indices say what moves a measure. These say whether it moves far enough to change the finding.
runs = study.independent_runs
print(runs[["broker_lead", "information"]].quantile([0.025, 0.5, 0.975]).round(3).to_string())
print(f"Broker leads in {(runs['broker_lead'] > 0).mean():.1%} of {len(runs):,} independent runs.")
