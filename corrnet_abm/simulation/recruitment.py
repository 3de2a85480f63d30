"""Which scandals are proposed, when, and who is asked."""

from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.errors import InputError
from corrnet_abm.network.growth import grow, seat_starts
from corrnet_abm.network.network import Network
from corrnet_abm.scenario import Scenario
from corrnet_abm.simulation.person import Offer
from corrnet_abm.simulation.scheme import Scheme

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class Recruitment:
    """A subclass defines `proposals`. It is made before the people, since it sets their number."""

    def __init__(self, model: "CorruptionModel") -> None:
        self.model = model

    def proposals(self) -> Iterable[Sequence[int]]:
        """For each scandal that is proposed in this period, the ids of those to ask."""
        raise NotImplementedError(f"{type(self).__name__} must define proposals.")

    def stand_in(self, place: int, asked: Container[int]) -> int | None:
        """Whom to ask for a place in the latest proposal that was declined, or None for nobody."""
        return None

    def seats(self) -> int:
        """About how many places will be offered. The population is sized from it."""
        return int(seat_starts(self.model.parameters.growth, self.model.seed)[-1])

    def likeness(self, seed: int) -> tuple[Network, Ints]:
        """Another network like the one to come, and when its scandals open, for look-alikes."""
        return grown_evenly(self.model.parameters, seed)


def grown_evenly(scenario: Scenario, seed: int) -> tuple[Network, Ints]:
    """A network of the scenario's first growth rule, and the period in which each scandal opens."""
    network = grow(scenario.model_copy(update={"changes": {}}), seed)
    return network, np.arange(network.n_scandals) * scenario.periods // network.n_scandals + 1


def gather(
    recruitment: Recruitment, candidates: Sequence[int], scheme: Scheme, number: int
) -> dict[int, int]:
    """Offer each place to its candidate, and then to one stand-in. Returns who took each place."""
    model, asked = recruitment.model, set(candidates)
    if len(asked) < len(candidates):
        raise InputError(f"{type(recruitment).__name__} names a person twice in one proposal.")
    cuts = scheme.expected_cuts().tolist()
    people = dict(enumerate(map(model.person, candidates)))
    line_up = tuple(people.values())

    def accepts(place: int) -> bool:
        person = people[place]
        if person.unique_id in model.convictions:
            return False
        return decided(person.accepts(Offer(person, number, cuts[place], scheme.life, line_up)))

    for place in range(len(candidates)):
        if accepts(place):
            continue
        other = recruitment.stand_in(place, asked)
        if other is not None and other not in asked:
            asked.add(other)
            people[place] = model.person(other)
            line_up = tuple(people.values())
            if accepts(place):
                continue
        del people[place]
        line_up = tuple(people.values())
    return {place: person.unique_id for place, person in people.items()}


def decided(answer: object) -> bool:
    """Nothing at all must not pass for a no, nor a probability for a yes."""
    if answer is None or isinstance(answer, float):
        raise InputError(f"`accepts` and `stays` must return True or False, not {answer}.")
    return bool(answer)
