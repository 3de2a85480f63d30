"""The commands that fill a folder as they run, and can be resumed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated
from zlib import crc32

from typer import Exit, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import (
    CaseList,
    Cluster,
    Format,
    Jobs,
    Model,
    Output,
    Replicates,
    ScenarioName,
    Seed,
    Settings,
    pairs,
    scenario_from,
)
from corrnet_abm.cli.output import notice, resources_with_bar, show
from corrnet_abm.cli.reader_options import CASE_LIST, reads
from corrnet_abm.errors import InputError

MAX_PRINTED_ROWS = 60

Measures = Annotated[
    list[str] | None, Option(help="An outcome, by name or as module:name. May be repeated.")
]
Resumed = Annotated[Path | None, Option(metavar="DIR", help="The folder to fill or resume.")]


@reads(network=CASE_LIST)
def sweep(
    scenario_name: ScenarioName = "brazil",
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUES", help="a,b,c or start:stop:step. Repeat for a grid."),
    ] = None,
    design: Annotated[
        Path | None,
        Option(metavar="FILE", help="In place of a grid: a row per point, and a column per key."),
    ] = None,
    replicates: Replicates = 20,
    measure: Measures = None,
    out: Resumed = None,
    seed: Seed = 0,
    settings: Settings = None,
    model: Model = None,
    network: CaseList = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    output: Output = Format.TABLE,
) -> None:
    """Run a grid or a table of scenarios on the same seeds. The same command resumes it."""
    if bool(vary) == bool(design):
        raise InputError("Give either --vary KEY=VALUES or --design FILE.")
    scenario = scenario_from(scenario_name, settings, model)
    study = partial(
        cn.sweep,
        scenario,
        design or pairs("--vary", vary),
        measures=_names(measure),
        seed=seed,
        model=model,
        network=network,
    )
    label = _label("sweep", study)
    result = _fill(partial(study, replicates), out, label, jobs, cluster)

    from corrnet_abm.report.sweep_pages import readable

    summary = result.summary()
    facts = {"folder": result.folder, "reused": result.reused, "summary": summary}
    tables = [readable(result, summary.head(MAX_PRINTED_ROWS))]
    if len(result.failures):
        tables.append(result.failures.head(10))
    if len(summary) > MAX_PRINTED_ROWS and output is Format.TABLE:
        notice(
            f"The first {MAX_PRINTED_ROWS} of {len(summary):,} rows follow; --format csv gives all."
        )
    show(output, result.verdict(), summary, facts | {"failures": result.failures}, tables)
    if len(result.failures):
        raise Exit(1)


@reads(network=CASE_LIST)
def sensitivity(
    vary: Annotated[
        list[str], Option(metavar="KEY=low:high", help="A key and its range. May be repeated.")
    ],
    scenario_name: ScenarioName = "brazil",
    samples: Annotated[
        int, Option(help="Rounded up to a power of 2. Each takes 3 more runs than there are keys.")
    ] = 1024,
    measure: Measures = None,
    out: Resumed = None,
    seed: Seed = 0,
    settings: Settings = None,
    model: Model = None,
    network: CaseList = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    output: Output = Format.TABLE,
) -> None:
    """Find which keys an outcome depends on, by Sobol indices. The same command resumes it."""
    study = partial(
        cn.sensitivity,
        scenario_from(scenario_name, settings, model),
        pairs("--vary", vary),
        samples,
        measures=_names(measure),
        seed=seed,
        model=model,
        network=network,
    )
    result = _fill(study, out, _label("sensitivity", study), jobs, cluster)
    tables, failures = result.tables(), result.sweep.failures
    facts = {"folder": result.folder, "reused": result.sweep.reused, "samples": result.samples}
    facts |= tables | {"failures": failures}
    show(output, result.verdict(), result.indices, facts, list(tables.values()))
    if len(failures):
        raise Exit(1)


def _names(measures: list[str] | None) -> list[str]:
    return [name.strip() for names in measures or [] for name in names.split(",")]


def _label[R](command: str, study: partial[R]) -> str:
    """The same for the same arguments, so that the command finds its default folder again."""
    mark = crc32(repr((study.args, study.keywords)).encode())
    return f"{command}-{mark:08x}-{study.args[0].name}"


def _fill[R](
    study: Callable[..., R], out: Path | None, label: str, jobs: int | None, cluster: str | None
) -> R:
    """Run a study in `out`, or in the first default folder that is new or can be resumed."""
    from corrnet_abm.files import TakenError, default_folders

    folders = default_folders(label)
    while True:
        folder = out or next(folders)
        try:
            with resources_with_bar("Sweeping", jobs, cluster) as resources:
                result = study(out=folder, **resources)
        except TakenError as error:
            if out:
                raise
            notice(str(error))
        except KeyboardInterrupt:
            notice(f"Stopped. The finished runs are in {folder}, and the same command resumes.")
            raise
        else:
            notice(f"The rows are in {folder / 'results.parquet'}, beside report.html\n")
            return result
