"""What a page or a link may set. Each control is made from a key's own type and limits."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from corrnet_abm.errors import InputError, listed
from corrnet_abm.scenario.parameters import limits, unit

MAX_SCANDALS, MAX_PERIODS, MAX_BUDGET = 1000, 360, 500
# The dashboard's own limits, where they are below those of the keys.
HIGHEST = {
    "periods": MAX_PERIODS,
    "growth.scandals": MAX_SCANDALS,
    "enforcement.budget": MAX_BUDGET,
}
# Where a slider ends, if the useful values are far below the limit. More can be typed.
SLIDER_ENDS = {
    "growth.recidivism_rate": 0.4,
    "monitor.false_alarm_rate": 0.2,
    "enforcement.budget": 100,
    "enforcement.interval": 60,
}
LABELS = {"monitor.kind": "Monitor", "enforcement.budget": "Audit budget"}


@dataclass(frozen=True)
class Control:
    """A choice if it has `choices`, and otherwise a number."""

    name: str
    label: str
    choices: Mapping[str, Any] = field(default_factory=dict)  # by spelling
    low: float = 0
    high: float = math.inf
    is_whole: bool = True
    help: str = ""

    @classmethod
    def among(cls, name: str, label: str, values: Iterable[Any], help: str = "") -> "Control":
        return cls(name, label, {setting_text(value): value for value in values}, help=help)

    @classmethod
    def of_key(cls, key: str, info: FieldInfo) -> "Control | None":
        """None for free text and lists, since text could name a file or a module."""
        kind = info.annotation
        label = LABELS.get(key) or key.rpartition(".")[2].replace("_", " ").capitalize()
        meaning = info.description or ""
        if kind is bool:
            return cls.among(key, label, (False, True), meaning)
        if get_origin(kind) is Literal:
            return cls.among(key, label, get_args(kind), meaning)
        if isinstance(kind, type) and issubclass(kind, Enum):
            return cls.among(key, label, [each.value for each in kind], meaning)
        if kind not in (int, float):
            return None
        low, high = limits(info) or (-math.inf, math.inf)
        meaning += f" ({unit(info)})" if unit(info) else ""
        return cls(key, label, {}, low, HIGHEST.get(key, high), kind is int, meaning)

    @property
    def is_switch(self) -> bool:
        return list(self.choices) == ["false", "true"]

    @property
    def slider(self) -> tuple[float, float, float] | None:
        """The ends and the step of a slider, where the range is short enough for one."""
        end = SLIDER_ENDS.get(self.name, self.high)
        if self.choices or not 0 < end - self.low <= 1000:
            return None
        step = 10 ** math.floor(math.log10((end - self.low) / 50))
        return self.low, end, 1 if self.is_whole else step

    def read(self, text: str) -> Any:
        """The value that was typed or picked."""
        if self.choices:
            if text in self.choices:
                return self.choices[text]
            wanted = f"one of {listed(self.choices, 20)}"
        else:
            try:
                value = (int if self.is_whole else float)(text)
                if self.low <= value <= self.high and math.isfinite(value):
                    return value
            except (ValueError, OverflowError):
                pass
            wanted = "a whole number" if self.is_whole else "a number"
            wanted += f" from {self.low:,.16g}" * math.isfinite(self.low)
            wanted += f" to {self.high:,.16g}" * math.isfinite(self.high)
        raise InputError(f'{self.label} must be {wanted}, not "{text[:40]}".')


def setting_text(value: Any) -> str:
    """A value as a control, a link and `--set` all write it.

    >>> setting_text(True), setting_text(1000.0), setting_text(0.1477)
    ('true', '1000', '0.1477')
    """
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
