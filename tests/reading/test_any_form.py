"""A ledger written in any ordinary form reads back the same, or asks and then does."""

import csv
import datetime
import io
import re
from itertools import batched
from pathlib import Path

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import corrnet_abm as cn

FIRMS = ["Total", "Total Gas & Power", "All Star Cleaning", "Total Fitness", "Limpieza Total"]
NAMES = [
    "007",
    "7",
    "NA",
    "Conceição",
    "Smith, Jones",
    "=1+1",
    "<b>Acme</b>",
    'The "A" Team',
    "a;b",
    *FIRMS,
]
DATE_FORMS = [
    "%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%d-%b-%y", "%b %d, %Y", "%Y%m%d",
    "%Y/%m/%d 13:05", "%d %B %Y", "serial", "unix",
]  # fmt: skip
SIGNS = ["-{}", "({})", "{}-", "{} CR", "two columns", ("S", "H"), ("DBIT", "CRDT"), ("Out", "In")]


def spell_date(day, form):
    if form == "serial":
        return str((day - datetime.date(1899, 12, 30)).days)
    if form == "unix":
        return str((day - datetime.date(1970, 1, 1)).days * 86_400 + 46_861)
    return day.strftime(form)


def spell_amount(cents, marks, currency, sign):
    """The cells of an amount: one, or two where another column gives its side."""
    digits = f"{abs(cents) / 100:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
    size = currency.format(digits)
    if sign == "two columns":
        return ["", size] if cents < 0 else [size, ""]
    if isinstance(sign, tuple):
        return [size, sign[cents < 0]]
    return [(sign if cents < 0 else "{}").format(size), ""]


def table(payments, form, money, extras):
    pad, sign = " " * ("padding" in extras), money[2]
    sums = (*money[:2], "-{}" if isinstance(sign, tuple) else sign)
    rows = [
        ["Date ", " Payee", *(["Debit", "Credit"] if sign == "two columns" else ["amount", "K"])]
    ]
    for group in batched(payments, 3):
        for day, payee, cents in group:
            rows.append([spell_date(day, form), pad + payee, *spell_amount(cents, *money)])
        subtotal = spell_amount(sum(cents for *_, cents in group), *sums)
        if "subtotals" in extras:
            rows.append(["", "Subtotal", *subtotal])
        elif "dated subtotals" in extras and not isinstance(sign, tuple):
            rows.append([spell_date(day, form), f"{day:%B} total", *subtotal])
    total = spell_amount(sum(cents for *_, cents in payments), *sums)
    rows += [["Total", "", *total]] * ("total" in extras)
    return rows + [["", "", *total]] * ("bare total" in extras and any(total[0].strip("0")))


@settings(max_examples=200)
@given(
    st.lists(
        st.tuples(
            st.dates(datetime.date(2020, 1, 1), datetime.date(2020, 12, 31)),
            st.sampled_from(NAMES),
            st.integers(-(10**9), 10**9).filter(bool),
        ),
        min_size=1,
        max_size=12,
    ).filter(lambda payments: any(cents > 0 for *_, cents in payments)),
    st.sampled_from(DATE_FORMS),
    st.tuples(
        st.sampled_from([("", "."), (",", "."), (".", ","), ("\xa0", ","), ("", ","), ("'", ".")]),
        st.sampled_from(["{}", "£{}", "{} €", "R$ {}", "USD {}"]),
        st.sampled_from(SIGNS),
    ),
    st.tuples(
        st.sampled_from(",;\t|"),
        st.sampled_from(["\n", "\r\n", "\r"]),
        st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ),
    st.sets(
        st.sampled_from(
            [
                "title",
                "blank",
                "total",
                "bare total",
                "subtotals",
                "dated subtotals",
                "ragged",
                "padding",
                "note",
            ]
        )
    ),
    st.permutations(range(4)),
)
def test_any_ordinary_form_reads_back_the_same_or_asks(
    payments, form, money, dialect, extras, order
):
    rows = [[row[at] for at in order] for row in table(payments, form, money, extras)]
    if "ragged" in extras:
        rows[0].append("Remark")
        rows[1].append("late")
    rows[2:2] = [[], ["", "", "", ""]] * ("blank" in extras)
    rows[:0] = [["Payments, 2020"], []] * ("title" in extras)
    rows += [["Source: the office"]] * ("note" in extras)
    text = io.StringIO()
    csv.writer(text, delimiter=dialect[0], lineterminator=dialect[1]).writerows(rows)
    Path("ledger.csv").write_bytes(text.getvalue().encode(dialect[2]))
    options, ledger = {"period": "day", "totals": []}, None
    while ledger is None:
        try:
            ledger = cn.read_ledger("ledger.csv", **options)
        except cn.InputError as error:
            if asked := re.search('`totals="([^"]*)=no"`', str(error)):
                assert asked[1] in {"Total", "Total Fitness", "Limpieza Total"}
                assert f"{asked[1]}=no" not in options["totals"]
                options["totals"].append(f"{asked[1]}=no")
            else:
                assert "`date_format=" in str(error) and "date_format" not in options
                assert all(day.day <= 12 for day, *_ in payments)
                options["date_format"] = form
    expected = [[pd.Period(day, "D"), payee, cents / 100] for day, payee, cents in payments]
    assert ledger.payments().to_numpy().tolist() == expected
    assert ledger.date.tolist() == [day for day, *_ in payments]
