"""Deterrence, evasion and the audit's options, each on a case small enough to work out on paper."""

import math

import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.detection.live import money_at_stake
from corrnet_abm.simulation.behaviour import deterrence
from tests.simulation.test_decisions import assert_one_story
from tests.simulation.test_model import run


class Trio(cn.Recruitment):
    """People 1, 2 and 3 form a scandal in period 1. There are 100 people."""

    def seats(self):
        return 100

    def proposals(self):
        return [[1, 2, 3]] * (self.model.period == 1)


def trio(seed=0, life=60, **settings):
    quiet = {"everyday.people_per_seat": 1, "flows.min_duration": life, "flows.max_duration": life}
    model = type("Model", (cn.CorruptionModel,), {"recruitment_class": Trio})(
        cn.load_scenario("published", quiet | settings), seed
    )
    model.step()
    return model, *model.scandals[0].members.tolist()


def test_perceived_risk_comes_from_co_offenders_and_the_news_and_halves_with_time():
    model, _, member, convict = trio()
    near, far = model.person(member), model.person(50)
    near.hears(cn.News(1, convict, convicted=False))  # An investigation alone frightens nobody.
    assert deterrence.perceived_risk(near) == 0
    model.convict(convict)
    # The news adds 10 x 1/100 = 0.1 for everyone, and a co-offender's conviction adds 0.25.
    assert [deterrence.perceived_risk(each) for each in (near, far)] == pytest.approx(
        [0.2953, 0.0952], abs=1e-4
    )
    model.run_for(24)
    assert deterrence.perceived_risk(near) == pytest.approx(1 - math.exp(-0.35 / 2))


def test_a_cut_is_weighed_against_risk_times_penalty():
    model, _, _, convict = trio(behaviour={"deterrence": 0.5})
    model.convict(convict)
    person = model.person(50)
    # The odds of conviction are e^0.1 - 1 = 0.10517, and the penalty is 0.5 x 10 x 1,000.
    least = 525.85 / deterrence.appetite(person)
    assert [person.accepts(cn.Offer(person, 2, least * f, 9, ())) for f in (0.999, 1.001)] == [
        False,
        True,
    ]
    appetites = np.log(
        [deterrence.appetite(each) for each in cn.CorruptionModel("brazil", 1).people]
    )
    assert [appetites.mean(), appetites.std()] == pytest.approx([0, 1], abs=0.07)


def test_a_member_leaves_when_the_risk_outweighs_their_cut():
    outcomes = []
    for seed in range(40):
        model, _, member, convict = trio(seed, behaviour={"deterrence": 0.25, "memory": 10_000})
        model.convict(convict)
        model.step()
        gain = model.scandals[0].expected_cut(member) * deterrence.appetite(model.person(member))
        # The odds are e^0.35 - 1 = 0.419, and the penalty is 2,500.
        if not model.scandals[0].disrupted:
            outcomes.append((member in model.scandals[0].left, gain < 1047.6))
    assert set(outcomes) == {(True, True), (False, False)}


def test_after_an_investigation_nearby_an_offender_hides_in_one_of_three_ways_and_then_stops():
    ways = []
    for seed in range(60):
        model, _, member, other = trio(
            seed, behaviour={"evasion": 0.5}, enforcement={"conviction_probability": 0}
        )
        scandal, person = model.scandals[0], model.person(member)
        model.investigate(other)
        by_period = {}
        for model.period in (2, 7, 8, 25, 26):
            by_period[model.period] = person.terms(scandal)
        first = by_period[2]
        assert by_period[7] == first and by_period[26] == cn.Terms()
        assert by_period[8] == by_period[25] == (first if first.share else cn.Terms())
        assert first.front_man not in (1, 2, 3) and model.person(50).terms(scandal) == cn.Terms()
        ways.append((first.share, first.blur, bool(first.front_man)))
    shares = pd.Series(ways).value_counts(normalize=True).to_dict()
    expected = {
        (1, 0, False): 1 / 2,
        (0, 0, False): 1 / 6,
        (0.8, 1, False): 1 / 6,
        (0.7, 0, True): 1 / 6,
    }
    assert shares == pytest.approx(expected, abs=0.12)


def test_blur_keeps_the_mean_cut_and_hides_its_movement():
    scheme = trio(life=5000, periods=1)[0].scandals[0].scheme
    plain, blurred = (
        scheme.kept(np.arange(2), np.ones(2), np.full(2, blur))[:, 1] for blur in (0.0, 1.0)
    )
    assert blurred.mean() == pytest.approx(plain.mean(), rel=0.05)
    assert (blurred == 0).mean() == pytest.approx(0.5, abs=0.02)
    assert (
        np.corrcoef(plain, scheme.intensity)[0, 1]
        > 0.85
        > 0.4
        > np.corrcoef(blurred, scheme.intensity)[0, 1]
    )


