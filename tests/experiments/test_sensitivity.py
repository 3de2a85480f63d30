import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import corrnet_abm as cn

KEYS = ["monitor.sensitivity", "monitor.false_alarm_rate", "flows.broker_preference"]
RANGES = dict.fromkeys(KEYS, (0, 1))
MINE = """
import os, time
import corrnet_abm as cn

class Mine(cn.CorruptionModel):
    class Parameters(cn.Parameters):
        fear: float = 0.0

def outcome(trial):
    time.sleep(0.05 * os.path.exists("slow"))
    return trial.scenario.own.fear + trial.scenario.periods + trial.seed % 2
"""


def ishigami(trial):
    x1, x2, x3 = (np.pi * (2 * trial.scenario.value(key) - 1) for key in KEYS)
    return np.sin(x1) + 7 * np.sin(x2) ** 2 + 0.1 * x3**4 * np.sin(x1)


def test_the_ishigami_function_has_its_known_indices():
    study = cn.sensitivity("brazil", RANGES, 1024, measures=[ishigami], jobs=1)
    table = study.indices
    assert table["key"].tolist() == KEYS and study.noise["seed_share"].tolist() == [0]
    for order, known in {"first": [0.314, 0.442, 0], "total": [0.558, 0.442, 0.244]}.items():
        assert table[order].tolist() == pytest.approx(known, abs=0.05)
        assert (table[f"{order}_low"] <= known).all() and (table[f"{order}_high"] >= known).all()


def test_the_seed_gets_its_share_and_whole_numbers_their_even_chances():
    def noisy(trial):  # The variances are 2/3 and 2.
        return trial.scenario.periods + np.random.default_rng(trial.seed).normal(0, 2**0.5)

    study = cn.sensitivity("brazil", {"periods": "1:3"}, 1000, measures=[noisy], jobs=1)
    noise, [key] = study.noise.iloc[0], study.indices.itertuples()
    assert noise["low"] < 0.75 < noise["high"] < noise["low"] + 0.2
    assert key.first_low < 0.25 < key.first_high and study.samples == 1024
    assert f"alone are: periods {key.first:.0%}" in study.verdict()
    shares = study.sweep.results["periods"].value_counts(normalize=True)
    assert shares.tolist() == pytest.approx([1 / 3] * 3, abs=0.01)


def test_measures_without_values_or_variance_are_named():
    def odd(trial):
        value = trial.scenario.monitor.sensitivity
        return {"never": np.nan, "fixed": 0.1, "mostly": value if value < 0.9 else np.nan}

    verdict = cn.sensitivity("brazil", RANGES, 32, measures=[odd], out="study").verdict()
    assert "Too few runs gave a value of odd.never" in verdict and "nan" not in verdict
    assert "odd.fixed never changes" in verdict and "rests on 16 samples" in verdict


@pytest.mark.parametrize(
    ("vary", "samples", "message"),
    [
        ({}, 8, "Nothing to vary"),
        ({"periods": "9:1"}, 8, "low:high"),
        ({"periods": "1:9:2"}, 8, "low:high"),
        ({"periods": (1.5, 9)}, 8, "whole number"),
        ({"monitor.sensitivity": (0, 1.01)}, 8, "from 0 to 1"),
        (RANGES, 0, "at least 8"),
        (RANGES, 10**9, "the limit is"),
    ],
)
def test_a_bad_study_is_refused(vary, samples, message):
    with pytest.raises(cn.InputError, match=message):
        cn.sensitivity("brazil", vary, samples)


def test_a_killed_study_resumes_to_the_same_indices(monkeypatch):
    Path("mine.py").write_text(MINE)
    Path("slow").touch()
    line = "--model mine:Mine --vary own.fear=0:3 --vary periods=1:2 --measure mine:outcome"
    command = [sys.executable, "-m", "corrnet_abm", "sensitivity", *line.split()]
    command += ["--samples=128", "--out=study", "--jobs=1", "--format=json"]
    with subprocess.Popen(command) as victim:
        while not Path("study/journal.sqlite").exists() or cn.load_sweep("study").results.empty:
            assert victim.poll() is None
            time.sleep(0.1)
        victim.kill()
    Path("slow").unlink()
    resumed = json.loads(subprocess.check_output(command))
    assert 0 < resumed["reused"] < 640

    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    ranges = {"own.fear": (0, 3), "periods": (1, 2)}
    whole = cn.sensitivity("brazil", ranges, 128, measures=["mine:outcome"], model="mine:Mine")
    del sys.modules["mine"]
    assert resumed["indices"] == whole.indices.to_dict("records")
    cn.save(whole, "saved")
    with pytest.raises(cn.InputError, match="not a folder of corrnet sweep"):
        cn.save(whole.sweep, "saved", overwrite=True)
    for path in Path("study").iterdir():
        assert (
            path.suffix == ".sqlite" or path.read_bytes() == Path("saved", path.name).read_bytes()
        )
