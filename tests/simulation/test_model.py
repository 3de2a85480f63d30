import pickle
import subprocess
import sys

import mesa
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import corrnet_abm as cn


def run(scenario, seed=1, **overrides):
    model = cn.CorruptionModel(cn.load_scenario(scenario, overrides), seed)
    model.run_model()
    return model


def net_cents(payments, *keys):
    cents = (payments["amount"] * 100).round()
    sides = [
        cents.groupby([payments[side].rename("agent"), *(payments[key] for key in keys)]).sum()
        for side in ("payee", "payer")
    ]
    return sides[0].sub(sides[1], fill_value=0)


def test_people_are_mesa_agents_with_one_id_everywhere(finished):
    assert isinstance(finished, mesa.Model) and isinstance(finished.people, mesa.agent.AgentSet)
    seats = {(s, person.unique_id) for person in finished.people for s in person.scandals}
    assert seats == set(map(tuple, finished.network.memberships().to_numpy()))
    assert len(finished.agents) == len(finished.people)
    truth = finished.truth()
    assert truth["recidivist"].tolist() == finished.people.get("is_recidivist")
    assert truth["scandals"].clip(0, 2).map(
        dict(enumerate(cn.State))
    ).tolist() == finished.people.get("state")
    assert 1.7 < (truth["scandals"] == 0).sum() / finished.network.n_people < 2.4


def test_a_scandals_money_goes_from_its_public_body_to_its_members(finished):
    net = net_cents(finished.payments().query("illicit"), "scandal", "period")
    assert len({scandal.pattern for scandal in finished.scandals}) == 5
    for scandal in finished.scandals:
        flows = net.xs(scandal.number, level="scandal").unstack("agent", fill_value=0)
        assert scandal.opened <= flows.index.min() <= flows.index.max() <= scandal.closed
        assert set(flows) <= {*scandal.members, scandal.body, scandal.contractor}
        cuts = flows.drop(columns=[scandal.body, scandal.contractor])
        assert (cuts >= 0).all(axis=None)
        assert scandal.closed > 120 or set(cuts.columns[cuts.any()]) == set(scandal.members)
        assert flows[scandal.body].equals(-cuts.sum(axis=1))
        assert not flows[scandal.contractor].any()
    assert finished.money_diverted == net[net > 0].sum() / 100


def test_a_history_is_the_net_of_flagged_payments_and_a_row_of_the_panel(finished):
    histories = pd.DataFrame({person.unique_id: person.history for person in finished.people}).T
    expected = net_cents(finished.payments().query("flagged"), "period").unstack(fill_value=0) / 100
    assert np.array_equal(histories, expected.reindex(histories.index, fill_value=0))
    panel = finished.ledger().panel()
    assert np.allclose(panel, histories.loc[panel.index], rtol=1e-9, atol=0)


def test_the_ledger_is_the_flagged_payments_at_the_monitors_rates(finished):
    payments, columns = finished.payments(), ["period", "payer", "payee", "amount"]
    flagged = payments.query("flagged")[columns]
    assert np.array_equal(payments.query("flagged")["date"], finished.ledger().date)
    assert np.array_equal(flagged, finished.ledger().payments())
    assert payments.groupby("illicit")["flagged"].mean().tolist() == pytest.approx(
        [0.02, 0.8], rel=0.04
    )
    assert (payments["payer"] != payments["payee"]).all() and (payments["amount"] > 0).all()
    assert finished.series().loc[120, "n_flagged"] == len(flagged)


@pytest.mark.parametrize(
    "overrides", [{}, {"changes.30.growth.recidivism_rate": 0.02}, {"periods": 7}, {"periods": 300}]
)
def test_the_model_and_grow_make_the_same_network(overrides):
    scenario = cn.load_scenario("brazil", overrides)
    assert run(scenario, 3).network.memberships().equals(cn.grow(scenario, 3).memberships())


def test_the_series_follow_the_network(small):
    model = cn.CorruptionModel(small, 2)
    while model.running:
        model.step()
        last, network = model.series().iloc[-1], model.network
        assert [last["n_scandals"], last["n_offenders"], last["n_recidivists"]] == [
            small.scandals_by(model.period),
            network.n_people,
            network.n_recidivists,
        ]
    model.run_for(5)
    assert model.series().index.tolist() == list(range(1, 49))


def test_ids_predict_nothing(small):
    truths = [run(small, seed).truth() for seed in range(60)]
    for target in ("recidivist", "scandals > 0"):
        assert np.mean([roc_auc_score(t.eval(target), t.index) for t in truths]) == pytest.approx(
            0.5, abs=0.03
        )


def test_the_monitor_changes_neither_network_nor_payments(small):
    usual, other = run(small), run(small, monitor={"sensitivity": 0.3, "false_alarm_rate": 0.5})
    assert usual.payments().drop(columns="flagged").equals(other.payments().drop(columns="flagged"))


@pytest.mark.parametrize("preference", [0, 0.5, 1])
def test_recidivists_organise_as_often_as_broker_preference_says(preference):
    model = run(
        "spain", flows={"broker_preference": preference}, everyday={"payments_per_person": 0}
    )
    roles = [[model.person(m).scandals[0] < s.number for m in s.members] for s in model.scandals]
    roles = [returning for returning in roles if any(returning)]
    expected = preference + (1 - preference) * np.mean([np.mean(each) for each in roles])
    assert np.mean([each[0] for each in roles]) == pytest.approx(
        expected, abs=0.1 * (preference < 1)
    )


def test_scandals_can_share_a_factor(small):
    scandals = run(small, flows={"common_factors": 1}).scandals
    table = pd.DataFrame(
        [pd.Series(s.scheme.intensity, range(s.opened, s.closed + 1)) for s in scandals]
    )
    assert (table.nunique() == 1).all() and table.count().max() > 3


def test_a_model_pickled_mid_run_resumes_to_the_same_result_in_another_process(small, tmp_path):
    scenario = cn.load_scenario(
        small, {"enforcement.budget": 5, "changes.30.monitor.sensitivity": 0.4}
    )
    model = cn.CorruptionModel(scenario, 4)
    model.run_for(17)
    (tmp_path / "model").write_bytes(pickle.dumps(model))
    resume = "import pickle; m = pickle.load(open('model', 'rb')); m.run_model()"
    resume += "; m.payments().to_parquet('p')"
    subprocess.run([sys.executable, "-c", resume], check=True)
    assert pd.read_parquet("p").equals(run(scenario, 4).payments())


def test_a_subclass_can_add_behaviour_to_people_and_to_the_step(small):
    class Ageing(cn.Person):
        age = 0

        def step(self):
            self.age += 1

    class Counting(cn.CorruptionModel):
        person_class, seen = Ageing, ()

        def step(self):
            super().step()
            self.seen += (self.period,)

    model = Counting(small, 1)
    model.run_model()
    assert set(model.people.get("age")) == {48} and model.seen == tuple(range(1, 49))
    assert model.payments().equals(run(small).payments())


def test_a_scenario_too_big_for_the_machine_is_refused_with_its_size():
    with pytest.raises(cn.InputError, match=r"needs about [\d,.]+ GB"):
        cn.CorruptionModel(cn.load_scenario("brazil", {"growth.scandals": 10**6, "periods": 10**4}))
