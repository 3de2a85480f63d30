"""The figures of docs/networks.md: the critical rate, the fits, and dismantling.

Pass --quick for a small trial.
"""

import sys

import numpy as np
import pandas as pd

import corrnet_abm as cn
from corrnet_abm.report import charts

QUICK = "--quick" in sys.argv
FIGURES = "runs/figures" if QUICK else "docs/figures"

# Where does the published rule join its scandals into one network?
published = cn.load_scenario("published", {"growth.scandals": 1000})
sizes = [100] if QUICK else [100, 424, 10_000, 100_000]
transition = cn.critical(published, 10 if QUICK else 1000, sizes=sizes)
print(transition.by_size.round(4).to_string(index=False), transition.verdict(), sep="\n")
curve = transition.curve.loc[:0.3].rename(columns={"giant_fraction": "mean"})
chart = charts.lines(
    "Share of people in a component, 1,000 scandals",
    {"largest": curve, "second": curve["second_fraction"]},
    "recidivism rate",
    ylabel="share of people",
    marks={"critical": transition.critical_rate},
    share=True,
)
charts.save(chart, f"{FIGURES}/critical.svg")

# How near do the published and the fitted rule come to each country's figures?
for country in ("brazil", "spain"):
    fit = cn.fit(country, 1000 if QUICK else 10_000)
    print(f"\n{fit.parameters}\n{fit.measures.round(3).to_string()}\n{fit.verdict()}")
    print(cn.critical(country, 10 if QUICK else 1000, sizes=[]).verdict())


# How fast does the giant component fall as people are removed?
def dismantling(trial):
    network = trial.model.network
    orders = {
        name: cn.detect(trial.ledger, name).ranking["agent"] for name in ("information", "broker")
    }
    orders |= {name: name for name in ("betweenness", "degree", "recidivists", "random")}
    return {
        f"{name}.{removed}": share
        for name, order in orders.items()
        for removed, share in cn.dismantle(network, order, trial.seed).loc[:60].items()
    }


runs = cn.sweep("brazil", {"periods": [120]}, 2 if QUICK else 100, measures=[dismantling]).summary()
runs[["order", "removed"]] = runs["measure"].str.split(".", expand=True)[[1, 2]]
runs = runs.astype({"removed": int}).set_index("removed")
print("\nGiant component after removals:")
print(runs.loc[[0, 10, 20, 40]].pivot_table("mean", "order", "removed").round(3))
curves = dict(list(runs.groupby("order", sort=False)))
chart = charts.lines(
    "Giant component of brazil, as people are removed",
    curves,
    "people removed",
    ylabel="share of offenders",
    share=True,
)
charts.save(chart, f"{FIGURES}/dismantling.svg")

# Does the fit recover parameters that we know, and do its intervals cover them 95% of the time?
rng, covered = np.random.default_rng(0), []
for seed in range(1 if QUICK else 100):
    truth = pd.Series(
        rng.uniform([0.08, 0.1, 0.1, -8], [0.2, 0.6, 0.7, -2]),
        ["recidivism_rate", "repeat_probability", "companion_probability", "intercept"],
    )
    scenario = cn.load_scenario(
        "brazil", truth.add_prefix("growth.").to_dict() | {"growth.scandals": 150}
    )
    found = cn.fit(cn.grow(scenario, seed), 1000 if QUICK else 4000, seed=seed).parameters
    covered.append(
        found.assign(
            error=(found["estimate"] - truth).abs(),
            covered=truth.between(found["low"], found["high"]),
        )
    )
print("\nRecovery of known parameters:")
print(pd.concat(covered).groupby("parameter")[["error", "covered"]].mean().round(4))
