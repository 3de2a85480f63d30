"""The `corrnet` command. Each command imports what it needs when it runs, so help is instant."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from corrnet_abm import __version__
from corrnet_abm.cli import ledgers, prediction, simulations, studies, sweeps
from corrnet_abm.cli.output import in_flags
from corrnet_abm.errors import InputError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    simulations.run,
    ledgers.detect,
    sweeps.sweep,
    sweeps.sensitivity,
    studies.validate,
    studies.critical,
    studies.fit,
    prediction.predict,
    studies.compare,
    simulations.dashboard,
    simulations.keys,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _corrnet(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Grow corruption networks, move money through them, and see if detectors find the hubs."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="corrnet")
    except InputError as error:
        sys.exit(f"Error: {in_flags(str(error))}")
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        sys.exit(f"Error: {reason}{f': {error.filename}' if error.filename else ''}.")
    except MemoryError:
        sys.exit("Error: The machine ran out of memory. Try a smaller input, or fewer --jobs.")
    finally:
        gc.freeze()  # Python would otherwise search all the libraries' objects as it exits.
