"""Seeded replicates over a design of scenarios, in a folder that can be resumed and extended."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Unpack

from corrnet_abm import __version__
from corrnet_abm.errors import InputError
from corrnet_abm.execution.journal import open_journal
from corrnet_abm.execution.queue import Row, Task
from corrnet_abm.execution.replicates import (
    Resources,
    first_difference,
    require_feasible,
    run_tasks,
)
from corrnet_abm.experiments.design import DesignLike, as_design
from corrnet_abm.experiments.measures import MODEL_MEASURES, Measure, measure_run, named_measures
from corrnet_abm.experiments.resuming import reusable_rows
from corrnet_abm.experiments.sweep_folder import JOURNAL, SWEEP, write_plan, write_tables
from corrnet_abm.experiments.sweep_result import Plan, Sweep
from corrnet_abm.experiments.world import ModelLike, World
from corrnet_abm.files import ANY_FILE, TakenError, claimed, is_occupied
from corrnet_abm.network.network import NetworkLike
from corrnet_abm.randomness import as_seed
from corrnet_abm.scenario import ScenarioLike

NETWORK_DEFAULTS = ("giant_fraction", "second_fraction", "people", "recidivists", "mean_degree")
MODEL_DEFAULTS = (
    "giant_fraction",
    "recidivists",
    "money_diverted",
    "information.average_precision",
    "broker.average_precision",
    "volume.average_precision",
)


def sweep(
    scenario: ScenarioLike,
    vary: DesignLike,
    replicates: int = 20,
    *,
    measures: Sequence[str | Measure] | Mapping[str, Measure] = (),
    seed: int = 0,
    out: str | Path | None = None,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    **resources: Unpack[Resources],
) -> Sweep:
    """Run every point of a design on the same seeds.

    `vary` gives each key's values, and every combination is run. Or it is a table with a row for
    each point and a column for each key, as a DataFrame or a file. A measure is a name or a
    function of a `Trial`. With `out`, rows reach that folder as they come, and the same call checks
    them and runs those that it lacks.
    """
    world = World.of(model, network)
    scenario, seed = world.scenario(scenario), as_seed(seed)
    design = as_design(vary, scenario, world)
    require_feasible(len(design.points), replicates, resources)
    points = [world.scenario(scenario, each) for each in design.points]
    growth_only = world.is_built_in and all(key.startswith("growth.") for key in design.keys)
    usual = NETWORK_DEFAULTS if growth_only else (*MODEL_DEFAULTS, *world.own_series)
    functions = named_measures(measures or usual, world)
    if not growth_only or any(name in MODEL_MEASURES or "." in name for name in functions):
        resources = world.within_memory(points, seed, resources)
    plan = Plan(scenario, design, seed, list(functions), world.origin, world.digest, __version__)
    if clashes := functions.keys() & {*plan.point_columns, "replicate", "seed"}:
        raise InputError(f'"{clashes.pop()}" names a column already. Rename that measure.')

    job, folder = partial(measure_run, functions, world), Path(out) if out else None
    check = partial(first_difference, job, points, seed=seed, **resources)
    with _store(folder, plan, check) as (rows, keep):
        reused, failed = len(rows), dict[Task, Row]()
        missing = [task for task in design.tasks(replicates) if task not in rows]
        for outcomes in run_tasks(job, points, missing, seed, **resources):
            keep(done := {task: row for task, row, _ in outcomes if row is not None})
            rows |= done
            failed |= {task: {"error": error} for task, row, error in outcomes if row is None}
        result = Sweep(plan, plan.table(rows), plan.table(failed), folder, reused)
        if folder:
            write_tables(result, folder)
    return result


@contextmanager
def _store(
    folder: Path | None, plan: Plan, check: Callable[[Mapping[Task, Row]], str | None]
) -> Iterator[tuple[dict[Task, Row], Callable[[Mapping[Task, Row]], None]]]:
    """Hold the folder, if any. Yield the rows that it has, and a function that keeps new ones."""
    if folder is None:
        yield {}, lambda rows: None
        return
    if is_occupied(folder) and not SWEEP.fits(folder):
        raise TakenError(f"{folder} already exists, and holds no sweep to resume.")
    with claimed(folder / SWEEP.manifest, ANY_FILE, overwrite=True):
        if not (rows := reusable_rows(folder, plan, check)):
            write_plan(plan, folder)
        with open_journal(folder / JOURNAL) as keep:
            keep(rows)
            yield rows, keep
