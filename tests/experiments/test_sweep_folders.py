"""A sweep's folder: rows of different code never mix, and none is ever lost."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import qmc

import corrnet_abm as cn
from corrnet_abm.experiments import sweeps
from tests.read_only import without_privilege

SIZES = {"growth.scandals": list(range(10, 22))}
HALF_WRITTEN = """
import os, sqlite3
database = sqlite3.connect("sweep/journal.sqlite")
database.execute("PRAGMA cache_size = 1")
database.executemany("INSERT INTO runs VALUES (0, ?, '{}')", [[n] for n in range(9, 9999)])
os._exit(0)
"""


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def corrnet(line):
    command = [sys.executable, "-Bm", "corrnet_abm", *line.split(), "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout), done.stderr


def test_an_edit_that_touches_one_point_is_caught_and_nothing_is_lost(caplog):
    bonus = {}

    def people(trial):
        return trial.network.n_people + bonus.get(trial.scenario.growth.scandals, 0)

    def sweep(replicates):
        return cn.sweep("brazil", SIZES, replicates, measures=[people], out="sweep")

    sweep(2)
    assert sweep(3).reused == 24 and "Reusing 24 rows" in caplog.text
    before = contents("sweep")
    for size in SIZES["growth.scandals"]:
        bonus = {size: 1}
        with pytest.raises(cn.InputError, match="no longer gives: people was"):
            sweep(4)
    assert contents("sweep") == before


def test_an_edited_model_or_case_list_or_another_release_is_caught(small, monkeypatch):
    class Choosy(cn.Person):
        def accepts(self, offer):
            return self.unique_id % divisor > 0

    class Mine(cn.CorruptionModel):
        person_class = Choosy

    def sweep():
        options = {"measures": ["people"], "model": Mine, "network": "cases.csv", "out": "sweep"}
        return cn.sweep(small, {"periods": [9]}, 1, **options)

    cases, divisor = cn.grow(small, 1).memberships(), 3
    cases.to_csv("cases.csv", index=False)
    assert (sweep().reused, sweep().reused) == (0, 1)
    divisor = 2
    with pytest.raises(cn.InputError, match="no longer gives"):
        sweep()
    cases[1:].to_csv("cases.csv", index=False)
    monkeypatch.setattr(sweeps, "__version__", "99")
    with pytest.raises(cn.InputError, match="differs in release and case list"):
        sweep()


def test_the_command_goes_on_in_a_fresh_default_folder():
    def sweep(factor):
        Path("mine.py").write_text(f"FACTOR = {factor}\ndef f(trial):\n    return FACTOR\n")
        return corrnet("sweep --vary growth.scandals=9 --replicates 2 --measure mine:f")

    (first, _), (second, _), (third, notices) = sweep(1), sweep(2), sweep(2)
    assert third["folder"] == second["folder"] == first["folder"] + "-2"
    assert third["summary"][0]["mean"] == 2 and "Reusing 2 rows" in notices
    assert cn.load_sweep(first["folder"]).results["mine:f"].tolist() == [1, 1]


@pytest.mark.parametrize("lost", ["journal.sqlite", "results.parquet"])
def test_either_file_of_rows_is_enough(lost):
    whole = cn.sweep("brazil", SIZES, 3, measures=["people"], out="sweep").results
    Path("sweep", lost).unlink()
    before = contents("sweep")
    assert cn.load_sweep("sweep").results.equals(whole) and contents("sweep") == before
    cn.sweep("brazil", SIZES, 1, measures=["people"], out="sweep")
    assert pd.read_parquet("sweep/results.parquet").equals(whole)


def test_a_read_only_folder_opens_even_with_a_half_written_batch():
    cn.sweep("brazil", SIZES, 1, measures=["people"], out="sweep")
    subprocess.run([sys.executable, "-c", HALF_WRITTEN], check=True)
    Path("sweep/results.parquet").unlink()
    before = contents("sweep")
    assert "journal.sqlite-journal" in before and len(cn.load_sweep("sweep").results) == 12
    assert contents("sweep") == before
    for path in [*Path("sweep").iterdir(), Path("sweep")]:
        path.chmod(0o555)
    code = "import corrnet_abm as cn; assert len(cn.load_sweep('sweep').results) == 12"
    subprocess.run(without_privilege([sys.executable, "-c", code]), check=True)


def test_python_and_save_leave_the_folder_that_the_command_does():
    corrnet("sweep --vary growth.scandals=9,20 --replicates 2 --out command")
    result = cn.sweep("brazil", {"growth.scandals": [9, 20]}, 2, out="python")
    cn.save(result, "saved")
    expected = contents("command") | {"journal.sqlite": b""}
    for folder in ("python", "saved"):
        assert contents(folder).keys() == expected.keys()
        assert contents(folder) | {"journal.sqlite": b""} == expected
    assert cn.sweep("brazil", {"growth.scandals": [9, 20]}, 3, out="saved").reused == 4
    with pytest.raises(cn.InputError, match="already exists"):
        cn.save(result, "saved")


def test_a_table_of_points_runs_resumes_and_opens():
    sample = qmc.scale(qmc.LatinHypercube(2, rng=0).random(9), [0, 10], [0.3, 40])
    table = pd.DataFrame(
        [*sample, sample[0]], columns=["growth.recidivism_rate", "growth.scandals"]
    )
    table.to_csv("design.csv")
    result = cn.sweep("brazil", table, 2, measures=["people"], out="sweep")
    assert result.summary()["point"].tolist() == list(range(10))
    assert np.array_equal(result.results["growth.scandals"][::2], table["growth.scandals"].round())
    for row in result.results.to_dict("records"):
        scenario = cn.load_scenario("brazil", {key: row[key] for key in table})
        assert cn.grow(scenario, row["seed"]).n_people == row["people"]
    Path("sweep/journal.sqlite").unlink()
    shutil.copytree("sweep", "copy")
    assert cn.load_sweep("copy").results.equals(result.results)
    line = "sweep --design design.csv --replicates 3 --measure people --out sweep"
    assert corrnet(line)[0]["reused"] == 20
    with pytest.raises(cn.InputError, match="differs in varied values"):
        cn.sweep("brazil", table[::-1], 2, measures=["people"], out="sweep")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a row for each point"),
        ("periods,periods\n1,2", "one column for each key"),
        ("periods\n5\n6,7", "row 2 does not have"),
        ("period\n5", 'Did you mean "periods"'),
        ("periods,monitor.sensitivity\n5,0.5\n5,", "Row 2 of the design: monitor.sensitivity"),
        ("periods\nnan", "Row 1 of the design: periods"),
        ("periods,replicate\n5,-1", "replicate must be"),
    ],
)
def test_a_bad_table_is_refused(text, message):
    Path("design.csv").write_text(text)
    with pytest.raises(cn.InputError, match=message):
        cn.sweep("brazil", "design.csv")
