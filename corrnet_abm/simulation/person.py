"""The people of the model, and the decisions that a subclass can make for them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, NamedTuple

import mesa
import pandas as pd

from corrnet_abm.errors import InputError
from corrnet_abm.randomness import keyed_draw
from corrnet_abm.simulation.behaviour import deterrence, evasion
from corrnet_abm.simulation.scandal import Scandal, Terms

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class State(StrEnum):
    CLEAN = "clean"
    OFFENDER = "offender"
    RECIDIVIST = "recidivist"
    CONVICTED = "convicted"


class Offer(NamedTuple):
    """A place in a scandal, as the person who is asked sees it."""

    to: "Person"
    number: int  # of the proposal, from 1
    cut: float  # what they can expect in each period, in currency
    periods: int  # how long the scandal is meant to last
    line_up: tuple["Person", ...]  # those who have accepted or are yet to answer, themselves too

    @property
    def others(self) -> list["Person"]:
        """Who else is in, so far as is known."""
        return [
            person for person in self.line_up if person is not self.to and not person.convicted_in
        ]

    @property
    def partners(self) -> list["Person"]:
        """Those of the others with whom they have been in a scandal before."""
        known = set(self.to.co_offenders)
        return [person for person in self.others if person.unique_id in known]


class News(NamedTuple):
    """Someone has been investigated or convicted."""

    period: int
    agent: int
    convicted: bool


class Person(mesa.Agent):
    """Someone who may offend. A subclass may define `accepts`, `stays`, `terms` and `hears`, and
    Mesa's `step`, which then runs in each period. Until they hear of enforcement, or with the keys
    under `behaviour` at 0, people accept every offer, stay, and take the usual terms."""

    model: "CorruptionModel"
    unique_id: int
    heard: Sequence[News] = ()

    def accepts(self, offer: Offer) -> bool:
        """Whether to join a scandal. Convicts are never asked."""
        return deterrence.dares(self, offer.cut)

    def stays(self, scandal: Scandal) -> bool:
        """Whether to go on with a live scandal. It is asked in each period after the first."""
        return deterrence.stays(self, scandal)

    def terms(self, scandal: Scandal) -> Terms:
        """How to be paid by a live scandal in this period."""
        return evasion.terms(self)

    def hears(self, news: News) -> None:
        """Learn that they, a co-offender or their front man has been investigated or convicted."""
        if not isinstance(self.heard, list):  # Most never hear anything, and need no list.
            self.heard = []
        self.heard.append(news)

    def draw(self, *about: int | str) -> float:
        """A number from [0, 1) that depends only on the seed, the person and `about`.

        `draw("nerve")` is a lasting trait, and `draw("doubt", offer.number)` is new for each offer.
        Unlike `self.random`, it gives the same in two runs that differ by a policy.
        """
        return keyed_draw(self.model.seed, self.unique_id, *about)

    @property
    def scandals(self) -> tuple[int, ...]:
        """The numbers of the scandals that they have joined, in order of opening."""
        return tuple(scandal.number for scandal in self.model.memberships.of(self.unique_id))

    @property
    def co_offenders(self) -> list[int]:
        """The ids of all with whom they have been in a scandal."""
        return self.model.memberships.co_offenders(self.unique_id)

    @property
    def convicted_in(self) -> int | None:
        """The period of their conviction."""
        return self.model.convictions.get(self.unique_id)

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

    def remove(self) -> None:
        raise InputError(
            "A person cannot be removed, since the population is fixed for a run. To keep them "
            "out of scandals, have their `accepts` and `stays` return False."
        )
