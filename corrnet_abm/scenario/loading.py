"""Scenarios from names, TOML files and overrides, and back to TOML."""

import re
import tomllib
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError
from pydantic.fields import FieldInfo

from corrnet_abm.errors import InputError, unknown
from corrnet_abm.files import read_toml
from corrnet_abm.scenario.parameters import KEYS, Parameters, Scenario, keys_with, limits

FORMAT = 2
BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("builtin").glob("*.toml"))}
CHANGEABLE = ("growth.recidivism_rate", "monitor.", "enforcement.", "behaviour.", "own.")

type ScenarioLike = Scenario | str | Path


def load_scenario(
    source: ScenarioLike = "brazil",
    overrides: Mapping[str, Any] | None = None,
    own: type[Parameters] | None = None,
) -> Scenario:
    """A built-in scenario, a TOML file or a `Scenario`, with dotted keys overridden.

    Given a model's `own` parameters, the keys under `own.` are checked and get their defaults.

    >>> load_scenario("published", {"growth.scandals": 1000}).growth.scandals
    1000
    """
    if isinstance(source, Scenario) and not overrides and own is None:
        return source
    if not isinstance(source, Scenario | str | Path):
        raise InputError('Give a name or a path, and any settings after it: ("brazil", {...}).')
    settings = settings_of(source) if isinstance(source, Scenario) else _read(source)
    return _build(settings | dict(_flatten(overrides or {})), own)


def changed(
    scenario: Scenario, settings: Mapping[str, Any], own: type[Parameters] | None = None
) -> Scenario:
    """The scenario with settings that change in the course of a run."""
    for key, _ in _flatten(settings):
        _require_changeable(key)
    return load_scenario(scenario, settings, own)


def values_over_time(scenario: Scenario, key: str) -> list[Any]:
    """A key's first value, and each that a scheduled change gives it."""
    return [scenario.value(key), *(each[key] for each in scenario.changes.values() if key in each)]


def settings_of(scenario: Scenario) -> dict[str, Any]:
    """Every setting of a scenario, by dotted key."""
    return dict(_flatten(scenario.model_dump()))


def describe(scenario: Scenario, varied: Container[str] = ()) -> str:
    """Its name, and how its fixed keys differ from any built-in scenario of that name."""
    if scenario.name not in BUILT_IN:
        return scenario.name
    usual, actual = settings_of(load_scenario(scenario.name)), settings_of(scenario)
    fixed = {key: value for key, value in actual.items() if key not in varied}
    changed = [f"{key}={value}" for key, value in fixed.items() if usual.get(key) != value]
    return f"{scenario.name} with {', '.join(changed)}" if changed else scenario.name


def to_toml(scenario: Scenario) -> str:
    """The scenario with every key written out, so that it owes nothing to defaults."""
    table = {name: part for name, part in scenario.model_dump(mode="json").items() if part != {}}
    text = tomli_w.dumps({"format": FORMAT} | table)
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
    if (version := table.pop("format", FORMAT)) not in (1, FORMAT):
        raise InputError(f"{path} has format {version!r}; this release reads up to {FORMAT}.")
    base = table.pop("base", None)
    if base is not None and str(base) not in BUILT_IN:
        raise unknown(f"base scenario in {path}:", str(base), BUILT_IN)
    inherited = _read(base) if base else {}
    if version == 1:  # Its bases set growth alone, and had the plain economy of the defaults.
        inherited = {key: value for key, value in inherited.items() if key.startswith("growth.")}
    return inherited | {"name": path.stem} | dict(_flatten(table))


def _flatten(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _require_changeable(key: str) -> None:
    if key in KEYS and not key.startswith(CHANGEABLE):
        allowed = ", ".join(each + "*" * each.endswith(".") for each in CHANGEABLE)
        raise InputError(f"{key} cannot change mid-run. These can: {allowed}.")


def _build(settings: Mapping[str, Any], own: type[Parameters] | None) -> Scenario:
    standing = {key: value for key, value in settings.items() if not key.startswith("changes.")}
    changes: dict[int, dict[str, Any]] = {}
    for key in [key for key in settings if key not in standing]:
        _, period, target = [*key.split(".", 2), ""][:3]
        if not period.isdecimal():
            raise InputError(f'"{key}" needs a period, as in changes.60.monitor.sensitivity.')
        _require_changeable(target)
        after = _validate(standing | {target: settings[key]}, {}, own)
        changes.setdefault(int(period), {})[target] = after.value(target)
    return _validate(standing, changes, own)


def _validate(
    settings: Mapping[str, Any], changes: dict[int, dict[str, Any]], own: type[Parameters] | None
) -> Scenario:
    keys = keys_with(own)
    table: dict[str, Any] = {"changes": changes, "own": {}}
    for key, value in settings.items():
        section, _, name = key.rpartition(".")
        if section == "own" and own is Parameters:
            raise InputError(f"{key} belongs to a model of your own. Name it with `model`.")
        if key not in keys and not (section == "own" and own is None):
            raise unknown("scenario key", key, keys)
        (table.setdefault(section, {}) if section else table)[name] = value
    try:
        if own:
            table["own"] = own.model_validate(table["own"]).model_dump(mode="json")
        return Scenario.model_validate(table)
    except ValidationError as error:
        prefix = "" if error.title == Scenario.__name__ else "own."
        raise InputError(_explain(error, prefix, keys, settings)) from None


def _explain(
    error: ValidationError, prefix: str, keys: Mapping[str, FieldInfo], settings: Mapping[str, Any]
) -> str:
    fault = error.errors()[0]
    key = prefix + ".".join(part for part in fault["loc"] if isinstance(part, str))
    reason = fault["msg"].removeprefix("Value error, ")
    if key not in keys:
        return f"{reason}."
    if key not in settings:
        return f"{key} has no default. Give it one in the model's Parameters."
    if (bounds := limits(keys[key])) and fault["type"] not in ("greater_than", "less_than"):
        kind = "a whole number" if keys[key].annotation is int else "a number"
        reason = f"it must be {kind} from {bounds[0]:,.10g} to {bounds[1]:,.10g}"
    return f"{key} cannot be {settings[key]!r}: {reason}."
