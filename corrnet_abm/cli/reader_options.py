"""The readers' options, declared once for every command that reads a user's file."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import corrnet_abm as cn
from corrnet_abm.cli.options import FLAGS
from corrnet_abm.errors import InputError

type Command = Callable[..., None]
type Given = dict[str, Any]  # the options that were given, as keywords for the reader


def _option(kind: Any, text: str, metavar: str | None = None, flag: str | None = None) -> Any:
    flags = [flag] if flag else []
    return Annotated[kind, Option(*flags, help=text, metavar=metavar, rich_help_panel="Reading")]


_COLUMN = _option(str | None, "Its heading, or its position from 1.", "COLUMN")
_ANY_TABLE = {
    "date": _COLUMN,
    "date_format": _option(str | None, "Such as %d/%m/%Y, where dates fit two orders."),
    "encoding": _option(str | None, "Such as cp1250, if not UTF-8, UTF-16 or cp1252."),
    "sheets": _option(list[str] | None, "A worksheet to read. May be repeated.", flag="--sheet"),
}
# By keyword of `read_cases`, and then of `read_ledger`: its option.
CASE_LIST = {"scandal": _COLUMN, "person": _COLUMN, **_ANY_TABLE}
LEDGER = {
    **dict.fromkeys(["payer", "payee", "agent", "amount"], _COLUMN),
    **_ANY_TABLE,
    "credit": _option(str | None, "Sums to take off the amounts.", "COLUMN"),
    "direction": _option(str | None, "Says debit or credit; or none.", "COLUMN"),
    "flag": _option(str | None, "Keep only rows where it says yes.", "COLUMN"),
    "period": _option(str | None, "day, week, month, quarter or year."),
    "decimal": _option(str | None, 'The decimal mark, "." or ",".'),
    "totals": _option(
        list[str] | None,
        "Whether a row or column is a total. May be repeated.",
        "NAME=yes|no",
        "--total",
    ),
    "aliases": _option(Path | None, "Merge names, by a table of name and same_as.", "FILE"),
    "exclude": _option(Path | None, "Leave these names out of the ranking.", "FILE"),
    "skip_bad_rows": _option(bool | None, "Go on, and report them.", flag="--skip-bad-rows"),
}


def reads(**files: Mapping[str, Any]) -> Callable[[Command], Command]:
    """Give a command the options for its files, as in `@reads(files=LEDGER)`.

    Each keyword is a parameter that names a file. The command gets the options in its parameter
    `reading`, except those for `network`, which reaches it as a network that has been read.
    """
    options = {name: option for group in files.values() for name, option in group.items()}

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)

        @wraps(command)
        def run(**arguments: Any) -> None:
            given = {name: value for name in options if (value := arguments.pop(name))}
            by_file = {
                file: {name: given[name] for name in group if name in given}
                for file, group in files.items()
                if arguments[file]
            }
            if idle := [name for name in given if not any(name in x for x in by_file.values())]:
                file = next(file for file, group in files.items() if idle[0] in group)
                raise InputError(f"{FLAGS[idle[0]]} says how to read --{file}, which is not given.")
            if for_network := by_file.pop("network", None):
                arguments["network"] = cn.read_network(arguments["network"], **for_network)
            if "reading" in signature.parameters:
                arguments["reading"] = next(iter(by_file.values()), {})
            command(**arguments)

        parameters = [each for each in signature.parameters.values() if each.name != "reading"]
        parameters += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
            for name, option in options.items()
        ]
        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        return run

    return decorate
