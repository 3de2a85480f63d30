"""The Mesa model."""

from collections.abc import Mapping, Sequence, Sized
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar

import mesa
import numpy as np
import pandas as pd
from mesa.experimental.scenarios import Scenario as MesaScenario

from corrnet_abm.errors import InputError
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.network.network import Network, NetworkLike
from corrnet_abm.randomness import Process, Seed, as_seed, process_key, subkey, uniform
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario, parameters
from corrnet_abm.scenario.loading import changed, values_over_time
from corrnet_abm.simulation.books import Books
from corrnet_abm.simulation.economy import Economy
from corrnet_abm.simulation.growth_rule import GrowthRule
from corrnet_abm.simulation.memberships import Memberships
from corrnet_abm.simulation.memory import require_room
from corrnet_abm.simulation.monitor import Monitor
from corrnet_abm.simulation.oracle import ORACLE
from corrnet_abm.simulation.patterns import PATTERNS, Pattern
from corrnet_abm.simulation.payments import Payments
from corrnet_abm.simulation.person import News, Person, State
from corrnet_abm.simulation.policy import Investigation, Policy
from corrnet_abm.simulation.population import Population
from corrnet_abm.simulation.recruitment import Recruitment, decided, gather
from corrnet_abm.simulation.replay import Replay, as_network
from corrnet_abm.simulation.restart import as_mesa_scenario, from_mesa_scenario
from corrnet_abm.simulation.scandal import Scandal, Terms
from corrnet_abm.simulation.scheme import SchemeMaker
from corrnet_abm.simulation.slips import check_parts, check_series
from corrnet_abm.simulation.truth import people_table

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
    "n_investigations",
    "giant_at_large",
)


