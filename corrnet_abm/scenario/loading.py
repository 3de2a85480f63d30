"""Scenarios from names, TOML files and overrides, and back to TOML."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from corrnet_abm.errors import InputError, unknown
from corrnet_abm.files import read_toml
from corrnet_abm.scenario.parameters import KEYS, Scenario, limits

FORMAT = 1
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("builtin").glob("*.toml"))}
CHANGEABLE = [
    key
    for key in KEYS
    if key == "growth.recidivism_rate" or key.startswith(("monitor.", "enforcement."))
]

type ScenarioLike = Scenario | str | Path


def load_scenario(
    source: ScenarioLike = "brazil", overrides: Mapping[str, Any] | None = None
) -> Scenario:
    """A built-in scenario, a TOML file or a `Scenario`, with dotted keys overridden.

    >>> load_scenario("published", {"growth.scandals": 1000}).growth.scandals
    1000
    """
    if isinstance(source, Scenario) and not overrides:
        return source
    if not isinstance(source, Scenario | str | Path):
        raise InputError('Give a name or a path, and any settings after it: ("brazil", {...}).')
    settings = settings_of(source) if isinstance(source, Scenario) else _read(source)
    return _build(settings | dict(_flatten(overrides or {})))


def in_force(scenario: Scenario, period: int) -> Scenario:
    """The scenario with every change up to `period` applied."""
    due = [scenario.changes[start] for start in sorted(scenario.changes) if start <= period]
    return load_scenario(scenario, {key: value for change in due for key, value in change.items()})


def settings_of(scenario: Scenario) -> dict[str, Any]:
    """Every setting of a scenario, by dotted key."""
    return dict(_flatten(scenario.model_dump()))


def describe(scenario: Scenario) -> str:
    """Its name, and how it differs from any built-in scenario of that name."""
    if scenario.name not in BUILT_IN:
        return scenario.name
    usual, actual = settings_of(load_scenario(scenario.name)), settings_of(scenario)
    changed = [f"{key}={value}" for key, value in actual.items() if usual.get(key) != value]
    return f"{scenario.name} with {', '.join(changed)}" if changed else scenario.name


def to_toml(scenario: Scenario) -> str:
    """The scenario with every key written out, so that it owes nothing to defaults."""
    text = tomli_w.dumps({"format": FORMAT} | scenario.model_dump(mode="json"))
    return re.sub(r"\[\n +(\d+),\n +(\d+),\n +\]", r"[\1, \2]", text)


def parse_value(text: str) -> Any:
    """A value typed on a command line: TOML if it is that, and otherwise the text itself."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def _read(source: str | Path) -> dict[str, Any]:
    path = BUILT_IN.get(source, Path(source)) if isinstance(source, str) else source
    if not path.is_file() and not path.suffix and len(path.parts) <= 1:
        raise unknown("scenario", str(source), BUILT_IN)
    table = read_toml(path)
    if not table:
        raise InputError(f'{path} sets nothing. Start it with a line such as base = "brazil".')
    if (version := table.pop("format", FORMAT)) != FORMAT:
        raise InputError(f"{path} has format {version!r}; this release reads format {FORMAT}.")
    base = table.pop("base", None)
    if base is not None and str(base) not in BUILT_IN:
        raise unknown(f"base scenario in {path}:", str(base), BUILT_IN)
    return (_read(base) if base else {}) | {"name": path.stem} | dict(_flatten(table))


def _flatten(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _build(settings: Mapping[str, Any]) -> Scenario:
    standing = {key: value for key, value in settings.items() if not key.startswith("changes.")}
    changes: dict[int, dict[str, Any]] = {}
    for key in [key for key in settings if key not in standing]:
        _, period, changed = [*key.split(".", 2), ""][:3]
        if not period.isdecimal():
            raise InputError(f'"{key}" needs a period, as in changes.60.monitor.sensitivity.')
        if changed in KEYS and changed not in CHANGEABLE:
            raise InputError(
                f"{changed} cannot change mid-run. These can: {', '.join(CHANGEABLE)}."
            )
        changed_scenario = _validate(standing | {changed: settings[key]}, {})
        changes.setdefault(int(period), {})[changed] = changed_scenario.value(changed)
    return _validate(standing, changes)


def _validate(settings: Mapping[str, Any], changes: dict[int, dict[str, Any]]) -> Scenario:
    table: dict[str, Any] = {"changes": changes}
    for key, value in settings.items():
        if key not in KEYS:
            raise unknown("scenario key", key, KEYS)
        section, _, name = key.rpartition(".")
        (table.setdefault(section, {}) if section else table)[name] = value
    try:
        return Scenario.model_validate(table)
    except ValidationError as error:
        raise InputError(_explain(error, settings)) from None


def _explain(error: ValidationError, settings: Mapping[str, Any]) -> str:
    fault = error.errors()[0]
    key = ".".join(part for part in fault["loc"] if isinstance(part, str))
    reason = fault["msg"].removeprefix("Value error, ")
    if key not in KEYS:
        return f"{reason}."
    if bounds := limits(key):
        kind = "a whole number" if KEYS[key].annotation is int else "a number"
        reason = f"it must be {kind} from {bounds[0]:,.10g} to {bounds[1]:,.10g}"
    return f"{key} cannot be {settings[key]!r}: {reason}."
