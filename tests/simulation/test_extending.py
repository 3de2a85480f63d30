"""The parts that a user can replace, and Mesa's habits."""

import mesa
import numpy as np
import pandas as pd
import pytest

import corrnet_abm as cn
from corrnet_abm.simulation import books
from tests.simulation.test_decisions import assert_one_story
from tests.simulation.test_model import run


def finish(scenario, network=None, **attributes):
    model = type("Own", (cn.CorruptionModel,), attributes)(scenario, 1, network)
    model.run_model()
    return model


def test_every_part_can_be_replaced(small):
    class Neighbours(cn.Recruitment):
        def proposals(self):
            if self.model.period <= 3:
                yield [self.model.period, self.model.period + 1]

    class Rent(cn.Economy):
        def payments(self, period):
            return cn.Payments.of([10, 11], 12, self.model.rng.integers(1, 999, 2))

    class Even(cn.Monitor):
        def flags(self, payments):
            return payments.cents % 2 == 0

    class First(cn.Policy):
        def leads(self):
            return [3, 50, 2]

    model = finish(
        cn.load_scenario(small, {"enforcement.budget": 2}),
        recruitment_class=Neighbours,
        economy_class=Rent,
        monitor_class=Even,
        policy_class=First,
    )
    payments = model.payments()
    assert model.network.memberships()["agent"].tolist() == [1, 2, 2, 3, 3, 4]
    assert payments.query("not illicit")["payee"].tolist() == [12] * 96
    assert payments["flagged"].equals(
        (100 * payments["amount"]).round().mod(2).eq(0).rename("flagged")
    )
    assert [each.agent for each in model.investigations[:3]] == [3, 50, 2]
    assert_one_story(model)


def test_payments_are_the_same_whether_held_or_drawn_again(small, monkeypatch):
    class Chancy(cn.Economy):
        def payments(self, period):
            return cn.Payments.of(1, 2, self.model.rng.integers(1, 999))

    held = run(small).payments(), finish(small, economy_class=Chancy).payments()
    monkeypatch.setattr(books, "MOST_HELD", 0)
    assert run(small).payments().equals(held[0])
    assert finish(small, economy_class=Chancy).payments().equals(held[1])


@pytest.mark.parametrize(
    ("base", "method", "answer", "message"),
    [
        (cn.Economy, "payments", lambda: cn.Payments.of(1, 10**6, 5), "ids 1 to"),
        (cn.Economy, "payments", lambda: cn.Payments.of(1, 2, 0.5), "whole cents"),
        (cn.Monitor, "flags", lambda: [True], "for each payment"),
        (cn.Recruitment, "proposals", lambda: [[1, 1]], "twice"),
        (cn.Recruitment, "proposals", lambda: [[0, 1]], "no person's id"),
    ],
)
def test_a_faulty_part_is_refused(small, base, method, answer, message):
    part = type("Part", (base,), {method: lambda *_: answer()})
    with pytest.raises(cn.InputError, match=message):
        finish(small, **{f"{base.__name__.lower()}_class": part})


def test_setting_running_to_false_stops_a_run(small):
    def step(self):
        self.model.running = self.model.period < 5

    model = finish(small, person_class=type("Stopper", (cn.Person,), {"step": step}))
    model.run_for(3)
    assert model.period == len(model.series()) == 5


def test_reporters_on_people_leave_the_series_whole(small):
    class Collecting(cn.CorruptionModel):
        def __init__(self, scenario, rng):
            super().__init__(scenario, rng)
            self.datacollector = mesa.DataCollector(agent_reporters={"state": "state"})

    replaced = cn.run(small, 1, model=Collecting).model
    for model in (replaced, finish(small, person_reporters={"state": "state"})):
        states = model.datacollector.get_agent_vars_dataframe()["state"]
        assert states.loc[48].tolist() == model.people.get("state")
        assert model.series().equals(run(small).series())


def test_people_can_be_neither_removed_nor_added_but_other_agents_can(small):
    model = cn.CorruptionModel(small, 1)
    for change in (model.person(1).remove, model.remove_all_agents, lambda: cn.Person(model)):
        with pytest.raises(cn.InputError, match="population is fixed"):
            change()
    assert mesa.Agent(model).unique_id > model.population.size
    assert len(model.agents) == len(model.people) + 1


