"""The grid of scenarios that a sweep covers."""

import math
from collections.abc import Iterable, Mapping
from decimal import Decimal, InvalidOperation
from itertools import product
from typing import Any

from corrnet_abm.errors import InputError
from corrnet_abm.experiments.world import World
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import parse_value

MAX_POINTS = 100_000


def parse_values(key: str, text: str) -> list[Any]:
    """`a,b,c`, where any item may be a range `start:stop:step` that includes both ends.

    >>> parse_values("growth.recidivism_rate", "0:0.3:0.1,0.5")
    [0.0, 0.1, 0.2, 0.3, 0.5]
    """
    items = [item for item in text.split(",") if item.strip()]
    return [
        value
        for item in items
        for value in (_range(key, item) if item.count(":") == 2 else [parse_value(item)])
    ]


def _range(key: str, text: str) -> list[Any]:
    try:
        start, stop, step = map(Decimal, text.split(":"))
        count = math.floor((stop - start) / step) + 1
    except (InvalidOperation, ArithmeticError, ValueError):
        count = 0
    if not 1 <= count <= MAX_POINTS:
        raise InputError(
            f'{key}: "{text}" must be start:stop:step, with from 1 to {MAX_POINTS:,} values.'
        )
    return [parse_value(str(start + step * position)) for position in range(count)]


def checked(
    scenario: Scenario, vary: Mapping[str, Iterable[Any] | str], world: World
) -> dict[str, list[Any]]:
    """Each key's values, as the scenario would hold them."""
    if not vary:
        raise InputError("Nothing to vary. Give `vary` a scenario key and its values.")
    given = {
        key: parse_values(key, values)
        if isinstance(values, str)
        else list(values)
        if isinstance(values, Iterable)
        else [values]
        for key, values in vary.items()
    }
    if (count := math.prod(map(len, given.values()))) > MAX_POINTS:
        raise InputError(f"The design has {count:,} points, and the limit is {MAX_POINTS:,}.")
    if empty := [key for key, values in given.items() if not values]:
        raise InputError(f"{empty[0]} has no values to take.")
    first = {key: values[0] for key, values in given.items()}
    design = {
        key: [world.scenario(scenario, first | {key: value}).value(key) for value in values]
        for key, values in given.items()
    }
    for key, values in design.items():
        if any(isinstance(value, tuple | list) for value in values):
            raise InputError(f"{key} holds a table, and cannot be varied.")
        if len(set(values)) < len(values):
            raise InputError(f"{key} is given the same value twice.")
    return design


def grid(design: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    """The settings at each point. The last key varies fastest."""
    return [dict(zip(design, values, strict=True)) for values in product(*design.values())]
