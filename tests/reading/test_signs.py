import pytest

import corrnet_abm as cn
from tests.reading.samples import months, read, saved


def sided(heading, words, amounts=(100, 40, 25)):
    rows = (f"1,a,{amount},{word}\n" for amount, word in zip(amounts, words, strict=True))
    return f"date,agent,amount,{heading}\n" + "".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        sided("x", ["Debit", "credit", "DEBIT"]),
        sided("x", "SHS") + "Total,,165,\n",
        sided("x", ["Ausgaben", "Einnahmen", "Ausgaben"]),
        sided("x", ["Af", "Bij", "Af"]),
        sided("Type", ["Payment", "Refund", "Payment"]),
        sided("", ["", "CR", ""]),
        sided("Sign", ["+", "-", "+"]),
        sided("D/C", "DCD", (100, -40, 25)),
        months(["100.00 DR", "40.00CR", "25.00 Dr"]),
        "date,agent,Paid out (£),Paid in (£),Balance\n1,a,100,,9\n1,a,0,40,9\n1,a,25,,9\n",
        "date,agent,Debit amount,Credit amount\n1,a,-100,\n1,a,,40\n1,a,-25,\n",
    ],
)
def test_credits_are_negative(text):
    assert read(text).amount.tolist() == [100, -40, 25]


@pytest.mark.parametrize(
    "text",
    [
        sided("Country", ["IN", "US", "GB"]),
        sided("Size", "SML"),
        sided("Grade", "ABCD", (100, 40, 20, 5)),
        sided("Direction", ["In", "In", "In"]),
    ],
)
def test_other_columns_leave_signs_alone(text):
    assert read(text).total == 165


@pytest.mark.parametrize(
    ("text", "message", "mend", "total"),
    [
        (sided("Direction", "ABA"), 'Direction: "A" is neither', {"direction": "none"}, 165),
        (sided("x", ["Debit", "Credit", "Fee"]), "row 4, column x", {"skip_bad_rows": True}, 60),
        (sided("x", ["S", "H", ""]), "row 4, column x", {"direction": "none"}, 165),
        (sided("Card", ["Debit", "Credit", "Debit"]), "kind of card", {"direction": "none"}, 165),
        (sided("x", "DCD", (100, 40, -25)), "sign of their own", {"direction": "x"}, 35),
        ("date,from,to,amount,x\n1,a,b,9,D\n1,b,a,4,C\n", "payer and", {"direction": 5}, 5),
        ("date,agent,Betrag,Soll,Haben\n1,a,5,1200,4400\n", "Haben", {"amount": "Betrag"}, 5),
        ("date,agent,Debit,Credit\n1,a,5,\n1,a,,x\n", "column Credit", {"skip_bad_rows": True}, 5),
        ("date,agent,A,B\n1,a,5,\n1,a,,2\n", "`amount`", {"amount": "A", "credit": "B"}, 3),
    ],
)
def test_a_doubtful_direction_is_named(text, message, mend, total):
    with pytest.raises(cn.InputError, match=message):
        read(text)
    assert read(text, **mend).total == total


def test_a_file_of_credits_alone_is_read_with_the_others():
    files = [saved(sided("x", "SSS"), "1.csv"), saved(sided("x", "H", [60]), "2.csv")]
    assert cn.read_ledger(files).total == 105