def test_solaraviz_resets_a_model_to_its_own_settings(small):
    import solara
    from ipyvuetify import Btn
    from mesa.visualization.solara_viz import ModelController

    model = solara.reactive(run(small, 5, changes={9: {"monitor.sensitivity": 0.1}}))
    first = model.value
    page = ModelController(model, model_parameters={"monitor.false_alarm_rate": 0.3})
    _, context = solara.render(page, handle_error=False)
    context.find(Btn, children=["Reset"]).widget.fire_event("click")
    assert (model.value.period, model.value.seed) == (0, 5)
    assert model.value.parameters == cn.load_scenario(
        first.parameters, {"monitor.false_alarm_rate": 0.3}
    )


CASES = pd.DataFrame(
    {
        "case": ["late", "late", "early", "early", "early", "lone", "undated", "undated"],
        "person": ["007", "Bo", "007", "7", "Cy", "Di", "Bo", "Ed"],
        "year": [2010, 2010, 2001, 2001, 2001, 2005, None, None],
    }
)


def test_a_case_list_is_replayed_with_its_members_order_and_ids(small):
    cn.save_run(cn.run(small, 1, network=CASES), "run")
    stored = cn.load_run("run")
    assert stored.scandals["source_id"].tolist() == ["early", "late", "undated"]
    assert stored.scandals["opened"].tolist() == [1, 17, 33]
    assert sorted(stored.truth.query("recidivist")["source_id"]) == ["007", "Bo"]
    memberships = pd.read_parquet("run/memberships.parquet")[["source_scandal", "source_id"]]
    expected = CASES.query("case != 'lone'")[["case", "person"]]
    assert sorted(memberships.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())
    assert stored.payments()["illicit"].any() and "on the network of" in stored.facts()


def test_people_decide_on_a_replayed_network_too(small):
    once = type("Once", (cn.Person,), {"accepts": lambda self, offer: not self.scandals})
    scandals = cn.Run.of(finish(small, CASES, person_class=once)).scandals
    assert scandals[["source_id", "size"]].to_numpy().tolist() == [["early", 3], ["undated", 2]]


def test_spains_case_list_gives_its_own_network(data):
    path = data / "networks/spain-memberships.csv"
    model = finish(cn.load_scenario("spain", {"everyday.payments_per_person": 0}), path)
    assert model.n_offenders == 3186
    assert cn.measure(model.network).equals(cn.measure(cn.read_network(path)))
    years = pd.read_csv(path, dtype={"scandal": str}).groupby("scandal")["year"].first()
    scandals = cn.Trial.of(model).scandals.assign(year=lambda t: t["source_id"].map(years)).dropna()
    assert np.corrcoef(scandals["year"], scandals["opened"])[0, 1] > 0.995


def person_with(**methods):
    return type("Own", (cn.Person,), methods)


def forgetful(self, scenario, rng):
    cn.CorruptionModel.__init__(self, scenario)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({"agent_class": person_with()}, "Call it person_class"),
        ({"person_class": mesa.Agent}, "subclass of cn.Person"),
        ({"person_class": person_with(accept=lambda *_: False)}, "Call it accepts"),
        ({"person_class": person_with(accepts=lambda *_: 0.1)}, "True or False, not 0.1"),
        (
            {"person_class": person_with(accepts=lambda p, offer: p.draw(offer) < 1)},
            "whole numbers",
        ),
        ({"patterns": staticmethod(print)}, "a tuple of functions"),
        ({"series_names": ("nothing",)}, "no such attribute"),
        ({"series_names": ("count",), "count": lambda self: 1}, "@property"),
        ({"step": lambda self: None}, "must call super"),
        ({"__init__": forgetful}, "pass them on"),
    ],
)
def test_a_slip_in_a_model_is_named(small, attributes, message):
    with pytest.raises(cn.InputError, match=message):
        cn.run(small, 1, model=type("Mine", (cn.CorruptionModel,), attributes))
