import csv
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.reading.aliases import write_aliases
from tests.reading.samples import read, saved


def paid(names, **options):
    return cn.read_ledger(pd.DataFrame({"period": 1, "agent": names, "amount": 1.0}), **options)


def known(text, agents, **options):
    marks = cn.read_known(saved(text), agents, **options)
    return marks.index[marks].tolist()


def test_spellings_go_under_the_commonest_in_any_order():
    for names in set(permutations(["C E F A S", "Cefas", "Cefas", "CEFAS"])):
        assert paid(names).people.tolist() == ["Cefas"]
    assert paid(["Straße 1", "STRASSE 1"]).people.equals(paid(["STRASSE 1", "Straße 1"]).people)
    assert len(paid(["Straße 1", "STRASSE 1"]).people) == 1


def test_codes_stay_exact():
    codes = ["aB3x", "Ab3X", "ab3x", "007", "7", "1 23", "12 3", "123", "1 2 3", "aBcD", "abCd"]
    assert sorted(paid(codes).people) == sorted(codes)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("007\nb\n", ["007", "b"]),
        ("suspects\n007\nb\n", ["007", "b"]),
        ("Audit, 2020\n\nKnown ids\n007\nB\n", ["007", "b"]),
        ("nodeid,isFraud\n007,1\nb,1\nc,0\n", ["007", "b"]),
        ("supplier;note\nb;late\n", ["b"]),
        ("Acme\nBeta\nTarget\nGamma\n", ["Acme", "Beta", "Target", "Gamma"]),
        ('Smith, John\n"Doe, Jane"\nTarget, Inc\n', ["Smith, John", "Doe, Jane", "Target, Inc"]),
        ("stranger\nb,\n'=1+1\n", ["stranger", "b", "=1+1"]),
    ],
)
def test_lists_of_known_ids(text, ids):
    assert known(text, ["007", "b", "c", "Smith", "Smith, John", "Target"]) == ids


@pytest.mark.parametrize(
    ("text", "message"),
    [("b,1\nc,0\n", "several columns"), ("agent,bad\nb,1\nc,0\n", '"bad" says')],
)
def test_labels_are_never_ignored(text, message):
    with pytest.raises(cn.InputError, match=message):
        known(text, ["b", "c"])


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 4), pd.Index([1, 2, 4]), pd.RangeIndex(0)])
def test_a_runs_truth_means_its_recidivists(index):
    truth = pd.DataFrame(
        {"hub": True, "recidivist": index == 2, "guilty": True}, index.rename("agent")
    )
    truth.to_parquet("truth.parquet")
    for source in (truth, "truth.parquet"):
        marks = cn.read_known(source, ["1", "2"])
        assert marks.to_dict() == {str(agent): agent == 2 for agent in index}


def test_likely_aliases():
    names = ["Acme Ltd"] * 2 + ["ACME Limited", "A & B", "A and B.", "1-23", "12.3", "aB3x", "Ab3X"]
    table = cn.likely_aliases(paid(names))
    assert table.iloc[:, :4].to_numpy().tolist() == [
        ["A and B.", "A & B", 1, 1],
        ["ACME Limited", "Acme Ltd", 1, 1],
    ]
    assert paid(names, aliases=table).panel().loc[["Acme Ltd", "A & B"], 1].tolist() == [3, 2]
    assert known("acme limited\n", ["Acme Ltd"], aliases=table) == ["Acme Ltd"]
    assert cn.likely_aliases(paid(["a", "b"])).empty


@pytest.mark.parametrize("swallowed", [False, True])
def test_aliases_come_back_from_a_spreadsheet(swallowed):
    names = ["=Acme", "@Acme", "Acme", "'t Hooft", "t Hooft", "José", "Jose", "3 Mar", "3-Mar"]
    write_aliases(cn.likely_aliases(paid(names)), Path("a.csv"))
    rows = list(csv.reader(Path("a.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert not any(cell[0] in "=@3" for row in rows for cell in row[:2])
    cells = [[cell.removeprefix("'" * swallowed) for cell in row] for row in rows]
    pd.DataFrame(cells).to_csv("b.csv", sep=";", header=False, index=False, encoding="cp1252")
    assert set(paid(names, aliases="b.csv").people) == {"=Acme", "'t Hooft", "Jose", "3 Mar"}


def test_aliases_may_chain_but_not_circle_or_fork():
    def merged(rows):
        return paid(list("abcd"), aliases=saved("name,same_as\n" + rows)).people.tolist()

    assert merged("a,b\nB,New\nc,\n") == ["c", "d", "New"]
    for rows, message in (("a,b\nb,a\n", "back to itself"), ("a,b\na,c\n", "both")):
        with pytest.raises(cn.InputError, match=message):
            merged(rows)


def test_excluded_bodies_leave_their_counterparties_whole():
    ledger = read("date,from,to,amount\n1,HMRC,a,5\n1,a,b,2\n", exclude=saved("Nobody\nh m r c\n"))
    assert ledger.panel()[1].to_dict() == {"a": 3, "b": 2}
    assert ledger.reading.notices == ('Excluded 1 of 2 listed names. Not in the ledger: "Nobody".',)


def test_the_command_suggests_aliases_and_overwrites_nothing_else():
    def detect(*words):
        command = [sys.executable, "-m", "corrnet_abm", "detect", "l.csv", "--method=volume"]
        return subprocess.run([*command, *words], capture_output=True, text=True)

    saved("date,agent,amount\n1,Acme Ltd,5\n2,Acme Limited,2\n2,b,1\n", "l.csv")
    truth = saved("agent,recidivist\nb,no\n")
    assert "nothing to score" in detect("--suggest-aliases=a.csv", "--truth", truth).stdout
    assert "Acme Ltd,Acme Limited" in Path("a.csv").read_text(encoding="utf-8")
    assert detect("--suggest-aliases", truth, "--overwrite").returncode
    assert Path(truth).read_text() == "agent,recidivist\nb,no\n"
