from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

import corrnet_abm as cn
from corrnet_abm.experiments.intervals import mean_intervals, paired_differences
from corrnet_abm.experiments.scoring import pools, score_known


@given(
    st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=2, max_size=6), st.integers(1, 7)
)
def test_metrics_equal_scikit_learn_and_the_mean_over_all_tie_breaks(rows, budget):
    scores, wanted = map(pd.Series, zip(*rows, strict=True))
    assume(0 < wanted.sum() < len(wanted))
    found = cn.score(scores[scores > 0], wanted, budget)  # Those left out tie for last.
    assert found["average_precision"] == pytest.approx(average_precision_score(wanted, scores))
    assert found["roc_auc"] == pytest.approx(roc_auc_score(wanted, scores))
    tops = [sorted(order, key=lambda row: -row[0])[:budget] for order in permutations(rows)]
    assert found["precision"] == pytest.approx(np.array(tops)[:, :, 1].mean())
    assert found["recall"] == pytest.approx(
        np.array(tops)[:, :, 1].sum(axis=1).mean() / wanted.sum()
    )


def test_matching_leaves_busyness_nothing_to_tell(finished):
    truth = finished.truth()
    matched = truth[pools(truth, "recidivist")["matched"]]
    assert (
        matched["recidivist"].mean() == 0.5 and len(matched) > 40 and matched["scandals"].min() == 1
    )
    assert roc_auc_score(matched["recidivist"], matched["illicit_payments"]) == pytest.approx(
        0.5, abs=0.03
    )


def test_intervals_are_students():
    values = np.random.default_rng(0).normal(size=(2, 9))
    table = pd.DataFrame(
        {"arm": np.repeat(["a", "b"], 9), "replicate": [*range(9)] * 2, "value": values.ravel()}
    )
    one, paired = (
        mean_intervals(table, ["arm"]).iloc[0],
        paired_differences(table, "arm", "a", []).iloc[0],
    )
    assert (one["low"], one["high"]) == pytest.approx(
        tuple(stats.ttest_1samp(values[0], 0).confidence_interval())
    )
    assert (paired["low"], paired["high"]) == pytest.approx(
        tuple(stats.ttest_rel(values[1], values[0]).confidence_interval())
    )


@pytest.mark.parametrize(("method", "expected"), [("volume", 0.22), ("payments", 0.34)])
def test_amlsim_gives_its_known_scores(data, method, expected):
    scores = cn.detect(cn.read_ledger(data / "ledgers/amlsim-transactions.csv"), method).scores
    found = score_known(scores, cn.read_known(data / "ledgers/amlsim-accounts.csv", ()), 20)
    assert found["average_precision"] == pytest.approx(expected, abs=0.005)


def test_intervals_hold_only_possible_values():
    values = {"share": [0.05, 0.95], "money": [3, 900], "signed": [-0.1, 0.9]}
    table = pd.DataFrame(values).melt(var_name="arm", ignore_index=False)
    found = mean_intervals(table, ["arm"]).set_index("arm")
    assert found.loc["share", ["low", "high"]].tolist() == [0, 1]
    assert found.loc["money", "low"] == 0 and found.loc["money", "high"] > 900
    assert found.loc["signed", "low"] < -1 and found.loc["signed", "high"] > 1
    gaps = paired_differences(table.reset_index(names="replicate"), "arm", "signed", [])
    assert (gaps["low"] < 0).all()


@pytest.mark.parametrize("unclear", [np.nan, None, pd.NA, "no", 0.5])
def test_a_truth_that_is_neither_yes_nor_no_is_refused(unclear):
    with pytest.raises(cn.InputError, match="for agent 2"):
        cn.score(pd.Series([3, 2, 1]), pd.Series([True, False, unclear]))
