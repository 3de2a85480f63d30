"""Seeded replicates over a grid of scenarios, in a folder that can be resumed and extended."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corrnet_abm.errors import InputError
from corrnet_abm.execution.journal import Journal, open_journal
from corrnet_abm.execution.replicates import (
    Resources,
    replicate_seed,
    require_feasible,
    run_tasks,
)
from corrnet_abm.experiments.design import checked, grid
from corrnet_abm.experiments.intervals import mean_intervals
from corrnet_abm.experiments.measures import (
    MODEL_MEASURES,
    Measure,
    fingerprint,
    measure_run,
    named_measures,
)
from corrnet_abm.experiments.provenance import FORMAT, read_manifest, write_manifest
from corrnet_abm.experiments.world import ModelLike, NetworkLike, Origin, World
from corrnet_abm.files import ANY_FILE, import_named, is_occupied, staged, write_text
from corrnet_abm.randomness import as_seed
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.loading import to_toml

NETWORK_DEFAULTS = ("giant_fraction", "second_fraction", "people", "recidivists", "mean_degree")
MODEL_DEFAULTS = (
    "giant_fraction",
    "recidivists",
    "money_diverted",
    "information.average_precision",
    "broker.average_precision",
    "volume.average_precision",
)


@dataclass(frozen=True, eq=False)
class Sweep:
    scenario: Scenario
    vary: dict[str, list[Any]]
    seed: int
    results: pd.DataFrame  # a row per point and replicate: the keys, replicate, seed, the measures
    failures: pd.DataFrame  # the keys, replicate, seed and error of runs that kept failing
    origin: Origin

    @property
    def measures(self) -> list[str]:
        return list(self.results.columns[len(self.vary) + 2 :])

    def summary(self) -> pd.DataFrame:
        """A row per point and measure: the keys, measure, mean, low, high (95%) and runs."""
        values = self.results.melt(list(self.vary), self.measures, "measure", "_value")
        return mean_intervals(values, [*self.vary, "measure"], "_value")

    def _idle_keys(self) -> Iterator[str]:
        for key, values in self.vary.items():
            others = [*(other for other in self.vary if other != key), "replicate"]
            if len(values) > 1 and self.results[key].nunique() > 1:
                kinds = self.results.groupby(others)[self.measures].nunique(dropna=False)
                if (kinds == 1).all(axis=None):
                    yield key

    def verdict(self) -> str:
        done = f"{len(self.results):,} runs are done, at {len(grid(self.vary)):,} points."
        for key in self._idle_keys():
            done += f" No measure changes with {key}."
        if self.failures.empty:
            return done
        first = self.failures.iloc[0]
        where = ", ".join(f"{key}={first[key]}" for key in [*self.vary, "seed"])
        return f"{done} {len(self.failures):,} kept failing, the first at {where}. {first['error']}"


def sweep(
    scenario: ScenarioLike,
    vary: Mapping[str, Iterable[Any] | str],
    replicates: int = 20,
    *,
    measures: Sequence[str | Measure] | Mapping[str, Measure] = (),
    seed: int = 0,
    out: str | Path | None = None,
    model: ModelLike = None,
    network: NetworkLike | None = None,
    **resources: Unpack[Resources],
) -> Sweep:
    """Run every combination of the values in `vary`, on the same seeds.

    A measure is a name or a function of a `Trial`. With `out`, rows reach that folder as they come,
    and the same call runs only those that it lacks.
    """
    world = World.of(model, network)
    scenario, seed = world.scenario(scenario), as_seed(seed)
    design = checked(scenario, vary, world)
    settings = grid(design)
    require_feasible(len(settings), replicates, resources)
    points = [world.scenario(scenario, each) for each in settings]
    growth_only = world.is_built_in and all(key.startswith("growth.") for key in design)
    usual = NETWORK_DEFAULTS if growth_only else (*MODEL_DEFAULTS, *world.own_series)
    functions = named_measures(measures or usual, world)
    if not growth_only or any(name in MODEL_MEASURES or "." in name for name in functions):
        for point in points:
            world.require_runnable(point, seed)
    identity = {"seed": seed, "vary": list(map(list, design.items()))} | world.origin._asdict()
    identity["measures"] = [[name, fingerprint(function)] for name, function in functions.items()]
    auditors = sorted({point.enforcement.detector for point in points})
    identity["auditors"] = [fingerprint(import_named(name)) for name in auditors if ":" in name]
    folder = Path(out) if out else None
    with open_journal(folder and _prepare(folder)) as journal:
        if folder:
            _claim(folder, scenario, identity, journal)
        done = journal.tasks()
        wanted = ((point, number) for number in range(replicates) for point in range(len(points)))
        missing, failed = [task for task in wanted if task not in done], []
        job = partial(measure_run, functions, world)
        for outcomes in run_tasks(job, points, missing, seed, **resources):
            journal.add(outcomes)
            failed += [(*task, {"error": error}) for task, row, error in outcomes if row is None]
        results, failures = (
            _table(rows, settings, seed) for rows in (journal.rows(), sorted(failed))
        )
        result = Sweep(scenario, design, seed, results, failures, world.origin)
        if folder:
            _write_tables(result, folder)
    return result


def load_sweep(folder: str | Path) -> Sweep:
    """Open a sweep folder, with the runs that it has so far."""
    folder = Path(folder)
    manifest = read_manifest(folder / "sweep.json")
    design, seed = dict(manifest["vary"]), manifest["seed"]
    with open_journal(folder / "journal.sqlite") as journal:
        results = _table(journal.rows(), grid(design), seed)
    failed = folder / "failures.parquet"
    failures = pd.read_parquet(failed) if failed.exists() else _table([], grid(design), seed)
    scenario = load_scenario(folder / "scenario.toml")
    return Sweep(scenario, design, seed, results, failures, Origin.in_manifest(manifest))


def _prepare(folder: Path) -> Path:
    journal = folder / "journal.sqlite"
    if is_occupied(folder) and not journal.exists():
        raise InputError(f"{folder} already exists, and holds no sweep to resume. Choose another.")
    folder.mkdir(parents=True, exist_ok=True)
    return journal


def _claim(folder: Path, scenario: Scenario, identity: Mapping[str, Any], journal: Journal) -> None:
    """Record the design, or check that it is the one that the folder's rows came from."""
    if not journal.tasks():
        write_text(folder / "scenario.toml", to_toml(scenario), ANY_FILE, overwrite=True)
        write_manifest(folder / "sweep.json", identity)
        return
    manifest = read_manifest(folder / "sweep.json")
    differing = [name for name in identity if manifest.get(name) != identity[name]]
    if load_scenario(folder / "scenario.toml") != scenario:
        differing.append("scenario")
    if differing:
        what = " and ".join(differing).replace("vary", "varied values")
        raise InputError(
            f"{folder} holds a different sweep (it differs in {what}). Choose another."
        )


def _table(
    rows: Iterable[tuple[int, int, Mapping[str, Any]]], settings: list[dict[str, Any]], seed: int
) -> pd.DataFrame:
    records = [
        {**settings[point], "replicate": number, "seed": replicate_seed(seed, number), **row}
        for point, number, row in rows
    ]
    return pd.DataFrame(records, columns=None if records else [*settings[0], "replicate", "seed"])


def _write_tables(result: Sweep, folder: Path) -> None:
    (folder / "failures.parquet").unlink(missing_ok=True)
    tables = {"results": result.results} | (
        {"failures": result.failures} if len(result.failures) else {}
    )
    for name, frame in tables.items():
        table = pa.Table.from_pandas(frame, preserve_index=False)
        with staged(folder / f"{name}.parquet", ANY_FILE, overwrite=True) as draft:
            pq.write_table(table.replace_schema_metadata({"format_version": str(FORMAT)}), draft)
