"""The commands for one scenario: run, dashboard and keys."""

import gc
from typing import Annotated

from typer import Context, Option

import corrnet_abm as cn
from corrnet_abm.cli.options import (
    FLAGS,
    CaseList,
    Folder,
    Format,
    Model,
    Output,
    Overwrite,
    ScenarioName,
    Seed,
    Settings,
    scenario_from,
)
from corrnet_abm.cli.output import notice, progress_bar, show
from corrnet_abm.cli.reader_options import CASE_LIST, reads


@reads(network=CASE_LIST)
def run(
    context: Context,
    scenario_name: ScenarioName = "brazil",
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    model: Model = None,
    network: CaseList = None,
    budget: Annotated[
        int | None, Option(help="Size of the top. By default, the number of recidivists.")
    ] = None,
    until: Annotated[int | None, Option(min=1, help="Stop after this period.")] = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Simulate a scenario, rank its ledger, and say whether the hubs were found."""
    from corrnet_abm.experiments.world import World
    from corrnet_abm.files import RUN, claimed_folder

    if not model:  # Our run makes little garbage, and looking for it slows the imports by a third.
        gc.disable()
    scenario = scenario_from(scenario_name, settings, model)
    label = f"{scenario.name}-seed{seed}"
    folder = context.with_resource(claimed_folder(out, label, RUN, overwrite))
    with progress_bar(f"Simulating {scenario.name}") as progress:
        simulation = World.of(model, network).start(scenario, seed)
        while simulation.running and simulation.period != until:
            simulation.advance()
            progress(simulation.period, scenario.periods)
    with progress_bar("Ranking") as progress:
        result = cn.Run.of(simulation, budget, progress)
    with progress_bar("Writing"):
        cn.save_run(result, folder, overwrite)

    from corrnet_abm.report.run_page import score_table

    notice(f"{result.facts()}\nThe report is {folder / 'report.html'}\n")
    scores = result.scores.reset_index()
    facts = {"scenario": scenario.name, "seed": seed, "folder": folder, "budget": result.budget}
    show(output, result.verdict(), scores, facts | {"scores": scores}, [score_table(result)])


@reads(network=CASE_LIST)
def dashboard(
    context: Context,
    scenario_name: ScenarioName = "brazil",
    model: Model = None,
    network: CaseList = None,
    port: Annotated[
        int, Option(min=1, max=65535, help="On this machine's loopback address.")
    ] = 8765,
    browser: Annotated[bool, Option(help="Open it in the web browser.")] = True,
) -> None:
    """Watch a network grow, and see whom the detectors find."""
    from corrnet_abm.dashboard.launch import Launch
    from corrnet_abm.dashboard.server import serve
    from corrnet_abm.experiments.world import World

    options = []  # For the command that the page offers to copy.
    for name in ("model", "network", *CASE_LIST):
        given = context.params[name] or ()
        for value in given if isinstance(given, list | tuple) else [given]:
            options += [FLAGS[name], str(value)]
    serve(Launch.of(scenario_name, World.of(model, network), options), port, browser, notice)


def keys(
    scenario_name: ScenarioName = "brazil",
    settings: Settings = None,
    model: Model = None,
    output: Output = Format.TABLE,
) -> None:
    """List every scenario key, with its value, range and meaning."""
    from corrnet_abm.experiments.world import World
    from corrnet_abm.report.tables import key_table

    table = key_table(scenario_from(scenario_name, settings, model), World.of(model).parameters)
    show(
        output,
        "Change any of them with --set KEY=VALUE, or in a TOML file.",
        table,
        {"keys": table},
    )
