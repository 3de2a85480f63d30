import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.experiments.controls import place_in_period
from corrnet_abm.experiments.planting import Host, PlantedTrial
from corrnet_abm.report.saving import page_of
from tests.lookalike_world import lawful_background


@pytest.fixture(scope="module")
def tables():
    """A two-way ledger with a gap, one from buyers to suppliers, and a one-sided list."""
    table = lawful_background(np.random.default_rng(0), 400, 48).query("not 20 <= period < 24")
    table = table.assign(amount=table["amount"] * 1000).astype({"payer": str, "payee": str})
    buying = table.assign(payer="buyer " + table["payer"].str[-1])
    return {"open": table, "buying": buying, "list": buying.drop(columns="payer")}


@pytest.mark.parametrize("kind", ["open", "buying", "list"])
def test_schemes_keep_to_the_files_accounts_sides_periods_and_scale(tables, kind):
    ledger = cn.read_ledger(tables[kind])
    host = Host.of(ledger)
    trial = PlantedTrial(host, host.scaled(cn.load_scenario("brazil")), 1)
    real, both = ledger.payments(), trial.ledger.payments()
    is_real = pd.MultiIndex.from_frame(both).isin(pd.MultiIndex.from_frame(real))
    planted = both[~is_real]
    assert is_real.sum() == len(real) and len(planted) > 500
    assert both["period"].is_monotonic_increasing
    assert place_in_period(both["period"])[~is_real].mean() == pytest.approx(0.5, abs=0.03)
    for column in real.columns.drop("amount"):
        assert planted[column].isin(real[column]).all()
    assert 0.3 < planted["amount"].median() / real["amount"].median() < 5
    assert trial.truth["recidivist"].sum() == trial.network.n_recidivists > 10
    if kind == "open":
        assert planted["payer"].isin(trial.network.agents).mean() > 0.5


def test_the_result_says_what_is_found_by_size_and_life_and_what_cannot_be_shown(tables):
    result = cn.validate(replicates=2, ledger=tables["buying"], jobs=1)
    found = result.by_scheme().set_index(["detector", "band"])["mean"]
    assert found["broker", "10 or more"] > found["broker", "2 to 3"] > found["random", "2 to 3"]
    assert (
        "buyer paying a ring" in result.verdict() and "18 or more periods" in page_of(result).html()
    )
    cn.save(result, "saved")
    assert len(pd.read_csv("saved/by_scheme.csv")) == len(found)


def test_a_one_sided_list_is_scored_by_the_methods_that_can_read_it(tables):
    result = cn.validate(replicates=1, ledger=tables["list"], jobs=1)
    assert {"information", "boosting"} <= set(
        result.table().index
    ) and "broker" not in result.table().index
    assert "one side only" in page_of(result).html()


def test_a_ledger_that_is_too_small_or_a_model_beside_it_is_refused(tables):
    with pytest.raises(cn.InputError, match="needs 40 accounts"):
        cn.validate(ledger=tables["buying"].head(20))
    with pytest.raises(cn.InputError, match="takes no `model`"):
        cn.validate(ledger=tables["open"], network=cn.grow("brazil", 1))
