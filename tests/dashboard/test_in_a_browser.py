import shlex
import socket
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import openpyxl
import pytest
from playwright.sync_api import expect

import corrnet_abm as cn
from tests.browser import server

pytestmark = pytest.mark.xdist_group("browser")

# What sticks out of the window, unless it is in a box that scrolls sideways.
STICKING_OUT = """() => [...document.querySelectorAll("button, input, select, p, h1, figure")]
  .filter((each) => !each.closest(".table") && each.getBoundingClientRect().right > innerWidth + 1)
  .map((each) => each.outerHTML.slice(0, 80))"""
MODEL = """
from typing import Literal
import corrnet_abm as cn

class Cautious(cn.Person):
    def accepts(self, offer):
        if self.model.settings.own.mood == "broken":
            raise RuntimeError("no idea")
        return not (self.model.settings.own.strict and self.scandals)

class Mine(cn.CorruptionModel):
    person_class = Cautious

    class Parameters(cn.Parameters):
        fear: float = cn.parameter(0.5, "probability", "Chance of refusing.", ge=0, le=1)
        strict: bool = False
        mood: Literal["calm", "broken"] = "calm"
        path: str = "notes.txt"
"""


def run_until(period, seed=0, budget=40):
    model = cn.CorruptionModel("brazil", seed)
    model.run_for(period)
    return cn.Run.of(model, budget)


def figures(tab):
    tab.rests()
    return [
        float(x.replace(",", "")) for x in tab.page.locator(".summary .figures b").all_inner_texts()
    ]


def scenario_in_use(tab):
    tab.press("Export")
    return cn.load_scenario(tab.download("Scenario (TOML)"))


def run_command(tab):
    tab.rests()
    words = shlex.split(tab.page.locator(".command").text_content())
    arguments = words[words.index("corrnet") + 1 :]
    subprocess.run([sys.executable, "-m", "corrnet_abm", *arguments, "--out=again"], check=True)
    return cn.load_run("again")


def test_step_play_pause_reload_and_reset(open_tab):
    tab, other = open_tab(), open_tab("scenario=published&period=3")
    tab.page.bring_to_front()
    tab.press("Step")
    tab.reaches(1)
    tab.press("Next scandal")
    tab.shows("in 2 scandals")
    tab.rests()
    early = tab.spots
    tab.press("Play")
    tab.passes(12)
    tab.press("Pause")
    tab.rests()
    paused, later = tab.period, tab.spots
    assert len(later) > len(early) and tab.link == {"scenario": "brazil", "period": str(paused)}
    assert all(later[agent]["place"] == spot["place"] for agent, spot in early.items())
    tab.page.reload()
    tab.reaches(paused)
    assert tab.spots == later
    tab.press("Reset")
    tab.reaches(0)
    assert other.period == 3


def test_controls_equal_the_run_after_refusals_drags_and_keys(open_tab):
    tab = open_tab("period=5")
    alert, slider = tab.page.get_by_role("alert"), tab.control("monitor.sensitivity", "range")
    tab.page.get_by_text("More parameters").click()
    for name, typed, kept, refusal in (
        ("seed", "abc", "0", "Seed must be a whole number"),
        ("periods", 500, "120", 'Periods must be a whole number from 1 to 360, not "500"'),
        ("everyday.people_per_seat", 900, "2.6", "the dashboard allows 30,000"),
    ):
        tab.type(name, typed)
        expect(alert).to_contain_text(refusal)
        expect(alert).to_be_in_viewport(ratio=1)
        expect(tab.control(name)).to_have_value(kept)

    # Neither the same value again nor a click on a thumb is a change.
    tab.type("growth.recidivism_rate", "0.14770")
    rate = tab.control("growth.recidivism_rate", "range")
    box = rate.bounding_box()
    rate.click(position={"x": 8 + (box["width"] - 16) * 0.148 / 0.4, "y": box["height"] / 2})
    tab.rests()
    assert tab.link == {"scenario": "brazil", "period": "5"}

    box = slider.bounding_box()
    tab.page.mouse.move(box["x"] + 0.78 * box["width"], box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] - 20, box["y"], steps=6)
    tab.page.mouse.up()
    for _ in range(12):
        slider.press("ArrowRight")
    tab.type("seed", 2)
    tab.rests()
    expect(alert).to_have_count(0)
    used = scenario_in_use(tab)
    assert used == cn.load_scenario("brazil", {"monitor.sensitivity": 0.12})
    for box in tab.page.locator(".side [type=text]:not([name=seed])").all():
        name, value = box.evaluate("box => [box.name, box.value]")
        assert float(value) == used.value(name)
    expect(slider).to_have_value("0.12")


