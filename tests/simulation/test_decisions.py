import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import corrnet_abm as cn
from tests.simulation.test_model import net_cents, run


def run_of(scenario, seed=1, **methods):
    """A finished run among people who have these methods."""
    person = type("Own", (cn.Person,), methods)
    model = type("Model", (cn.CorruptionModel,), {"person_class": person})(scenario, seed)
    model.run_model()
    return model


def assert_one_story(model):
    """Agents, truth, series, network and payments agree, and money is conserved."""
    truth, last, network = model.truth(), model.series().iloc[-1], model.network
    records = pd.Series({person.unique_id: len(person.scandals) for person in model.people})
    assert records.tolist() == truth["scandals"].tolist()
    assert (records > 1).sum() == last["n_recidivists"] == network.n_recidivists
    assert (records > 0).sum() == last["n_offenders"] == network.n_people
    assert sum(p.state == "convicted" for p in model.people) == truth["convicted"].sum()
    assert truth["convicted"].sum() == last["n_convictions"]
    assert network.sizes.tolist() == [len(scandal.members) for scandal in model.scandals]
    assert (network.sizes >= 2).all()
    illicit = model.payments().query("illicit")
    net = net_cents(illicit, "scandal", "period").reset_index(name="cents")
    kind = net["agent"].map(model.population.kind_of)
    assert not net.loc[kind == "contractor", "cents"].any()
    people = net[kind == "person"]
    assert (people["cents"] >= 0).all()
    assert people["cents"].sum() == round(100 * last["money_diverted"])
    for agent, number, period in people[["agent", "scandal", "period"]].to_numpy():
        scandal = model.scandals[number - 1]
        behind = [
            each for each in (agent, *model.front_men.get(agent, ())) if each in scandal.members
        ]
        assert any(scandal.opened <= period <= scandal.last_period_of(each) for each in behind)


def test_if_nobody_accepts_a_second_scandal_there_is_no_recidivist():
    model = run_of("brazil", accepts=lambda self, offer: not self.scandals)
    assert model.n_recidivists == 0 and model.n_offenders > 300
    assert_one_story(model)


def test_if_nobody_accepts_no_illicit_money_moves(small):
    model = run_of(small, accepts=lambda self, offer: False)
    assert model.money_diverted == model.n_scandals == model.payments()["illicit"].sum() == 0
    cn.save_run(cn.Run.of(model), "run")
    assert "Nobody offended twice" in cn.load_run("run").verdict()


@given(st.integers(0, 999), st.floats(0.2, 1), st.floats(0.7, 1), st.floats(0, 0.4))
def test_under_random_decisions_all_records_agree(small, seed, accepting, staying, unusual):
    def terms(self, scandal):
        if self.random.random() >= unusual:
            return cn.Terms()
        front = self.model.person(self.random.randint(1, len(self.model.people)))
        front_man = None if front is self or front.convicted_in else front.unique_id
        return cn.Terms(self.random.choice([0, 0.5, 2]), self.random.random(), front_man)

    def hears(self, news):
        if self.random.random() < 0.05:
            self.model.convict(self.unique_id)

    enforcement = {"budget": 5, "interval": 3, "detector": "oracle"}
    settings = {"periods": 16, "growth.scandals": 10, "enforcement": enforcement}
    model = run_of(
        cn.load_scenario(small, settings),
        seed,
        accepts=lambda self, offer: self.random.random() < accepting,
        stays=lambda self, scandal: self.random.random() < staying,
        terms=terms,
        hears=hears,
    )
    assert_one_story(model)


