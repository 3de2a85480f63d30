import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.reading.formats import delimited, workbooks
from tests.reading.samples import HEAD, months, read


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([",82", "1.234", "5"], [0.82, 1234, 5]),
        (["-£52,897.54", "£-3", "\u22124"], [-52897.54, -3, -4]),
        (["1.61E+12", "2,5e-1", "12,34,567.80"], [1.61e12, 0.25, 1234567.8]),
        (["£ - ", "£1.50"], [0, 1.5]),
        (["0.125", "1.250"], [0.125, 1.25]),
        (["1,234,567", "1,234"], [1234567, 1234]),
    ],
)
def test_amounts_as_they_are_published(cells, expected):
    assert read(months(cells)).amount.tolist() == expected


@pytest.mark.parametrize(
    "cell", ["12O.50", "1.2M", "-5 CR", "1,23,4", "--5", "inf", "1e999", "#REF!", "5%", "3²"]
)
def test_a_doubtful_amount_stops_the_run_at_its_cell(cell):
    with pytest.raises(
        cn.InputError, match=r"ledger.csv, row 3, column amount: .* is not a number"
    ):
        read(months(["1.50", cell]))


@pytest.mark.parametrize(
    ("text", "message", "mend", "total"),
    [
        (months(["1,234", "500"]), "`decimal=", {"decimal": "."}, 1734),
        (months(["1.234", "500"]), "`decimal=", {"decimal": "."}, 501.234),
        (
            months(["3,200"] * 11 + ["1,20"]),
            "`decimal=",
            {"decimal": ".", "skip_bad_rows": True},
            35200,
        ),
        (HEAD + "22122023,a,1\n", "`date_format=", {"date_format": "%d%m%Y"}, 1),
        (
            "date,agent,amount,note\n1,a,1.5,\n2,b,32,066.50,\n",
            "row 3.*run on",
            {"skip_bad_rows": True},
            1.5,
        ),
        (
            "date,agent,amount,Currency\n1,a,1,GBP\n2,b,2,JPY\n",
            "GBP and some JPY",
            {"amount": "amount"},
            3,
        ),
        ("year,week,agent,amount\n2020,1,a,1\n", "split over columns", {"date": "week"}, 1),
        (HEAD + "01/02/2020,a,1\n", "two ways", {"date_format": "%d/%m/%Y"}, 1),
        (HEAD + "15-01-20,a,1\n", "%y-%m-%d", {"date_format": "%y-%m-%d"}, 1),
        (
            HEAD + "13/01/2020,a,1\n14/01/2020,a,1\n01/15/2020,a,1\n",
            "row 4.*another order",
            {"date_format": "%d/%m/%Y", "skip_bad_rows": True},
            2,
        ),
        (
            "Invoice date,Due date,agent,amount\n1,2,a,3\n",
            '"Invoice date" or "Due date"',
            {"date": "due date"},
            3,
        ),
        (
            "when,agent,amount\n1,a,3\n",
            '`date`. Its columns are "when", "agent", "amount"',
            {"date": "when"},
            3,
        ),
        (
            "date,Cardholder,Merchant,amount\n1,a,x,3\n2,b,x,3\n",
            "`agent`",
            {"agent": "Cardholder"},
            6,
        ),
        (HEAD + "1,a,9,544.53\n2,a,1\n", "more cells than the header", {"skip_bad_rows": True}, 1),
        (
            HEAD + "2020-01-15,,4\n2020-02-15,a,1\n",
            "row 2, column agent",
            {"skip_bad_rows": True},
            1,
        ),
        (
            HEAD + "2020-01-15,a,4\n,Total UK Ltd,1\n",
            "row 3, column date",
            {"skip_bad_rows": True},
            4,
        ),
    ],
)
def test_doubt_is_named_and_the_named_option_settles_it(text, message, mend, total):
    with pytest.raises(cn.InputError, match=message):
        read(text)
    assert read(text, **mend).total == total


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEAD, "no payments"),
        (months(["$1.00", "€2.00"]), "one currency"),
        ('date,agent,amount,note\n1,a,1,"open\n2,b,1,x\n3,b,1,y\n', "row 2: a quote"),
        ('date,agent,amount,note\r1,a,1,"open\r2,b,1,x\r3,b,1,y\r', "row 2: a quote"),
        ('date,agent,amount,note\n1,a,1,x\n1,a,1,"\n2,b,1,"\n3,b,1,y\n', "row 3: a quote"),
        (HEAD + "1,a,1\namount,agent,date\n2,b,3\n", "row 3 starts a table"),
        (HEAD + "1,a,1\n900000,a,1\n", "limit is 10,000"),
        ("2020-01-05,a,b,362\n2020-01-06,a,b,1\n", "no column looks like"),
    ],
)
def test_an_unusable_file_names_its_cause(text, message):
    with pytest.raises(cn.InputError, match=message):
        read(text)


