import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import corrnet_abm as cn
from corrnet_abm.experiments.fitting import HEADLINE
from corrnet_abm.experiments.observed import observe
from corrnet_abm.network.growth import two_largest_by_rate
from tests import textbook

chance = st.sampled_from([0, 1]) | st.floats(0, 1)


def scenario_with(base="published", **growth):
    return cn.load_scenario(base, {"growth": growth})


def mean_of(measure, scenario, runs):
    return np.mean([measure(cn.grow(scenario, seed)) for seed in range(runs)], axis=0)


@given(
    st.integers(1, 150),
    chance,
    chance,
    chance,
    chance,
    chance,
    st.floats(-20, 0),
    st.integers(0, 2**62),
)
def test_nobody_is_seated_twice_under_any_parameters(
    scandals, rate, repeat, record, size, companion, intercept, seed
):
    scenario = scenario_with(
        scandals=scandals,
        recidivism_rate=rate,
        repeat_probability=repeat,
        record_preference=record,
        size_preference=size,
        companion_probability=companion,
        intercept=intercept,
    )
    network = cn.grow(scenario, seed)
    table = network.memberships()
    assert not table.duplicated().any()
    assert table.groupby("scandal").size().min() >= 2
    assert (table["scandal"].nunique(), table["agent"].nunique()) == (scandals, network.n_people)


def test_the_quick_scan_of_rates_gives_the_networks_of_grow():
    rates = np.array([0, 0.1, 1])
    grown = [cn.grow(scenario_with("spain", recidivism_rate=rate), 5) for rate in rates]
    shares = two_largest_by_rate(cn.load_scenario("spain").growth, rates, 5)
    assert shares.tolist() == [[each.giant_fraction(), each.second_fraction()] for each in grown]


def test_the_extremes():
    assert cn.grow(scenario_with(recidivism_rate=0), 1).n_recidivists == 0
    assert cn.grow(scenario_with(recidivism_rate=1, scandals=1000), 1).giant_fraction() > 0.99
    assert cn.grow(scenario_with(scandals=1), 1).giant_fraction() == 1


def test_has_the_distribution_of_the_published_algorithm():
    theirs = [textbook.listed_giant_fraction(100, 0.09, seed) for seed in range(150)]
    ours = [cn.grow("published", seed).giant_fraction() for seed in range(2000)]
    assert stats.ks_2samp(ours, theirs).pvalue > 0.01
    assert mean_of(
        lambda network: network.sizes.mean(), cn.load_scenario("published"), 300
    ) == pytest.approx(8.84, abs=0.1)


def test_reproduces_the_authors_curve(data):
    for rate, share in pd.read_csv(data / "published/giant-fraction.csv").to_numpy():
        scenario = scenario_with(scandals=1000, recidivism_rate=rate)
        assert mean_of(cn.Network.giant_fraction, scenario, 100) == pytest.approx(share, abs=0.02)


def test_recidivists_follow_the_line():
    network = cn.grow(scenario_with("spain", scandals=5000), 1)
    assert network.n_recidivists / network.n_people == pytest.approx(0.0866, abs=0.001)


def test_record_preference_makes_hubs_and_companions_break_up_the_giant():
    def busiest(network):
        return network.record.max()

    assert mean_of(busiest, scenario_with("spain"), 30) > 1.5 * mean_of(
        busiest, scenario_with("spain", record_preference=0), 30
    )
    assert (
        mean_of(cn.Network.giant_fraction, scenario_with("spain", companion_probability=0), 30)
        > 0.7
    )


@pytest.mark.parametrize(
    ("name", "limit", "known_misses"),
    [("brazil", 0.08, {"line_slope"}), ("spain", 0.12, {"line_slope", "new_ties"})],
)
def test_the_calibrated_scenarios_resemble_the_real_networks(name, limit, known_misses):
    real = observe(name).measures
    runs = cn.sweep(name, {"periods": [120]}, 300, measures=list(real.index), seed=99, jobs=1)
    runs = runs.results[real.index]
    assert (runs.mean() / real - 1)[list(HEADLINE)].abs().mean() <= limit
    inside = real.between(runs.quantile(0.025), runs.quantile(0.975))
    assert set(real.index[~inside]) == known_misses


def test_seeds_of_any_kind_are_repeatable_and_bad_ones_refused():
    assert cn.grow(rng=np.int64(3)).memberships().equals(cn.grow(rng=3).memberships())
    assert (
        cn.grow(rng=np.random.default_rng(1)).n_people
        == cn.grow(rng=np.random.default_rng(1)).n_people
    )
    with pytest.raises(cn.InputError, match="seed"):
        cn.grow(rng=-1)
