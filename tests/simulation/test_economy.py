import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import corrnet_abm as cn
from corrnet_abm.experiments.controls import place_in_period
from corrnet_abm.simulation.payments import SCHEME
from tests.marks import marks
from tests.simulation.test_model import net_cents, run

# From eight ledgers of public spending. The Gini and the swing need only pass their lower ends.
REAL = {
    "gini": (0.6, 0.95),
    "ties ending": (0.2, 0.65),
    "one-month ties": (0.39, 0.63),
    "whole": (0.12, 0.68),
    "hundreds": (0.02, 0.22),
    "repeated": (0.12, 0.3),
    "spread": (1.6, 4),
    "swing": (0.1, 0.9),
}


@pytest.fixture(scope="module")
def unfiltered():
    return run("spain", 2, monitor={"kind": "none"}, everyday={"payments_per_person": 0})


def test_lawful_life_has_the_marks_of_real_ledgers(finished):
    found = marks(finished.payments().query("not illicit"))
    assert [name for name, (low, high) in REAL.items() if not low <= found[name] <= high] == []


def test_the_plain_economy_is_that_of_format_1():
    model = run("published")
    lawful = model.payments().query("not illicit")
    starters = model.population.people + model.population.contractors
    assert set(lawful.groupby("period").size()) == {3 * starters}
    found = marks(lawful)[["ties ending", "one-month ties", "whole", "repeated", "spread"]]
    assert found.tolist() == pytest.approx([0.01, 0.91, 0.01, 0, 1.3], abs=0.035)


def test_dates_are_weekdays_of_their_period_and_rows_follow_them(finished):
    payments = finished.payments()
    dates = payments["date"]
    assert dates.is_monotonic_increasing and dates.dt.day_of_week.max() == 4
    assert ((dates.dt.year - 2001) * 12 + dates.dt.month).tolist() == payments["period"].tolist()
    in_day = place_in_period(dates.factorize()[0])
    for feature in (place_in_period(payments["period"]), in_day, dates.dt.day):
        assert roc_auc_score(payments["illicit"], feature) == pytest.approx(0.5, abs=0.015)


def test_offenders_lawful_lives_are_like_everyones(finished):
    lawful, truth = finished.payments().query("not illicit"), finished.truth()
    counts = pd.concat([lawful["payer"], lawful["payee"]]).value_counts().reindex(truth.index)
    in_projects = truth.index.isin(np.concatenate([p.members for p in finished.economy.projects]))
    for feature in (counts.fillna(0), in_projects):
        assert roc_auc_score(truth["scandals"] > 0, feature) == pytest.approx(0.5, abs=0.05)


def by_scheme(model):
    flagged = model.books.flagged()
    columns = {"payer": flagged.payer, "payee": flagged.payee, "amount": flagged.cents / 100}
    return pd.DataFrame(
        columns | {"scheme": flagged.table[SCHEME], "period": model.ledger().period}
    )


def test_look_alikes_have_the_sizes_lives_and_sums_of_scandals(unfiltered):
    def traits(schemes, rows):
        return [
            np.mean([len(each.members) for each in schemes]),
            np.mean([each.closed - each.opened for each in schemes]),
            np.log(rows["amount"]).mean() - 5,
            np.log(rows["amount"]).std(),
            len(rows),
        ]

    table, projects = by_scheme(unfiltered), unfiltered.economy.projects
    assert len(projects) == unfiltered.n_scandals
    theirs = traits(unfiltered.scandals, table.query("scheme > 0"))
    assert traits(projects, table.query("scheme < 0")) == pytest.approx(theirs, rel=0.15)
    assert np.mean([each.shares_income for each in projects]) == pytest.approx(0.2, abs=0.05)
    assert pd.Series(np.concatenate([each.members for each in projects])).duplicated().sum() > 200


def test_only_the_sharing_projects_pass_on_exactly_what_comes_in(unfiltered):
    net = net_cents(by_scheme(unfiltered).query("scheme < 0"), "scheme", "period")
    contractors = net[net.index.get_level_values("agent") >= unfiltered.population.first_contractor]
    balanced = contractors.eq(0).groupby("scheme").all()
    assert balanced.tolist() == [
        unfiltered.economy.projects[-n - 1].shares_income for n in balanced.index
    ]