@pytest.mark.parametrize("year", ["0219", "2091", "2002"])
def test_a_mistyped_year_stops_the_run_or_is_skipped_and_counted(year):
    text = months(range(1, 9)) + f"{year}-03-01,a,70.5\n"
    with pytest.raises(cn.InputError, match="row 10, column date"):
        read(text)
    ledger = read(text, skip_bad_rows=True)
    assert (len(ledger.periods), ledger.reading.skipped_rows, ledger.reading.skipped_amount) == (
        8,
        1,
        70.5,
    )


def test_a_nearer_stray_date_is_pointed_out_and_does_not_set_the_period():
    ledger = read(
        HEAD + "".join(f"2020-03-{day:02},a,1\n" for day in range(2, 22)) + "2021-03-01,a,1\n"
    )
    assert ledger.reading.period == "day"
    assert "row 22" in ledger.reading.notices[0]


@pytest.mark.parametrize(
    ("first", "last", "unit", "count"),
    [
        ("2020-01-31", "2020-06-01", "month", 6),
        ("2020-01-01", "2020-05-31", "week", 22),
        ("2020-03-02", "2020-03-31", "day", 30),
        ("May-10", "15-Jun-10", "month", 2),
        ("2020Q1", "Q3 2020", "quarter", 3),
        ("3", "12", "period", 10),
        ("2005/06", "2010/11", "year", 6),
        ("15 de enero de 2020", "2020-12-01T23:30:00-05:00", "month", 12),
    ],
)
def test_the_default_period(first, last, unit, count):
    ledger = read(f"{HEAD}{first},a,1\n{last},a,2\n")
    assert (ledger.reading.period, len(ledger.periods)) == (unit, count)


def test_the_panel_is_net_and_sums_that_cancel_are_exactly_zero():
    ledger = read("period,payer,payee,amount\n1,a,b,0.1\n1,a,b,0.2\n1,b,c,0.3\n2,c,a,5\n")
    assert ledger.panel().loc["b"].tolist() == [0, 0]
    assert ledger.panel().to_numpy() == pytest.approx(np.array([[-0.3, 5], [0, 0], [0.3, -5]]))
    assert not read(f"{HEAD}1,a,250000.10\n1,a,-250000\n1,a,-0.10\n").panel().any(axis=None)
    assert ledger.panel(gross=True).loc["b", 1] == pytest.approx(0.6)


def test_a_flag_keeps_only_suspicious_rows():
    ledger = read("period,agent,amount,odd\n1,a,1,yes\n2,b,?,no\n2,a,4,TRUE\n3,c,8,\n", flag="odd")
    assert (ledger.total, ledger.people.tolist(), ledger.reading.flagged_only) == (5, ["a"], True)


def test_names_are_tidied_but_never_converted():
    ledger = read(
        HEAD + '1,007,1\n1,7,1\n1,NA,1\n1,Jose\u0301,1\n1,José,1\n1,a\xa0b,1\n1, "a  b",1\n'
    )
    assert ledger.people.tolist() == ["7", "NA", "007", "a b", "José"]


def test_monthly_exports_read_as_one_and_settle_each_others_dates():
    Path("a.csv").write_text(HEAD + "01/02/2020,a,1\n")
    Path("b.tsv").write_text("Amount\tDate\tSupplier\n2\t25/07/2020\tb\n")
    ledger = cn.read_ledger(["a.csv", "b.tsv"])
    assert (ledger.reading.first, ledger.total) == ("2020-02-01", 3)
    with pytest.raises(cn.InputError, match="twice"):
        cn.read_ledger(["a.csv", "./a.csv"])


@pytest.mark.parametrize(
    "text",
    [
        "agent,1,2,3\na,1.5,,3\nb,0,2,-\n",
        "Spend\n\n;Jan;Feb;Mar;Total\na;1,5;;3;4,5\nb;;2;NA;2\nTotal;1,5;2;3;6,5\n",
        "Supplier,Jan,Feb,Mar,Q1\na,1.5,,3,4.5\nb,,2,,2\nAll suppliers,1.5,2,3,6.5\n",
        "Name,Region,2020-01,2020-02,2020-03\na,N,1.5,,3\nb,S,,2\n",
    ],
)
def test_panels_in_their_usual_forms(text):
    assert read(text).panel().to_numpy().tolist() == [[1.5, 0, 3], [0, 2, 0]]


