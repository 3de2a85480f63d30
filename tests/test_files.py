"""Places for results: claimed before the work, never shared, and never another thing replaced."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm import files
from corrnet_abm.report import charts
from tests.read_only import without_privilege

KILLED = """
import os, pathlib
from corrnet_abm import files

def replace(*_):
    os._exit(9)

pathlib.Path.replace = replace
with files.staged(pathlib.Path("runs/old"), files.RUN, overwrite=True) as draft:
    draft.mkdir()
"""


def names_in(folder):
    return [path.name for path in Path(folder).iterdir()]


def corrnet(line):
    command = without_privilege([sys.executable, "-m", "corrnet_abm", *line.split()])
    return subprocess.run(command, capture_output=True, text=True).stderr


def test_work_that_starts_together_gets_a_folder_each():
    together = Barrier(6, timeout=30)

    def work(_):
        together.wait()
        with files.claimed_folder(None, "same", files.RUN, False) as folder:
            together.wait()
            return folder

    with ThreadPoolExecutor(6) as threads:
        assert len(set(threads.map(work, range(6)))) == 6
    assert not names_in("runs")


def test_a_claim_holds_against_another_process():
    with files.claimed(Path("out"), files.RUN):
        assert "in use" in corrnet("run --out out")


def test_a_killed_writer_loses_nothing_and_its_draft_is_swept_up():
    Path("runs/old").mkdir(parents=True)
    Path("runs/old/run.json").write_text('{"corrnet-abm": "0.1.0"}')
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == 9
    assert names_in("runs") == [".old.corrnet-draft"]
    with files.claimed(Path("runs/another"), files.RUN):
        pass
    assert names_in("runs") == ["old"] and names_in("runs/old") == ["run.json"]


@pytest.mark.parametrize("out", ["locked", "locked/new"])
def test_a_read_only_place_is_refused_before_the_work(out):
    Path("locked").mkdir(mode=0o555)
    assert corrnet(f"validate --out {out}").startswith(f"Error: Cannot write {out}")


def test_overwrite_replaces_only_what_we_wrote_and_of_the_same_kind():
    cn.paper_example().to_csv("ledger.csv")
    detection = cn.detect(cn.read_ledger("ledger.csv"))
    cn.write_report(detection, "mine.html")
    cn.write_report(detection, "mine.html", overwrite=True)
    Path("other").mkdir()
    for name in ("other/run.json", "own.toml", "own.svg"):
        Path(name).write_text("{}")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    with pytest.raises(cn.InputError, match="not a corrnet report"):
        cn.write_report(detection, "ledger.csv", overwrite=True)
    chart = charts.lines("", {"a": pd.Series([1, 2])}, "x")
    for name in ("own.svg", "chart.doc"):
        with pytest.raises(cn.InputError, match=name):
            charts.save(chart, name)
    for line in ("fit brazil --out mine.toml", "fit brazil --out own.toml", "run --out other"):
        assert "already exists, and is not a" in corrnet(f"{line} --overwrite")
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
