import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import parametrize_with_checks

import corrnet_abm as cn
from corrnet_abm.detection import covariance
from corrnet_abm.report.findings import describe_factors
from tests import textbook


def test_reproduces_the_papers_example():
    panel = cn.paper_example()
    ranker = cn.InformationRanking(3).fit(panel)
    assert ranker.explained_variance_ratio_ == pytest.approx([0.6475, 0.2081, 0.1222], abs=5e-5)
    assert ranker.explained_variance_ == pytest.approx([15594.186, 5010.938, 2942.427], abs=1e-3)
    assert ranker.noise_variance_ == pytest.approx(86.80493, abs=1e-5)
    assert ranker.total_information_ == pytest.approx(6.410916, abs=1e-6)
    assert panel.index[ranker.ranking_[:11]].tolist() == [30, 6, 29, 27, 31, 4, 32, 22, 17, 33, 23]
    curve = [0.2673, 0.5034, 0.6683, 0.7189, 0.7598, 0.7889, 0.8116, 0.8324, 0.8488, 0.8641, 0.8791]
    assert ranker.information_[:11] == pytest.approx(curve, abs=5e-5)
    assert ranker.core_.tolist() == ranker.ranking_[:7].tolist()
    printed = panel.index.get_indexer([30, 31, 33, 22, 6, 23, 18, 4, 28, 21, 27])
    assert ranker.information_of(printed) == pytest.approx(0.841, abs=5e-4)


def test_greedy_sets_are_the_best_ones_in_the_papers_example():
    ranker = cn.InformationRanking(3).fit(cn.paper_example())
    model = textbook.factor_model(cn.paper_example(), 3)[:3]
    for size in (1, 2, 3):
        best = max(combinations(range(33), size), key=lambda q: textbook.information(*model, q))
        assert set(best) == set(ranker.ranking_[:size])


@given(
    st.integers(8, 60),
    st.integers(8, 30),
    st.sampled_from([0.6, 0.9, 1]),
    st.integers(1, 4),
    st.integers(0, 999),
)
def test_equals_the_textbook_version(agents, periods, observed, k, seed):
    panel = textbook.random_panel(agents, periods, observed, seed=seed)
    order, curve = textbook.greedy(panel, k, agents)
    ranker = cn.InformationRanking(k).fit(panel)
    assert ranker.information_ == pytest.approx(curve, rel=1e-7)
    assert ranker.ranking_[:5].tolist() == order[:5]
    assert ranker.increments_ == pytest.approx(np.diff(curve, prepend=0), abs=1e-7)


@pytest.mark.parametrize(("observed", "k"), [(0.1, 10), (0.5, 3), (0.1, 40), (1, 6)])
def test_the_iterative_solver_equals_a_full_decomposition(observed, k):
    panel = textbook.random_panel(1101, 60, observed, seed=k)
    order, curve = textbook.greedy(panel, k, 100)
    ranker = cn.InformationRanking(k).fit(panel)
    assert ranker.ranking_[:100].tolist() == order
    assert ranker.information_[:100] == pytest.approx(curve, rel=1e-7)


def test_small_factors_stay_right_beside_an_agent_who_dwarfs_the_rest():
    panel = textbook.random_panel(600, 40, 0.2)
    panel[7] *= 10_000
    order, curve = textbook.greedy(panel, 4, 50)
    ranker = cn.InformationRanking(4).fit(panel)
    assert ranker.explained_variance_ == pytest.approx(textbook.factor_model(panel, 4)[0], rel=1e-5)
    assert ranker.ranking_[:50].tolist() == order
    assert ranker.information_[:50] == pytest.approx(curve, rel=1e-5)


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_many_copies_of_a_few_rows_are_ranked_in_any_unit(unit):
    panel = np.tile(textbook.random_panel(5, 12, 0.6), (100, 1))
    ranker = cn.InformationRanking(2).fit(panel * unit)
    assert ranker.information_[:30] == pytest.approx(textbook.greedy(panel, 2, 30)[1])


def test_a_sparse_panel_ranks_as_its_dense_form_and_is_left_unchanged(finished):
    ledger = finished.ledger()
    sparse, dense = ledger.sparse_panel(), ledger.panel().to_numpy()
    ranked = cn.InformationRanking().fit(sparse).ranking_
    assert sparse.nnz == np.count_nonzero(dense)
    assert np.allclose(sparse.toarray(), dense, rtol=1e-12, atol=1e-6)
    assert ranked[:100].tolist() == cn.InformationRanking().fit(dense).ranking_[:100].tolist()


def test_the_printed_shares_add_up_where_those_of_the_trace_do_not():
    ranker = cn.InformationRanking().fit(textbook.random_panel(200, 20, 0.2))
    whole, *parts = map(float, re.findall(r"([\d.]+)%", describe_factors(ranker)))
    assert ranker.explained_variance_ratio_.sum() > 1
    assert sum(parts) == pytest.approx(whole, abs=0.5) and whole <= 100


