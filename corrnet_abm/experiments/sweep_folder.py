"""A sweep on disk. docs/formats.md describes the files."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corrnet_abm.errors import InputError
from corrnet_abm.execution.journal import open_journal, read_journal
from corrnet_abm.execution.queue import Row, Task
from corrnet_abm.experiments.design import Design
from corrnet_abm.experiments.provenance import FORMAT, read_manifest, write_manifest
from corrnet_abm.experiments.sweep_result import Plan, Sweep
from corrnet_abm.experiments.world import Origin
from corrnet_abm.files import ANY_FILE, folder_kind, staged, write_text
from corrnet_abm.scenario import load_scenario
from corrnet_abm.scenario.loading import to_toml

JOURNAL = "journal.sqlite"
SWEEP = folder_kind("sweep", "design.parquet", "failures.parquet", f"{JOURNAL}-journal")


def load_sweep(folder: str | Path) -> Sweep:
    """Open a sweep folder, with the runs that it has so far. Nothing is written."""
    folder = Path(folder)
    plan = read_plan(folder)
    rows = read_rows(folder, plan)
    failed = plan.rows(_read(folder / "failures.parquet"))
    failures = {task: row for task, row in failed.items() if task not in rows}
    return Sweep(plan, plan.table(rows), plan.table(failures), folder)


def read_plan(folder: Path) -> Plan:
    manifest = read_manifest(folder / SWEEP.manifest)
    if "vary" in manifest:
        design = Design.grid(dict(manifest["vary"]))
    else:
        points = _read_arrow(folder / "design.parquet").to_pylist()
        design = Design(points, [point.pop("replicate") for point in points])
    return Plan(
        load_scenario(folder / "scenario.toml"),
        design,
        manifest["seed"],
        # Format 1 has a pair for each measure, with its name first.
        [each if isinstance(each, str) else each[0] for each in manifest["measures"]],
        Origin.in_manifest(manifest),
        manifest.get("case_list"),
        manifest["versions"]["corrnet-abm"],
    )


def read_rows(folder: Path, plan: Plan) -> dict[Task, Row]:
    """The journal may be ahead of results.parquet, and either may have been deleted."""
    return plan.rows(_read(folder / "results.parquet")) | read_journal(folder / JOURNAL)


def has_rows(folder: Path) -> bool:
    return not _read(folder / "results.parquet").empty or bool(read_journal(folder / JOURNAL))


def write_plan(plan: Plan, folder: Path) -> None:
    design = plan.design
    facts: dict[str, Any] = {"seed": plan.seed, "measures": plan.measures}
    facts |= plan.origin._asdict() | {"case_list": plan.case_list}
    if not design.is_table:
        facts["vary"] = list(design.values().items())
    write_manifest(folder / SWEEP.manifest, facts, plan.release)
    write_text(folder / "scenario.toml", to_toml(plan.scenario), ANY_FILE, overwrite=True)
    if design.is_table:
        table = pa.Table.from_pylist(design.points)
        _write(
            table.append_column("replicate", [design.first_replicates]), folder / "design.parquet"
        )


def write_tables(sweep: Sweep, folder: Path) -> None:
    (folder / "failures.parquet").unlink(missing_ok=True)
    for name, frame in {"results": sweep.results, "failures": sweep.failures}.items():
        if name == "results" or len(frame):
            _write(pa.Table.from_pandas(frame, preserve_index=False), folder / f"{name}.parquet")


def write_sweep(sweep: Sweep, folder: Path) -> None:
    """Write everything but the report into a new folder."""
    write_plan(sweep.plan, folder)
    with open_journal(folder / JOURNAL) as add:
        add(sweep.plan.rows(sweep.results))
    write_tables(sweep, folder)


def _write(table: pa.Table, path: Path) -> None:
    with staged(path, ANY_FILE, overwrite=True) as draft:
        pq.write_table(table.replace_schema_metadata({"format_version": str(FORMAT)}), draft)


def _read(path: Path) -> pd.DataFrame:
    return _read_arrow(path).to_pandas() if path.exists() else pd.DataFrame()


def _read_arrow(path: Path) -> pa.Table:
    try:
        with pq.ParquetFile(path) as file:
            return file.read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} cannot be read: {error}") from None
