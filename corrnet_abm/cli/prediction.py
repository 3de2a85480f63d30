"""The command that predicts returns and ties."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import (
    Cluster,
    Folder,
    Format,
    Jobs,
    Output,
    Overwrite,
    Seed,
    Settings,
    scenario_from,
)
from corrnet_abm.cli.output import notice, resources_with_bar, show
from corrnet_abm.cli.reader_options import CASE_LIST, Given, reads
from corrnet_abm.cli.studies import claim_folder, save_study
from corrnet_abm.errors import InputError


@reads(file=CASE_LIST)
def predict(
    context: Context,
    reading: Given,
    file: Annotated[str, Argument(help="A dated case list, or a scenario's name or TOML file.")],
    method: Annotated[
        list[str] | None, Option(help="A further predictor, as module:name. May be repeated.")
    ] = None,
    split: Annotated[
        list[str] | None,
        Option(
            metavar="DATE",
            help="Where the future begins. May be repeated.",
            show_default="five dates",
        ),
    ] = None,
    task: Annotated[
        list[str] | None,
        Option(help="returns, ties or renewals. May be repeated.", show_default="all"),
    ] = None,
    replicates: Annotated[
        int | None, Option(help="Lists to grow from a scenario.", show_default="5")
    ] = None,
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Score predictions of who offends again, and with whom, by splits in time."""
    from corrnet_abm.experiments.prediction.study import is_scenario

    if settings and not is_scenario(file):
        raise InputError(f"--set changes a scenario, and {file} is a case list.")
    source = scenario_from(file, settings) if is_scenario(file) else file
    folder = claim_folder(context, out, "predict", Path(file).stem, overwrite)
    with resources_with_bar("Predicting", jobs, cluster) as resources:
        result = cn.predict(
            source,
            replicates,
            predictors=method or (),
            splits=split or (),
            tasks=task or (),
            seed=seed,
            **reading,
            **resources,
        )
    for text in result.notices:
        notice(text)
    save_study(result, folder, overwrite)
    facts = {"scores": result.scores, "by_split": result.by_split}
    show(output, result.verdict(), result.scores, facts, [result.overview()])
