import os
import resource
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import corrnet_abm as cn
from corrnet_abm.execution import cluster, queue, replicates
from corrnet_abm.experiments.resuming import LEAST_CHECKED
from corrnet_abm.files import ANY_FILE, claimed

RATES = {"growth.recidivism_rate": [0.05, 0.2]}
SLOW = """
import time

def slow(trial):
    time.sleep(0.03)
    with open("started", "a") as log:
        log.write("x")
    return trial.network.n_people
"""
COMMAND = [
    sys.executable,
    "-m",
    "corrnet_abm",
    "sweep",
    "--vary=growth.recidivism_rate=0.05,0.2",
    "--replicates=50",
    "--measure=mine:slow",
    "--out=sweep",
]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def runs_started():
    return len(Path("started").read_text()) if Path("started").exists() else 0


def assert_whole():
    expected = cn.sweep(
        "brazil", RATES, 50, measures={"mine:slow": lambda trial: trial.network.n_people}, jobs=1
    )
    assert pd.read_parquet("sweep/results.parquet").equals(expected.results)


def test_results_owe_nothing_to_the_engine(small):
    design = {"monitor.sensitivity": "0.5,0.9", "growth.scandals": [10, 20]}
    alone = cn.sweep(small, design, 2, jobs=1).results
    assert len(alone) == 8 and alone["broker.average_precision"].notna().any()
    assert alone.groupby("replicate")["seed"].nunique().tolist() == [1, 1]
    assert cn.sweep(small, design, 2, jobs=2).results.equals(alone)
    with ThreadPoolExecutor(3) as threads:
        assert cn.sweep(small, design, 2, executor=threads).results.equals(alone)


def test_long_work_moves_to_other_processes_and_short_work_does_not(monkeypatch):
    def process(trial):
        time.sleep(0.02)
        return os.getpid()

    assert cn.sweep("brazil", RATES, 3, measures=[process]).results["process"].nunique() == 1
    monkeypatch.setattr(queue, "WORTH_PROCESSES_SECONDS", 0.3)
    assert cn.sweep("brazil", RATES, 30, measures=[process]).results["process"].nunique() > 1


def test_a_row_can_be_run_again_alone(small):
    row = cn.sweep(small, {"monitor.sensitivity": [0.6]}, 2, seed=5).results.to_dict("records")[1]
    again = cn.run(cn.load_scenario(small, {"monitor.sensitivity": 0.6}), row["seed"])
    assert again.series["money_diverted"].iloc[-1] == row["money_diverted"]
    assert (
        again.scores.loc["information", "average_precision"] == row["information.average_precision"]
    )


def test_network_measures_run_growth_alone():
    code = "import sys, corrnet_abm as cn; cn.sweep('brazil', {'growth.scandals': [9]})"
    code += "; sys.exit('mesa' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        ({}, {}, "Nothing to vary"),
        ({"periods": []}, {}, "no values"),
        ({"periods": "9:1:1"}, {}, "start:stop:step"),
        ({"periods": [5, 5.0]}, {}, "twice"),
        ({"monitor.sensitivity": [0.5, 2]}, {}, "from 0 to 1"),
        ({"flows.min_duration": [2, 9], "flows.max_duration": [12, 8]}, {}, "must not exceed"),
        ({"enforcement.detector": ["volume", "x"]}, {}, "Unknown detector"),
        (RATES, {"measures": ["giant"]}, "Unknown measure"),
        (RATES, {"replicates": 0}, "at least 1"),
        (RATES, {"jobs": 0}, "`jobs`"),
    ],
)
def test_a_bad_design_is_refused_before_any_work(design, options, message):
    with pytest.raises(cn.InputError, match=message):
        cn.sweep("brazil", design, out="sweep", **options)
    assert not Path("sweep").exists()


def test_more_replicates_extend_a_folder_and_fewer_lose_nothing():
    seeds = []

    def noted(trial):
        seeds.append(trial.seed)
        return trial.network.n_people

    for count in (2, 5, 1):
        result = cn.sweep("brazil", RATES, count, measures=[noted], out="sweep", jobs=1)
    assert len(set(seeds)) == 5 and len(result.results) == result.reused == 10
    assert cn.load_sweep("sweep").results.equals(result.results)
    assert pq.read_schema("sweep/results.parquet").metadata[b"format_version"] == b"2"


def test_a_key_that_changes_nothing_is_pointed_out():
    design = RATES | {"growth.scandals": [30], "monitor.sensitivity": [0.1, 0.9]}
    verdict = cn.sweep("brazil", design, 2, measures=["people", "recidivists"]).verdict()
    assert verdict.endswith("points. No measure changes with monitor.sensitivity.")


def test_a_folder_of_another_design_or_in_use_is_refused():
    cn.sweep("brazil", RATES, 2, out="sweep")
    for scenario, design, options in (
        ("spain", RATES, {}),
        ("brazil", {"growth.scandals": [9]}, {}),
        ("brazil", RATES, {"seed": 1}),
        ("brazil", RATES, {"measures": ["people"]}),
    ):
        with pytest.raises(cn.InputError, match="different sweep"):
            cn.sweep(scenario, design, 2, out="sweep", **options)
    with (
        claimed(Path("sweep/sweep.json"), ANY_FILE, True),
        pytest.raises(cn.InputError, match="in use"),
    ):
        ThreadPoolExecutor(1).submit(cn.sweep, "brazil", RATES, 2, out="sweep").result()
    with pytest.raises(cn.InputError, match="no sweep to resume"):
        cn.sweep("brazil", RATES, 2, out=".")


