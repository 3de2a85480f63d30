"""What earlier releases wrote opens whole. Release 0.1.0 wrote the files in stored/format1."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import corrnet_abm as cn

STORED = Path(__file__).with_name("stored") / "format1"


@pytest.fixture(autouse=True)
def copies():
    shutil.copytree(STORED, "old")


def test_a_run_opens_whole_and_can_be_saved_again():
    run, manifest = cn.load_run("old/run"), json.loads(Path("old/run/run.json").read_text())
    assert run.payments().equals(pd.read_parquet("old/run/payments.parquet"))
    for name in ("truth", "series", "scandals", "investigations"):
        assert getattr(run, name).equals(pd.read_parquet(f"old/run/{name}.parquet"))
    stored = pd.DataFrame.from_dict(manifest["scores"], "index").rename_axis("method")
    # Scores are worked out again, and another processor may round their last digit differently.
    pd.testing.assert_frame_equal(run.scores, stored, rtol=1e-14, atol=0)
    assert len(run.ledger.amount) == run.series["n_flagged"].iloc[-1]
    cn.save(run, "new")
    assert cn.load_run("new").verdict() == run.verdict() == manifest["verdict"]


@pytest.mark.parametrize("has_journal", [True, False])
def test_a_sweep_opens_whole(has_journal):
    if not has_journal:
        Path("old/sweep/journal.sqlite").unlink()
    sweep = cn.load_sweep("old/sweep")
    assert sweep.results.equals(pd.read_parquet("old/sweep/results.parquet"))
    assert sweep.vary == {"monitor.sensitivity": [0.4, 0.9]}
    assert Path("old/sweep/journal.sqlite").exists() == has_journal
    cn.save(sweep, "new")
    assert cn.load_sweep("new").results.equals(sweep.results)


def test_a_scenario_keeps_its_plain_economy():
    Path("pinned.toml").write_text("format = 1\n" + Path("old/typed.toml").read_text())
    written, pinned = cn.load_scenario("old/sweep/scenario.toml"), cn.load_scenario("pinned.toml")
    plain = cn.load_scenario("published")
    assert (written.everyday, written.flows) == (plain.everyday, plain.flows)
    assert cn.load_scenario(pinned, {"name": "typed"}) == written
    typed = cn.load_scenario("old/typed.toml")
    assert (typed.growth, typed.monitor, typed.changes) == (
        written.growth,
        written.monitor,
        written.changes,
    )
