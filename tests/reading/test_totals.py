import csv
import re

import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn
from tests.reading.samples import HEAD, HERE, read

TRAPS = list(csv.DictReader((HERE / "traps.csv").read_text().splitlines()))
ANSWERS = {"pivot-groups.csv": "North=yes", "last-column-total.csv": "Apr total=no"}


@pytest.mark.parametrize("trap", [trap for trap in TRAPS if trap["total"]], ids=lambda t: t["file"])
def test_each_trap_gives_its_total_or_an_allowed_question(trap):
    path, answer = HERE / "traps" / trap["file"], ANSWERS.get(trap["file"], ())
    if answer:
        assert trap["may_refuse"] == "yes"
        with pytest.raises(cn.InputError, match=f'`totals="{answer}"`'):
            cn.read_ledger(path)
    assert cn.read_ledger(path, totals=answer).total == float(trap["total"])


def dated(rows):
    return HEAD + "".join(f"2020-01-15,{row}\n" for row in rows.split(";"))


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (dated("a,500;b,500;Total Fitness,1000;a,70"), 2070),
        (dated("a,500;b,300;Total,20;a,70;Total,31"), 921),
        (dated("a,100;b,50;c,50"), 200),
        (dated("a,10;b,20;Total,30;c,40;d,70;Total,110;Grand total,140"), 140),
        (dated("Ann,10;Ann,20;Ann Total,30;Bo,40;Bo,70;Bo Total,110"), 140),
        (dated("Subtotal North,30;a,10;b,20;Subtotal South,110;c,40;d,70"), 140),
        (dated("a,10;b,20;c,40;d,70") + ",North total,30\n,South total,110\n", 140),
        (dated("a,10;b,20;Total Gas & Power,30") + ",Total,60\n", 60),
        ("date,payer,payee,amount\n1,a,b,1\n1,a,b,1\n2,a,Total,2\n", 4),
        ("date,payer,payee,amount\n1,a,b,1\n1,a,c,2\n1,a,January total,3\n", 3),
        ("date,agent,amount,text\n1,a,10,x\n1,b,20,y\n1,,30,Total for week\n", 30),
        ("name,Jan,Feb\nAnn,10,30\nBob,20,40\nTotal Gas & Power,30,70\n", 200),
        ("name,Jan,Feb\nAnn,100,100\nBob,50,50\nCy,50,50\n", 400),
        ("name,Jan,Feb\nTotal,30,70\nAnn,10,30\nBob,20,40\n", 100),
        ("name,1,2\nSoma,1,2\nb,50,60\nTotal 2020,51,62\n", 113),
        ("Firm,2021,2022\nTarget,10,30\nBob,20,40\nTotal,30,70\n", 100),
        (",Jan,Feb\nAnn,10,30\nBob,20,40\n,30,70\n", 100),
        ("name,Nov 2022,Dec 2022,2022,Jan 2023,2023,YTD\na,10,20,30,50,50,80\n", 80),
        ("name,Q1,Q2,H1,Q3,Q4,H2,FY23\na,10,20,30,50,70,120,150\n", 150),
        ("Jan,Feb,name\n10,30,Ann\n20,40,Bob\n30,70,Total\n", 100),
        ("name,2010/11,2011/12,2012/13\na,10,20,30\n", 60),
        ("name,W1,W2,Jan,W3,W4,Feb,\na,10,20,30,40,50,90,120\n", 120),
        ("name,2020-01-01,Feb 2020,Mar 2020\na,10,20,30\n", 60),
        ("name,1,2,3,Q1 2020\na,10,20,30,60\n", 60),
        ("name,Supplier ID,Town,Jan,Feb,Mar\na,1234,Leeds,10,20,30\n", 60),
    ],
)
def test_totals_go_and_agents_stay(text, total):
    assert read(text).total == total


