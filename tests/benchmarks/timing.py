"""Clocks, and the rows that benchmarks report."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    job: str
    measured: str
    target: str = ""
    met: bool | None = None


def seconds(function, repeats=3):
    """The best of several timings. With more than one, the first also serves to warm up."""
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        function()
        best = min(best, time.perf_counter() - started)
    return best


def spell(duration):
    return f"{duration:.3g} s" if duration >= 1 else f"{duration * 1000:.3g} ms"


def faster(job, ours, peer, target):
    ratio = peer / ours
    shown = f"{ratio:,.0f}" if ratio >= 100 else f"{ratio:.1f}"
    return Result(
        job, f"{shown}x ({spell(ours)} against {spell(peer)})", f"{target:,}x", ratio >= target
    )


def at_most(job, value, limit, unit, detail=""):
    measured = f"{value:.2f}{unit}" + f" ({detail})" * bool(detail)
    return Result(job, measured, f"at most {limit}{unit}", value <= limit)


# A process inherits its parent's peak memory, so a small one in between does the measuring.
METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments, fails=False):
    """Run Python in a new process. Returns its seconds, and the peak GB of its largest process."""
    command = [sys.executable, "-c", METER, sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with tempfile.TemporaryDirectory() as scratch:
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
    status, elapsed, peak = map(float, done.stdout.split())
    assert bool(status) == fails, done.stderr
    return elapsed, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def corrnet(*arguments, **options):
    return process("-m", "corrnet_abm", *arguments, **options)
