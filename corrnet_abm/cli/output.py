"""Results to standard output; progress and notices to standard error."""

import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from corrnet_abm.cli.options import FLAGS, Format
from corrnet_abm.errors import reworded

if TYPE_CHECKING:
    import pandas as pd

    from corrnet_abm.execution.replicates import Resources


def in_flags(message: str) -> str:
    """A message with Python's options spelt as the command line's."""
    return reworded(message, FLAGS)


def notice(text: str) -> None:
    print(in_flags(text), file=sys.stderr, flush=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and otherwise one line."""
    if not sys.stderr.isatty():
        yield _announcer(label)
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextmanager
def resources_with_bar(label: str, jobs: int | None, cluster: str | None) -> Iterator["Resources"]:
    with progress_bar(label) as progress:
        yield {"jobs": jobs, "cluster": cluster, "progress": progress}


def _announcer(label: str) -> Callable[[int, int], None]:
    """Waits for the first step, so that an error in the input stands alone."""
    pending = [f"{label}..."]
    return lambda done, total: notice(pending.pop()) if pending else None


def show(
    output: Format,
    verdict: str,
    table: "pd.DataFrame",
    facts: Mapping[str, Any],
    readable: "list[pd.DataFrame] | None" = None,
) -> None:
    """`table` is the CSV. `facts` is the JSON, and may hold tables. People get `readable`."""
    from corrnet_abm.report.tables import to_saved_csv

    if output is Format.TABLE:
        for each in readable or [table]:
            if len(each):
                _print_table(each)
        _print_text(verdict)
    elif output is Format.CSV:
        sys.stdout.write(to_saved_csv(table))
        notice(verdict)
    else:
        print(json.dumps({**facts, "verdict": verdict}, default=_records, allow_nan=False))


def show_part(heading: str, text: str, table: "pd.DataFrame | None") -> None:
    """One part of a result that people read."""
    _print_text(f"== {heading}")
    if text:
        _print_text(text)
    print()
    if table is not None and len(table):
        _print_table(table)


def _print_text(text: str, indent: int = 0) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    print(
        textwrap.indent(textwrap.fill(text, width - indent), " " * indent)
        if sys.stdout.isatty()
        else text
    )


def _records(value: Any) -> Any:
    """Tables as lists of rows, with null for what is missing or infinite."""
    if not hasattr(value, "columns"):
        return value.tolist() if hasattr(value, "tolist") else str(value)
    known = value.notna() & ~value.isin([float("inf"), -float("inf")])
    columns = [value[name].astype(object).where(known[name], None).tolist() for name in value]
    names = list(value.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _print_table(table: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from corrnet_abm.report.tables import heading, numeric_columns, spelt

    reasons = []
    if sys.stdout.isatty() and table.columns[-1] == "why":  # Sentences go under their rows.
        table, reasons = table.iloc[:, :-1], table["why"].tolist()
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, numeric in zip(table.columns, numeric_columns(table), strict=True):
        grid.add_column(
            Text(heading(name)), justify="right" if numeric else "left", overflow="fold"
        )
    for row in spelt(table):
        grid.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() and not reasons else 250)
    if not reasons:
        console.print(grid, "")
        return
    with console.capture() as printed:
        console.print(grid)
    for line, why in zip_longest(printed.get().splitlines(), ["", "", *reasons]):  # 2 head lines
        print(line)
        if why:
            _print_text(why, indent=7)
    print()
