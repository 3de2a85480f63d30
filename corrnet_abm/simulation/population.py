"""Who exists in a run, and whether the machine has room for them."""

from typing import NamedTuple

import psutil

from corrnet_abm.errors import InputError
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import values_over_time

PEOPLE_PER_BODY = 200
PEOPLE_PER_CONTRACTOR = 25

# Together about a third above the measured peak of a large run that is ranked and saved.
BYTES_PER_PERSON = 1200
BYTES_PER_PANEL_CELL = 40
BYTES_PER_HELD_PAYMENT = 100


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


def estimated_bytes(scenario: Scenario, seats: int) -> float:
    """About how much memory a run of this scenario takes at its peak."""
    flows, people = scenario.flows, Population.for_seats(scenario, seats).people
    cells = people * scenario.periods
    life = min((flows.min_duration + flows.max_duration) / 2, scenario.periods)
    illicit = seats * life * (1.5 + flows.take_per_member / flows.reporting_threshold)
    illicit *= 1 + scenario.everyday.lookalikes / 2
    rates = {"informed": max(values_over_time(scenario, "monitor.false_alarm_rate")), "rules": 0.4}
    false_alarms = max(rates.get(kind, 1) for kind in values_over_time(scenario, "monitor.kind"))
    lawful = people * scenario.everyday.payments_per_person * (scenario.periods * false_alarms + 2)
    return float(
        people * BYTES_PER_PERSON
        + cells * BYTES_PER_PANEL_CELL
        + (illicit + lawful) * BYTES_PER_HELD_PAYMENT
    )


def require_room(scenario: Scenario, seats: int) -> None:
    needed, memory = estimated_bytes(scenario, seats), psutil.virtual_memory().total
    if needed > memory:
        people = Population.for_seats(scenario, seats).people
        raise InputError(
            f"This scenario has {people:,} people over {scenario.periods:,} periods and needs "
            f"about {needed / 1e9:,.0f} GB, and the machine has {memory / 1e9:,.0f} GB. "
            "Lower growth.scandals or periods."
        )
