"""Races against release 0.1.0, which is taken from the history of this clone."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

import corrnet_abm as cn
from tests.benchmarks.timing import at_most, corrnet, faster, seconds, spell

ROOT = Path(__file__).parents[2]
RELEASE = "76add1a"

# Each script prints its best time, and what it found, as JSON.
RANK = """
import json, sys, timeit, corrnet_abm as cn
cn.detect(cn.read_ledger(cn.paper_example().reset_index()))
ledger, found = cn.read_ledger(sys.argv[1]), []
best = min(timeit.repeat(lambda: found.append(cn.detect(ledger)), number=1, repeat=2))
print(json.dumps([best, found[0].ranking["agent"][:100].tolist()]))
"""
CRITICAL = """
import json, subprocess, sys, timeit
command, found = [sys.executable, *"-m corrnet_abm critical published --format json".split()], []
run = lambda: found.append(subprocess.run(command, capture_output=True).stdout)
best = min(timeit.repeat(run, number=1, repeat=3))
print(json.dumps([best, [row["high"] - row["low"] for row in json.loads(found[0])["by_size"]]]))
"""
AUDITS = """
import timeit, corrnet_abm as cn
scenario = cn.load_scenario("brazil", {"enforcement.budget": 1, "enforcement.interval": 1})
print(min(timeit.repeat(lambda: cn.CorruptionModel(scenario, 5).run_model(), number=1, repeat=2)))
"""
BROKER = """
import sys, timeit, corrnet_abm as cn
ledger = cn.read_ledger(sys.argv[1])
print(min(timeit.repeat(lambda: cn.detect(ledger, "broker"), number=1, repeat=2)))
"""


@contextmanager
def unpacked():
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "corrnet_abm"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        yield Path(folder)


def python(source, *arguments):
    """What Python prints, with the package that is in the folder `source`."""
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {"PYTHONPATH": str(source)}
        return subprocess.check_output([sys.executable, *arguments], cwd=scratch, env=environment)


def sparse_ledgers():
    with unpacked() as old:
        python(old, "-m", "corrnet_abm", "run", "spain", "--seed=1", f"--out={old / 'spain'}")
        ledgers = {"`spain`'s format 1 ledger": (old / "spain/ledger.parquet", 4)}
        if data := os.environ.get("CORRNET_DATA"):
            ledgers["AMLSim's sample"] = (Path(data, "ledgers/amlsim-transactions.csv"), 10)
        for name, (path, target) in ledgers.items():
            then, now = (json.loads(python(source, "-c", RANK, path)) for source in (old, ROOT))
            assert now[1] == then[1]
            job = f"information ranking of {name}, same top 100, against 0.1.0"
            yield faster(job, now[0], then[0], target)


def critical_command():
    with unpacked() as old:
        then, now = (json.loads(python(source, "-c", CRITICAL)) for source in (old, ROOT))
    assert np.all(np.array(now[1]) <= np.array(then[1]) + 1e-12)
    yield faster("`corrnet critical published`, same intervals, against 0.1.0", now[0], then[0], 4)


def validate_command():
    command = ["-m", "corrnet_abm", "validate", "--replicates=10"]
    with unpacked() as old:
        python(old, *command[:-1], "--replicates=2")  # to compile
        (plain := old / "plain.toml").write_text('format = 1\nbase = "spain"\n')
        then = seconds(lambda: python(old, *command, "spain"), 1)
        for name, scenario in (("its plain economy", plain), ("as it is now", "spain")):
            now = seconds(lambda scenario=scenario: python(ROOT, *command, scenario), 1)
            job = f"`corrnet validate spain --replicates 10`, {name}, against 0.1.0"
            yield faster(job, now, then, 3)


def audits():
    with unpacked() as old:
        then, now = (float(python(source, "-c", AUDITS)) for source in (old, ROOT))
    yield faster("`brazil` with an audit in every period, against 0.1.0", now, then, 5)


def broker():
    times = []
    with unpacked() as old:
        for scandals in (14, 140):
            settings = {"monitor.kind": "none", "growth.scandals": scandals}
            table = cn.Trial(cn.load_scenario("brazil", settings), 5).ledger.payments()
            table.to_parquet(path := old / "ledger.parquet")
            times.append(float(python(ROOT, "-c", BROKER, path)) / len(table))
        then = float(python(old, "-c", BROKER, path))
    job = f"`broker` on {len(table):,} unfiltered payments, against 0.1.0"
    yield faster(job, times[1] * len(table), then, 3)
    yield at_most(
        "its time per payment over that on a tenth as many", times[1] / times[0], 1.5, "x"
    )


def daily_ledger():
    rng, rows = np.random.default_rng(0), 250_000
    columns = {
        "date": np.datetime64("2015-01-01") + rng.integers(3652, size=rows),
        "payer": np.char.add("P", rng.integers(50_000, size=rows).astype(str)),
        "payee": np.char.add("S", rng.integers(200, size=rows).astype(str)),
        "amount": rng.lognormal(5, 1.5, rows).round(2),
    }
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(path := Path(folder, "daily.csv"), index=False)
        elapsed, memory = corrnet("detect", path, "--period=day")
    job = "`corrnet detect`, 50,000 payers over ten years of days"
    yield at_most(job, memory, 2, " GB", spell(elapsed))


def one_large_scandal():
    def dismantled(people):
        table = pd.DataFrame({"scandal": 1, "agent": range(people)})
        return seconds(lambda: cn.dismantle(cn.Network.from_memberships(table), "betweenness"), 20)

    job = "`dismantle` by betweenness, one scandal of 1,500 over one of 300, with 25x the ties"
    yield at_most(job, dismantled(1500) / dismantled(300), 25, "x")
