"""A user's model goes through every study, from Python and from the command line."""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import corrnet_abm as cn

MINE = """
import corrnet_abm as cn

class Cautious(cn.Person):
    def accepts(self, offer):
        if self.scandals and self.draw("fear", offer.number) < self.model.settings.own.fear:
            self.model.n_refusals += 1
            return False
        return True

class Mine(cn.CorruptionModel):
    person_class, n_refusals = Cautious, 0
    series_names = (*cn.CorruptionModel.series_names, "n_refusals")

    class Parameters(cn.Parameters):
        fear: float = cn.parameter(0.5, "probability", "Chance of refusing.", ge=0, le=1)
        loud: bool = False
"""
SMALL = ["--set=growth.scandals=15", "--set=periods=12"]


@pytest.fixture
def mine():
    namespace = {"__name__": "elsewhere"}
    exec(MINE, namespace)
    return namespace["Mine"]


def corrnet(*words):
    Path("mine.py").write_text(MINE)
    command = [sys.executable, "-m", "corrnet_abm", *words, "--model=mine:Mine", "--format=json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    Path("mine.py").unlink()
    return json.loads(done.stdout)


def test_own_keys_are_set_varied_and_listed_and_results_open_without_the_code():
    Path("mine.toml").write_text('base = "brazil"\n[own]\nfear = 1\n')
    corrnet("run", "mine.toml", *SMALL, "--set=own.loud=true", "--out=run")
    run = cn.load_run("run")
    assert (run.origin.model, run.scenario.own.fear, run.scenario.own.loud) == (
        "mine:Mine",
        1,
        True,
    )
    assert run.network.n_recidivists == 0 < run.series["n_refusals"].iloc[-1]
    corrnet("sweep", *SMALL, "--vary=own.fear=0,1", "--replicates=2", "--jobs=2", "--out=sweep")
    sweep = cn.load_sweep("sweep")
    means = sweep.results.groupby("own.fear").mean()
    assert means.loc[0, "n_refusals"] == means.loc[1, "recidivists"] == 0
    assert means.loc[1, "n_refusals"] > 0 and sweep.origin.model == "mine:Mine"
    row = {"key": "own.fear", "value": "0.5", "range": "0 to 1", "unit": "probability"}
    assert corrnet("keys")["keys"][-2] == row | {"meaning": "Chance of refusing."}


def test_growth_keys_alone_still_run_the_users_model(small, mine):
    fearful = cn.load_scenario(small, {"own.fear": 1})
    found = cn.sweep(fearful, {"growth.scandals": [20]}, 1, measures=["recidivists"], model=mine)
    assert found.results["recidivists"].tolist() == [0]


def test_comparing_and_validating_take_a_model_and_a_network(small, mine):
    network = cn.grow(small, 3)
    arms = [cn.load_scenario(small, {"own.fear": 0, "changes.1.own.fear": fear}) for fear in (0, 1)]
    comparison = cn.compare(arms, 2, model=mine, network=network, jobs=2)
    means = comparison.summary().set_index(["outcome", "scenario"])["mean"]
    assert means["recidivists"].tolist() == [network.n_recidivists, 0]
    assert means["n_refusals"].iloc[1] > 0
    assert "nothing to find" in cn.validate(arms[1], 1, model=mine, network=network).verdict()


@pytest.mark.parametrize(
    ("settings", "has_model", "message"),
    [
        ({"own.fear": 2}, True, "own.fear cannot be 2: it must be a number from 0 to 1"),
        ({"own.feer": 1}, True, 'Did you mean "own.fear"'),
        ({"changes.5.own.fear": True}, True, "own.fear cannot be True"),
        ({"own.fear": 1}, False, "belongs to a model of your own"),
    ],
)
def test_a_wrong_own_key_is_explained(mine, settings, has_model, message):
    with pytest.raises(cn.InputError, match=message):
        cn.run(cn.load_scenario("brazil", settings), model=mine if has_model else None)


@pytest.mark.parametrize("model", ["mine", "math:pi", "nowhere:Model", cn.Person])
def test_what_is_no_model_is_refused(model):
    with pytest.raises(cn.InputError, match=r"`model` must|Cannot load"):
        cn.run(model=model)


def test_python_saves_a_study_as_the_command_does_and_a_subclass_gets_its_report():
    corrnet("compare", "brazil", "brazil+own.fear=1", *SMALL, "--replicates=2", "--out=typed")
    assert json.loads(Path("typed/compare.json").read_text())["model"] == "mine:Mine"
    result = cn.compare(["published", "published"], 2)
    cn.save(type("Richer", (type(result),), {})(**vars(result)), "called")
    names = [sorted(path.name for path in Path(each).iterdir()) for each in ("typed", "called")]
    assert names[0] == names[1]
    assert len(pd.read_csv("called/summary.csv")) == len(result.summary())
