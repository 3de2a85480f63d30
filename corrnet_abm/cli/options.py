"""The arguments and options that several commands share."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from corrnet_abm.errors import InputError

if TYPE_CHECKING:
    from corrnet_abm.scenario import Scenario

# By option of a Python function that a message may name: its flag.
FLAGS = {
    name: "--" + name.replace("_", "-")
    for name in (
        "agent", "amount", "budget", "cluster", "date", "date_format", "decimal", "flag", "jobs",
        "method", "model", "network", "out", "overwrite", "payee", "payer", "period", "person",
        "replicates", "samples", "scandal", "skip_bad_rows", "vary",
        "ledger", "aliases", "credit", "direction", "encoding", "exclude",
    )
} | {"sheets": "--sheet", "totals": "--total", "splits": "--split", "tasks": "--task"}  # fmt: skip


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


ScenarioName = Annotated[
    str, Argument(metavar="[SCENARIO]", help="brazil, spain, published, lifelike, or a TOML file.")
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a scenario key. `corrnet keys` lists them."),
]
Model = Annotated[
    str | None,
    Option("--model", metavar="module:Name", help="Your own subclass of CorruptionModel."),
]
CaseList = Annotated[
    Path | None,
    Option("--network", metavar="FILE", help="Replay this case list in place of growth."),
]
Seed = Annotated[int, Option(help="One seed gives one result.")]
Replicates = Annotated[int, Option(help="Runs of each scenario.")]
Jobs = Annotated[int | None, Option(help="Local processes. By default all cores, for long work.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Use this Dask scheduler.")]
Output = Annotated[Format, Option("--format", help="How to print the result.")]
Folder = Annotated[
    Path | None, Option("--out", metavar="DIR", help="By default a new folder in runs/.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace earlier results in the same place.")
]


def pairs(option: str, texts: Sequence[str] | None) -> dict[str, str]:
    """The KEY=VALUE pairs of a repeated option."""
    found: dict[str, str] = {}
    for text in texts or []:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not equals:
            raise InputError(f'{option} needs KEY=VALUE, such as periods=60, not "{text}".')
        if found.setdefault(key, value) != value:
            raise InputError(f"{option} gives {key} twice.")
    return found


def scenario_from(
    name: str, settings: Sequence[str] | None, model: str | None = None
) -> "Scenario":
    from corrnet_abm.experiments.world import World
    from corrnet_abm.scenario.loading import parse_value

    overrides = {key: parse_value(text) for key, text in pairs("--set", settings).items()}
    return World.of(model).scenario(name, overrides)
