"""The Mesa model."""

from functools import partial
from operator import attrgetter
from typing import ClassVar, NamedTuple

import mesa
import numpy as np
import pandas as pd
from mesa.time import Priority

from corrnet_abm.compiled import Ints
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.network.growth import seat_starts
from corrnet_abm.randomness import Process, Seed, as_seed, generator, process_key, subkey, uniform
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.loading import in_force
from corrnet_abm.simulation.auditor import ORACLE, Auditor
from corrnet_abm.simulation.books import Books
from corrnet_abm.simulation.patterns import PATTERNS, Pattern
from corrnet_abm.simulation.payments import CENTS, PAYEE, PAYER, together
from corrnet_abm.simulation.person import Person, State
from corrnet_abm.simulation.population import Population, require_room
from corrnet_abm.simulation.scandal import Scandal, draw_scandal, drift
from corrnet_abm.simulation.seating import Seating

SERIES = (
    "period",
    "n_scandals",
    "n_live",
    "n_offenders",
    "n_recidivists",
    "giant_fraction",
    "second_fraction",
    "money_diverted",
    "n_flagged",
    "n_convictions",
    "n_honest_investigated",
)


class Investigation(NamedTuple):
    period: int
    agent: int
    offender: bool
    convicted: bool


class CorruptionModel(mesa.Model):
    """Scandals open among a population, move money, and are watched by a monitor and an auditor.

    `parameters` is the scenario as given, and `settings` is that with its changes so far. (Mesa
    has its own use for the name `scenario`.) A subclass may set `person_class`, `patterns`,
    and `series_names`: the attributes that the `DataCollector` records.
    """

    person_class: ClassVar[type[Person]] = Person
    patterns: ClassVar[tuple[Pattern, ...]] = PATTERNS
    series_names: ClassVar[tuple[str, ...]] = SERIES

    def __init__(self, scenario: ScenarioLike = "brazil", rng: Seed = None) -> None:
        self.seed = seed = as_seed(rng)
        super().__init__(rng=seed)
        self.parameters = self.settings = scenario = load_scenario(scenario)
        require_runnable(scenario, seed)
        self._seating = Seating(scenario, seed)
        self.population = Population.for_seats(scenario, self._seating.seats)
        self.people = self.person_class.create_agents(self, self.population.people)
        self._by_id: list[Person] = self.people.to_list()
        self.agent_id_counter = self.population.size + 1  # past the ids of the institutions
        self.auditor = Auditor(self)
        self.books = Books(scenario, self.population, seed)
        self.network = self._seating.network
        length = scenario.periods + scenario.flows.max_duration
        shocks = generator(seed, Process.FACTORS).standard_normal
        self._factors = np.array(
            [drift(shocks(length)) for _ in range(scenario.flows.common_factors)]
        )

        self.running = True
        self.period = 0
        self.scandals: list[Scandal] = []
        self.live: list[Scandal] = []
        self.investigations: list[Investigation] = []
        self.n_offenders = self.n_recidivists = self.n_flagged = 0
        self.n_convictions = self.n_honest_investigated = self._cents_diverted = 0
        self.datacollector = mesa.DataCollector(
            {name: partial(attrgetter(name)) for name in self.series_names}
        )
        for period in scenario.changes:
            self.schedule_event(self._apply_changes, at=period - 0.5, priority=Priority.HIGH)
        self._schedule_opening()

    def step(self) -> None:
        """One period. Half a period earlier, Mesa's scheduler has run what was due for it: first
        the scenario's changes, then the opening of scandals."""
        if self.period == self.parameters.periods:
            return
        self.period += 1
        if self.person_class.step is not mesa.Agent.step:
            self.people.shuffle_do("step")
        self._move_money()
        enforcement = self.settings.enforcement
        if enforcement.budget and self.period % enforcement.interval == 0:
            self.auditor.audit(self.period, enforcement)
        self.datacollector.collect(self)
        self._close_scandals()
        self.running = self.period < self.parameters.periods

    def _apply_changes(self) -> None:
        self.settings = in_force(self.parameters, self.period + 1)

    def _schedule_opening(self) -> None:
        scenario = self.parameters
        if self.n_scandals < scenario.growth.scandals:
            period = self.n_scandals * scenario.periods // scenario.growth.scandals + 1
            self.schedule_event(self._open_scandals, at=period - 0.5)

    def _open_scandals(self) -> None:
        period, settings = self.period + 1, self.settings
        for number in range(self.n_scandals + 1, settings.scandals_by(period) + 1):
            members, returning = self._seating.open_scandal(
                settings.growth.recidivism_rate, settings.enforcement.replacement
            )
            scandal = draw_scandal(
                number,
                period,
                members,
                returning,
                flows=settings.flows,
                patterns=self.patterns,
                population=self.population,
                common_factors=self._factors,
                rng=generator(self.seed, Process.SCANDAL, number),
            )
            self.scandals.append(scandal)
            self.live.append(scandal)
            for person in map(self.person, members.tolist()):
                self.n_offenders += len(person.scandals) == 0
                self.n_recidivists += len(person.scandals) == 1
                person.join(number)
        self.network = self._seating.network
        self._schedule_opening()

    def _move_money(self) -> None:
        payments = [scandal.payments(self.period) for scandal in self.live]
        self._cents_diverted += sum(int(each[CENTS, 0]) for each in payments)
        settlement = self.books.settle(together(payments), self.settings.monitor)
        self.n_flagged += np.count_nonzero(settlement.caught) + settlement.false_alarms.shape[1]

    def _close_scandals(self) -> None:
        for scandal in self.live:
            if scandal.closed <= self.period:
                scandal.forget_plan()
        self.live = [scandal for scandal in self.live if scandal.closed > self.period]

    def investigate(self, agent: int) -> bool:
        """Look into a person, and say whether they were convicted."""
        offender = bool(self.person(agent).scandals)
        luck = uniform(subkey(process_key(self.seed, Process.INVESTIGATION), agent), self.period)
        convicted = offender and luck < self.settings.enforcement.conviction_probability
        self.investigations.append(Investigation(self.period, agent, offender, convicted))
        self.n_honest_investigated += not offender
        if convicted:
            self.convict(agent)
        return convicted

    def convict(self, agent: int) -> None:
        """From now on an offender moves no illicit money, and a scandal they organise stops."""
        person = self.person(agent)
        if person.state in (State.CLEAN, State.CONVICTED):
            return
        person.convicted_in = self.period
        self.n_convictions += 1
        self._seating.convict(agent)
        settled = len(self.books.settlements)
        for scandal in [self.scandals[number - 1] for number in person.scandals]:
            if scandal.closed <= settled:
                continue
            if scandal.organiser == agent:
                scandal.closed, scandal.disrupted = settled, True
                scandal.forget_plan()
                self.live.remove(scandal)
            else:
                free = [self.person(member).convicted_in is None for member in scandal.members]
                scandal.plan(self.settings.flows, np.array(free))

    def worst_offenders(self) -> Ints:
        """Offenders by the illicit money that their conviction would stop, then by their record."""
        network = self.network
        stake = np.zeros(self.population.people + 1)
        stake[network.agents] = network.record
        for scandal in self.live:
            to_come = scandal.kept[self.period - scandal.opened + 1 :].sum(axis=0)
            stake[scandal.members] += to_come
            stake[scandal.organiser] += to_come[1:].sum()
        return np.asarray(network.agents[np.argsort(-stake[network.agents], kind="stable")])

    def person(self, agent: int) -> Person:
        """The person with this id."""
        if agent < 1:
            raise IndexError(agent)
        return self._by_id[agent - 1]

    def ledger(self) -> Ledger:
        """The flagged payments so far: all that a detector may see."""
        return self.books.ledger()

    def payments(self) -> pd.DataFrame:
        """Every payment so far: period, payer, payee, amount, illicit, flagged, scandal."""
        return self.books.payments()

    def series(self) -> pd.DataFrame:
        """What the `DataCollector` holds, by period. Money and counts are totals to date."""
        return self.datacollector.get_model_vars_dataframe().set_index("period")

    def truth(self) -> pd.DataFrame:
        """A row per person, by `agent`: scandals, co_offenders, recidivist, hub, convicted, and
        illicit_payments (made or received)."""
        everyone = pd.RangeIndex(1, self.population.people + 1, name="agent")
        offenders = self.network.people()
        table = pd.DataFrame(
            {
                name: column.reindex(everyone, fill_value=column.dtype.type(0))
                for name, column in offenders.items()
            }
        )
        parties = self.books.illicit()[[PAYER, PAYEE]].ravel()
        return table.assign(
            convicted=[person.convicted_in is not None for person in self._by_id],
            illicit_payments=np.bincount(parties, minlength=len(everyone) + 1)[everyone],
        )

    @property
    def n_scandals(self) -> int:
        return len(self.scandals)

    @property
    def n_live(self) -> int:
        return len(self.live)

    @property
    def giant_fraction(self) -> float:
        return self.network.giant_fraction()

    @property
    def second_fraction(self) -> float:
        return self.network.second_fraction()

    @property
    def money_diverted(self) -> float:
        return self._cents_diverted / 100


def require_runnable(scenario: Scenario, seed: int) -> None:
    """Refuse at once what would fail mid-run: too little memory, or an unknown detector."""
    require_room(scenario, int(seat_starts(scenario.growth, seed)[-1]))
    names = {change.get("enforcement.detector", ORACLE) for change in scenario.changes.values()}
    for name in (names | {scenario.enforcement.detector}) - {ORACLE, "broker"}:
        from corrnet_abm.detection.detectors import resolve

        resolve(name)
