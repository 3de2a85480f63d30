"""The public `sweep` and `sensitivity`, which leave a report in the folder that they fill."""

from collections.abc import Callable
from functools import wraps

from corrnet_abm.experiments import sensitivity as sobol
from corrnet_abm.experiments import sweeps


def _with_findings[**P, R](study: Callable[P, R]) -> Callable[P, R]:
    @wraps(study, assigned=("__name__", "__qualname__", "__doc__"))
    def run(*arguments: P.args, **keywords: P.kwargs) -> R:
        result = study(*arguments, **keywords)
        if folder := getattr(result, "folder", None):
            from corrnet_abm.report.saving import write_findings

            write_findings(result, folder)
        return result

    return run


sweep = _with_findings(sweeps.sweep)
sensitivity = _with_findings(sobol.sensitivity)
