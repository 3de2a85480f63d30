import json
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

import corrnet_abm as cn
from corrnet_abm.experiments.prediction import study, tasks


@pytest.fixture(scope="module")
def cases():
    """Five scandals to a year, from 2000 to 2012."""
    table = cn.grow("brazil", 3).memberships()
    return table.assign(year=2000 + (table["scandal"] - 1) // 5)


def predictions_made(cases):
    """All that a predictor is shown when the future begins in 2008, and each method's picks."""
    shown = []

    def spy(task, past, candidates):
        shown.extend([past.memberships(), past.cases, candidates])

    result = cn.predict(cases, splits=[2008], predictors=[spy], jobs=1)
    return result, [*shown, result.top.drop(columns="happened")]


def test_changing_the_future_changes_no_prediction(cases):
    past, future = cases[cases["year"] < 2008], cases[cases["year"] >= 2008]
    rng = np.random.default_rng(0)
    other_future = future.head(60).assign(agent=rng.choice(past["agent"], 60))
    late_joiner = pd.DataFrame({"scandal": [1], "agent": past["agent"].iloc[-1], "year": 2011})
    undated = past.head(30).assign(scandal=999, year=None)
    first, before = predictions_made(cases)
    second, after = predictions_made(pd.concat([other_future, undated, past, late_joiner]))
    assert "learned" in set(first.top["method"]) and len(before) == 10
    assert all(one.equals(other) for one, other in zip(before, after, strict=True))
    assert not first.scores.equals(second.scores)
    assert second.notices == ("Undated scandals, left out: 1.",)


def test_candidates_and_events_equal_a_count_by_hand_and_an_oracle_is_perfect(cases):
    def pairs(rows):
        members = rows.groupby("scandal")["agent"].agg(lambda ids: sorted(map(str, ids)))
        return {pair for each in members for pair in combinations(each, 2)}

    past, future = cases[cases["year"] < 2006], cases[cases["year"] >= 2006]
    known, returned = set(past["agent"].astype(str)), set(future["agent"].astype(str))
    tied, formed = pairs(past), pairs(future)
    untied = set(combinations(sorted(known), 2)) - tied

    def oracle(task, past, candidates):
        if task == "returns":
            return candidates["agent"].isin(returned)
        return [tuple(sorted(pair)) in formed for pair in candidates[["agent", "other"]].to_numpy()]

    result = cn.predict(cases, splits=["2006"], predictors=[oracle], jobs=1)
    expected = [(known, returned), (untied, formed), (tied, formed)]
    counts = [[len(among), len(among & events)] for among, events in expected]
    assert result.counts()[["candidates", "events"]].to_numpy().tolist() == counts
    rows = result.scores.query("method == 'own:oracle'")
    assert rows["average_precision"].tolist() == [1, 1, 1]
    assert rows["chance"].tolist() == [events / among for among, events in counts]


@pytest.mark.parametrize("task", ["ties", "renewals"])
def test_the_features_of_pairs_equal_networkx(task):
    past = cn.grow("brazil", 1).up_to(25)
    graph, candidates = past.to_networkx(), tasks.candidates_of(task, past)
    candidates = candidates.select(np.arange(0, len(candidates.person), 7))
    found = tasks.features(task, past, candidates)
    pairs = list(zip(*candidates.ids(past).values(), strict=True))
    common = [len(nx.common_neighbors(graph, *pair)) for pair in pairs]
    assert found["common_neighbours"].tolist() == common
    assert found["co_offenders"].tolist() == [graph.degree[a] * graph.degree[b] for a, b in pairs]
    if task == "ties":
        far = dict(nx.shortest_path_length(graph))
        assert found["nearness"] == pytest.approx([1 / far[a].get(b, np.inf) for a, b in pairs])


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1))
def test_average_precision_equals_scikit_learns(rows):
    scores, events = map(np.array, zip(*[*rows, (2, True)], strict=True))
    expected = average_precision_score(events, scores)
    assert study.average_precision(scores, events) == pytest.approx(expected)


def test_default_splits_never_divide_a_date(cases):
    seen = []
    by_day = cases.assign(year=cases["year"].astype(str) + "-03-14").rename(
        columns={"year": "date"}
    )
    spy = lambda task, past, candidates: seen.append(past.n_scandals)  # noqa: E731
    result = cn.predict(by_day, tasks=["returns"], predictors=[spy], jobs=1)
    assert sorted(seen) == [25, 30, 35, 45, 50]
    assert result.by_split["split"].iloc[0] == "2005-03-14"


def test_learning_beats_the_baselines_where_the_model_is_true():
    result = cn.predict("spain", 6, splits=[250], tasks=["returns"], jobs=1)
    assert "Learning is ahead: " in result.verdict()


def test_who_returns_in_spain_is_predicted_as_the_docs_report(data):
    result = cn.predict(data / "networks/spain-memberships.csv", tasks=["returns"], jobs=1)
    assert result.scores["method"][:2].tolist() == ["learned", "record"]
    assert result.scores["lift"][:2].tolist() == pytest.approx([3.55, 3.1], abs=0.1)


def test_a_list_in_which_nobody_returns_has_no_score_and_still_a_report():
    result = cn.predict(cn.load_scenario("brazil", {"growth.recidivism_rate": 0}), 1, splits=[30])
    assert result.scores.empty and "no score" in result.verdict()
    cn.save(result, "out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"splits": [2001]}, "there are 5 before 2001"),
        ({"splits": [2020]}, "No scandal opens"),
        ({"splits": ["May"]}, "like 2012"),
        ({"tasks": ["tie"]}, '"ties"'),
        ({"replicates": 3}, "scenarios only"),
        ({"predictors": ["record"]}, "module:name"),
        ({"predictors": [lambda *_: [1]], "splits": [2003]}, "a score for each"),
    ],
)
def test_impossible_requests_are_explained(cases, options, message):
    with pytest.raises(cn.InputError, match=message):
        cn.predict(cases, **options)


def test_lists_without_dates_or_past_the_limit_are_refused(cases):
    with pytest.raises(cn.InputError, match="different dates"):
        cn.predict(cases.drop(columns="year"))
    with pytest.raises(cn.InputError, match="at most 5,000"):
        cn.predict(cn.load_scenario("spain", {"growth.scandals": 2000}))


def test_the_command_prints_scores_and_saves_a_report(cases):
    cases.to_csv("cases.csv", index=False)
    Path("mine.py").write_text("def busy(task, past, candidates):\n    return candidates.record\n")
    words = ["predict", "cases.csv", "--split=2007", "--method=mine:busy"]
    words += ["--format=json", "--out=out"]
    done = subprocess.run(
        [sys.executable, "-m", "corrnet_abm", *words], capture_output=True, check=True
    )
    scores = pd.DataFrame(json.loads(done.stdout)["scores"]).set_index(["method", "task"])
    assert scores.loc["mine:busy"].equals(scores.loc["record"])
    assert scores.loc["record"].index.tolist() == ["returns", "ties", "renewals"]
    assert "Who offends again" in Path("out/report.html").read_text(encoding="utf-8")
