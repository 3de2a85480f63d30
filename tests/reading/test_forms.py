"""Kinds of file, headings, dates and encodings."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import corrnet_abm as cn
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY
from corrnet_abm.reading.cases import read_cases
from corrnet_abm.reading.sources import Upload
from tests.reading.samples import HEAD, HERE, months, read, saved


def days(ledger):
    return ledger.date.astype(str).tolist()


@pytest.mark.parametrize("name", ["paid.xls", "paid.ods"])
def test_older_and_open_workbooks(name):
    ledger = cn.read_ledger(Upload(name, (HERE / "workbooks" / name).read_bytes()))
    assert (days(ledger), ledger.people.tolist()) == (["2020-01-02", "2020-07-03"], ["007", "José"])
    assert ledger.source_rows([0]).to_numpy().tolist() == [
        [f"{name} [Paid]", 2, "2020-01-02", "007", "1.234"]
    ]


def test_a_spreadsheets_errors_are_no_blanks_and_no_names():
    with pytest.raises(cn.InputError, match='row 2, column Feb: "#REF!"'):
        cn.read_ledger(HERE / "traps/error-cell.xlsx")
    with pytest.raises(cn.InputError, match='"#N/A" is not a name'):
        read(HEAD + "1,#N/A,5\n")


@pytest.mark.parametrize("kind", ["xlsx", "parquet", "xls", "ods"])
def test_damage_anywhere_gives_no_traceback(kind):
    table = pd.DataFrame({"period": [1, 2], "agent": ["a", "b"], "amount": [1.5, 2]})
    table.to_excel("paid.xlsx")
    table.to_parquet("paid.parquet")
    whole = (Path() if kind in ("xlsx", "parquet") else HERE / "workbooks") / f"paid.{kind}"
    data, refused = whole.read_bytes(), 0
    for at in range(0, len(data), len(data) // 40):
        try:
            cn.read_ledger(Upload(whole.name, data[:at] + b"\xfe" * 9 + data[at + 9 :]))
        except cn.InputError:
            refused += 1
    assert refused


def test_a_frames_unused_columns_may_hold_anything():
    table = pd.DataFrame({"period": [1, 2], "agent": [7, "b"], "amount": [1.125, "2"]})
    ledger = cn.read_ledger(table.assign(note=[1, "x"], more=[[1], [2]], any=[object, None]))
    assert (ledger.people.tolist(), ledger.total) == (["7", "b"], 3.125)
    assert ledger.source_rows([1]).loc[1, "note":].tolist() == ["x", "[2]", ""]


def test_columns_with_one_name_are_picked_by_position():
    text = (
        "Timestamp,From Bank,Account,To Bank,Account,Amount Received,Amount Paid,Is Laundering\n"
        "2022/09/01 00:20,010,8000EBD30,3,8000F5340,3697.34,3697.34,0\n"
        "2022/09/02 00:20,3,8000F4580,5,8000F5340,5,5,1\n"
    )
    with pytest.raises(cn.InputError, match='columns 3 and 5 are both called "Account"'):
        read(text)
    ledger = read(text, payer=3, payee="5")
    assert ledger.payments().iloc[0, 1:].tolist() == ["8000EBD30", "8000F5340", 3697.34]
    assert ledger.reading.columns["payee"] == "5: Account"
    with pytest.raises(cn.InputError, match="looks like a payment"):
        read("2020-01-15,a,5\n2020-01-16,b,6\n", date=1, agent=2, amount=3)


@pytest.mark.parametrize(
    "header", ["1. Date,2. Vendor,3. Value", "Date (D),Supplier [required],Total(N)"]
)
def test_numbers_and_suffixes_of_headings_do_not_count(header):
    assert read(f"{header}\n2020-01-15,a,5\n").total == 5


def test_money_has_no_third_decimal():
    assert read(months(["1.234 €", "12 €"])).total == 1246
    assert read('date,agent,Amount (£)\n1,a,"72,846"\n').total == 72_846
    with pytest.raises(cn.InputError, match="`decimal="):
        read(months(["$1.234"]))


@pytest.mark.parametrize("time", ["1610600000", "1610600000.25", "1610600000123"])
def test_unix_times(time):
    assert days(read(f"{HEAD}{time},a,1\n")) == ["2021-01-14"]


def test_a_date_with_its_hour_is_no_unix_time():
    with pytest.raises(cn.InputError, match="`date_format="):
        read(HEAD + "2020011413,a,1\n")
    assert days(read(HEAD + "2020011413,a,1\n", date_format="%Y%m%d%H")) == ["2020-01-14"]


def test_a_date_format_is_obeyed_exactly():
    assert days(read(HEAD + "2020-01-02 10:30,a,1\n", date_format="%Y-%d-%m")) == ["2020-02-01"]
    with pytest.raises(cn.InputError, match='"2020-01-13" is not a date'):
        read(HEAD + "2020-01-13,a,1\n", date_format="%Y-%d-%m")
    for bad in ("%d/%M/%Y", "%d/%m", "%d/%m/%Y %m", "dd/mm/yyyy", "%d/%m/%Q"):
        with pytest.raises(cn.InputError, match="the year and the month"):
            read(HEAD + "13/02/2020,a,1\n", date_format=bad)


def test_a_date_format_leaves_true_dates_alone():
    table = pd.DataFrame(
        {"date": [datetime.date(2020, 1, 2), "2020-04-03"], "agent": "a", "amount": 1}
    )
    table.to_excel("l.xlsx", index=False)
    for source in (table, "l.xlsx"):
        assert days(cn.read_ledger(source, date_format="%Y-%d-%m")) == ["2020-01-02", "2020-03-04"]


def test_only_true_days_are_dates():
    assert days(read(HEAD + "May-10,a,1\n15-Jun-10,a,1\n")) == ["NaT", "2010-06-15"]
    assert read(HEAD + "May-10,a,1\n").date is read(HEAD + "3,a,1\n").date is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("title", ["", "# São Paulo\n", "€ report\n", "“Report”\n"])
def test_a_files_first_character_does_not_decide_its_encoding(title, encoding):
    text = title + HEAD + "2020-01-15,Peña,€5.00\n" * 9
    assert cn.read_ledger(Upload("l.csv", text.encode(encoding))).people.tolist() == ["Peña"]


def test_encodings():
    assert read(HEAD + "2020-01-15,Peña,€5.00\n" * 9).people.tolist() == ["Peña"]
    upload = Upload("l.csv", f"{HEAD}1,Łódź,1\n".encode("cp1250"))
    assert cn.read_ledger(upload, encoding="cp1250").people.tolist() == ["Łódź"]
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(cn.InputError, match=encoding):
            cn.read_ledger(upload, encoding=encoding)


def test_source_rows_lead_back_to_the_files():
    one = saved("Title\n\ndate,agent,amount,Invoice\n1,a,1,007\n\n2,b,2,008\nTotal,,3,\n", "1.csv")
    ledger = cn.read_ledger([one, saved("row,date,agent,amount\nx,3,c,4.50\n", "2.csv")])
    rows = ledger.source_rows([2, 1])
    assert rows.index.tolist() == [2, 1]
    assert rows[["file", "row", "amount", "Invoice", "row-2"]].to_numpy().tolist() == [
        ["2.csv", 2, "4.50", "", "x"],
        ["1.csv", 6, "2", "008", ""],
    ]
    assert ledger.source_rows([]).empty
    assert read("agent,1,2\na,,5\nb,6,\n").source_rows([0, 1])["agent"].tolist() == ["b", "a"]


def test_a_simulated_ledger_has_no_source(finished):
    assert finished.ledger().source_rows([0, 3]).shape == (2, 0)


def test_days_without_payments_may_have_equal_files():
    files = [saved(HEAD, "1.csv"), saved(HEAD, "2.csv"), saved(HEAD + "1,a,5\n", "3.csv")]
    assert cn.read_ledger(files).total == 5


def test_a_runs_files_keep_their_numbered_periods_and_their_dates():
    dates = np.array(["2000-02-03", "2200-04-05"], "datetime64[D]")
    table = pa.table(
        {"period": [2, 4], "date": dates, "payer": [1, 2], "payee": [2, 3], "amount": [1.0, 2]}
    )
    pq.write_table(table.replace_schema_metadata({RUN_PERIODS_KEY: "6"}), "ledger.parquet")
    table.to_pandas().assign(illicit=True, flagged=False, scandal=0).to_parquet("payments.parquet")
    for name, periods in (("ledger.parquet", 6), ("payments.parquet", 4)):
        ledger = cn.read_ledger(name)
        assert ledger.periods.tolist() == list(range(1, periods + 1))
        assert (ledger.period.tolist(), ledger.date.tolist()) == ([1, 3], dates.tolist())


def test_cases_open_on_a_scale_of_time():
    def opened(*dates):
        rows = "".join(f"{at},a,{date}\n" for at, date in enumerate(dates))
        return read_cases(saved("case,person,date\n" + rows))["opened"].diff().tolist()[1:]

    assert opened("2020-01-01", "2020-01-31", "2021-01-31") == [30, 366]
    assert opened(1990, 1991, 2001, "") == pytest.approx([1, 10, np.nan], nan_ok=True)


@pytest.mark.parametrize("word", ["NA", "n/a", "NaN"])
def test_people_of_unknown_scandals_are_not_made_into_one(word):
    cases = pd.DataFrame({"scandal": ["a", "a", word, word], "person": list("wxyz")})
    with pytest.raises(cn.InputError, match=f"{word}.* is not a scandal"):
        cn.read_network(cases)


def test_named_amounts_in_several_currencies_are_not_added_in_silence():
    table = pd.DataFrame({"date": [1, 2], "agent": "a", "paid": 1, "currency": ["GBP", "JPY"]})
    assert "GBP and some JPY" in cn.read_ledger(table, amount="paid").reading.notices[0]