def test_years_are_never_folded_into_one():
    ledger = read("Year,Month,Supplier,Amount\n2022,1,a,1\n2022,Feb,a,2\n2023,1,a,3\n")
    assert (len(ledger.periods), ledger.reading.last) == (13, "2023-01-01")
    for year in (2022, 2023):
        Path(f"{year}.csv").write_text(f"agent,Jan,Feb\na,1,{year}\n")
    with pytest.raises(cn.InputError, match="put the year in the headings"):
        cn.read_ledger(["2022.csv", "2023.csv"])


def test_a_cell_with_line_breaks_is_one_cell():
    assert read('date,agent,amount,address\n1,a,1,"1 High St,\nTown"\n2,b,2,\n').total == 3


def test_merged_names_fill_their_rows_and_other_sheets_are_pointed_out():
    book = openpyxl.Workbook()
    for row in (["period", "agent", "amount"], [1, "a", 1], [2, None, 2]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.create_sheet("About")["A1"] = "cover"
    book.save("l.xlsx")
    ledger = cn.read_ledger("l.xlsx")
    assert ledger.panel().loc["a"].tolist() == [1, 2] and "About" in ledger.reading.notices[0]


@pytest.mark.parametrize(
    "header",
    [
        "Payment Date,Supplier Name,Supplier Postcode,AP Amount (£),VAT Amount",
        "date_of_payment,VendorName,Vendor ID,Amount (inc VAT),VAT Registration",
        "Fecha,Proveedor,Concepto,Importe,IVA",
        "Posting date,Merchant,Entity,Gross,Ref",
    ],
)
def test_usual_column_names_are_found(header):
    assert read(f"{header}\n2020-01-15,a,b,5,1\n").payments().iloc[0, 1:].tolist() == ["a", 5]


def test_a_bad_cell_of_a_panel_is_named_or_its_row_skipped():
    text = "agent,1,2\na,1,2\nb,5,x\n"
    with pytest.raises(cn.InputError, match='row 3, column 2: "x"'):
        read(text)
    ledger = read(text, skip_bad_rows=True)
    assert (ledger.people.tolist(), ledger.reading.skipped_amount) == (["a"], 5)


def test_typed_cells_are_never_in_doubt():
    table = pd.DataFrame(
        {
            "date": pd.to_datetime(["2020-01-02", "2020-07-03"]),
            "agent": [7.0, 8.0],
            "amount": [1.234, 2.5],
        }
    )
    table.to_excel("l.xlsx", index=False, startrow=2, startcol=1)
    table.to_parquet("l.parquet")
    for source in ("l.xlsx", "l.parquet", table):
        found = cn.read_ledger(source).payments()
        assert found.astype(str).to_numpy().tolist() == [
            ["2020-01", "7", "1.234"],
            ["2020-07", "8", "2.5"],
        ]


def test_a_ledgers_own_tables_read_back():
    ledger = read(months([1, 2, 3, 4, 5, 6]))
    assert cn.read_ledger(ledger.payments()).panel().equals(ledger.panel())
    assert cn.read_ledger(ledger.panel()).amount.tolist() == ledger.amount.tolist()


def test_a_workbook_with_two_ledgers_asks_which():
    with pd.ExcelWriter("l.xlsx") as book:
        pd.DataFrame({"about": ["cover"]}).to_excel(book, sheet_name="Notes")
        for name, amount in (("Jan", 1), ("Feb", 2)):
            pd.DataFrame({"period": [amount], "agent": "a", "amount": amount}).to_excel(
                book, sheet_name=name
            )
    with pytest.raises(cn.InputError, match=r"Jan, Feb\. Name each one to read with `sheets`"):
        cn.read_ledger("l.xlsx")
    assert cn.read_ledger("l.xlsx", sheets=["Jan", "Feb"]).total == 3


def test_input_past_a_limit_is_refused(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "date", 1
    book.save("far.xlsx")
    with pytest.raises(cn.InputError, match="farthest value"):
        cn.read_ledger("far.xlsx")
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile("packed.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 2000)
    with pytest.raises(cn.InputError, match="bytes unpacked"):
        cn.read_ledger("packed.xlsx")
    monkeypatch.setattr(delimited, "MAX_ROWS", 3)
    with pytest.raises(cn.InputError, match="rows, and the limit is 3"):
        read(months(range(5)))


@pytest.mark.parametrize("name", ["l.xlsx", "l.parquet", "l.xls", "l.ods", "l.csv"])
def test_a_file_of_the_wrong_kind_is_refused(name):
    Path(name).write_bytes(np.random.default_rng(0).bytes(3000))
    with pytest.raises(cn.InputError, match=name):
        cn.read_ledger(name)
