import os
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

import corrnet_abm as cn
from tests.browser import CHROMIUM, Tab, dashboard

pytestmark = [
    pytest.mark.skipif(
        not CHROMIUM and not os.environ.get("CI"),
        reason="Chromium is not on PATH, nor named by CORRNET_CHROMIUM",
    ),
    pytest.mark.xdist_group("browser"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with dashboard(log) as (address, browser):
        yield address, browser, log


@pytest.fixture
def open_tab(server):
    """Every test also checks for console errors, and for outside requests by page or server."""
    address, browser, log = server
    faults = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.on(
            "console", lambda message: message.type == "error" and faults.append(message.text)
        )
        context.on("weberror", lambda event: faults.append(event.error))
        context.on(
            "request",
            lambda r: (
                r.url.removeprefix("blob:").startswith((address, "data:")) or faults.append(r.url)
            ),
        )
        yield lambda: Tab(context.new_page(), address)
    assert not faults
    assert log.read_text().splitlines()[1:] == []


def test_step_play_pause_and_reset(open_tab):
    tab = open_tab()
    tab.press("Step")
    tab.reaches(1)
    tab.press("Next scandal")
    tab.shows("2 scandals")
    early = tab.spots
    tab.press("Play")
    tab.passes(8)
    tab.press("Pause")
    expect(tab.page.get_by_role("button", name="Play")).to_be_visible()
    tab.page.wait_for_timeout(300)
    paused = tab.period
    tab.page.wait_for_timeout(800)
    assert tab.period == paused
    later = tab.spots
    assert all(
        (later[id]["x"], later[id]["y"]) == (spot["x"], spot["y"]) for id, spot in early.items()
    )
    tab.press("Play")
    tab.passes(paused + 1)
    tab.press("Reset")
    tab.reaches(0)
    tab.page.wait_for_timeout(800)
    assert tab.period == 0


def test_parameters_survive_two_resets_and_excess_is_refused(open_tab):
    tab = open_tab()
    tab.press("More parameters")
    tab.type("periods", 30)
    tab.shows("of 30")
    tab.page.locator(".sensitivity .v-slider").click()
    expect(tab.page.locator(".sensitivity .value")).to_have_text("0.5")
    for _ in range(2):
        tab.press("Step")
        tab.reaches(1)
        tab.press("Reset")
        tab.reaches(0)
    tab.type("growth.scandals", 4_000_000)
    tab.shows("the dashboard allows 1,000")
    tab.press("To the end")
    tab.reaches(30)
    tab.press("Export")
    expect(tab.page.locator(".command")).to_contain_text(
        "--set periods=30 --set monitor.sensitivity=0.5"
    )


def test_detecting_hiding_the_truth_and_clicking_a_person(open_tab):
    tab, run = open_tab(), cn.run("brazil", 1)
    tab.press("To the end")
    tab.reaches(120)
    tab.press("Detect")
    tab.choose("Detector", "information")
    tab.shows("Share of all information")
    picks = run.rankings["information"]["agent"][:40]
    expect(tab.page.locator(".figure").first).to_have_text(
        str(run.truth.loc[picks, "recidivist"].sum())
    )
    assert {id for id, spot in tab.spots.items() if "picked" in spot["words"]} == set(picks)
    hub = run.truth.query("hub").index[0]
    place = {axis: tab.spots[hub][axis] for axis in "xy"}
    tab.canvas.hover(position=place)
    tab.shows(f"Person {hub} · hub")
    tab.canvas.click(position=place)
    tab.shows(f"Person {hub}: recidivist")
    rank = run.rankings["broker"].set_index("agent").loc[hub, "rank"]
    expect(tab.page.get_by_role("row", name="broker")).to_have_text(f"broker{rank}")
    tab.press("Detect")
    tab.page.get_by_text("Show the truth").click()
    tab.page.wait_for_function(
        "document.querySelector('.network canvas').spots.every(s => !(s.marks & 3))"
    )
    tab.canvas.hover()
    tab.page.mouse.wheel(0, -300)
    tab.page.wait_for_function(
        f"document.querySelector('.network canvas')"
        f".spots.find(s => s.id == {hub}).x != {place['x']}"
    )


def test_two_tabs_are_independent(open_tab):
    first, second = open_tab(), open_tab()
    second.choose("Scenario", "published")
    second.press("Step")
    second.reaches(1)
    first.press("To the end")
    first.shows("Period 120 of 120 · 65 scandals")
    assert second.period == 1


def test_a_good_and_a_bad_upload(open_tab):
    tab = open_tab()
    rows = [
        f"2020-0{month}-15;{name};{month * size},50"
        for month in range(1, 8)
        for name, size in (("<b>Acme</b>", 90), ("Bo", month))
    ]
    Path("good.csv").write_text("\n".join(["Date;Supplier;Amount", *rows]))
    Path("bad.csv").write_text("\n".join(["Date;Supplier;Amount", *rows, "2020-07-16;Bo;12O"]))
    tab.press("Your ledger")
    tab.page.locator(".picker input").set_input_files("bad.csv")
    tab.shows('bad.csv, row 16, column Amount: "12O" is not a number')
    tab.shows("pass [Skip bad rows]")
    tab.page.locator(".picker input").set_input_files("good.csv")
    tab.shows("Read 14 rows from good.csv")
    tab.choose("Period", "quarter")
    tab.shows("3 quarters")
    tab.press("Rank")
    expect(tab.page.get_by_role("row").nth(1)).to_contain_text("1<b>Acme</b>")


def test_downloads_match_the_command_on_show(open_tab):
    tab = open_tab()
    tab.press("Detect")
    tab.page.get_by_text("Enforce", exact=True).click()
    tab.shows("are investigated")
    tab.press("Play")
    tab.passes(13)
    tab.press("Pause")
    tab.press("Export")
    for label, name in (
        ("Scenario (TOML)", "s.toml"),
        ("Tables (Parquet, zipped)", "run.zip"),
        ("Report (HTML)", "r.html"),
    ):
        with tab.page.expect_download() as download:
            tab.page.get_by_role("button", name=label).click()
        download.value.save_as(name)
    with zipfile.ZipFile("run.zip") as archive:
        archive.extractall()
    words = shlex.split(tab.page.locator(".command").text_content())
    subprocess.run([sys.executable, "-m", "corrnet_abm", *words[1:], "--out=again"], check=True)
    taken, again = cn.load_run("run"), cn.load_run("again")
    assert taken.payments().equals(again.payments()) and len(taken.investigations)
    assert cn.load_scenario("s.toml") == again.scenario
    assert Path("r.html").read_bytes() == Path("again/report.html").read_bytes()
