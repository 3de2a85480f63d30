"""The labels of axes that show a scenario key or a measure."""

from corrnet_abm.report.tables import heading
from corrnet_abm.scenario.parameters import KEYS, unit

# Other measures are counts that their names describe, or have no unit.
MEASURE_UNITS = {
    "money_diverted": "currency",
    "giant_fraction": "share of offenders",
    "second_fraction": "share of offenders",
}


def measure_label(measure: str) -> str:
    return _with_unit(heading(measure), MEASURE_UNITS.get(measure, ""))


def key_label(key: str) -> str:
    return _with_unit(key, unit(KEYS[key]) if key in KEYS else "")


def _with_unit(name: str, measured_in: str) -> str:
    return f"{name} ({measured_in})" if measured_in and not name.endswith(measured_in) else name
