"""Not speed: how the economy and broker fare on data that the simulator did not make.

Real ledgers are found through CORRNET_DATA, and are left out without it. No detector was tuned on
the seeds here.
"""

import os
from pathlib import Path

import pandas as pd
from scipy import stats

import corrnet_abm as cn
from corrnet_abm.detection.detectors import BASELINES
from tests.benchmarks.timing import Result
from tests.lookalike_world import lookalike_world, real_background
from tests.marks import marks
from tests.other_world import SHAPES, other_world

LEDGERS = Path(os.environ.get("CORRNET_DATA", "nowhere"), "ledgers")
REAL = [
    path for name in ("home-office", "education") if (path := LEDGERS / f"uk-{name}.csv").exists()
]


def _spelt(table):
    half = stats.t.ppf(0.975, len(table) - 1) * table.sem()
    return ", ".join(f"{name} {table[name].mean():.2f} ± {half[name]:.2f}" for name in table)


def _precisions(table, recidivists, methods=("broker", "information", *BASELINES)):
    ledger = cn.read_ledger(table)
    found = {name: cn.detect(ledger, name) for name in methods}
    row = {
        name: cn.score(each.scores, recidivists)["average_precision"]
        for name, each in found.items()
    }
    hits = recidivists[found["broker"].ranking.query("lead")["agent"]]
    return row | {
        "chance": recidivists.mean(),
        "lead precision": hits.mean(),
        "lead recall": hits.sum() / recidivists.sum(),
    }


def _summary(rows):
    table = pd.DataFrame(rows)
    weaker = table[list(BASELINES)].mean().sort_values().index[:-1]
    return _spelt(table.drop(columns=weaker).dropna(axis=1, how="all"))


def lawful_life():
    for path in REAL:
        yield Result(path.name, str(marks(pd.read_csv(path)).round(2).to_dict()))
    for name, count in (("brazil", 10), ("spain", 2), ("published", 3)):
        models = [cn.Trial(cn.load_scenario(name), seed).model for seed in range(300, 300 + count)]
        table = pd.DataFrame(marks(model.payments().query("not illicit")) for model in models)
        yield Result(f"`{name}`", str(table.mean().round(2).to_dict()))


def other_generator():
    for shape in SHAPES:
        for monitor in ((0.8, 0.02), (0.4, 0.06)):
            worlds = (other_world(seed, [shape], *monitor) for seed in range(200, 220))
            yield Result(f"`{shape}`, {monitor}", _summary(_precisions(*world) for world in worlds))


def look_alikes():
    seeds = range(300, 312)
    settings = {
        "generated": {},
        "generated, faint": {"spread": 0.45, "persistence": 0.8, "pace": 0.75},
    }
    settings |= {
        path.name: {"background": real_background(path), "scandals": 65, "projects": 130}
        for path in REAL
    }
    for name, each in settings.items():
        yield Result(name, _summary(_precisions(*lookalike_world(seed, **each)) for seed in seeds))
    ledgers = (cn.read_ledger(lookalike_world(seed, scandals=0)[0]) for seed in seeds)
    leads = [int(cn.detect(ledger, "broker").ranking["lead"].sum()) for ledger in ledgers]
    yield Result("leads among 2,000 people with look-alikes and no scandal", str(leads))


def real_ledgers():
    for path in [*REAL, *LEDGERS.glob("uk-[de][en]*-201*.csv")]:
        ledger = cn.read_ledger(path, payer=None if path in REAL else "Entity")
        ranking = cn.detect(ledger, "broker").ranking
        yield Result(f"leads in {path.name}", f"{ranking['lead'].sum()} of {len(ranking):,}")
    for path in REAL:
        result = cn.validate(replicates=12, ledger=path, seed=2027)
        found = result.by_scheme().query("detector == 'broker'").set_index("band")["mean"]
        yield Result(f"`validate --ledger {path.name}`", result.verdict())
        yield Result("by detector", str(result.table().round(2).to_dict("index")))
        yield Result("broker, by size and life", str(found.round(2).to_dict()))
    if REAL:
        ledger = cn.read_ledger(LEDGERS / "amlsim-transactions.csv")
        known = cn.read_known(LEDGERS / "amlsim-accounts.csv", ledger.agents)
        found = {name: cn.detect(ledger, name) for name in ("broker", "information", *BASELINES)}
        scores = {
            name: round(cn.score(each.scores, known)["average_precision"], 2)
            for name, each in found.items()
        }
        yield Result("AMLSim", f"{scores}; {found['broker'].ranking['lead'].sum()} leads")
