import gc
import io
import json
import socket
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.cli import main
from corrnet_abm.cli.ledgers import METHODS
from corrnet_abm.detection.detectors import DETECTORS

SMALL = "--set growth.scandals=15 --set periods=24"


@pytest.fixture
def corrnet(monkeypatch, capsys):
    """Runs a command line, and returns its exit status or error, its output and its notices."""

    def call(line):
        monkeypatch.setattr(sys, "argv", ["corrnet", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        gc.enable()
        gc.unfreeze()
        return stop.value.code, *capsys.readouterr()

    cn.paper_example().to_csv("table.csv")
    return call


def test_run_gives_a_verdict_and_a_new_folder_each_time(corrnet):
    first, second = corrnet(f"run {SMALL} --seed 2"), corrnet(f"run {SMALL} --seed 2")
    assert first[:2] == second[:2]
    assert all(word in first[1] for word in ("information", "broker", "volume", "Chance"))
    assert cn.load_run("runs/brazil-seed2-2").verdict() in second[1]
    assert "already exists" in corrnet("run --out runs/brazil-seed2")[0]


def test_detect_prints_every_agent_as_json_and_csv(corrnet):
    status, output, notices = corrnet("detect table.csv --components 3 --format json")
    result = json.loads(output)
    assert (status, result["method"], len(result["ranking"])) == (0, "information", 33)
    assert (
        result["input"].items()
        >= {"rows": 33, "agents": 33, "periods": 7, "total": 23855.7}.items()
    )
    assert result["ranking"][0].items() >= {"rank": 1, "agent": "30"}.items()
    assert "ranks all activity" in notices
    assert pd.read_csv(io.StringIO(corrnet("detect table.csv --components 3 --format csv")[1]))[
        "agent"
    ][:3].tolist() == [30, 6, 29]


def test_detect_reports_resamples_and_scores(corrnet):
    Path("known.txt").write_text("30\n6\n")
    status, output, _ = corrnet(
        "detect table.csv --components 3 --stability 5 --truth known.txt --report r.html"
    )
    assert status == 0 and "stability" in output and "average precision is 1.000" in output
    assert (
        output.count("not evidence")
        == Path("r.html").read_text(encoding="utf-8").count("not evidence")
        == 1
    )
    assert "already exists" in corrnet("detect table.csv --report r.html")[0]


@pytest.mark.parametrize(
    ("line", "report"),
    [
        ("sweep --vary growth.recidivism_rate=0:0.1:0.05 --replicates 2 --out o", "o/report.html"),
        (
            f"validate {SMALL} --replicates 2 --method sklearn.svm:OneClassSVM --out o",
            "o/report.html",
        ),
        ("validate --replicates 1 --set periods=1 --out o", "o/report.html"),
        ("critical --replicates 5 --size 30 --out o", "o/report.html"),
        ("fit brazil --simulations 1000 --out o.toml", "o.html"),
        (
            f"compare brazil brazil+enforcement.budget=3 {SMALL} --replicates 2 --out o",
            "o/report.html",
        ),
    ],
)
@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_studies_print_each_format_and_write_a_report(corrnet, line, report, form):
    status, output, _ = corrnet(f"{line} --format {form}")
    assert status == 0 and Path(report).is_file()
    if form == "json":
        assert json.loads(output)["verdict"]
    else:
        assert "low" in (pd.read_csv(io.StringIO(output)) if form == "csv" else output)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run brasil", 'Did you mean "brazil"'),
        ("run --set periods", "KEY=VALUE"),
        ("run --set monitor.sensitivity=0,5", "from 0 to 1"),
        ("run --seed -1", "seed"),
        ("detect missing.csv", "no file"),
        ("detect table.csv --components 30", "holds only"),
        ("detect table.csv --method volume --components 2", "belong to"),
        ("detect table.csv --report table.csv --overwrite", "one of the inputs"),
        ("detect table.csv --report table.csv/r.html", "table.csv"),
        ("detect table.csv --stability 2 --seed -1", "seed"),
        ("detect table.csv --method datetime:date", "cannot be used as a detector"),
        ("run --set growth.size_counts=[[2,99999999999999999999]]", "growth.size_counts"),
        ("compare brazil", "at least two"),
    ],
)
def test_bad_input_gets_one_line_and_no_output(corrnet, line, message):
    error, output, _ = corrnet(line)
    assert message in error and "\n" not in error and not output


def test_the_dashboard_says_what_it_lacks(corrnet, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in corrnet(f"dashboard --port {taken.getsockname()[1]}")[0]
    monkeypatch.setitem(sys.modules, "solara", None)
    assert 'pip install ".[dashboard]"' in corrnet("dashboard")[0]


def test_help_lists_every_detector():
    assert set(METHODS.split(", ")) == DETECTORS.keys()


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "corrnet_abm", "--help"],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"mesa", "numba", "pandas", "numpy"}


def test_a_second_run_compiles_nothing(monkeypatch):
    monkeypatch.setenv("NUMBA_DEBUG_CACHE", "1")
    command = [sys.executable, "-m", "corrnet_abm", "run", *SMALL.split()]
    _, second = (
        subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)
    )
    assert "data loaded" in second.stdout and "data saved" not in second.stdout


def test_a_case_list_takes_the_options_that_its_errors_advise(corrnet):
    rows = [f"{case};{name}{case % 2};0{case}/03/2020" for case in (1, 2, 3) for name in "ŁŚŻ"]
    Path("cases.csv").write_text("\n".join(["sprawa;kto;kiedy", *rows]), encoding="cp1250")
    assert "--scandal" in corrnet("run --network cases.csv --encoding cp1250")[0]
    options = "--encoding cp1250 --scandal sprawa --person 2 --date kiedy --date-format %d/%m/%Y"
    assert corrnet(f"run --network cases.csv {options} --out o")[0] == 0
    assert "Ł1" in cn.load_run("o").truth["source_id"].dropna().tolist()
    assert "--network, which is not given" in corrnet("run --encoding cp1250")[0]


def test_detect_asks_three_questions_and_opens_a_case_file(corrnet):
    rows = ["2021-01-04,Café,81.5,A1", "2021-01-05,Café,81.5,=A2", "2021-01-05,Bar,3,B1"]
    Path("paid.csv").write_text("\n".join(["date,agent,amount,ref", *rows]), encoding="utf-8")
    status, output, _ = corrnet("detect paid.csv")
    assert status == 0 and "81.50 was paid twice" in output and output.count("No answer.") == 2
    assert "paid twice" in corrnet("detect paid.csv --explain CAFÉ")[1]
    saved = corrnet("detect paid.csv --explain café --format csv")[1].encode()
    assert saved.isascii()
    assert pd.read_csv(io.BytesIO(saved))["ref"].tolist() == ["A1", "'=A2"]
    case = json.loads(corrnet("detect paid.csv --explain café --format json")[1])
    assert [(each["date"], each["row"]) for each in case["payments"]] == [
        ("2021-01-04", 2),
        ("2021-01-05", 3),
    ]
    saved = corrnet("detect paid.csv --method red_flags --format csv")[1].encode()
    assert saved.startswith(b"\xef\xbb\xbfrank,")
    assert pd.read_csv(io.BytesIO(saved))[["rank", "agent"]].fillna(0).to_numpy().tolist() == [
        [1, "Café"],
        [0, "Bar"],
    ]
