"""An audit and its case files, from a user's file to the page."""

import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.report.saving import page_of

NAME = "<b>Café</b> & Sons"
LINES = [
    "Paid on,From,To,Amount,Invoice",
    f"2021-01-04,Works,{NAME},812.34,A-1",
    "2021-02-01,Works,Baker,50.10,B-1",
    f"2021-06-09,Works,{NAME},812.34,=A-3",
    f"2021-06-07,Works,{NAME},812.34,A-2",
    f"2021-06-20,{NAME},Baker,12.00,C-1",
    f"2021-06-21,Works,{NAME},-100.00,A-4",
    "2021-06-22,Works,Idle,7.00,D-1",
]


def read(lines=LINES, **options):
    Path("paid.csv").write_text("\n".join(lines), encoding="utf-8")
    return cn.read_ledger("paid.csv", date=1, payer=2, payee=3, **options)


def test_a_case_file_has_reasons_sums_and_the_rows_of_the_file():
    case = cn.explain(read(), "<B>CAFÉ</B>&SONS")
    assert case.payments()[["date", "flags", "file", "row", "Invoice"]].to_numpy().tolist() == [
        ["2021-01-04", "", "paid.csv", 2, "A-1"],
        ["2021-06-07", "paid twice", "paid.csv", 5, "A-2"],
        ["2021-06-09", "paid twice", "paid.csv", 4, "=A-3"],
        ["2021-06-20", "", "paid.csv", 6, "C-1"],
        ["2021-06-21", "", "paid.csv", 7, "A-4"],
    ]
    assert case.payments(2)["row"].tolist() == [5, 4]
    assert case.reasons["method"].tolist() == ["red_flags", "broker", "information"]
    assert case.counterparties().to_numpy().tolist() == [
        ["Works", 4, 2337.02, 0],
        ["Baker", 1, 0, 12],
    ]
    assert case.timeline()["received"].tolist() == [812.34, 1524.68]


@pytest.mark.parametrize(("typed", "nearest"), [("Bakr", "Baker"), ("sons", NAME)])
def test_an_unknown_name_suggests_the_nearest(typed, nearest):
    with pytest.raises(cn.InputError, match=f'nearest: "{nearest}"'):
        cn.explain(read(), typed)


def test_a_method_that_cannot_speak_says_why_and_gets_no_credit():
    audit = cn.audit(cn.read_ledger(cn.paper_example()))
    assert list(audit.detections) == ["information"]
    assert "single payments" in audit.verdict() and "one side only" in audit.verdict()
    footer = page_of(audit).html().partition("<footer>")[2]
    assert "arXiv" in footer and "broker" not in footer and "red_flags" not in footer
    assert "arXiv" not in page_of(cn.detect(read(), "volume")).html()
    assert len(cn.explain(audit, 30).payments()) == np.count_nonzero(audit.ledger.panel().loc["30"])


@pytest.mark.parametrize("method", [None, "case", "red_flags", "volume", "information"])
def test_pages_keep_names_as_text_and_define_their_columns(method):
    ledger = read([*LINES, "soon,Works,Baker,1000.50,E-1"], skip_bad_rows=True)
    makers = {None: cn.audit, "case": lambda ledger: cn.explain(ledger, NAME)}
    page = page_of(makers.get(method, lambda ledger: cn.detect(ledger, method))(ledger)).html()
    assert html.escape(NAME) in page and "<b>" not in page
    assert "total 2,406.12, without 1 skipped row whose readable amounts come to 1,000.50" in page
    columns, defined = (set(re.findall(rf"<{tag}\b[^>]*>(.*?)<", page)) for tag in ("th", "dt"))
    assert columns - defined <= {"Invoice", "note"}


def test_equal_scores_share_a_rank_and_the_silent_have_none():
    table = pd.DataFrame({"period": 1, "agent": [*"abbcde"], "amount": [5, 0.1, 0.2, 0.3, 0.1, 0]})
    detection = cn.detect(cn.read_ledger(table), "volume")
    assert detection.ranking["rank"].tolist() == [1, 2, 2, 4, pd.NA]
    assert "Not ranked: 1 " in page_of(detection).verdict


def test_the_report_on_a_published_file_shows_an_instalment_paid_twice(data):
    page = page_of(cn.audit(cn.read_ledger(data / "ledgers/uk-defra-2010.csv"))).html()
    assert (
        "2,473,717.30 was paid twice on 2010-11-22. Other dates of the same sum: 2010-08-06, "
        "2010-08-20, 2010-09-29."
    ) in page
    assert all(f">{cell}<" in page for cell in (2098, 2099, 8000539, 8000497))
