import pytest

import corrnet_abm as cn


@pytest.mark.parametrize(
    ("name", "rows", "total"),
    [
        ("spain-black-cards", 77_202, 11_806_772.79),
        ("uk-environment-agency-2011-03", 587, 87_110_503.61),
        ("uk-defra-2010", 2456, 1_355_158_625.30),
        ("amlsim-transactions", 120_558, 33_287_919.20),
    ],
)
def test_published_ledgers_need_no_options(data, name, rows, total):
    ledger = cn.read_ledger(data / f"ledgers/{name}.csv")
    assert (ledger.reading.rows, round(ledger.total, 2)) == (rows, total)


def test_awkward_copies_rank_as_the_clean_file_does(data):
    clean, *copies = map(cn.read_ledger, [data / "awkward/clean.csv", *data.glob("awkward/same-*")])
    assert (len(copies), clean.panel().shape, round(clean.total, 2)) == (3, (8, 6), 175_991.87)
    assert all(cn.detect(copy).ranking.equals(cn.detect(clean).ranking) for copy in copies)


@pytest.mark.parametrize(
    ("name", "message"), [("ambiguous-dates", "`date_format="), ("bad-amount", "row 32")]
)
def test_doubtful_files_are_refused(data, name, message):
    with pytest.raises(cn.InputError, match=message):
        cn.read_ledger(data / f"awkward/refuse-{name}.csv")
