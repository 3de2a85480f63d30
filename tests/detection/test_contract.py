"""What every detector must do."""

from dataclasses import fields
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor

import corrnet_abm as cn
from corrnet_abm.detection.detectors import DETECTORS, detect_or_abstain
from tests.other_world import other_world

METHODS = DETECTORS | {
    "forest": IsolationForest(n_estimators=20),
    "neighbours": LocalOutlierFactor(),
}
every_detector = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@pytest.fixture(scope="module")
def payments():
    return other_world(3, scandals=25)[0].astype({"payer": str, "payee": str})


def scores(table, method):
    return cn.detect(cn.read_ledger(table), method).scores


def assert_same(one, other):
    assert one.nunique() > 5
    assert other[one.index].to_numpy() == pytest.approx(one.to_numpy(), rel=1e-6, abs=1e-9)


@every_detector
def test_ranks_everyone_once_and_the_same_each_time(payments, method):
    ledger = cn.read_ledger(payments)
    first, second = (cn.detect(ledger, method).ranking for _ in range(2))
    assert first.equals(second)
    assert sorted(first["agent"]) == sorted(ledger.people)
    assert first["score"].is_monotonic_decreasing
    ranks = first["rank"].dropna()
    assert ranks.index.tolist() == list(range(len(ranks)))
    assert ranks.tolist() == [
        1 + (first["score"] > score * (1 + 1e-13 * np.sign(score))).sum()
        for score in first["score"][: len(ranks)]
    ]


@every_detector
def test_is_unmoved_by_renaming_agents(payments, method):
    names = np.unique(payments[["payer", "payee"]].to_numpy(str))
    alias = pd.Series(np.char.add("x", np.random.default_rng(0).permutation(names)), names)
    renamed = payments.assign(
        payer=payments["payer"].map(alias), payee=payments["payee"].map(alias)
    )
    assert_same(scores(payments, method).rename(alias), scores(renamed, method))


@every_detector
def test_is_unmoved_by_the_order_of_rows(payments, method):
    assert_same(scores(payments, method), scores(payments.sample(frac=1, random_state=0), method))


@every_detector
def test_is_unmoved_by_the_currency_unit(payments, method):
    if method is DETECTORS["red_flags"]:
        pytest.skip("Round sums and limits are round only in their own currency.")
    usual, converted = (
        scores(payments, method),
        scores(payments.eval("amount = amount * 137.3"), method),
    )
    assert_same(usual / usual.max(), converted / converted.max())


@every_detector
def test_leaves_institutions_out(finished, method):
    assert cn.detect(finished.ledger(), method).ranking["agent"].max() <= len(finished.people)


@given(
    st.lists(
        st.tuples(st.integers(1, 9), st.integers(0, 4), st.integers(0, 4), st.integers(-2, 5)),
        min_size=1,
        max_size=60,
    )
)
def test_built_in_detectors_cope_with_any_tiny_ledger(rows):
    ledger = cn.read_ledger(
        pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"]), skip_bad_rows=True
    )
    for method in DETECTORS:
        ranking = detect_or_abstain(ledger, method).ranking
        assert np.isfinite(ranking["score"]).all()
        assert len(ranking) == len(ledger.people) or method == "information"


def test_a_ledger_has_no_field_for_the_truth(finished):
    names = {"agents", "periods", "period", "payer", "payee", "amount", "is_institution", "reading"}
    assert {field.name for field in fields(finished.ledger())} == names | {"date", "source"}


def test_baselines_equal_their_definitions(payments):
    sides = pd.concat([payments, payments.rename(columns={"payer": "payee", "payee": "payer"})])
    by_agent = sides.groupby("payer")
    others = sides.query("payer != payee").groupby("payer")["payee"].nunique()
    assert_same(by_agent["amount"].sum(), scores(payments, "volume"))
    assert_same(by_agent.size(), scores(payments, "payments"))
    assert_same(by_agent["period"].nunique(), scores(payments, "active_periods"))
    assert_same(others, scores(payments, "counterparties"))


def test_betweenness_equals_networkx_when_every_source_is_sampled():
    table = other_world(1, scandals=8)[0].astype({"payer": str, "payee": str})
    exact = nx.betweenness_centrality(
        nx.from_pandas_edgelist(table, "payer", "payee"), normalized=False
    )
    assert_same(pd.Series(exact), scores(table, "betweenness"))


def test_a_users_function_plugs_in_directly_or_by_name(payments):
    Path("my_detectors.py").write_text(
        "def paid(ledger):\n    return ledger.payments().groupby('payer').size()\n"
    )
    counts = payments["payer"].value_counts()
    assert_same(counts, scores(payments, "my_detectors:paid"))
    assert scores(payments, lambda ledger: {"17": 1.0}).index[0] == "17"


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("brokr", 'Did you mean "broker"'),
        ("nowhere:f", "Cannot load"),
        ("math:pi", "neither a function"),
        ("math:sqrt", "math:sqrt failed"),
        (lambda ledger: [1, 2], "a score for each"),
    ],
)
def test_a_wrong_detector_gets_a_clear_error(payments, method, message):
    with pytest.raises(cn.InputError, match=message):
        scores(payments, method)


def test_pass_through_counts_the_periods_in_which_money_goes_on():
    rows = [
        (1, "a", "m", 100),
        (1, "m", "b", 95),
        (2, "a", "m", 50),
        (2, "m", "b", 50),
        (3, "m", "b", 9),
    ]
    rows += [(1, "a", "n", 100), (1, "n", "b", 70)]
    found = scores(
        pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"]), "pass_through"
    )
    assert found.to_dict() == pytest.approx({"m": 0.95 - 4 * 0.05 + 1, "n": 0, "a": 0, "b": 0})
