"""The commands for studies that are saved when they end."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import (
    CaseList,
    Cluster,
    Folder,
    Format,
    Jobs,
    Model,
    Output,
    Overwrite,
    Replicates,
    ScenarioName,
    Seed,
    Settings,
    pairs,
    scenario_from,
)
from corrnet_abm.cli.output import notice, resources_with_bar, show
from corrnet_abm.cli.reader_options import CASE_LIST, LEDGER, Given, reads
from corrnet_abm.errors import InputError

if TYPE_CHECKING:
    from corrnet_abm.report.saving import Study


@reads(ledger=LEDGER, network=CASE_LIST)
def validate(
    context: Context,
    reading: Given,
    scenario_name: ScenarioName = "brazil",
    replicates: Replicates = 20,
    method: Annotated[
        list[str] | None, Option(help="A further detector, as module:name. May be repeated.")
    ] = None,
    budget: Annotated[int, Option(help="Size of the top, for precision and recall.")] = 20,
    ledger: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Hide the schemes in your own ledger. May be repeated."),
    ] = None,
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    model: Model = None,
    network: CaseList = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Score every detector against the truth, over many seeds."""
    scenario = scenario_from(scenario_name, settings, model)
    folder = claim_folder(context, out, "validate", scenario.name, overwrite)
    with resources_with_bar("Validating", jobs, cluster) as resources:
        result = cn.validate(
            scenario,
            replicates,
            detectors=method or (),
            ledger=cn.read_ledger(ledger, **reading) if ledger else None,
            budget=budget,
            seed=seed,
            model=model,
            network=network,
            **resources,
        )
    save_study(result, folder, overwrite)
    tables = {"summary": result.summary(), "differences": result.differences()}
    readable = [result.overview()]
    if (by_scheme := result.tables().get("by_scheme")) is not None:
        tables["by_scheme"] = by_scheme
        found = by_scheme.assign(scheme=by_scheme["trait"] + " " + by_scheme["band"])
        readable.append(found.pivot_table("mean", "detector", "scheme", sort=False).reset_index())
    facts = {"best_baseline": result.best_baseline, "ceiling": result.ceiling, **tables}
    show(output, result.verdict(), tables["summary"], facts, readable)


def critical(
    context: Context,
    scenario_name: ScenarioName = "brazil",
    replicates: Annotated[int, Option(help="Runs per rate; fewer past 1,000 scandals.")] = 1000,
    size: Annotated[
        list[int] | None,
        Option(
            help="A number of scandals to compare with. May be repeated.",
            show_default="100 to 100,000",
        ),
    ] = None,
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Find the critical recidivism rate, and say on which side a scenario lies."""
    from corrnet_abm.experiments.transition import SIZES

    scenario = scenario_from(scenario_name, settings)
    folder = claim_folder(context, out, "critical", scenario.name, overwrite)
    with resources_with_bar("Growing networks", jobs, cluster) as resources:
        result = cn.critical(scenario, replicates, sizes=size or SIZES, seed=seed, **resources)
    save_study(result, folder, overwrite)
    facts = {
        "scandals": scenario.growth.scandals,
        "critical_rate": result.critical_rate,
        "side": result.side,
    }
    show(output, result.verdict(), result.by_size, facts | result.tables())


@reads(file=CASE_LIST)
def fit(
    context: Context,
    reading: Given,
    file: Annotated[
        str, Argument(help="A case list, a TOML file of summary figures, brazil or spain.")
    ],
    out: Annotated[
        Path | None, Option(metavar="SCENARIO.toml", help="The report goes beside it, as .html.")
    ] = None,
    simulations: Annotated[int, Option(help="Networks to grow in the search.")] = 10_000,
    seed: Seed = 0,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Calibrate the growth rule to a real network, and write it as a scenario."""
    from corrnet_abm.files import FIT_REPORT, FITTED_SCENARIO, claimed

    path = out or claim_folder(context, None, "fit", Path(file).stem, overwrite) / "scenario.toml"
    if path.suffix.lower() != ".toml" or path.resolve() == Path(file).resolve():
        raise InputError(f"--out must name a .toml file other than the input, not {path}.")
    report = path.with_suffix(".html")
    if out:
        context.with_resource(claimed(path, FITTED_SCENARIO, overwrite))
        context.with_resource(claimed(report, FIT_REPORT, overwrite))
    with resources_with_bar("Fitting", jobs, cluster) as resources:
        result = cn.fit(
            file,
            simulations,
            seed=seed,
            **reading,
            **resources,
        )
    cn.save(result, path, overwrite)
    notice(
        "\n".join([*result.observed.notices, f"The scenario is {path}, and the report {report}\n"])
    )
    tables = {
        "parameters": result.parameters.reset_index(),
        "measures": result.measures.reset_index(),
    }
    show(
        output,
        result.verdict(),
        tables["parameters"],
        {"scenario": path, **tables},
        list(tables.values()),
    )


@reads(network=CASE_LIST)
def compare(
    context: Context,
    scenario_names: Annotated[
        list[str],
        Argument(
            metavar="SCENARIO",
            help="The first is the reference. Each may add settings: brazil+enforcement.budget=10",
        ),
    ],
    replicates: Replicates = 50,
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    model: Model = None,
    network: CaseList = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Compare policies on paired seeds."""
    scenarios = [_with_own_settings(text, settings, model) for text in scenario_names]
    folder = claim_folder(context, out, "compare", scenarios[0].name, overwrite)
    with resources_with_bar("Comparing", jobs, cluster) as resources:
        result = cn.compare(
            scenarios, replicates, seed=seed, model=model, network=network, **resources
        )
    summary = result.summary()
    save_study(result, folder, overwrite)
    show(output, result.verdict(), summary, {"reference": result.reference, "summary": summary})


def _with_own_settings(text: str, shared: list[str] | None, model: str | None) -> "cn.Scenario":
    from corrnet_abm.scenario.loading import parse_value

    name, *own = [text] if Path(text).exists() else re.split(r"\+(?=[\w.]+=)", text)
    overrides = {
        key: parse_value(value) for key, value in pairs("A scenario's setting", own).items()
    }
    label = " ".join(re.sub(r"^[\w.]*\.(?=\w+=)", "", setting) for setting in own)
    return cn.load_scenario(
        scenario_from(name, shared, model), ({"name": label} if own else {}) | overrides
    )


def claim_folder(
    context: Context, out: Path | None, command: str, name: str, overwrite: bool
) -> Path:
    """The folder for a study's results, held until the command ends."""
    from corrnet_abm.files import claimed_folder, folder_kind

    claim = claimed_folder(out, f"{command}-{name}", folder_kind(command), overwrite)
    return context.with_resource(claim)


def save_study(result: "Study", folder: Path, overwrite: bool) -> None:
    cn.save(result, folder, overwrite)
    notice(f"The report is {folder / 'report.html'}\n")
