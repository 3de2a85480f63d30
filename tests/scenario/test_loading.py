from pathlib import Path

import numpy as np
import pytest

import corrnet_abm as cn
from corrnet_abm.scenario.loading import BUILT_IN, to_toml
from corrnet_abm.scenario.parameters import KEYS, unit


def test_defaults_are_the_fixed_ones():
    scenario = cn.load_scenario()
    assert (scenario.name, scenario.periods, scenario.growth.scandals) == ("brazil", 120, 65)
    assert (scenario.flows.min_duration, scenario.flows.max_duration) == (6, 24)
    assert (scenario.flows.broker_preference, scenario.everyday.payments_per_person) == (0.5, 3)
    assert (scenario.monitor.sensitivity, scenario.monitor.false_alarm_rate) == (0.8, 0.02)
    assert scenario.enforcement.budget == 0


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_scenario_survives_being_written_out(name):
    scenario = cn.load_scenario(name, {"changes.60.monitor.sensitivity": 0.3, "name": 'a "b"'})
    Path("s.toml").write_text(to_toml(scenario))
    assert cn.load_scenario("s.toml") == scenario


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_builds_on_a_base_however_it_was_saved(encoding):
    text = '# São Paulo\r\nbase = "brazil"\r\n[monitor]\r\nsensitivity = 0.5\r\n'
    Path("mine.toml").write_bytes(text.encode(encoding))
    expected = cn.load_scenario("brazil", {"name": "mine", "monitor.sensitivity": 0.5})
    assert cn.load_scenario("mine.toml") == expected


def test_overrides_may_be_nested_or_numpy():
    scenario = cn.load_scenario("spain", {"growth": {"scandals": np.int64(9)}, "periods": 5.0})
    assert (scenario.growth.scandals, scenario.periods) == (9, 5)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"growth.recidivsm_rate": 0.1}, 'Did you mean "growth.recidivism_rate"'),
        ({"sensitivity": 0.1}, 'Did you mean "monitor.sensitivity"'),
        ({"monitor.sensitivity": 80}, "a number from 0 to 1"),
        ({"monitor.sensitivity": float("nan")}, "from 0 to 1"),
        ({"periods": 2.5}, "a whole number from 1 to 10,000"),
        ({"growth.size_scale": 3}, "no effect"),
        ({"periods": True}, "a whole number"),
        ({"flows.min_duration": 30}, "must not exceed"),
        ({"growth.size_counts": [[1, 4]]}, "growth.size_counts cannot be"),
        ({"changes.500.enforcement.budget": 1}, "from 1 to 120"),
        ({"changes.5.periods": 1}, "cannot change mid-run"),
        ({"changes.5.monitor.sensitivity": 2}, "from 0 to 1"),
        ({"changes.soon.monitor.sensitivity": 1}, "needs a period"),
    ],
)
def test_a_bad_setting_is_explained(overrides, message):
    with pytest.raises(cn.InputError, match=message):
        cn.load_scenario("brazil", overrides)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("periods = ", "not valid TOML"),
        ("", "sets nothing"),
        ("format = 3", "has format 3"),
        ('base = "brasil"', '"brazil"'),
    ],
)
def test_a_bad_file_is_explained(text, message):
    Path("s.toml").write_text(text)
    with pytest.raises(cn.InputError, match=message):
        cn.load_scenario("s.toml")


def test_every_key_has_a_unit_and_a_description():
    assert all(unit(field) and field.description for field in KEYS.values())
