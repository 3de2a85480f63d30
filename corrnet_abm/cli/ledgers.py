"""The command for a user's own ledger."""

import gc
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import Format, Output, Overwrite, Seed
from corrnet_abm.cli.output import notice, progress_bar
from corrnet_abm.cli.reader_options import LEDGER, Given, reads
from corrnet_abm.errors import InputError, counted

METHODS = (
    "information, red_flags, broker, volume, payments, active_periods, counterparties, "
    "betweenness, pass_through, random"
)


@reads(files=LEDGER)
def detect(
    context: Context,
    reading: Given,
    files: Annotated[list[Path], Argument(help="CSV, workbooks or Parquet, read as one.")],
    method: Annotated[
        str | None,
        Option(
            help=f"{METHODS}, or module:name.",
            show_default="the first three; in CSV and JSON, information",
        ),
    ] = None,
    explain: Annotated[
        str | None, Option(metavar="AGENT", help="Give this agent's case file.")
    ] = None,
    components: Annotated[
        int | None, Option(help="Hidden factors. By default, chosen from the data.")
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The core's share of the information.", show_default="0.8")
    ] = None,
    suggest_aliases: Annotated[
        Path | None, Option(metavar="FILE", help="Write likely aliases as CSV, for you to edit.")
    ] = None,
    top: Annotated[int, Option(min=1, help="Rows in the table, and the budget for --truth.")] = 20,
    stability: Annotated[
        int | None, Option(metavar="N", help="Resample the periods N times.")
    ] = None,
    truth: Annotated[
        Path | None, Option(metavar="FILE", help="Score against these known ids.")
    ] = None,
    report: Annotated[Path | None, Option(metavar="FILE", help="Write an HTML page.")] = None,
    overwrite: Overwrite = False,
    seed: Seed = 0,
    output: Output = Format.TABLE,
) -> None:
    """Find leads in your own ledger or panel, or open one agent's case file."""
    gc.disable()  # As in `run`.
    from corrnet_abm.cli.leads import show_audit, show_case, show_detection
    from corrnet_abm.detection.case_files import find_agent
    from corrnet_abm.report.findings import describe_input

    tuning = {"n_components": components, "threshold": threshold}
    detector = _detector(method or "information", tuning)
    if truth and explain is not None:
        raise InputError("--truth scores a ranking, so it cannot go with --explain.")
    aliases, encoding = reading.get("aliases"), reading.get("encoding")
    inputs = [*files, *filter(None, [truth, aliases, reading.get("exclude")])]
    _claim(context, report, suggest_aliases, inputs, overwrite)
    ledger = cn.read_ledger(files, **reading)
    if explain is not None:
        find_agent(ledger, explain)
    known = (
        cn.read_known(truth, ledger.agents, encoding=encoding, aliases=aliases) if truth else None
    )
    notice(
        "\n".join([describe_input(ledger), *(ledger.reading.notices if ledger.reading else ()), ""])
    )
    if suggest_aliases:
        _suggest_aliases(ledger, suggest_aliases, overwrite)
    # What is asked for by name must succeed, while an audit goes on without a method that cannot.
    is_one_ranking = explain is None and (method or output is not Format.TABLE)
    made = []
    if is_one_ranking or method or stability is not None or detector != "information":
        made = [cn.detect(ledger, detector)]
    if stability is not None:
        with progress_bar("Resampling") as progress:
            made = [cn.with_stability(made[0], stability, seed, progress)]
    result: cn.Detection | cn.Audit | cn.CaseFile
    if explain is not None:
        result = cn.explain(cn.audit(ledger, *made), explain)
    else:
        result = made[0] if method or (is_one_ranking and not report) else cn.audit(ledger, *made)
    if report:
        cn.write_report(result, report, overwrite)
        notice(f"The report is {report}\n")
    if isinstance(result, cn.CaseFile):
        show_case(result, output)
    elif isinstance(result, cn.Audit) and not is_one_ranking:
        show_audit(result, known, top)
    else:
        show_detection(made[0], known, top, output)


def _claim(
    context: Context, report: Path | None, aliases: Path | None, inputs: list[Path], overwrite: bool
) -> None:
    from corrnet_abm.files import REPORT, claimed
    from corrnet_abm.reading.aliases import ALIAS_TABLE

    taken = {path.resolve() for path in inputs}
    for path, kind in [(report, REPORT), (aliases, ALIAS_TABLE)]:
        if path is None:
            continue
        if path.resolve() in taken:
            raise InputError(f"{path} is one of the inputs or outputs. Choose another name.")
        taken.add(path.resolve())
        context.with_resource(claimed(path, kind, overwrite))


def _suggest_aliases(ledger: "cn.Ledger", path: Path, overwrite: bool) -> None:
    from corrnet_abm.reading.aliases import write_aliases

    table = cn.likely_aliases(ledger)
    write_aliases(table, path, overwrite)
    notice(
        f"{path} lists {counted(len(table), 'likely variant')} of other names. Delete the rows "
        "that are wrong, and pass it as --aliases."
    )


def _detector(method: str, parameters: dict[str, Any]) -> Any:
    from corrnet_abm.detection.detectors import resolve

    resolve(method)
    given = {name: value for name, value in parameters.items() if value is not None}
    if given and method != "information":
        raise InputError("--components and --threshold belong to --method information.")
    return cn.InformationRanking(**given) if given else method
