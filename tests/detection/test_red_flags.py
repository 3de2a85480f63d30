"""The audit tests find what they name, and leave ordinary dealings alone."""

import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn

START = pd.Timestamp("2021-01-01")


def paid(name, days, amounts):
    dates = START + pd.to_timedelta(np.asarray(days), "D")
    return pd.DataFrame({"date": dates, "agent": name, "amount": amounts})


def background():
    rng = np.random.default_rng(0)
    names = np.char.add("s", rng.integers(200, size=2000).astype(str))
    return paid(names, rng.integers(365, size=2000), rng.lognormal(8, 1, 2000).round(2))


def flags(*parts, change=lambda table: table):
    table = pd.concat([background(), *parts], ignore_index=True)
    return cn.detect(cn.read_ledger(change(table)), "red_flags")


OFFENDERS = {
    "paid twice": paid("X", [5, 8, 100, 100, 200], [812.34, 812.34, 4100.5, 4100.5, 77.7]),
    "split": paid("X", [20, 21, 21, 23, 24], [3310.1, 3295.4, 3342.9, 3288.8, 3301.3]),
    "under a limit": paid(
        "X", [9, 50, 130, 175, 290, 333], [4990.5, 4950, 4875.2, 4999, 4910, 4966]
    ),
    "new payee": paid("X", [200, 230, 255, 280, 310, 340], 1500.25 * 2.0 ** np.arange(6)),
    "round sums": paid("X", np.arange(7) * 47, [1200, 8000, 300, 15000, 4500, 700, 22000]),
}


@pytest.mark.parametrize("test", OFFENDERS)
def test_an_offender_comes_first_for_the_right_reason(test):
    found = flags(OFFENDERS[test])
    assert found.ranking.loc[0, ["agent", "test"]].tolist() == ["X", test]
    assert min(min(found.flags.of("X")["payments"])) >= len(background())


def test_a_finding_has_its_sentence_money_and_payments():
    found = flags(paid("X", [5, 100, 100], 812.34))
    [finding] = found.flags.of("X").itertuples()
    assert (
        finding.why
        == "812.34 was paid twice on 2021-04-11. Other dates of the same sum: 2021-01-06."
    )
    assert (finding.at_stake, sorted(finding.payments)) == (812.34, [2001, 2002])


def test_rent_wages_and_bulk_suppliers_stay_below_a_modest_offender():
    rng, months = np.random.default_rng(1), (np.arange(12) * 30.4).astype(int)
    ranks = flags(
        paid("rent", months, 5000),
        paid("two flats", months.repeat(2), 1234.5),
        paid("wage", np.arange(52) * 7, 612.4),
        paid("salary", months, rng.normal(4850, 20, 12).round(2)),
        paid("bulk", rng.integers(365, size=600), rng.normal(3000, 200, 600).round(2)),
        paid("X", [5, 8, 90], [812.34, 812.34, 90.1]),
    ).ranking.set_index("agent")["rank"]
    assert ranks["X"] < ranks[["rent", "two flats", "wage", "salary", "bulk"]].fillna(999).min()


@pytest.mark.parametrize("amounts", [[812.34, -812.34, 812.34], [812.34, 812.34, -812.34]])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_reversed_payment_is_no_duplicate(amounts, sign):
    def signed(table):
        return table.assign(amount=sign * table["amount"])

    assert flags(paid("X", [5, 6, 7], amounts), change=signed).flags.of("X").empty
    assert len(flags(paid("X", [5, 6, 7, 8], [*amounts, 812.34]), change=signed).flags.of("X")) == 1


def test_a_sum_that_is_paid_back_is_no_duplicate():
    rows = [
        ("2021-01-01", "a", "b", 81.5),
        ("2021-01-03", "a", "b", 81.5),
        ("2021-01-02", "b", "a", 81.5),
    ]
    table = pd.DataFrame(rows, columns=["date", "payer", "payee", "amount"])
    found = [len(cn.detect(cn.read_ledger(table[:n]), "red_flags").ranked) for n in (2, 3)]
    assert found == [1, 0]


@pytest.mark.parametrize(("form", "when"), [("%Y-%m", "in 2021-01"), ("%m", "in period 1")])
def test_without_days_a_repeat_is_one_within_a_period(form, when):
    def coarse(table):
        dates = table["date"].dt.strftime(form)
        return table.assign(date=dates if "Y" in form else dates.astype(int))

    found = flags(paid("X", [2, 25], 812.34), paid("rent", [30, 31, 60], 99.5), change=coarse)
    assert found.flags.of("X")["why"].item().startswith(f"812.34 was paid twice {when}.")
    assert found.flags.of("rent").empty


def test_a_panel_has_no_payments_to_test():
    with pytest.raises(cn.InputError, match="single payments"):
        cn.detect(cn.read_ledger(cn.paper_example()), "red_flags")
