import json
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.report import saving


@pytest.fixture(scope="module")
def result(small):
    return cn.run(cn.load_scenario(small, {"enforcement.budget": 2}), 3)


def test_a_folder_opens_whole(result):
    cn.save_run(result, "run")
    again = cn.load_run("run")
    assert (again.scenario, again.seed, again.verdict()) == (result.scenario, 3, result.verdict())
    for name in ("truth", "series", "scandals", "investigations", "scores"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(result, name))
    assert again.payments().equals(result.payments())
    assert again.ledger.panel().equals(result.ledger.panel())
    assert again.network.memberships().equals(result.network.memberships())
    saved, graph = nx.read_graphml("run/network.graphml", int), result.network.to_networkx()
    assert saved.adj == graph.adj and dict(saved.nodes) == dict(graph.nodes)
    assert saving.page_of(again).html() == Path("run/report.html").read_text(encoding="utf-8")
    assert {"mesa", "numpy"} <= json.loads(Path("run/run.json").read_text())["versions"].keys()


def test_the_saved_ledger_holds_no_truth_and_ranks_as_the_run_did(result):
    cn.save_run(result, "run")
    columns = ["period", "payer", "payee", "amount", "payer_is_institution", "payee_is_institution"]
    columns.append("date")
    assert pd.read_parquet("run/ledger.parquet").columns.tolist() == columns
    for method in ("information", "broker"):
        ranking = cn.detect(cn.read_ledger("run/ledger.parquet"), method).ranking
        assert ranking.astype({"agent": int}).equals(result.rankings[method])
        found = cn.score(ranking.set_index("agent")["score"], result.truth["recidivist"])
        assert found["average_precision"] == result.scores.loc[method, "average_precision"]


def test_the_verdicts_counts_are_those_of_the_ranking(result):
    top = result.truth.loc[result.rankings["information"]["agent"][: result.budget]]
    assert (
        f"hold {top['recidivist'].sum()} of the {result.truth['recidivist'].sum()} recidivists "
        f"and {top['hub'].sum()} of" in result.verdict()
    )


def test_nothing_is_overwritten_unasked_and_only_a_run_when_asked(result):
    cn.save_run(result, "run")
    Path("thesis").mkdir()
    Path("thesis/draft.txt").write_text("mine")
    for folder, overwrite in (
        ("run", False),
        ("thesis", True),
        ("thesis/draft.txt", True),
        (".", True),
    ):
        with pytest.raises(cn.InputError):
            cn.save_run(result, folder, overwrite)
    Path("run/notes.txt").write_text("kept")
    cn.save_run(cn.load_run("run"), "run", overwrite=True)
    assert Path("run/notes.txt").read_text() == "kept"
    assert Path("thesis/draft.txt").read_text() == "mine"
    assert cn.load_run("run").payments().equals(result.payments())


def test_a_failure_leaves_the_old_folder_and_no_part_of_the_new(result, monkeypatch):
    cn.save_run(result, "old")
    before = sorted(Path().rglob("*"))
    monkeypatch.setattr(saving, "page_of", lambda _: 1 / 0)
    for folder in ("old", "new"):
        with pytest.raises(ZeroDivisionError):
            cn.save_run(result, folder, overwrite=True)
    assert sorted(Path().rglob("*")) == before


def test_a_later_format_is_refused():
    Path("run.json").write_text('{"format_version": 99}')
    with pytest.raises(cn.InputError, match="format 99"):
        cn.load_run(".")


@pytest.mark.parametrize(
    "overrides",
    [
        {"growth.scandals": 1},
        {"periods": 1},
        {"growth.recidivism_rate": 0},
        {"growth.recidivism_rate": 1, "everyday.people_per_seat": 1},
        {"monitor.sensitivity": 0, "monitor.false_alarm_rate": 0, "enforcement.budget": 3},
        {"everyday.payments_per_person": 0, "enforcement.budget": 999, "enforcement.interval": 1},
    ],
)
def test_extreme_scenarios_run_save_and_open(small, overrides):
    result = cn.run(cn.load_scenario(small, overrides), 1)
    cn.save_run(result, "run")
    assert cn.load_run("run").verdict() == result.verdict()
    assert "nan" not in result.verdict()


def test_a_loaded_run_never_gives_the_payments_of_another(result, small):
    cn.save_run(result, "run")
    loaded = cn.load_run("run")
    cn.save_run(cn.run(small, 4), "run", overwrite=True)
    with pytest.raises(cn.InputError, match="has changed since"):
        loaded.payments()


def test_the_verdict_is_judged_against_chance(result):
    everyone = len(result.truth)
    for budget in (100_000, everyone * 3 // 4):
        assert "found the hubs" not in cn.Run.of(result.model, budget).verdict()
    perfect = cn.Run.of(result.model, 10)
    perfect.rankings["information"] = perfect.truth["hub"].rename("score").astype(int).reset_index()
    assert perfect.verdict().startswith("The information ranking found the hubs")
