"""Who exists in a run."""

from typing import NamedTuple

from corrnet_abm.scenario import Scenario

PEOPLE_PER_BODY = 200
PEOPLE_PER_CONTRACTOR = 25


class Population(NamedTuple):
    """Ids run from 1: people first, then public bodies, then contractors."""

    people: int
    bodies: int
    contractors: int

    @classmethod
    def for_seats(cls, scenario: Scenario, seats: int) -> "Population":
        people = scenario.people_for(seats)
        return cls(people, people // PEOPLE_PER_BODY + 2, people // PEOPLE_PER_CONTRACTOR + 2)

    @property
    def first_body(self) -> int:
        return self.people + 1

    @property
    def first_contractor(self) -> int:
        return self.people + self.bodies + 1

    def kind_of(self, agent: int) -> str:
        if agent <= self.people:
            return "person"
        return "public body" if agent < self.first_contractor else "contractor"

    @property
    def size(self) -> int:
        return self.people + self.bodies + self.contractors
