"""Results on disk: a report alone, or a folder with the report and the tables."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.files import (
    ANY_FILE,
    FIT_REPORT,
    REPORT,
    RUN,
    claimed,
    folder_kind,
    staged,
    write_text,
)
from corrnet_abm.report.figure import Chart
from corrnet_abm.report.page import Page
from corrnet_abm.report.tables import to_saved_csv

if TYPE_CHECKING:
    from corrnet_abm.experiments.fitting import Fit
    from corrnet_abm.experiments.runs import Run
    from corrnet_abm.experiments.world import Origin

# By kind of result: the module and function that make its page. Each is imported when it is needed,
# so that a report on a ledger does not wait for Mesa.
PAGES = {
    "Run": ("run_page", "run_page"),
    "Detection": ("detection_page", "detection_page"),
    "Audit": ("audit_page", "audit_page"),
    "CaseFile": ("case_page", "case_page"),
    "Sweep": ("sweep_pages", "sweep_page"),
    "Sensitivity": ("sweep_pages", "sensitivity_page"),
    "Transition": ("study_pages", "transition_page"),
    "Fit": ("study_pages", "fit_page"),
    "Prediction": ("prediction_page", "prediction_page"),
    "Validation": ("study_pages", "validation_page"),
    "PlantedValidation": ("planted_page", "planted_page"),
    "Comparison": ("study_pages", "comparison_page"),
}


class Study(Protocol):
    """A result that is saved as a report, a manifest and tables in CSV."""

    kind: ClassVar[str]  # its command, which names the manifest

    @property
    def seed(self) -> int: ...
    @property
    def origin(self) -> "Origin": ...
    def verdict(self) -> str: ...
    def tables(self) -> dict[str, pd.DataFrame]: ...


def kind_of(result: object) -> str:
    """The name of the class of ours that a result is, or that it derives from."""
    ours = (each.__name__ for each in type(result).__mro__ if each.__module__.startswith("corrnet"))
    if (kind := next((name for name in ours if name in PAGES), None)) is None:
        raise InputError(
            f"There is no report for a {type(result).__name__}, only for: {', '.join(PAGES)}."
        )
    return kind


def page_of(result: object) -> Page:
    module, function = PAGES[kind_of(result)]
    page: Page = getattr(import_module(f"corrnet_abm.report.{module}"), function)(result)
    return page


def figures(result: object) -> dict[str, Chart]:
    """The Matplotlib figures of a result's report, by name. Each call draws new ones."""
    return page_of(result).figures()


def write_report(result: object, path: str | Path, overwrite: bool = False) -> None:
    """Write the HTML page for a run, a detection or a study."""
    write_text(Path(path), page_of(result).html(), REPORT, overwrite)


def save(result: Any, path: str | Path, overwrite: bool = False) -> None:
    """Write what the result's command writes at `--out`: a folder, or for a fit a scenario file."""
    savers: dict[str, Callable[[Any, str | Path, bool], None]] = {
        "Run": save_run,
        "Fit": _save_fit,
        **dict.fromkeys(["Detection", "Audit", "CaseFile"], write_report),
        "Sweep": _save_sweep,
        "Sensitivity": _save_sweep,
    }
    savers.get(kind_of(result), _save_study)(result, path, overwrite)


def save_run(run: "Run", folder: str | Path, overwrite: bool = False) -> None:
    """Write a run's folder, report included. It appears whole or not at all."""
    from corrnet_abm.experiments.run_folder import write_run

    with staged(Path(folder), RUN, overwrite) as draft:
        write_run(run, draft)
        write_report(run, draft / "report.html")


def _save_fit(fit: "Fit", path: str | Path, overwrite: bool) -> None:
    with claimed(Path(path).with_suffix(".html"), FIT_REPORT, overwrite) as report:
        fit.save(path, overwrite)
        write_report(fit, report, overwrite)


def _save_sweep(result: Any, path: str | Path, overwrite: bool) -> None:
    """Write a sweep, or a study that is made of one, as a folder that can be resumed."""
    from corrnet_abm.experiments.sweep_folder import SWEEP, write_sweep

    folder, sweep = Path(path), getattr(result, "sweep", result)
    kind = SWEEP if result is sweep else folder_kind(result.kind, *SWEEP.optional)
    if result is sweep and folder_kind("sensitivity").fits(folder):
        raise InputError(f"{folder} already exists, and is not a {kind.name}. Name a new place.")
    if SWEEP.fits(folder):
        with claimed(folder / SWEEP.manifest, ANY_FILE, overwrite=True):
            pass  # This fails while a sweep is filling the folder.
    with staged(folder, kind, overwrite) as draft:
        write_sweep(sweep, draft)
        write_findings(result, draft)


def _save_study(study: Study, folder: str | Path, overwrite: bool) -> None:
    with staged(Path(folder), folder_kind(study.kind), overwrite) as draft:
        write_findings(study, draft)


def write_findings(result: Any, folder: Path) -> None:
    """Write the report into a result's own folder, and a study's manifest and tables too."""
    from corrnet_abm.experiments.provenance import write_manifest

    write_report(result, folder / "report.html", overwrite=True)
    if kind_of(result) != "Sweep":
        facts = {"seed": result.seed, **result.origin._asdict(), "verdict": result.verdict()}
        write_manifest(folder / folder_kind(result.kind).manifest, facts)
        for name, table in result.tables().items():
            write_text(folder / f"{name}.csv", to_saved_csv(table), ANY_FILE, overwrite=True)