def test_scandals_skip_periods_pay_late_and_round_as_lawful_payers_do(unfiltered, finished):
    illicit = unfiltered.payments().query("illicit")
    over = [s for s in unfiltered.scandals if s.closed <= 120 and len(s.members) > 3]
    paid = illicit.groupby("scandal")["period"].nunique()
    inner_periods = sum(s.closed - s.opened - 1 for s in over)
    skipped = 1 - sum(paid[s.number] - 2 for s in over) / inner_periods
    assert skipped == pytest.approx(0.1, abs=0.02)
    keeping = (net_cents(illicit, "scandal", "period") > 0).groupby("scandal").sum()
    on_time = sum(keeping[s.number] for s in over) / sum(
        paid[s.number] * len(s.members) for s in over
    )
    assert on_time == pytest.approx(0.9, abs=0.02)
    lawful = finished.payments().query("not illicit")
    shares = [(each["amount"] % 1 == 0).mean() for each in (illicit, lawful)]
    assert shares[0] == pytest.approx(shares[1], abs=0.08)


def test_a_scandals_life_takes_every_length_from_the_least_to_the_most(small):
    model = cn.Trial(
        cn.load_scenario(small, {"flows.min_duration": 3, "flows.max_duration": 5}), 1
    ).model
    assert {scandal.closed - scandal.opened + 1 for scandal in model.scandals} == {3, 4, 5}


def test_a_scandals_take_persists_and_its_organiser_keeps_double():
    model = run("published", growth={"scandals": 600}, everyday={"payments_per_person": 0})
    kept = net_cents(model.payments().query("illicit"), "scandal", "period")
    logs = np.log(kept[kept > 0])
    means = logs.groupby(["scandal", "agent"]).mean()
    leads = [means[s.number, s.organiser] - means[s.number, s.members[1]] for s in model.scandals]
    assert np.mean(leads) == pytest.approx(np.log(2), abs=0.08)
    levels = [np.log(s.scheme.intensity) for s in model.scandals]
    pairs = np.hstack([[level[:-1], level[1:]] for level in levels])
    assert [np.corrcoef(pairs)[0, 1], pairs.std()] == pytest.approx([0.8, 0.5], abs=0.03)
    first = model.scandals[0]
    take = logs.xs(1, level="scandal").groupby("period").mean()
    assert np.corrcoef(take, np.log(first.scheme.intensity))[0, 1] > 0.8


def test_the_rules_flag_what_a_bank_would_and_never_see_the_truth(small):
    rows = [  # periods, payee, sums, and whether they are flagged
        ([5], 2, [50_000.01], True),  # large
        ([1, 5], 3, [300.00], True),  # round
        ([1, 5], 4, [17_000.10, 17_500.10, 16_900.10], True),  # split
        ([1, 5], 5, [12.34] * 9, True),  # repeated within days
        ([5], 6, [30_000.10], True),  # a new payee
        ([5], 7, [300.10], False),
        ([1], 8, [1.10], False),
        ([5], 8, [30_000.10], False),  # an old payee
    ]

    class Scripted(cn.Economy):
        def payments(self, period):
            due = [
                (to, round(100 * each))
                for when, to, sums, _ in rows
                if period in when
                for each in sums
            ]
            return cn.Payments.of(1, [to for to, _ in due], [cents for _, cents in due])

    scenario = cn.load_scenario(small, {"monitor.kind": "rules"})
    model = type("Model", (cn.CorruptionModel,), {"economy_class": Scripted})
    payments = cn.run(scenario, 1, model=model).payments()
    flagged = payments.query("not illicit").groupby("payee")["flagged"].mean() > 0.5
    assert flagged.to_dict() == {to: expected for _, to, _, expected in rows}
    assert 0.05 < payments.query("illicit")["flagged"].mean() < 0.6


def test_the_rules_false_alarms_fall_on_the_same_ties(small):
    def persistence(kind):
        lawful = run(small, monitor={"kind": kind}).payments().query("not illicit")
        before = lawful.groupby(["payer", "payee"])["flagged"].shift(fill_value=False)
        return lawful["flagged"][before].mean() / lawful["flagged"].mean()

    assert persistence("rules") > 2 > 1.5 > persistence("informed")
    assert persistence("none") == 1
