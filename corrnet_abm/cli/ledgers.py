"""The command for a user's own ledger."""

import gc
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import Format, Output, Overwrite, Seed
from corrnet_abm.cli.output import notice, progress_bar, show
from corrnet_abm.cli.reader_options import LEDGER, Given, reads
from corrnet_abm.errors import InputError, counted, listed

if TYPE_CHECKING:
    import pandas as pd

METHODS = (
    "information, red_flags, broker, volume, payments, active_periods, counterparties, "
    "betweenness, pass_through, random"
)


@reads(files=LEDGER)
def detect(
    context: Context,
    reading: Given,
    files: Annotated[list[Path], Argument(help="CSV, workbooks or Parquet, read as one.")],
    method: Annotated[str, Option(help=f"{METHODS}, or module:name.")] = "information",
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
    """Rank the agents of your own ledger or panel."""
    gc.disable()  # As in `run`.
    from corrnet_abm.report.findings import (
        CAUTION,
        conclusion,
        describe_factors,
        describe_input,
        top_table,
    )

    detector = _detector(method, {"n_components": components, "threshold": threshold})
    aliases, encoding = reading.get("aliases"), reading.get("encoding")
    inputs = [*files, *filter(None, [truth, aliases, reading.get("exclude")])]
    _claim(context, report, suggest_aliases, inputs, overwrite)
    ledger = cn.read_ledger(files, **reading)
    known = (
        cn.read_known(truth, ledger.agents, encoding=encoding, aliases=aliases) if truth else None
    )
    notice(
        "\n".join([describe_input(ledger), *(ledger.reading.notices if ledger.reading else ()), ""])
    )
    if suggest_aliases:
        _suggest_aliases(ledger, suggest_aliases, overwrite)
    detection = cn.detect(ledger, detector)
    if stability is not None:
        with progress_bar("Resampling") as progress:
            detection = cn.with_stability(detection, stability, seed, progress)
    facts, verdict = _facts(detection), conclusion(detection)
    if detection.ranker:
        verdict += f" {describe_factors(detection.ranker)}"
    if known is not None:
        facts["truth"], scored = _against_truth(detection, known, top)
        verdict += f" {scored}"
    if report:
        cn.write_report(detection, report, overwrite)
        notice(f"The report is {report}")
    show(output, f"{verdict} {CAUTION}", detection.ranking, facts, [top_table(detection, top)])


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


def _facts(detection: "cn.Detection") -> dict[str, Any]:
    ledger = detection.ledger
    read = {
        "agents": len(ledger.people),
        "periods": len(ledger.periods),
        "total": round(ledger.total, 6),
    }
    facts = {
        "method": detection.method,
        "input": (asdict(ledger.reading) if ledger.reading else {}) | read,
    }
    fitted = {}
    if ranker := detection.ranker:
        fitted = {
            "components": ranker.n_components_,
            "explained_variance_ratio": ranker.explained_variance_ratio_,
            "captured_shares": ranker.captured_shares_,
            "captured_share": ranker.captured_share_,
            "total_information": ranker.total_information_,
            "covariance": ranker.covariance_estimator_,
            "core": ledger.people[ranker.core_],
        }
    if detection.schemes:
        fitted = {"schemes": detection.schemes.with_members()}
    return facts | fitted | {"ranking": detection.ranking}


def _against_truth(
    detection: "cn.Detection", known: "pd.Series", budget: int
) -> tuple[dict[str, float] | None, str]:
    from corrnet_abm.experiments.scoring import score_known

    ledger = detection.ledger
    known = known.drop(ledger.agents[ledger.is_institution], errors="ignore")
    is_ranked = known.index.isin(ledger.people)
    if not known[is_ranked].any() and (is_ranked.any() or not known.any()):
        return None, "No ranked agent is a known offender, so there is nothing to score."
    found = score_known(detection.scores, known, budget)
    if len(absent := known.index[known & ~is_ranked]):
        notice(f"Known ids that are not in the ledger, and count as missed: {listed(absent)}.")
    return found, (
        f"Against the {known.sum():,} known ids, average precision is "
        f"{found['average_precision']:.3f} (chance {found['chance']:.3f}), ROC AUC is "
        f"{found['roc_auc']:.3f}, and {found['precision']:.0%} of the top {budget:,} are known."
    )
