"""Input at the edges gives a sensible result or one clear error."""

from pathlib import Path

import pytest
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import corrnet_abm as cn
from corrnet_abm.network.measures import NETWORK_MEASURES


class Honest(cn.Person):
    def accepts(self, offer):
        return False


class NoScandals(cn.CorruptionModel):
    person_class = Honest


def test_a_network_with_no_scandals_has_zero_counts_and_no_history(small):
    network = cn.CorruptionModel(small, 1).network
    found = cn.measure(network)
    assert found["people"] == found["giant_fraction"] == 0 and (found.dropna() == 0).all()
    assert found[["mean_degree", "clustering", "recidivist_share"]].isna().all()
    assert cn.growth_history(network).empty and network.ties().shape == (0, 2)
    with pytest.raises(cn.InputError, match="no scandals"):
        cn.fit(network)


def test_a_sweep_whose_model_forms_no_scandal_has_all_its_rows(small):
    measures = [*NETWORK_MEASURES, "money_diverted", "broker.average_precision"]
    result = cn.sweep(small, {"periods": [5, 9]}, 2, measures=measures, model=NoScandals, out="o")
    assert len(result.results) == 4 and (result.results["people"] == 0).all()
    assert result.results["broker.average_precision"].isna().all()
    cn.write_report(result, "report.html")


def test_scores_are_not_taken_for_ids(finished):
    detection = cn.detect(finished.ledger(), "payments")
    for order in (detection.scores, detection.scores.astype(int), detection.ranking):
        with pytest.raises(cn.InputError, match="not scores"):
            cn.dismantle(finished.network, order)
    assert cn.dismantle(finished.network, detection.ranking["agent"]).iloc[-1] < 0.1


@pytest.mark.parametrize("last", [IsolationForest(n_estimators=5), LocalOutlierFactor()])
def test_a_pipeline_ranks_alike_each_time(finished, last):
    pipeline = make_pipeline(StandardScaler(), last)
    first, second = (cn.detect(finished.ledger(), pipeline).ranking for _ in range(2))
    assert first.equals(second)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("giant_fraction = 76.5", "from 0 to 1, not 76.5"),
        ("mean_degree = -3", "mean_degree must be"),
        ("size_counts = [[2, 99999999999]]", "past the limit"),
    ],
)
def test_impossible_figures_are_refused(line, message):
    Path("figures.toml").write_text(f"scandals=65\nseats=488\npeople=404\nrecidivists=56\n{line}")
    with pytest.raises(cn.InputError, match=message):
        cn.fit("figures.toml")
