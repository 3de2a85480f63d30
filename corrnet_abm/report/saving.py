"""Reports on disk, alone or in a run's folder."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from corrnet_abm.files import require_replaceable, staged, write_text
from corrnet_abm.report.page import Page

if TYPE_CHECKING:
    from corrnet_abm.experiments.runs import Run

# By kind of result: the module and function that make its page. Each is imported when it is needed,
# so that a report on a ledger does not wait for Mesa.
PAGES = {
    "Run": ("run_page", "run_page"),
    "Detection": ("detection_page", "detection_page"),
    "Sweep": ("study_pages", "sweep_page"),
    "Transition": ("study_pages", "transition_page"),
    "Fit": ("study_pages", "fit_page"),
    "Validation": ("study_pages", "validation_page"),
    "Comparison": ("study_pages", "comparison_page"),
}


def page_of(result: object) -> Page:
    if (kind := type(result).__name__) not in PAGES:
        raise TypeError(f"There is no report for a {kind}. There is one for: {', '.join(PAGES)}.")
    module, function = PAGES[kind]
    page: Page = getattr(import_module(f"corrnet_abm.report.{module}"), function)(result)
    return page


def write_report(result: object, path: str | Path, overwrite: bool = False) -> None:
    """Write the HTML page for what `run`, `detect`, `sweep`, `critical`, `fit`, `validate` or
    `compare` returned."""
    write_text(Path(path), page_of(result).html(), overwrite)


def save_run(run: "Run", folder: str | Path, overwrite: bool = False) -> None:
    """Write a run's folder, report included. It appears whole or not at all."""
    from corrnet_abm.experiments.run_folder import write_run

    require_replaceable(Path(folder), "run.json", overwrite)
    with staged(Path(folder), overwrite) as draft:
        write_run(run, draft)
        write_report(run, draft / "report.html")
