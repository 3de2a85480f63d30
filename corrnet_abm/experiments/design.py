"""The points that a sweep covers: a grid, or any table."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from itertools import product
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from corrnet_abm.errors import InputError, remark, require_at_most
from corrnet_abm.execution.queue import Task
from corrnet_abm.experiments.world import World
from corrnet_abm.files import decode
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import parse_value
from corrnet_abm.scenario.parameters import keys_with

MAX_POINTS = 100_000

type Grid = Mapping[str, Iterable[Any] | str]
type DesignLike = Grid | pd.DataFrame | str | Path


@dataclass(frozen=True)
class Design:
    points: list[dict[str, Any]]  # the settings at each
    # For a table, each point's first replicate, which gives its seeds. A grid has None.
    first_replicates: list[int] | None = None

    @classmethod
    def grid(cls, vary: Mapping[str, list[Any]]) -> Self:
        """The last key varies fastest."""
        return cls([dict(zip(vary, values, strict=True)) for values in product(*vary.values())])

    @property
    def is_table(self) -> bool:
        return self.first_replicates is not None

    @property
    def keys(self) -> list[str]:
        return list(self.points[0])

    def values(self) -> dict[str, list[Any]]:
        """Each key's distinct values."""
        return {key: list(dict.fromkeys(each[key] for each in self.points)) for key in self.keys}

    def tasks(self, replicates: int) -> Iterable[Task]:
        firsts = self.first_replicates or [0] * len(self.points)
        return (
            (point, first + number)
            for number in range(replicates)
            for point, first in enumerate(firsts)
        )


def as_design(given: DesignLike, scenario: Scenario, world: World) -> Design:
    """A grid, a table or a table's file, with its values as the scenario would hold them."""
    if isinstance(given, str | Path):
        given = _read_table(Path(given))
    if isinstance(given, pd.DataFrame):
        return _from_table(given, scenario, world)
    if not isinstance(given, Mapping):
        raise InputError("`vary` must be a dict of values by key, or a DataFrame of points.")
    return Design.grid(_grid_values(scenario, given, world))


def is_whole(key: str, world: World) -> bool:
    """Whether a key takes only whole numbers."""
    field = keys_with(world.parameters).get(re.sub(r"^changes\.\d+\.", "", key))
    return field is not None and field.annotation in (int, int | None)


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


def _grid_values(scenario: Scenario, vary: Grid, world: World) -> dict[str, list[Any]]:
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
        key: [_as_held(first | {key: value}, scenario, world)[key] for value in values]
        for key, values in given.items()
    }
    for key, values in design.items():
        if len(set(values)) < len(values):
            raise InputError(f"{key} is given the same value twice.")
    return design


def _as_held(settings: Mapping[str, Any], scenario: Scenario, world: World) -> dict[str, Any]:
    changed = world.scenario(scenario, settings)
    held = {key: changed.value(key) for key in settings}
    for key, value in held.items():
        if isinstance(value, tuple | list):
            raise InputError(f"{key} holds a table, and cannot be varied.")
    return held


def _from_table(table: pd.DataFrame, scenario: Scenario, world: World) -> Design:
    require_at_most(MAX_POINTS, len(table), "points", "The design")
    keys = [key for key in table.columns if key != "replicate"]
    if not (keys and len(table) and table.columns.is_unique):
        raise InputError("A design needs a row for each point, and one column for each key.")
    rows = table.rename(columns=str).to_dict("records")
    for key in keys:
        if is_whole(str(key), world):
            _round(rows, key)
    points, firsts = [], []
    for number, row in enumerate(rows, 1):
        try:
            firsts.append(_replicate_number(row.pop("replicate", 0)))
            points.append(_as_held(row, scenario, world))
        except InputError as error:
            raise InputError(f"Row {number} of the design: {error}") from None
    return Design(points, firsts)


def _round(rows: list[dict[str, Any]], key: str) -> None:
    """Samplers give fractions, even for a key that counts things."""
    fractional = [row for row in rows if isinstance(row[key], float) and row[key] % 1 > 0]
    for row in fractional:
        row[key] = math.floor(row[key] + 0.5)
    if fractional:
        remark(f"{key} takes whole numbers, so its values were rounded to the nearest.")


def _replicate_number(value: Any) -> int:
    if not (isinstance(value, int | float) and 0 <= value < 2**32 and value % 1 == 0):
        raise InputError(f"replicate must be a whole number from 0 to 2^32 - 1, not {value!r}.")
    return int(value)


def _read_table(path: Path) -> pd.DataFrame:
    """From Parquet, or from CSV with commas."""
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        if path.suffix.lower() == ".parquet":
            return pd.read_parquet(path)
        text = io.StringIO(decode(path.read_bytes(), str(path)), newline=None)
        header, *rows = [row for row in csv.reader(text) if row] or [[]]
    except (csv.Error, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None
    for number, row in enumerate(rows, 1):
        if len(row) != len(header):
            raise InputError(f"{path}: row {number} does not have one value for each heading.")
    cells = [list(map(_cell, row)) for row in rows]
    table = pd.DataFrame(cells, columns=[name.strip() for name in header], dtype=object)
    return table.drop(columns="", errors="ignore")  # pandas writes its index under no heading.


def _cell(text: str) -> Any:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return parse_value(text)