def test_an_offer_tells_the_cut_to_expect_and_who_else_is_in():
    offers = []

    def accepts(self, offer):
        others = {person.unique_id for person in offer.others}
        partners = {person.unique_id for person in offer.partners}
        offers.append((offer.number, self.unique_id, offer.cut * offer.periods, others, partners))
        return True

    even = {"flows.member_spread": 0.3, "growth.scandals": 1500, "everyday.payments_per_person": 0}
    model = run_of(cn.load_scenario("spain", even), accepts=accepts)
    kept = net_cents(model.payments().query("illicit"), "scandal") / 100
    ratios = []
    for number, agent, expected, others, partners in offers:
        scandal = model.scandals[number - 1]
        earlier = [s for s in model.memberships.of(agent) if s.number < number]
        assert others == set(scandal.members) - {agent}
        assert partners == others & {member for s in earlier for member in s.members}
        if agent != scandal.organiser and scandal.closed <= 120:
            ratios.append(kept.get((agent, number), 0) / expected)
    assert np.mean(ratios) == pytest.approx(1, abs=0.06)
    assert sum(bool(each[4]) for each in offers) > 50


def test_a_refusal_changes_only_the_places_of_the_one_who_refuses(finished):
    refuser = finished.memberships.recidivists[0]
    model = run_of("brazil", 7, accepts=lambda self, offer: self.unique_id != refuser)
    assert not model.person(refuser).scandals
    touched = set(finished.person(refuser).scandals)
    assert [set(s.members) for s in model.scandals if s.proposal not in touched] == [
        set(s.members) for s in finished.scandals if s.number not in touched
    ]


def test_a_leaver_is_paid_no_more_and_stays_on_the_record(small):
    def stays(self, scandal):
        return self.unique_id == scandal.organiser or self.model.period < scandal.opened + 2

    model = run_of(small, stays=stays)
    assert model.network.memberships().equals(cn.grow(small, 1).memberships())
    for number, rows in model.payments().query("illicit").groupby("scandal"):
        scandal = model.scandals[number - 1]
        later = rows.loc[rows["period"] >= scandal.opened + 2, ["payer", "payee"]].to_numpy()
        assert set(later.ravel()) <= {scandal.body, scandal.contractor, scandal.organiser}
    assert 0 < model.money_diverted < run(small).money_diverted


def test_terms_set_how_much_is_paid_and_to_whom(small):
    usual = run(small)
    half = run_of(small, terms=lambda self, scandal: cn.Terms(share=0.5))
    assert half.money_diverted == pytest.approx(usual.money_diverted / 2, rel=0.01)
    assert run_of(small, terms=lambda self, scandal: cn.Terms(share=0)).money_diverted == 0
    boss, front = usual.scandals[0].organiser, usual.truth().query("scandals == 0").index[0]
    hidden = run_of(
        small, terms=lambda p, s: cn.Terms(front_man=front if p.unique_id == boss else None)
    )
    truth = hidden.truth()
    assert truth.query("front_man").index.tolist() == [front]
    assert truth.loc[[boss, front], "illicit_payments"].tolist() == [
        0,
        usual.truth().loc[boss, "illicit_payments"],
    ]


def test_news_reaches_the_person_and_their_co_offenders(small):
    heard = []
    model = run_of(small, hears=lambda self, news: heard.append((self.unique_id, *news)))
    agent = model.memberships.recidivists[0]
    model.convict(agent)
    near = [agent, *sorted(model.network.to_networkx()[agent])]
    assert heard == [(each, 48, agent, True) for each in near]


def test_news_of_a_front_man_reaches_the_person_behind(small):
    usual = run_of(small)
    behind, front = usual.memberships.offenders[0], usual.truth().query("scandals == 0").index[0]
    model = run_of(
        small, terms=lambda self, _: cn.Terms(front_man=front if self.unique_id == behind else None)
    )
    model.investigate(front)
    assert {person.unique_id for person in model.people if person.heard} == {behind, front}


@pytest.mark.parametrize("decision", ["accepts", "stays", "terms"])
def test_a_decision_that_returns_nothing_is_refused(small, decision):
    with pytest.raises(cn.InputError, match=decision):
        run_of(small, **{decision: lambda self, _: None})


def test_a_persons_draws_are_even_and_keyed(finished):
    draws = np.array(
        [[p.draw("a"), p.draw("a"), p.draw("b"), p.draw("a", 1)] for p in finished.people]
    )
    assert np.corrcoef(draws.T)[0] == pytest.approx([1, 1, 0, 0], abs=0.08)
    assert draws.mean() == pytest.approx(0.5, abs=0.02)
