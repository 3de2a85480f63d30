from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import corrnet_abm as cn
from corrnet_abm.detection.broker.ordinary import first_names
from corrnet_abm.detection.broker.scores import _leads
from corrnet_abm.detection.broker.timing import ties
from corrnet_abm.report.saving import page_of
from tests.lookalike_world import lookalike_world, real_background
from tests.other_world import other_world

STANDING = [("shop", f"customer {n}", range(1, 61)) for n in range(8)]


def ledger_of(*links):
    rows = [(period, a, b, 100) for a, b, periods in [*links, *STANDING] for period in periods]
    return cn.read_ledger(pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"]))


def star(centre, leaves, periods):
    return [(centre, leaf, periods) for leaf in leaves]


def clique(members, periods):
    return [(a, b, periods) for a, b in combinations(members, 2)]


def brokers(ledger):
    return cn.detect(ledger, "broker").ranking.query("groups > 1")


def test_finds_who_joins_groups_at_different_times_and_says_why():
    ledger = ledger_of(*star("A", "BCDX", range(5, 15)), *star("E", "FGX", range(30, 40)))
    found = brokers(ledger)
    assert found[["rank", "agent"]].to_numpy().tolist() == [[1, "X"]]
    assert found["why"].item() == "group 1 (5 people, 5 to 14); group 2 (4 people, 30 to 39)"
    assert cn.broker_groups(ledger).groupby("group")["agent"].sum().tolist() == ["ABCDX", "EFGX"]


def test_finds_who_joins_groups_whose_times_overlap():
    ledger = ledger_of(*star("X", "ABCD", range(5, 25)), *star("X", "EFGH", range(10, 20)))
    assert brokers(ledger)["agent"].tolist() == ["X"]


def test_finds_who_joins_two_close_knit_groups_at_once():
    ledger = ledger_of(*clique("ABCX", range(5, 15)), *clique("DEFX", range(5, 15)))
    assert brokers(ledger)["agent"].tolist() == ["X"]


def test_a_busy_organiser_of_one_group_and_a_standing_payee_are_not_brokers():
    ledger = ledger_of(*star("A", "BCDEFGHIJKLM", range(5, 29)), ("A", "shop", range(1, 61)))
    assert brokers(ledger).empty


def test_the_same_people_twice_are_in_two_groups():
    ledger = ledger_of(*star("A", "BC", range(3, 12)), *star("A", "BC", range(40, 50)))
    assert sorted(brokers(ledger)["agent"]) == ["A", "B", "C"]


def test_groups_count_for_less_at_an_account_with_far_more_routine_than_usual():
    def two_groups(name, periods):
        return [
            *star(name, [f"{name} early {n}" for n in range(3)], periods),
            *star(name, [f"{name} late {n}" for n in range(3)], [each + 30 for each in periods]),
        ]

    routine = star("busy", [f"supplier {n}" for n in range(12)], range(1, 61))
    ledger = ledger_of(*two_groups("busy", range(5, 17)), *two_groups("quiet", range(9, 17)))
    assert brokers(ledger)["agent"].tolist() == ["busy", "quiet"]
    ledger = ledger_of(
        *two_groups("busy", range(5, 17)), *two_groups("quiet", range(9, 17)), *routine
    )
    assert brokers(ledger)["agent"].tolist() == ["quiet", "busy"]


def test_a_one_sided_ledger_is_refused():
    ledger = cn.read_ledger(pd.DataFrame({"period": [1, 2], "agent": "a", "amount": 1}))
    with pytest.raises(cn.InputError, match="who paid whom"):
        cn.detect(ledger, "broker")


@pytest.mark.parametrize("shape", ["tree", "star", "mesh", "clique"])
def test_beats_counting_on_another_generator(shape):
    table, recidivists = other_world(100, [shape])
    ledger = cn.read_ledger(table)
    found = {
        m: cn.score(cn.detect(ledger, m).scores, recidivists)["average_precision"]
        for m in ("broker", "payments", "active_periods")
    }
    assert found.pop("broker") > 0.5 + max(found.values()) / 2


def test_spell_evidence_is_the_bayes_factor_less_its_stated_costs():
    def chance(active, periods, prior):
        return integrate.quad(
            lambda r: r ** (active + prior - 1) * (1 - r) ** (periods - active), 0, 1, epsabs=0
        )[0]

    factor = chance(7, 10, 1) * chance(3, 50, ties.ROUTINE) / chance(10, 60, ties.ROUTINE)
    expected = np.log(factor) - ties.COINCIDENCE - ties.PERMANENCE * 10 / 60
    assert ties.spell_evidence(ties.find_ties(ledger_of()).logs, 7, 10, 10, 60) == pytest.approx(
        expected
    )


def shares(links, periods, seed, take=None):
    """Rows in which each link pays a noisy share of one take, or of a take of its own."""
    rng = np.random.default_rng(seed)
    common = rng.lognormal(0, 0.6, 200) if take is None else take
    rows = []
    for payer, payee in links:
        path = (rng.lognormal(0, 0.6, 200) if take is False else common) * rng.lognormal(7, 0.5)
        rows += [(p, payer, payee, round(path[p] * rng.lognormal(0, 0.1), 2)) for p in periods]
    return rows


def pays(payer, payees):
    return [(payer, payee) for payee in payees]


def detect_in(*parts):
    shop = shares(pays("shop", range(8)), range(1, 61), 99, take=False)
    rows = [row for part in (shop, *parts) for row in part]
    table = pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"])
    return cn.detect(cn.read_ledger(table.astype({"payee": str})), "broker")


def leads(*parts):
    return sorted(detect_in(*parts).ranking.query("lead")["agent"])


FIRST = shares(pays("A", "BCDX"), range(5, 17), 1)


def test_a_lead_needs_two_schemes_whose_amounts_move_together():
    assert leads(FIRST, shares(pays("E", "FGX"), range(30, 42), 2)) == ["X"]
    assert leads(FIRST, shares(pays("E", "FGX"), range(30, 42), 2, take=False)) == []
    assert leads(FIRST) == []


def test_leads_are_taken_while_the_expected_share_of_mistakes_is_within_a_tenth():
    # In order of chance, the expected shares are 0, 2.5%, 8.3% and 13.75%.
    chances = np.array([0.7, 1.0, 0.3, 0.8, 0.95])
    assert _leads(chances).tolist() == [False, True, False, True, True]


def test_two_schemes_at_the_very_same_time_are_mostly_told_apart_by_their_amounts():
    both, life = (pays("A", "BCDX"), pays("X", "EFGH")), range(5, 17)
    found = [
        leads(shares(both[0], life, seed + 50), shares(both[1], life, seed)) for seed in range(20)
    ]
    assert found.count(["X"]) > 10 and found.count(["X"]) + found.count([]) == 20


def test_money_that_passes_through_shows_a_scheme_whose_parts_vary_apart():
    parts = shares(pays("X", "EFG"), range(30, 50), 2, take=False)
    received = pd.DataFrame(parts).groupby(0)[3].sum() * 1.1
    source = [(period, "source", "X", total) for period, total in received.items()]
    relay = [(period, "origin", "source", total) for period, total in received.items()]
    found = detect_in(FIRST, parts, source, relay)
    assert found.ranking.query("lead")["agent"].tolist() == ["X"]
    assert {"E", "F", "G"} & set(found.schemes.with_members()["agents"].iloc[1])


def test_a_leads_reasons_give_every_scheme_with_its_members_dates_and_money():
    parts = [
        shares(pays(f"boss{n}", [f"<a{n}>", f"b{n}", "X"]), range(9 * n + 2, 9 * n + 11), n)
        for n in range(6)
    ]
    found = detect_in(*parts)
    why, html = found.ranking["why"][0], page_of(found).html()
    for n, part in enumerate(parts):
        money = f"{sum(row[3] for row in part):,.2f}"
        assert f"(4 people, {9 * n + 2} to {9 * n + 10}): {money} paid among X, b{n}, <a{n}>" in why
        assert money in html and f"&lt;a{n}&gt;" in html
    assert html.count("A line for each") == 6 and "and more" not in why


def test_without_leads_nobody_is_listed():
    html = page_of(detect_in(FIRST)).html()
    assert "no leads" in html and "<table" not in html and "Whom to watch" not in html


BUDGET = np.random.default_rng(5).lognormal(0, 0.7, 200)


def test_a_renamed_payer_is_not_two_schemes():
    before = shares(pays("Old name", "ABCDE"), range(8, 30), 1, BUDGET)
    after = shares(pays("New name", "ABCDE"), range(30, 52), 1, BUDGET)
    ranking = detect_in(before, after).ranking
    assert ranking["groups"].max() <= 1 and ranking["score"].max() < 0.01


def test_a_gap_in_the_data_does_not_cut_one_scheme_in_two():
    rows = shares(pays("A", "BCDE"), range(8, 52), 1) + shares(
        pays("shop", "xyz"), range(60), 2, False
    )
    table = pd.DataFrame(rows, columns=["period", "payer", "payee", "amount"])
    ranking = cn.detect(cn.read_ledger(table.query("not 20 <= period < 36")), "broker").ranking
    assert ranking["groups"].max() == 1 and ranking["score"].max() < 0.01


def test_a_buyers_budget_cycle_is_not_a_scheme():
    def contracts(buyer, seed, others):
        rings = shares(
            pays(buyer, ["X", f"{buyer}1", f"{buyer}2"]), range(seed, seed + 12), seed, BUDGET
        )
        lives = [range(start, start + 25) for start in range(1, 36, 2)] * others
        return rings + [
            row
            for n, life in enumerate(lives)
            for row in shares([(buyer, f"{buyer} s{n}")], life, n, BUDGET)
        ]

    assert leads(contracts("P", 10, 0), contracts("Q", 30, 0)) == ["X"]
    assert leads(contracts("P", 10, 1), contracts("Q", 30, 1)) == []


def test_a_season_is_not_a_scheme():
    table, _ = lookalike_world(200, scandals=0, projects=120, spread=0.15, noise=0.1)
    table["amount"] *= BUDGET[table["period"] % 12]
    assert cn.detect(cn.read_ledger(table), "broker").ranking["lead"].sum() <= 3


def test_grants_to_one_clientele_under_many_headings_are_one_programme():
    councils = [f"council {n}" for n in range(20)]
    assert (
        leads(
            *(
                shares(pays(f"unit {n}", councils), range(15 * n + 3, 15 * n + 13), n)
                for n in range(3)
            )
        )
        == []
    )


def test_recidivists_are_found_among_look_alikes_and_nobody_where_there_are_none():
    table, recidivists = lookalike_world(201)
    found = cn.detect(cn.read_ledger(table), "broker")
    hits = recidivists[found.ranking.query("lead")["agent"]]
    assert cn.score(found.scores, recidivists)["average_precision"] > 0.8
    assert hits.mean() > 0.8 and hits.sum() > recidivists.sum() / 2
    innocent = cn.read_ledger(lookalike_world(202, scandals=0)[0])
    assert cn.detect(innocent, "broker").ranking["lead"].sum() <= 3


def test_scores_from_amounts_are_unmoved_by_names_row_order_currency_and_sign():
    table = lookalike_world(203, scandals=30, projects=30)[0]
    other = table.iloc[::-1].assign(
        payer=table["payer"].str[::-1] + "x",
        payee=table["payee"].str[::-1] + "x",
        amount=table["amount"] * -137.3,
    )
    usual, changed = (cn.detect(cn.read_ledger(each), "broker").scores for each in (table, other))
    assert usual.max() > 0.9
    assert changed[usual.index.str[::-1] + "x"].to_numpy() == pytest.approx(
        usual.to_numpy(), abs=1e-6
    )


@pytest.mark.parametrize("name", ["uk-home-office", "uk-education"])
def test_real_spending_has_few_leads_until_schemes_are_planted_in_it(data, name):
    path = data / f"ledgers/{name}.csv"
    assert cn.detect(cn.read_ledger(path), "broker").ranking["lead"].mean() < 0.01
    table, recidivists = lookalike_world(204, real_background(path), 65, 130)
    scores = cn.detect(cn.read_ledger(table), "broker").scores
    assert cn.score(scores, recidivists)["average_precision"] > 0.7


def test_suppliers_who_follow_each_other_at_busy_buyers_are_not_one_account():
    lives = [range(start, start + 4) for start in range(1, 57, 2)]
    trade = [
        row
        for n, life in enumerate(lives)
        for row in shares([(b, f"s{n}") for b in "PQR"], life, n, False)
    ]
    rings = [shares(pays(f"boss{n}", [f"a{n}", f"b{n}", f"s{n}"]), lives[n], n) for n in (5, 7)]
    ledger = detect_in(trade, *rings).ledger
    assert first_names(ledger, np.arange(60)).tolist() == list(range(len(ledger.agents)))


def test_monthly_schemes_are_found_in_a_ledger_of_days():
    rows = (
        FIRST
        + shares(pays("E", "FGX"), range(30, 42), 2)
        + shares(pays("shop", "pqrs"), range(60), 3, False)
    )
    table = pd.DataFrame(rows, columns=["month", "payer", "payee", "amount"])
    days = pd.to_timedelta(np.random.default_rng(0).integers(28, size=len(table)), "D")
    table["date"] = (
        pd.PeriodIndex.from_ordinals(480 + table.pop("month"), freq="M").to_timestamp() + days
    )
    for period in ("day", "month"):
        found = cn.detect(cn.read_ledger(table, period=period), "broker")
        assert found.ranking.query("lead")["agent"].tolist() == ["X"]
        assert "2010-06 to 2011-05" in page_of(found).html()


def test_a_chain_too_long_for_one_scheme_makes_no_lead():
    assert leads(shares([(f"c{n}", f"c{n + 1}") for n in range(1000)], range(10, 25), 1)) == []