BOTH = {"deterrence": 1, "evasion": 1}


def test_without_enforcement_the_behaviours_change_nothing(small):
    assert run(small, behaviour=BOTH).payments().equals(run(small).payments())


def test_with_both_keys_at_zero_people_are_as_if_they_never_reacted(small):
    class Unmoved(cn.Person):
        accepts = stays = lambda self, _: True
        terms = lambda self, _: cn.Terms()  # noqa: E731

    audited = cn.load_scenario(small, {"enforcement.budget": 9, "enforcement.detector": "payments"})
    model = type("Model", (cn.CorruptionModel,), {"person_class": Unmoved})
    assert cn.run(audited, 1, model=model).payments().equals(run(audited).payments())


def test_deterrence_lowers_recidivism_and_evasion_leaves_front_men_who_are_scored_apart():
    audits = {"budget": 20, "detector": "payments"}
    usual, afraid = (run("brazil", enforcement=audits, behaviour={"deterrence": d}) for d in (0, 1))
    assert afraid.n_recidivists < 0.7 * usual.n_recidivists
    model = run("brazil", enforcement=audits, behaviour={"evasion": 1})
    assert_one_story(model)
    result = cn.Run.of(model)
    fronts = result.truth.query("front_man")
    assert len(fronts) > 10 and result.truth.loc[fronts["front_for"], "scandals"].all()
    top = result.truth.loc[result.rankings["broker"]["agent"][: result.budget]]
    assert (
        result.scores.loc["broker", ["recidivists", "front_men"]].tolist()
        == top[["recidivist", "front_man"]].sum().tolist()
    )


@pytest.mark.parametrize(("wait", "convicted"), [(14, True), (15, False)])
def test_an_offence_lapses(wait, convicted):
    model, organiser, *_ = trio(life=5, enforcement={"limitation": 10, "conviction_probability": 1})
    model.run_for(wait)  # The scandal ends in period 5, so it lapses after period 15.
    assert model.investigate(organiser) == convicted


def test_an_audit_can_follow_a_convicts_counterparties():
    class Three(cn.Economy):
        def payments(self, period):
            payees = [60, 70, 80][: 3 if period == 1 else 2 if period < 4 else 1]
            return cn.Payments.of([[1], [2], [3]], payees, 100)

    settings = {
        "monitor.kind": "none",
        "enforcement": {"budget": 4, "follow_share": 1, "interval": 6},
    }
    base = trio(life=1, **settings)[0]
    model = type("Model", (type(base),), {"economy_class": Three})(base.parameters, 0)
    model.run_for(5)
    model.convict(1)
    model.step()
    # 60 dealt with the convict in six periods, and 70 in three. One period is no lead.
    assert model.policy.counterparties_of_convicts() == [60, 70]
    assert [each.agent for each in model.investigations][:2] == [
        60,
        70,
    ] and model.n_investigations == 4


def test_most_is_at_stake_for_the_organisers_of_live_schemes():
    star = [("source", "hub", 900), ("hub", "a", 300), ("hub", "b", 200)]
    chain = [("spring", "first", 700), ("first", "second", 600), ("second", "end", 100)]
    rows = [(period, *link) for period in (10, 11, 12) for link in star + chain]
    rows += [(period, "lately", "stopped", 5000) for period in (8, 9, 10)]
    rows += [(period, "old", "over", 5000) for period in (1, 2, 3)] + [(12, "once", "only", 9000)]
    stakes = money_at_stake(
        cn.read_ledger(pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"]))
    )
    # Links that are three periods old count 1 / (1 + 3/12) = 0.8 of their sums.
    expected = {"hub": 900, "end": 700, "second": 500, "a": 300, "b": 200, "first": 100}
    assert (stakes / 0.8).to_dict() == pytest.approx(expected)


def test_the_network_at_large_is_that_of_networkx_without_the_convicts(small):
    import networkx as nx

    model = run(small, enforcement={"budget": 15, "detector": "oracle"})
    graph = model.network.to_networkx()
    graph.remove_nodes_from(model.convictions)
    largest = max(map(len, nx.connected_components(graph)))
    assert (
        model.series()["giant_at_large"].iloc[-1]
        == largest / model.n_offenders
        < model.giant_fraction
    )


def test_savings_are_the_money_saved_over_the_investigations_made(small):
    audited = cn.load_scenario(small, {"enforcement.budget": 5, "enforcement.detector": "oracle"})
    comparison = cn.compare({"none": small, "audits": audited}, 3)
    money = comparison.series.query("period == 48").groupby("scenario")["money_diverted"].mean()
    [row] = comparison.savings().to_dict("records")
    assert row["saved_per_investigation"] == pytest.approx((money["none"] - money["audits"]) / 20)
    assert row["low"] < row["saved_per_investigation"] < row["high"]
