"""Slips in a user's model that would otherwise run on in silence, or hang."""

from typing import TYPE_CHECKING

from corrnet_abm.errors import InputError
from corrnet_abm.simulation.economy import Economy
from corrnet_abm.simulation.monitor import Monitor
from corrnet_abm.simulation.person import Person
from corrnet_abm.simulation.policy import Policy
from corrnet_abm.simulation.recruitment import Recruitment

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

PARTS: dict[str, type] = {
    "person_class": Person,
    "recruitment_class": Recruitment,
    "economy_class": Economy,
    "monitor_class": Monitor,
    "policy_class": Policy,
}
NEAR_MISSES = {"accept": "accepts", "join": "accepts", "stay": "stays", "hear": "hears"}


def check_parts(model: "type[CorruptionModel]") -> None:
    classes = {name: value for name, value in vars(model).items() if isinstance(value, type)}
    for slot, base in PARTS.items():
        part = getattr(model, slot)
        if not (isinstance(part, type) and issubclass(part, base)):
            raise InputError(f"{model.__name__}.{slot} must be a subclass of cn.{base.__name__}.")
        for name, value in classes.items():
            if (
                name != slot
                and issubclass(value, base)
                and part.__module__.startswith("corrnet_abm.")
            ):
                raise InputError(f"{model.__name__}.{name} is never used. Call it {slot}.")
    for wrong, right in NEAR_MISSES.items():
        people = model.person_class
        if callable(getattr(people, wrong, None)) and getattr(people, right) is getattr(
            Person, right
        ):
            raise InputError(f"{people.__name__}.{wrong} is never called. Call it {right}.")
    patterns = model.patterns
    if not (isinstance(patterns, tuple | list) and patterns and all(map(callable, patterns))):
        raise InputError(f"{model.__name__}.patterns must be a tuple of functions, as in (mine,).")
    if isinstance(model.series_names, str):
        raise InputError(f'{model.__name__}.series_names must be a tuple, as in ("mine",).')


def check_series(model: "CorruptionModel") -> None:
    for name in model.series_names:
        if not (hasattr(type(model), name) or hasattr(model, name)):
            raise InputError(f'series_names has "{name}", and the model has no such attribute.')
        if callable(getattr(model, name)):
            raise InputError(f'The series "{name}" is a method. Put @property above it.')