class CorruptionModel(mesa.Model):
    """Scandals are proposed, people join them, money moves, and a monitor and a policy respond.

    `parameters` is the scenario as given, and `settings` is that with its changes so far. (Mesa
    has its own use for the name `scenario`.) With a `network`, a case list is replayed in place of
    the recruitment. A subclass may set any of the class attributes below: see docs/extending.md.
    """

    Parameters: ClassVar[type[parameters.Parameters]] = parameters.Parameters
    person_class: ClassVar[type[Person]] = Person
    recruitment_class: ClassVar[type[Recruitment]] = GrowthRule
    patterns: ClassVar[tuple[Pattern, ...]] = PATTERNS
    economy_class: ClassVar[type[Economy]] = Economy
    monitor_class: ClassVar[type[Monitor]] = Monitor
    policy_class: ClassVar[type[Policy]] = Policy
    series_names: ClassVar[tuple[str, ...]] = SERIES  # attributes of the model, to record
    person_reporters: ClassVar[Mapping[str, Any]] = {}  # Mesa's agent reporters, for people

    def __init__(
        self,
        scenario: ScenarioLike = "brazil",
        rng: Seed = None,
        network: NetworkLike | None = None,
    ) -> None:
        if isinstance(scenario, MesaScenario):
            scenario, first_seed, network = from_mesa_scenario(scenario)
            rng = first_seed if rng is None else rng
        check_parts(type(self))
        self.seed = seed = as_seed(rng)
        super().__init__(rng=seed)
        self.parameters = self.settings = scenario = load_scenario(scenario, own=self.Parameters)
        self.running, self.period, self.n_proposals = True, 0, 0
        self.memberships = Memberships()
        self.live: list[Scandal] = []
        self.convictions: dict[int, int] = {}  # by id: the period
        self.investigations: list[Investigation] = []
        self.front_men: dict[int, set[int]] = {}  # by id: the people whom they have stood for

        self.case_list = as_network(network)
        self.recruitment = (
            Replay(self, self.case_list) if self.case_list else self.recruitment_class(self)
        )
        require_runnable(scenario, self.recruitment.seats())
        self.population = Population.for_seats(scenario, self.recruitment.seats())
        self.scheme_maker = SchemeMaker(
            scenario, self.patterns, self.population, process_key(seed, Process.FACTORS)
        )
        self._by_id: list[Person] = []
        self.people = self.person_class.create_agents(self, self.population.people)
        self._by_id = self.people.to_list()
        self.agent_id_counter = self.population.size + 1  # past the ids of the institutions
        self.economy = self.economy_class(self)
        self.monitor = self.monitor_class(self)
        self.policy = self.policy_class(self)
        draw_again = self.economy.payments if self.economy_class is Economy else None
        self.books = Books(scenario.periods, self.population, seed, draw_again)
        # A subclass may put a collector of its own in `datacollector`, and the series go on.
        self._series = self.datacollector = mesa.DataCollector(
            {name: partial(attrgetter(name)) for name in (*SERIES, *self.series_names)},
            dict(self.person_reporters),
        )

    def step(self) -> None:
        """One period."""
        self.running = self.running and self.period < self.parameters.periods
        if not self.running:
            return
        self._begin_period()
        self._recruit()
        self._let_people_act()
        self._move_money()
        self.policy.step()
        self._end_period()

    def run_model(self) -> None:
        """Step until the last period, or until `running` is False."""
        while self.running:
            self.advance()

    def advance(self) -> None:
        """`step`, with a check that a subclass's own `step` has moved time on."""
        before = self.period
        self.step()
        if self.running and self.period == before:
            raise InputError(f"{type(self).__name__}.step must call super().step().")

    def _begin_period(self) -> None:
        self.period += 1
        if self.period in self.parameters.changes:
            self.change(self.parameters.changes[self.period])

    def _recruit(self) -> None:
        for candidates in self.recruitment.proposals() or ():
            if not isinstance(candidates, Sized):
                raise InputError("`proposals` must give a list of ids for each scandal: [[1, 2]].")
            self._propose(candidates)

    def _let_people_act(self) -> None:
        if self.person_class.step is not mesa.Agent.step:
            self.people.shuffle_do("step")
        for scandal in self.live:
            for agent in list(scandal.terms):
                if not scandal.disrupted and agent in scandal.terms:
                    self._ask(self._by_id[agent - 1], scandal)

    def _ask(self, person: Person, scandal: Scandal) -> None:
        """Whether a member stays, and on what terms."""
        agent, terms = person.unique_id, scandal.terms[person.unique_id]
        if scandal.opened < self.period and not decided(person.stays(scandal)):
            scandal.drop(agent, self.period - 1)
        elif (wanted := person.terms(scandal)) is not terms and wanted != terms:
            self._set_terms(scandal, agent, wanted)

    def _set_terms(self, scandal: Scandal, agent: int, terms: Terms) -> None:
        if not isinstance(terms, Terms):
            raise InputError(f"A person's `terms` must return Terms, not {terms!r}.")
        if agent not in scandal.terms or scandal.closed < self.period:
            return
        if terms.front_man is not None:
            if self.person(terms.front_man).state is State.CONVICTED or terms.front_man == agent:
                raise InputError(f"{terms.front_man} cannot be a front man for {agent}.")
            self.front_men.setdefault(terms.front_man, set()).add(agent)
        scandal.set_terms(agent, terms)

    def _move_money(self) -> None:
        illicit = Payments.together([scandal.payments(self.period) for scandal in self.live])
        self.books.settle(self.economy.payments(self.period), illicit, self.monitor.flags)

    def _end_period(self) -> None:
        if self.period == 1:
            check_series(self)
        self._series.collect(self)
        if self.datacollector is not self._series:
            self.datacollector.collect(self)
        for scandal in self.live:
            if scandal.closed <= self.period:
                scandal.forget_plan()
        self.live = [scandal for scandal in self.live if scandal.closed > self.period]
        if self.period == self.parameters.periods:
            self.running = False

    def change(self, settings: Mapping[str, Any]) -> None:
        """Give some keys new values from now on."""
        self.settings = changed(self.settings, settings, self.Parameters)

    def _propose(self, candidates: Sequence[int]) -> None:
        """Offer a new scandal to these ids. It forms if at least two people accept."""
        self.n_proposals += 1
        if len(candidates) < 2:
            return
        proposal, opened = self.n_proposals, self.period
        key = subkey(process_key(self.seed, Process.SCANDAL), proposal)
        scheme = self.scheme_maker.draw(key, len(candidates), opened)
        taken = gather(self.recruitment, candidates, scheme, proposal)
        if len(taken) < 2:
            return
        places, members = np.array(list(taken)), np.array(list(taken.values()))
        returning = np.array([bool(self.memberships.of(agent)) for agent in taken.values()])
        order = scheme.roles(places, returning)
        scandal = Scandal(
            self.n_scandals + 1,
            proposal,
            opened,
            opened + scheme.life - 1,
            members[order],
            places[order],
            scheme,
            self.settings.flows,
        )
        self.memberships.add(scandal)
        self.live.append(scandal)

    def investigate(self, agent: int) -> bool:
        """Look into a person who is at large, and say whether they were convicted."""
        state = self.person(agent).state
        if state is State.CONVICTED:
            return False
        offender = state is not State.CLEAN
        luck = uniform(subkey(process_key(self.seed, Process.INVESTIGATION), agent), self.period)
        convicted = (
            self.is_convictable(agent) and luck < self.settings.enforcement.conviction_probability
        )
        self.investigations.append(Investigation(self.period, agent, offender, convicted))
        if convicted:
            self.convict(agent)
        else:
            self._tell(News(self.period, agent, convicted=False))
        return convicted

    def is_convictable(self, agent: int) -> bool:
        """Whether a person has an offence that has not lapsed."""
        since = self.period - self.settings.enforcement.limitation
        return any(each.last_period_of(agent) >= since for each in self.memberships.of(agent))

    def convict(self, agent: int) -> None:
        """From now on an offender moves no illicit money, and a scandal they organise stops."""
        if self.person(agent).state in (State.CLEAN, State.CONVICTED):
            return
        self.convictions[agent] = self.period
        for scandal in self.memberships.of(agent):
            scandal.drop(agent, self.books.n_periods)
        self._tell(News(self.period, agent, convicted=True))

    def _tell(self, news: News) -> None:
        near = {*self.memberships.co_offenders(news.agent), *self.front_men.get(news.agent, ())}
        for agent in [news.agent, *sorted(near)]:
            self.person(agent).hears(news)

    def person(self, agent: int) -> Person:
        """The person with this id."""
        if not (isinstance(agent, int | np.integer) and 1 <= agent <= len(self._by_id)):
            raise InputError(
                f"{agent!r} is no person's id. Ids run from 1 to {len(self._by_id):,}."
            )
        return self._by_id[agent - 1]

    def register_agent(self, agent: mesa.Agent) -> None:
        if isinstance(agent, Person) and self._by_id:
            raise InputError(
                "A person cannot be added, since the population is fixed for a run. "
                "Raise everyday.people_per_seat, or add a Mesa agent of another class."
            )
        super().register_agent(agent)

    def ledger(self) -> Ledger:
        """The flagged payments so far: all that a detector may see."""
        return self.books.ledger()

    def payments(self) -> pd.DataFrame:
        """Every payment so far: period, payer, payee, amount, illicit, flagged, scandal, date."""
        return self.books.payments()

    def series(self) -> pd.DataFrame:
        """The attributes in `series_names`, by period. Money and counts are totals to date."""
        return self._series.get_model_vars_dataframe().set_index("period")

    def truth(self) -> pd.DataFrame:
        """A row per person, by `agent`. docs/formats.md has the columns."""
        return people_table(self)

    @mesa.Model.scenario.getter  # type: ignore[untyped-decorator]
    def scenario(self) -> MesaScenario:
        return as_mesa_scenario(self.parameters, self.seed, self.case_list)

    @property
    def scandals(self) -> list[Scandal]:
        return self.memberships.scandals

    @property
    def network(self) -> Network:
        return self.memberships.network

    @property
    def n_scandals(self) -> int:
        return len(self.scandals)

    @property
    def n_live(self) -> int:
        return sum(not scandal.disrupted for scandal in self.live)

    @property
    def n_offenders(self) -> int:
        return len(self.memberships.offenders)

    @property
    def n_recidivists(self) -> int:
        return len(self.memberships.recidivists)

    @property
    def giant_fraction(self) -> float:
        return self.network.giant_fraction()

    @property
    def second_fraction(self) -> float:
        return self.network.second_fraction()

    @property
    def giant_at_large(self) -> float:
        """The largest component once convicts are taken out, as a share of all offenders."""
        if not self.convictions:
            return self.giant_fraction
        at_large = self.network.without(list(self.convictions))
        return int(at_large.component_sizes().max(initial=0)) / self.n_offenders

    @property
    def n_investigations(self) -> int:
        return len(self.investigations)

    @property
    def money_diverted(self) -> float:
        return self.books.cents_diverted / 100

    @property
    def n_flagged(self) -> int:
        return self.books.n_flagged

    @property
    def n_convictions(self) -> int:
        return len(self.convictions)

    @property
    def n_honest_investigated(self) -> int:
        return sum(not each.offender for each in self.investigations)


def require_runnable(scenario: Scenario, seats: int) -> None:
    """Refuse at once what would fail mid-run: too little memory, or an unknown detector."""
    require_room(scenario, seats)
    for name in set(values_over_time(scenario, "enforcement.detector")) - {ORACLE, "broker"}:
        from corrnet_abm.detection.detectors import resolve

        resolve(name)