def test_detect_equals_the_scores_of_a_run_on_ties(open_tab):
    tab, run = open_tab("seed=1&period=30&panel=detect&detector=payments"), run_until(30, 1)
    assert run.scores.loc["payments", "recidivists"] % 1  # A fraction comes from a tie.
    tab.shows("people tie for")
    for method in ("payments", "broker", "information"):
        tab.choose("detector", method)
        assert figures(tab)[0] == round(run.scores.loc[method, "recidivists"], 1)


def test_nothing_tells_the_hidden_truth(open_tab):
    tab, run = open_tab("period=60&truth=false"), run_until(60)
    schemes = run.detection("broker").schemes.memberships
    several = schemes["agent"].value_counts() > 1
    assert {agent: bool(spot["marks"]) for agent, spot in tab.spots.items()} == several.to_dict()
    assert int(tab.canvas.get_attribute("data-coins")) > 0
    assert figures(tab) == [len(run.ledger.amount), schemes["group"].nunique(), 0]
    spot = tab.spots[several.idxmax()]
    tab.canvas.click(position={"x": spot["x"], "y": spot["y"]})
    tab.shows(f"Person {spot['id']}")
    for panel in ("Person", "Live", "Detect", "Export"):
        tab.press(panel)
        tab.rests()
        text = tab.page.locator(".stage, .panel").evaluate_all("all => all.map(x => x.textContent)")
        words = " ".join(text).lower().replace("next scandal", "")
        for telling in ("recidiv", "offender", "honest", "hub", "scandal", "hits", "divert"):
            assert telling not in words


def test_pause_and_a_click_answer_at_the_limits(open_tab):
    tab = open_tab("scenario=published&growth.scandals=1000&periods=360&period=300")
    tab.reaches(300)
    tab.press("Play")
    tab.passes(301)
    tab.press("Pause")
    tab.rests()
    paused = tab.period
    hub = next(spot for spot in tab.spots.values() if spot["marks"] & 2)
    tab.canvas.click(position={"x": hub["x"], "y": hub["y"]})
    tab.shows("Rank by detector")
    tab.type("seed", "x")  # The page answers while the ranks are still being worked out.
    tab.shows("Seed must be")
    tab.press("Live")
    tab.press("Step")
    tab.reaches(paused + 1)


def test_downloads_match_the_command_on_show(open_tab):
    tab = open_tab("panel=detect")
    tab.control("enforce", "checkbox").click()
    tab.choose("detector", "volume")
    tab.type("budget", 25)
    tab.shows("the top 25 by volume are investigated")
    tab.control("period", "range").fill("14")
    tab.reaches(14)
    tab.press("Export")
    with tab.page.expect_download() as report:
        tab.press("Report (HTML)")
        tab.press("Live")
    tab.press("Export")
    archive = Path(tab.download("Tables (Parquet, zipped)"))
    assert archive.name.startswith("brazil-seed0-period14-")
    with zipfile.ZipFile(archive) as opened:
        opened.extractall()
    taken, again = cn.load_run(archive.stem), run_command(tab)
    assert taken.payments().equals(again.payments()) and len(taken.investigations) == 25
    assert scenario_in_use(tab) == again.scenario
    html = report.value.path().read_text()
    assert html == Path("again/report.html").read_text()
    assert "the first 14 of 120 periods" in html
    assert f"money diverted is {again.series['money_diverted'].iloc[-1]:,.0f}, with" in html


def test_compare_equals_the_function(open_tab, small):
    tab = open_tab("view=compare&growth.scandals=20&periods=48&runs=3")
    tab.press("Pin as the baseline")
    tab.type("enforcement.budget", 10)
    tab.shows("3 of 3 paired runs")
    audited = cn.load_scenario(small, {"enforcement.budget": 10})
    comparison = cn.compare({"the baseline": small, "the change": audited}, 3, jobs=1)
    tab.shows(comparison.verdict())
    means = comparison.summary().query("scenario == 'the change'").set_index("outcome")["mean"]
    shown = tab.page.locator(".after").all_inner_texts()
    assert shown[:2] == [f"{means['money_diverted']:,.0f}", f"{means['convictions']:.1f}"]
    assert comparison.verdict() in Path(tab.download("Report (HTML)")).read_text()


def write_payments(name, months):
    rows = [
        f"0{month}/0{month + 1}/2020;{supplier};{month * size},50"
        for month in months
        for supplier, size in (("<b>Acme</b>", 90), ("Bo", month))
    ]
    Path(name).write_text("\n".join(["Date;Supplier;Amount", *rows]))
    return name