@pytest.mark.parametrize("fatal", [False, True])
def test_a_run_that_keeps_failing_is_reported_and_the_rest_finish(fatal):
    doomed = replicates.replicate_seed(0, 3)

    def fragile(trial):
        if trial.seed == doomed and trial.scenario.growth.recidivism_rate == 0.2:
            return os._exit(1) if fatal else 1 / 0
        return 1

    result = cn.sweep("brazil", RATES, 6, measures=[fragile], jobs=2 if fatal else 1)
    assert len(result.results) == 11
    assert f"growth.recidivism_rate=0.2, seed={doomed}" in result.verdict()
    assert ("worker was lost" if fatal else "ZeroDivisionError") in result.verdict()


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_sweep_resumes_and_redoes_only_what_is_missing(blow):
    Path("mine.py").write_text(SLOW)
    # A job in a shell's background ignores Ctrl-C, and would pass that on.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        [*COMMAND, "--jobs=1"], stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c
    ) as victim:
        wait_for(lambda: runs_started() >= 40)
        victim.send_signal(blow)
        assert "Traceback" not in victim.stderr.read()
    kept, before = len(cn.load_sweep("sweep").results), runs_started()
    assert 20 <= kept < 100
    subprocess.run([*COMMAND, "--jobs=2"], check=True)
    assert runs_started() - before == 100 - kept + LEAST_CHECKED
    assert_whole()


def test_a_full_disk_is_named_and_the_sweep_resumes():
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    expected = cn.sweep("brazil", RATES, 400, jobs=1).results
    command = [*COMMAND[:5], "--replicates=400", "--out=sweep"]
    stopped = subprocess.run(command, preexec_fn=little_room, capture_output=True, text=True)
    assert (
        stopped.returncode == 1
        and "make room" in stopped.stderr
        and "Traceback" not in stopped.stderr
    )
    assert 0 < len(cn.load_sweep("sweep").results) < 800
    assert cn.sweep("brazil", RATES, 400, out="sweep").results.equals(expected)


@pytest.fixture
def dask(tmp_path):
    """Starts a real scheduler, and returns its address and a way to add workers."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    started = []

    def start(kind, *options):
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{kind}",
            "--dashboard-address=127.0.0.1:0",
            "--no-dashboard",
        ]
        started.append(
            subprocess.Popen(
                [*command, *options], cwd=tmp_path / "elsewhere", stderr=subprocess.DEVNULL
            )
        )
        return started[-1]

    (tmp_path / "elsewhere").mkdir()
    start("scheduler", f"--host={address}", "--scheduler-file=ready")
    wait_for((tmp_path / "elsewhere/ready").exists)
    yield (
        address,
        lambda: start("worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny"),
    )
    for process in started:
        process.kill()
        process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_table(dask):
    address, add_worker = dask
    Path("mine.py").write_text(
        SLOW.replace('"started"', 'f"by-{__import__("os").getpid()}"').replace("0.03", "0.1")
    )
    workers = [add_worker(), add_worker()]
    with subprocess.Popen([*COMMAND, f"--cluster={address}"]) as sweep:
        wait_for(lambda: all(Path(f"elsewhere/by-{worker.pid}").exists() for worker in workers))
        workers[0].kill()
        assert sweep.poll() is None
    assert sweep.returncode == 0
    assert_whole()


def test_an_empty_or_unreachable_cluster_is_an_error_and_not_a_hang(dask, monkeypatch):
    monkeypatch.setattr(cluster, "SCHEDULER_PATIENCE", 2)
    monkeypatch.setattr(cluster, "WORKER_PATIENCE", 1)
    with pytest.raises(cn.InputError, match="has no workers"):
        cn.sweep("brazil", RATES, cluster=dask[0])
    with socket.socket() as unheard, pytest.raises(cn.InputError, match="No Dask scheduler"):
        unheard.bind(("127.0.0.1", 0))
        cn.sweep("brazil", RATES, cluster=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")


def test_a_worker_with_another_release_is_refused(dask):
    address, add_worker = dask
    Path("elsewhere/corrnet_abm.py").write_text('__version__ = "0.0.9"')
    add_worker()
    with pytest.raises(cn.InputError, match=r"A worker lacks .* it has 0\.0\.9"):
        cn.sweep("brazil", RATES, 2, cluster=address)


def test_an_adaptive_cluster_starts_from_no_workers_and_a_fatal_run_costs_it_two():
    from distributed import LocalCluster

    doomed, deaths = replicates.replicate_seed(0, 3), Path("deaths").resolve()

    def fatal(trial):
        if trial.seed == doomed:
            with deaths.open("a") as log:
                log.write("x")
            os._exit(1)
        return 1

    quiet = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "silence_logs": 50}
    with LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", **quiet) as local:
        local.adapt(minimum=0, maximum=1, interval="100ms", wait_count=300)
        address = local.scheduler_address
        result = cn.sweep("brazil", {"growth.scandals": [9]}, 20, measures=[fatal], cluster=address)
    assert len(result.results) == 19 and deaths.read_text() == "xx"


def test_a_point_may_be_any_object():
    rows = replicates.replicate(lambda point, seed: {"size": len(point)}, ["a", "bb"], 1, 0, jobs=2)
    assert rows == [[{"size": 1}], [{"size": 2}]]