@pytest.mark.parametrize(
    ("text", "label", "without", "kept"),
    [
        (dated("a,10;b,20;Total,30"), "Total", 30, 60),
        (dated("a,10;b,20;January total,99"), "January total", 30, 129),
        (dated("Opening balance,99;a,10;b,20"), "Opening balance", 30, 129),
        (dated("a,10;b,20;c,40;Total North,70"), "Total North", 70, 140),
        (dated("N,30;a,10;b,20;S,90;c,40;d,50;E,7;e,3;f,4"), "N", 127, 254),
        ("date,agent,amount,text\n1,a,10,x\n1,a,20,y\n1,a,30,Subtotal\n", "Subtotal", 30, 60),
        ("name,Jan,Feb\nAnn,10,30\nBob,20,40\nTotal,300,700\n", "Total", 100, 1100),
        ("name,Jan,Feb\nAnn,10,30\nBob,20,40\nTotal North,30,70\n", "Total North", 100, 200),
        ("name,1,2\na,10,30\nb,20,40\nNorth,30,70\nc,5,2\nd,7,7\nSouth,12,9\n", "North", 121, 242),
        ("name,1,2\nN,30,70\na,10,30\nb,20,40\nS,5,2\nc,5,2\n", "N", 107, 214),
        ("name,1,2\na,10,30\nb,20,40\nCombined,30,70\n", "Combined", 100, 200),
        (dated("Ann,100;Bo,70;Ann,50;Ann Total,150"), "Ann Total", 220, 370),
        ("name,Opening,1,2,3\na,9,1,2,3\n", "Opening", 6, 15),
        ("name,Jan,Febuary,Mar,Apr\na,1,2,3,4\n", "Febuary", 8, 10),
        ("name,2022,Jan 2023,Feb 2023\na,900,20,30\n", "2022", 50, 950),
    ],
)
def test_doubt_is_named_and_settled_either_way(text, label, without, kept):
    with pytest.raises(cn.InputError, match=re.escape(f'`totals="{label}=yes"`')):
        read(text)
    assert read(text, totals=f"{label}=yes").total == without
    assert read(text, totals=[f"{label}=no"]).total == kept


def test_a_lists_quarters_are_not_counted_beside_their_months():
    text = HEAD + "2020-01,a,15\n2020-02,a,5\n2020Q1,a,20\n"
    with pytest.raises(cn.InputError, match="a quarter among shorter"):
        read(text)
    assert read(text, skip_bad_rows=True).panel().to_numpy().tolist() == [[15, 5]]
    with pytest.raises(cn.InputError, match="Q1=yes"):
        read(dated("a,15;b,5;Q1,20;a,7;b,9;Q2,16"))


def test_groups_within_groups_are_never_counted_twice():
    rows = "N,37,81;Leeds,30,70;a,10,30;b,20,40;York,7,11;c,3,5;d,4,6;S,9,8;Bath,9,8;e,7,5;f,2,3"
    text = "Row Labels,Jan,Feb\n" + rows.replace(";", "\n") + "\nGrand Total,46,89\n"
    with pytest.raises(cn.InputError, match="Leeds=yes"):
        read(text, totals="N=yes")
    assert read(text, totals=["N=yes", "Leeds=yes"]).people.tolist() == list("abcdef")


@pytest.mark.parametrize(("answer", "message"), [("Q9=yes", "labels nothing"), ("a", "NAME=yes")])
def test_a_mistyped_answer_is_refused(answer, message):
    with pytest.raises(cn.InputError, match=message):
        read(dated("a,1"), totals=answer)


def test_an_unreadable_amount_is_named_before_the_total_that_it_spoils():
    for text in (dated("a,10;b,2O") + "Total,,30\n", "name,1,2\na,4,6\nb,2O,0\nTotal,24,6\n"):
        with pytest.raises(cn.InputError, match="2O"):
            read(text)
        assert read(text, skip_bad_rows=True).total == 10


def test_round_sums_that_add_up_by_chance_stop_nothing():
    rng = np.random.default_rng(0)
    names = ["Total", "Total Fitness", "All Star", *"abcdefghi"]
    for _ in range(25):
        amounts = rng.choice([50, 100, 150, 200, 500], 120)
        payments = pd.DataFrame({"period": 1, "agent": rng.choice(names, 120), "amount": amounts})
        panel = pd.DataFrame(amounts.reshape(10, 12).T, names).drop("Total")
        assert cn.read_ledger(payments).total == amounts.sum()
        assert cn.read_ledger(panel).total == panel.sum().sum()


def test_a_panel_may_have_ten_thousand_periods_and_no_more():
    def panel(periods):
        return f"agent,{','.join(map(str, range(1, periods + 1)))}\na{',1' * periods}\n"

    assert read(panel(10_000)).total == 10_000
    with pytest.raises(cn.InputError, match="10,001 periods"):
        read(panel(10_001))


def test_a_firm_called_total_stays_when_the_subtotals_of_that_name_go():
    months = "Total,11;a,23;Total,34;b,57;Total,19;Total,76;a,41;b,62;Total,103"
    assert read(dated(months), totals="Total=yes").total == 34 + 76 + 103
    with pytest.raises(cn.InputError, match=r"row 6.* is the sum of others, but at .*row 3"):
        read(dated("a,23;Total,11;b,57;c,19;Total,110"), totals="Total=yes")


def test_the_invoices_and_credits_of_a_sage_export_are_told_apart():
    text = "date,supplier,type,amount\n1,a,PI,100\n2,a,PC,30\n2,b,PI,5\n"
    assert read(text).total == 75


def test_the_states_pi_and_sc_are_no_directions():
    assert read("date,supplier,UF,amount\n1,a,PI,100\n2,b,SC,30\n3,c,PI,5\n").total == 135
