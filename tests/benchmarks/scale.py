"""How time and memory grow."""

import tempfile
from pathlib import Path

import numpy as np

import corrnet_abm as cn
from corrnet_abm.detection import covariance
from tests import textbook
from tests.benchmarks.inputs import scandals_for
from tests.benchmarks.timing import Result, at_most, corrnet, faster, process, seconds, spell

FIT = """
import corrnet_abm as cn
from tests.textbook import random_panel
cn.InformationRanking().fit(random_panel({}, 120, observed=0.3))
"""


def large_panels():
    times = {}
    for agents in (20_000, 100_000, 200_000):
        times[agents], memory = process("-c", FIT.format(agents))
        yield at_most(
            f"information ranking, {agents:,} by 120 with gaps",
            memory,
            2,
            " GB",
            spell(times[agents]),
        )
    yield at_most(
        "time at 200,000 agents over time at 100,000", times[200_000] / times[100_000], 2, "x"
    )


def landmarks():
    model = cn.CorruptionModel(
        cn.load_scenario("brazil", {"growth.scandals": scandals_for(20_000)}), 3
    )
    model.run_model()
    panels = {
        "a simulated ledger": model.ledger().panel().to_numpy()[:20_000],
        "five factors, 30% observed": textbook.random_panel(20_000, 120, observed=0.3),
    }
    for name, panel in panels.items():
        exact, limit = cn.InformationRanking().fit(panel), covariance.MAX_EXACT_ROWS
        covariance.MAX_EXACT_ROWS = covariance.LANDMARKS
        top = cn.InformationRanking().fit(panel).ranking_[:100]
        covariance.MAX_EXACT_ROWS = limit
        shared = len(np.intersect1d(top, exact.ranking_[:100]))
        held = exact.information_of(top) / exact.information_[99]
        yield Result(
            f"landmark against exact covariance at 20,000 agents: {name}",
            f"{shared} of the top 100 shared, holding {held:.1%} of the exact top's information",
        )


def daily_files():
    days = np.datetime64("2015-01-01") + np.arange(1460)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{day}.csv") for day in days]
        for day, path in zip(days, paths, strict=True):
            rows = "".join(f"{day},P{n % 17},S{n},{n}.25\n" for n in range(100))
            path.write_text(f"date,payer,payee,amount\n{rows}")
        few, many = (seconds(lambda n=n: cn.read_ledger(paths[:n]), 2) for n in (365, 1460))
    yield at_most("reading 1,460 daily files over reading 365", many / few, 4.4, "x", spell(many))


def sweeps():
    long = ["sweep", "--vary", "monitor.sensitivity=0.4,0.8", "--replicates", 200]
    one, two = (corrnet(*long, "--jobs", jobs)[0] for jobs in (1, 2))
    yield faster("a long sweep, two processes against one", two, one, 1.7)

    def small(**jobs):
        return seconds(
            lambda: cn.sweep("brazil", {"growth.recidivism_rate": "0:0.2:0.05"}, **jobs), 20
        )

    yield at_most(
        "a small sweep, default over `--jobs 1` (1.05 allows for noise)",
        small() / small(jobs=1),
        1.05,
        "x",
    )
    tiny = [
        "sweep",
        "--set=growth.scandals=10",
        "--set=periods=12",
        "--vary=monitor.sensitivity=0.8",
        "--measure=money_diverted",
        "--jobs=1",
    ]
    few, many = (corrnet(*tiny, "--replicates", runs)[1] for runs in (1000, 10_000))
    yield at_most(
        "a sweep's memory, 10,000 model runs over 1,000", many / few, 1.1, "x", f"{many:.2f} GB"
    )


def scheduler():
    from distributed import LocalCluster

    from corrnet_abm.execution.cluster import open_cluster

    options = {"threads_per_worker": 1, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, host="127.0.0.1", **options) as cluster,
        open_cluster(cluster.scheduler_address) as (submit, _),
    ):

        def batches():
            return [future.result() for future in [submit(len, bytes(4000)) for _ in range(1000)]]

        each = seconds(batches, 2) / 1000
    yield Result("Dask's overhead per batch, client and scheduler together", spell(each))


def large_runs():
    tenth, whole = (
        corrnet("run", f"--set=growth.scandals={scandals_for(n)}") for n in (10_000, 100_000)
    )
    yield at_most("`corrnet run`, 100,000 people", whole[1], 4, " GB", spell(whole[0]))
    yield at_most("its time over that of 10,000 people", whole[0] / tenth[0], 12, "x")


def million():
    elapsed, memory = corrnet("run", f"--set=growth.scandals={scandals_for(1_000_000)}")
    yield at_most(
        "`corrnet run`, a million people, all payments exported", memory, 12, " GB", spell(elapsed)
    )


def start_up():
    imports = min(process("-c", "import mesa, matplotlib.pyplot")[0] for _ in range(5))
    again = min(corrnet("run", "brazil")[0] for _ in range(5))
    yield at_most(
        "a second `corrnet run brazil` over importing Mesa and Matplotlib's pyplot",
        again / imports,
        3,
        "x",
        spell(again),
    )
    bare = min(process("-c", "import mesa, matplotlib")[0] for _ in range(5))
    yield at_most("the same over `import mesa, matplotlib` alone", again / bare, 3, "x")
    yield Result("`corrnet --help`", spell(min(corrnet("--help")[0] for _ in range(3))))
    yield Result(
        "refusing 100 million people",
        spell(corrnet("run", "--set=growth.scandals=5000000", fails=True)[0]),
    )
