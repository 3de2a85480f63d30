import threading
from urllib.parse import parse_qsl

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import corrnet_abm as cn
from corrnet_abm.dashboard.exports import command
from corrnet_abm.dashboard.launch import Launch
from corrnet_abm.dashboard.settings import Settings
from corrnet_abm.dashboard.tab import Tab
from corrnet_abm.experiments.world import World
from corrnet_abm.report.layout import lay_out_in_order

LAUNCH = Launch.of("brazil", World())


def test_a_link_gives_the_same_settings():
    settings = Settings.read(LAUNCH, {})
    for change in parse_qsl("scenario=spain&periods=60&baseline=pin&enforce=true&budget=7&seed=3"):
        settings = settings.changed(*change)
    again = Settings.read(LAUNCH, dict(parse_qsl(settings.link[1:])))
    assert again == settings
    assert again.baseline.scenario == cn.load_scenario("spain", {"periods": 60})
    assert again.setup.scenario.enforcement.budget == again.budget == 7


def test_the_command_starts_as_the_dashboard_did(monkeypatch):
    settings = Settings.read(LAUNCH, {"period": "120"})
    monkeypatch.delenv("UV", raising=False)
    assert " ".join(command(settings)) == "corrnet run brazil --seed 0 --budget 40"
    monkeypatch.setenv("UV", "uv")
    assert command(settings)[:3] == ["uv", "run", "corrnet"]


@pytest.mark.parametrize(
    "link",
    [
        "scenario=mine.toml",
        "baseline.scenario=mine.toml",
        "enforcement.detector=mine:rank",
        "changes.5.enforcement.detector=mine:rank",
        "detector=mine:rank",
        "method=mine:rank",
        "model=mine:Mine",
        "network=cases.csv",
        "monitor.sensitivity=nan",
    ],
)
def test_a_link_names_no_file_module_or_odd_value(link):
    with pytest.raises(cn.InputError, match=r"must be|has no setting"):
        Settings.read(LAUNCH, dict(parse_qsl(link)))


@pytest.mark.parametrize("link", ["period=120", "view=compare&baseline.periods=60"])
@pytest.mark.parametrize("ending", ["close", "pause"])
def test_work_stops_when_it_is_no_longer_wanted(link, ending):
    steps, began, go_on, idle = [], threading.Event(), threading.Event(), threading.Event()

    class Held(cn.CorruptionModel):
        def step(self):
            steps.append(began.set())
            go_on.wait()
            super().step()

    def show(status):
        if not status.is_busy:
            idle.set()

    tab = Tab(Launch.of("brazil", World(Held)), link, show, print)
    assert began.wait(90)
    if ending == "pause":
        tab.hear("baseline", "unpin", 1)
        tab.hear("do", "pause", 2)
        go_on.set()
        assert idle.wait(90)
        assert tab.status.request.settings.period == tab.status.snapshot.period
    tab.close()
    go_on.set()
    tab.worker.join(90)
    assert len(steps) == 1 and not tab.worker.is_alive()


def test_a_comparison_goes_on_after_a_refused_download():
    idle, ordered = threading.Event(), threading.Event()

    class Held(cn.CorruptionModel):
        def step(self):
            ordered.wait()
            super().step()

    launch, link = (
        Launch.of("brazil", World(Held)),
        "view=compare&runs=2&periods=9&baseline.periods=6",
    )
    tab = Tab(launch, link, lambda status: status.is_busy or idle.set(), print)
    tab.hear("download", "report", 1)
    ordered.set()
    assert idle.wait(90)
    tab.close()
    assert "at least two paired runs" in tab.status.problem
    assert "2 of 2 paired runs" in tab.status.snapshot.sheet


def test_a_growing_layout_owes_nothing_to_later_scandals():
    def lay_out(network):
        return lay_out_in_order(network, np.full((network.n_scandals, 2), np.nan))

    network = cn.grow("brazil", 1)
    early, whole = lay_out(network.up_to(30)), lay_out(network)
    assert np.array_equal(early.seats, whole.seats[: len(early.seats)])
    assert np.array_equal(early.radii, whole.radii[:30])
    assert (pdist(whole.centres) > pdist(whole.radii[:, None], lambda a, b: (a + b)[0])).all()