def test_your_ledger_from_files_to_a_case_file(open_tab):
    tab = open_tab("view=ledger")
    picker = tab.control("files", "file")
    Path("bad.xlsx").write_bytes(b"PK not a workbook")
    picker.set_input_files("bad.xlsx")
    tab.shows("bad.xlsx is damaged")

    book = openpyxl.Workbook()
    for month in (1, 2, 3):
        sheet = book.create_sheet(f"Month {month}")
        for row in (["Date", "Supplier", "Amount"], [f"2020-0{month}-15", "Bo", month]):
            sheet.append(row)
    book.save("book.xlsx")
    picker.set_input_files("book.xlsx")
    tab.page.get_by_label("Month 1").click()
    tab.page.get_by_label("Month 3").click()
    tab.shows("total 4.00")

    north = write_payments(f"North Region {'payments ' * 12}.csv", range(1, 5))
    picker.set_input_files([north, write_payments("South.csv", range(5, 9))])
    expect(tab.page.get_by_role("button", name="Month first")).to_be_visible()
    tab.press("Day first")
    tab.shows(f"Read 16 rows from {north}, South.csv")
    tab.shows("from 2020-02-01 to 2020-09-08")
    tab.choose("method", "volume")
    tab.shows("ranked by volume")
    ranking = tab.download("Ranking (CSV)")
    assert ranking.startswith("North-Region") and "volume" in ranking
    assert Path(ranking).read_text().splitlines()[1].startswith("1,<b>Acme</b>")
    tab.press("<b>Acme</b>")
    tab.shows("Case file: <b>Acme</b>")
    tab.press("Back to the leads")
    tab.shows("ranked by volume")
    tab.press("<b>Acme</b>")
    tab.shows("Case file: <b>Acme</b>")
    tab.page.go_back()
    tab.shows("ranked by volume")


def test_pages_and_reports_fit_a_phone(open_tab):
    link = "growth.scandals=20&periods=48&period=48&runs=2&baseline.periods=48&panel=export"
    tab = open_tab(link, width=390)
    assert tab.canvas.bounding_box()["width"] > 350
    expect(tab.page.get_by_role("button", name="Reset")).to_be_in_viewport(ratio=1)
    report = Path(tab.download("Report (HTML)")).resolve()
    for view in ("Live", "Detect", "Compare", "Your ledger"):
        tab.press(view)
        tab.rests()
        assert tab.page.evaluate(STICKING_OUT) == []
    tab.control("files", "file").set_input_files(write_payments("paid.csv", range(1, 9)))
    tab.press("Day first")
    tab.shows("Read 16 rows")
    assert tab.page.evaluate(STICKING_OUT) == []
    tab.page.goto(report.as_uri())
    assert tab.page.evaluate(STICKING_OUT) == []
    assert max(row.bounding_box()["height"] for row in tab.page.locator("tr").all()) < 200


def test_your_own_scenario_model_and_network(tabs_of, tmp_path):
    Path("mine.py").write_text(MODEL)
    Path("short.toml").write_text('base = "brazil"\nperiods = 12')
    Path("cases.csv").write_text("case,who\n1,a\n1,b\n1,c\n2,a\n2,d\n2,e")
    arguments = "short.toml --model mine:Mine --network cases.csv --scandal case --person who"
    log = tmp_path / "log"
    with server(log, *arguments.split()) as address, tabs_of(address, log) as open_tab:
        tab = open_tab("own.path=secret.txt")
        tab.shows('This link cannot be used. The dashboard has no setting "own.path"')
        expect(tab.control("own.fear", "range")).to_have_value("0.5")
        tab.choose("own.mood", "broken")
        tab.press("Step")
        tab.shows("RuntimeError: no idea")
        tab.choose("own.mood", "calm")
        for strict, recidivists in ((False, 1), (True, 0)):
            if strict:
                tab.control("own.strict", "checkbox").click()
            for scandals in ("1 scandal", "2 scandals"):
                tab.rests()
                tab.press("Next scandal")
                tab.shows(f"in {scandals}")
            assert figures(tab)[:2] == [5, recidivists]
            expect(tab.page.get_by_role("button", name="Next scandal")).to_be_disabled()
        tab.press("Export")
        assert run_command(tab).truth["scandals"].sum() == 5


@pytest.mark.parametrize(("origin", "status"), [(None, 101), ("http://127.0.0.1:1", 403)])
def test_only_its_own_page_may_open_the_websocket(served, origin, status):
    address = urlsplit(served[0])
    lines = [
        "GET /jupyter/api/kernels/probe/channels?session_id=probe HTTP/1.1",
        f"Host: {address.netloc}",
        f"Origin: {origin or served[0]}",
        "Cookie: solara-session-id=probe",
        "Connection: Upgrade",
        "Upgrade: websocket",
        "Sec-WebSocket-Version: 13",
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
    ]
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        assert int(connection.recv(100).split()[1]) == status
