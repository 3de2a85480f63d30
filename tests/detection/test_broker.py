from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import integrate

import corrnet_abm as cn
from corrnet_abm.detection.broker import ties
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
