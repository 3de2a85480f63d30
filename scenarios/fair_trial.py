"""The information ranking on its own terms, with its assumptions granted one by one.

Pass --quick for a small trial.
"""

import sys

import pandas as pd

import corrnet_abm as cn

RUNS = 2 if "--quick" in sys.argv else 40

# The paper has a dense panel of known offenders, moved by a few factors that all share.
SHARED = {"flows.common_factors": 3}
DENSE = {
    "flows.min_duration": 120,
    "flows.max_duration": 120,
    "monitor.sensitivity": 1,
    "monitor.false_alarm_rate": 0,
}
WORLDS = {
    "default": {},
    "shared factors": SHARED,
    "shared factors, dense and clean": SHARED | DENSE,
}


def precision(trial):
    """Average precision on recidivists, among offenders."""
    offenders = trial.truth.query("scandals > 0")
    known = trial.ledger.panel(offenders.index)

    def ranked(panel, components=None):
        ranker = cn.InformationRanking(components).fit(panel)
        return pd.Series(ranker.increments_, panel.index[ranker.ranking_])

    scores = {
        "everyone, net": ranked(trial.ledger.panel()),
        "offenders, net": ranked(known),
        "offenders, gross": ranked(trial.ledger.panel(offenders.index, gross=True)),
        **{f"offenders, net, k={k}": ranked(known, k) for k in (1, 3, 10, 30)},
        "volume": cn.detect(trial.ledger, "volume").scores,
        "random": cn.detect(trial.ledger, "random").scores,
    }
    return {
        name: cn.score(each, offenders["recidivist"])["average_precision"]
        for name, each in scores.items()
    }


def assumptions(trial):
    """How dense the offenders' panel is, and how much of it three factors hold."""
    panel = trial.ledger.panel(trial.truth.query("scandals > 0").index)
    return {
        "observed": (panel != 0).mean(axis=None),
        "three factors": cn.InformationRanking(3).fit(panel).captured_share_,
    }


for world, settings in WORLDS.items():
    scenario = cn.load_scenario("brazil", settings)
    summary = cn.sweep(
        scenario, {"periods": [120]}, RUNS, measures=[precision, assumptions], seed=2027
    ).summary()
    print(
        f"\n{world}\n{summary[['measure', 'mean', 'low', 'high']].round(3).to_string(index=False)}"
    )
