"""The people of the model."""

from enum import StrEnum
from typing import TYPE_CHECKING

import mesa
import pandas as pd

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class State(StrEnum):
    CLEAN = "clean"
    OFFENDER = "offender"
    RECIDIVIST = "recidivist"
    CONVICTED = "convicted"


class Person(mesa.Agent):
    """Someone who may offend. A subclass may define `step`, which then runs in each period."""

    model: "CorruptionModel"
    unique_id: int
    scandals: tuple[int, ...] = ()  # their numbers, in order of opening
    convicted_in: int | None = None  # the period

    def join(self, scandal: int) -> None:
        """Take a seat in a scandal that has just opened."""
        self.scandals += (scandal,)

    @property
    def is_recidivist(self) -> bool:
        """In two or more scandals, convicted or not."""
        return len(self.scandals) >= 2

    @property
    def state(self) -> State:
        if self.convicted_in is not None:
            return State.CONVICTED
        return (State.CLEAN, State.OFFENDER, State.RECIDIVIST)[min(len(self.scandals), 2)]

    @property
    def history(self) -> pd.Series:
        """The net flagged amount in each period so far: this person's row of the panel."""
        return self.model.books.history(self.unique_id)
