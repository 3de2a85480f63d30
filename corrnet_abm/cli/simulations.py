"""The commands for one scenario: run, dashboard and keys."""

import gc
from typing import Annotated

from typer import Option

import corrnet_abm as cn
from corrnet_abm.cli.options import (
    Folder,
    Format,
    Output,
    Overwrite,
    ScenarioName,
    Seed,
    Settings,
    scenario_from,
)
from corrnet_abm.cli.output import notice, progress_bar, show


def run(
    scenario_name: ScenarioName = "brazil",
    out: Folder = None,
    seed: Seed = 0,
    settings: Settings = None,
    budget: Annotated[
        int | None, Option(help="Size of the top. By default, the number of recidivists.")
    ] = None,
    until: Annotated[int | None, Option(min=1, help="Stop after this period.")] = None,
    overwrite: Overwrite = False,
    output: Output = Format.TABLE,
) -> None:
    """Simulate a scenario, rank its ledger, and say whether the hubs were found."""
    from corrnet_abm.files import require_replaceable, unused_folder

    gc.disable()  # One run makes little garbage, and looking for it slows the imports by a third.
    scenario = scenario_from(scenario_name, settings)
    if out:
        require_replaceable(out, "run.json", overwrite)
    with progress_bar(f"Simulating {scenario.name}") as progress:
        model = cn.CorruptionModel(scenario, seed)
        while model.running and model.period != until:
            model.step()
            progress(model.period, scenario.periods)
    with progress_bar("Ranking") as progress:
        result = cn.Run.of(model, budget, progress)
    with progress_bar("Writing"):
        folder = out or unused_folder(f"{scenario.name}-seed{seed}")
        cn.save_run(result, folder, overwrite)

    from corrnet_abm.report.run_page import score_table

    notice(f"{result.facts()}\nThe report is {folder / 'report.html'}\n")
    scores = result.scores.reset_index()
    facts = {"scenario": scenario.name, "seed": seed, "folder": folder, "budget": result.budget}
    show(output, result.verdict(), scores, facts | {"scores": scores}, [score_table(result)])


def dashboard(
    port: Annotated[
        int, Option(min=1, max=65535, help="On this machine's loopback address.")
    ] = 8765,
    browser: Annotated[bool, Option(help="Open it in the web browser.")] = True,
) -> None:
    """Watch a network grow, and see whom the detectors find."""
    from corrnet_abm.dashboard.server import serve

    serve(port, browser, notice)


def keys(
    scenario_name: ScenarioName = "brazil", settings: Settings = None, output: Output = Format.TABLE
) -> None:
    """List every scenario key, with its value, range and meaning."""
    from corrnet_abm.report.tables import key_table

    table = key_table(scenario_from(scenario_name, settings))
    show(
        output,
        "Change any of them with --set KEY=VALUE, or in a TOML file.",
        table,
        {"keys": table},
    )