def test_a_long_complete_panel_equals_a_full_decomposition():
    panel = textbook.random_panel(1250, 1300)
    assert (
        cn.InformationRanking(3).fit(panel).ranking_[:20].tolist()
        == textbook.greedy(panel, 3, 20)[0]
    )


def test_landmarks_are_named_and_agree_with_the_exact_covariance(monkeypatch):
    panel = textbook.random_panel(2000, 80, 0.4)
    exact = cn.InformationRanking(5).fit(panel)
    monkeypatch.setattr(covariance, "MAX_EXACT_ROWS", 1000)
    monkeypatch.setattr(covariance, "LANDMARKS", 600)
    rough = cn.InformationRanking(5).fit(panel)
    assert (exact.covariance_estimator_, rough.covariance_estimator_) == ("exact", "landmark")
    assert len(set(exact.ranking_[:50]) & set(rough.ranking_[:50])) >= 45


def test_finds_leaders_planted_in_the_papers_own_model():
    rng = np.random.default_rng(0)
    loadings, leaders = rng.normal(0, 0.3, (200, 3)), rng.choice(200, 6, replace=False)
    loadings[leaders] = 3 * np.vstack([np.eye(3), -np.eye(3)])
    panel = 50 + loadings @ rng.standard_normal((3, 120)) + rng.normal(0, 0.2, (200, 120))
    panel[rng.random(panel.shape) < 0.1] = 0
    assert set(cn.InformationRanking(3).fit(panel).ranking_[:6]) == set(leaders)


def test_chooses_the_fewest_components_that_hold_nine_tenths():
    panel = textbook.random_panel(400, 40, factors=8, seed=3)
    chosen = cn.InformationRanking().fit(panel)
    fewer = cn.InformationRanking(chosen.n_components_ - 1).fit(panel)
    assert fewer.captured_share_ < 0.9 <= chosen.captured_share_


def test_zero_and_nan_both_mean_missing():
    panel = textbook.random_panel(30, 12, 0.7)
    with_nan = pd.DataFrame(np.where(panel == 0, np.nan, panel))
    assert np.array_equal(*(cn.InformationRanking().fit(p).ranking_ for p in (panel, with_nan)))


def test_rows_that_never_vary_rank_last_and_empty_ones_after_them():
    panel = textbook.random_panel(20, 9)
    panel[[2, 11]], panel[15] = 0, 0.1
    ranker = cn.InformationRanking(2).fit(panel)
    assert ranker.ranking_[-3:].tolist() == [15, 2, 11]
    assert not ranker.increments_[-3:].any()


def test_twins_are_all_ranked_as_the_textbook_ranks_them():
    panel = np.tile(textbook.random_panel(6, 10), (15, 1))
    ranker = cn.InformationRanking(2).fit(panel)
    assert sorted(ranker.ranking_) == list(range(90))
    assert ranker.information_ == pytest.approx(textbook.greedy(panel, 2, 90)[1])


def test_a_panel_without_residual_variance_has_a_finite_result():
    ranker = cn.InformationRanking(1).fit(100 + np.outer([1, 5, 3], [1, -1, 2, 4]))
    assert ranker.ranking_.tolist() == [1, 2, 0]
    assert np.isfinite(ranker.total_information_) and ranker.information_[-1] == 1


@pytest.mark.parametrize(
    ("panel", "parameters", "message"),
    [
        ([[1], [2]], {}, "two periods"),
        (np.zeros((3, 4)), {}, "two periods"),
        (textbook.random_panel(9, 4), {"n_components": 4}, "holds only 3"),
        ([[1, 2]], {"n_components": 0}, "from 1 to 200"),
        ([[1, 2]], {"threshold": 80}, "at most 1"),
    ],
)
def test_impossible_requests_get_a_clear_error(panel, parameters, message):
    with pytest.raises(cn.InputError, match=message):
        cn.InformationRanking(**parameters).fit(panel)


def test_stability_tells_a_steady_leader_from_a_single_spike():
    rng = np.random.default_rng(1)
    panel = 100 + rng.standard_normal((12, 30))
    panel[0] += 20 * rng.standard_normal(30)
    panel[1, 4] += 90
    detection = cn.detect(
        cn.read_ledger(pd.DataFrame(panel).reset_index(names="agent")), cn.InformationRanking(2)
    )
    stability = cn.with_stability(detection, 200).ranking.set_index("agent")["stability"]
    assert stability["0"] == 1
    assert stability["1"] == pytest.approx(1 - (29 / 30) ** 30, abs=0.15)


@parametrize_with_checks([cn.InformationRanking()])
def test_follows_scikit_learns_conventions(estimator, check):
    check(estimator)
