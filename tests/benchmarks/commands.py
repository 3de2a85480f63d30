"""Every command and public function on a small, a usual and a ten-times input."""

import tempfile
import tracemalloc
from pathlib import Path

import corrnet_abm as cn
from corrnet_abm.detection.detectors import DETECTORS
from tests.benchmarks.inputs import ledger_file
from tests.benchmarks.timing import Result, corrnet, seconds, spell

SCANDALS = (12, 70, 700)
ROWS = (1000, 100_000, 1_000_000)


def every_command():
    with tempfile.TemporaryDirectory() as folder:
        sized = [f"--set=growth.scandals={count}" for count in SCANDALS]
        ledgers = [
            ledger_file(Path(folder, f"{rows}.csv"), rows, max(rows // 100, 100)) for rows in ROWS
        ]
        cases = [Path(folder, f"cases-{count}.csv") for count in SCANDALS]
        for path, count in zip(cases, SCANDALS, strict=True):
            network = cn.grow(cn.load_scenario("brazil", {"growth.scandals": count}), 5)
            network.memberships().eval("period = scandal").to_csv(path, index=False)
        commands = {
            "run": sized,
            "detect --report=report.html": ledgers,
            "detect --method=broker": ledgers,
            "detect --method=red_flags": ledgers,
            "detect --explain=A1": ledgers,
            "sweep --vary=monitor.sensitivity=0.5,0.9 --replicates=5": sized,
            "validate --replicates=10": sized,
            "validate --replicates=2 --ledger": ledgers,
            "sensitivity --vary=monitor.sensitivity=0.2:1 --samples=8": sized,
            "critical --size=100": sized,
            "fit": cases,
            "predict": cases,
            "compare brazil brazil+enforcement.budget=10 --replicates=10": sized,
        }
        for command, inputs in commands.items():
            runs = [corrnet(*command.split(), each) for each in inputs]
            cells = [f"{spell(elapsed)}, {memory:.1f} GB" for elapsed, memory in runs]
            yield Result(f"`corrnet {command}`", " / ".join(cells))


def every_function():
    with tempfile.TemporaryDirectory() as folder:
        calls = [_calls(count, Path(folder, str(count))) for count in SCANDALS]
        for name in calls[0]:
            cells = [
                f"{spell(seconds(each[name], 2))}, {_peak(each[name]):.0f} MB" for each in calls
            ]
            yield Result(f"`{name}`", " / ".join(cells))


def _calls(scandals, folder):
    scenario = cn.load_scenario("brazil", {"growth.scandals": scandals})
    run = cn.run(scenario, 5)
    cn.save_run(run, folder)
    ledger, detection = run.ledger, cn.detect(run.ledger)
    return {
        "load_scenario": lambda: cn.load_scenario(folder / "scenario.toml"),
        "grow": lambda: cn.grow(scenario, 5),
        "measure": lambda: cn.measure(cn.grow(scenario, 5)),
        "growth_history": lambda: cn.growth_history(run.network),
        "Network.to_networkx": run.network.to_networkx,
        "dismantle(betweenness)": lambda: cn.dismantle(run.network, "betweenness"),
        "CorruptionModel.run_model": lambda: cn.CorruptionModel(scenario, 5).run_model(),
        "Run.payments": run.payments,
        "read_ledger": lambda: cn.read_ledger(folder / "ledger.parquet"),
        "read_network": lambda: cn.read_network(folder / "memberships.parquet"),
        **{f"detect({name})": lambda name=name: cn.detect(ledger, name) for name in DETECTORS},
        "audit": lambda: cn.audit(ledger),
        "explain": lambda: cn.explain(ledger, ledger.people[0]),
        "likely_aliases": lambda: cn.likely_aliases(ledger),
        "with_stability(3)": lambda: cn.with_stability(detection, 3),
        "score": lambda: cn.score(detection.scores, run.truth["recidivist"]),
        "figures": lambda: cn.figures(run),
        "write_report": lambda: cn.write_report(run, folder / "report.html", overwrite=True),
        "save_run": lambda: cn.save_run(run, folder, overwrite=True),
        "load_run": lambda: cn.load_run(folder),
    }


def _peak(function):
    """Megabytes that Python and NumPy allocate, which leaves out Arrow's."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6
