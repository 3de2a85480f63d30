"""A run on disk. docs/formats.md describes the files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from corrnet_abm.errors import InputError
from corrnet_abm.experiments.provenance import read_manifest, write_manifest
from corrnet_abm.experiments.runs import Run
from corrnet_abm.experiments.world import Origin
from corrnet_abm.ledger.ledger import RUN_PERIODS_KEY, Ledger
from corrnet_abm.network.network import Network
from corrnet_abm.scenario import load_scenario
from corrnet_abm.scenario.loading import to_toml

TABLES = ("truth", "series", "scandals", "investigations")


def write_run(run: Run, folder: Path) -> None:
    """Write everything but the report into a new folder."""
    (folder / "rankings").mkdir(parents=True)
    (folder / "scenario.toml").write_text(to_toml(run.scenario), encoding="utf-8")
    for name in TABLES:
        getattr(run, name).to_parquet(folder / f"{name}.parquet")
    for method, ranking in run.rankings.items():
        ranking.to_parquet(folder / "rankings" / f"{method}.parquet")
    _memberships(run).to_parquet(folder / "memberships.parquet")
    _write_ledger(run.ledger, folder / "ledger.parquet")
    _write_payments(run.payment_batches(), folder / "payments.parquet")
    with (folder / "network.graphml").open("w", encoding="utf-8") as file:
        file.writelines(_graphml(run.network))
    scores = run.scores.astype(object).where(run.scores.notna(), None).to_dict("index")
    facts = {"scenario": run.scenario.name, "seed": run.seed, "budget": run.budget}
    facts |= run.origin._asdict()
    write_manifest(folder / "run.json", facts | {"verdict": run.verdict(), "scores": scores})


class StoredRun(Run):
    """A run from a folder. It opens without the code of the model that made it."""

    @property
    def model(self) -> NoReturn:
        raise InputError("A stored run holds its tables, and not the model. Run it again for that.")


def load_run(folder: str | Path) -> Run:
    """Open a folder that `corrnet run` or `save_run` wrote."""
    folder = Path(folder).resolve()
    payments = folder / "payments.parquet"
    stamp = _stamp(payments)
    manifest = read_manifest(folder / "run.json")
    methods = [method for method in manifest["scores"] if method != "chance"]
    run = StoredRun(load_scenario(folder / "scenario.toml"), manifest["seed"])
    run.origin, run.budget = Origin.in_manifest(manifest), manifest["budget"]
    try:
        for name in TABLES:
            setattr(run, name, pd.read_parquet(folder / f"{name}.parquet"))
        run.ledger = _read_ledger(folder / "ledger.parquet", len(run.series))
        run.network = Network.from_memberships(pd.read_parquet(folder / "memberships.parquet"))
        run.rankings = {m: pd.read_parquet(folder / "rankings" / f"{m}.parquet") for m in methods}
        run.payment_batches = partial(_read_payments, payments, stamp)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{folder} is damaged: {error}") from None
    _require_unchanged(payments, stamp)
    return run


def _memberships(run: Run) -> pd.DataFrame:
    """With a case list's own ids beside ours, where one was replayed."""
    table = run.network.memberships()
    if "source_id" in run.truth:
        cases = run.scandals.set_index("scandal")["source_id"]
        table["source_scandal"] = table["scandal"].map(cases)
        table["source_id"] = table["agent"].map(run.truth["source_id"])
    return table


def _write_ledger(ledger: Ledger, path: Path) -> None:
    payer, payee = ledger.is_institution[np.array(ledger.pairs("A run"))]
    frame = ledger.payments().assign(payer_is_institution=payer, payee_is_institution=payee)
    if ledger.date is not None:
        frame["date"] = ledger.date.astype("datetime64[ms]")
    table = pa.Table.from_pandas(frame, preserve_index=False)
    pq.write_table(table.replace_schema_metadata({RUN_PERIODS_KEY: str(len(ledger.periods))}), path)


def _read_ledger(path: Path, periods: int) -> Ledger:
    table = pd.read_parquet(path)
    ids, position = np.unique(table[["payer", "payee"]].to_numpy().T, return_inverse=True)
    is_institution = np.zeros(len(ids), bool)
    is_institution[
        position[table[["payer_is_institution", "payee_is_institution"]].to_numpy().T]
    ] = 1
    return Ledger(
        agents=pd.Index(ids),
        periods=pd.RangeIndex(1, periods + 1, name="period"),
        period=table["period"].to_numpy(np.int32) - 1,
        payer=position[0].astype(np.int32),
        payee=position[1].astype(np.int32),
        amount=table["amount"].to_numpy(copy=True),
        is_institution=is_institution,
        date=table["date"].to_numpy("datetime64[D]") if "date" in table else None,
    )


def _write_payments(batches: Iterator[pd.DataFrame], path: Path) -> None:
    tables = (pa.Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    repetitive = ["period", "scandal", "date"]
    with pq.ParquetWriter(path, first.schema, use_dictionary=repetitive) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)


def _stamp(path: Path) -> tuple[int, ...]:
    """Changes when the file is replaced or written to."""
    if not path.exists():
        return ()
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _require_unchanged(path: Path, stamp: tuple[int, ...]) -> None:
    if _stamp(path) != stamp:
        raise InputError(f"{path.parent} has changed since this run was loaded. Load it again.")


def _read_payments(path: Path, stamp: tuple[int, ...]) -> Iterator[pd.DataFrame]:
    """Payments may not fit in memory, so they stay on disk until they are asked for."""
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    with pq.ParquetFile(path) as file:
        _require_unchanged(path, stamp)
        for group in range(file.num_row_groups):
            yield file.read_row_group(group).to_pandas()


def _graphml(network: Network) -> Iterator[str]:
    """Streamed, since a graph of millions of ties would take gigabytes in NetworkX."""
    people = network.people()
    yield '<?xml version="1.0" encoding="utf-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in people.dtypes.items():
        spelt = "boolean" if kind == "bool" else "int"
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{spelt}"/>\n'
    yield '<graph edgedefault="undirected">\n'
    data = "".join(f'<data key="{name}">{{}}</data>' for name in people)
    for row in people.itertuples():
        yield f'<node id="{{}}">{data}</node>\n'.format(*row).lower()
    for ties in network.tie_batches():
        pairs = ties.tolist()
        yield "".join(f'<edge source="{one}" target="{other}"/>\n' for one, other in pairs)
    yield "</graph>\n</graphml>\n"
