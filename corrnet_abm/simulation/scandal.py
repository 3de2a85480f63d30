"""A scandal: who is in it, on what terms, and what it therefore pays."""

from dataclasses import dataclass, field

import numpy as np

from corrnet_abm.compiled import Ints
from corrnet_abm.errors import InputError
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.patterns import Pattern, checked_legs
from corrnet_abm.simulation.payments import NO_PAYMENTS, Payments
from corrnet_abm.simulation.scheme import Scheme


@dataclass(frozen=True)
class Terms:
    """How a member is paid."""

    share: float = 1.0  # of their usual cut. At 0 they lie low; if the organiser does, all do
    blur: float = 0.0  # from 0 to 1: how far their sums and timing stray from the scandal's
    front_man: int | None = None  # the id of a person who pays and is paid in their place

    def __post_init__(self) -> None:
        if not (0 <= self.share <= 1000 and 0 <= self.blur <= 1):
            raise InputError(f"Terms need a share from 0 to 1,000 and a blur from 0 to 1: {self}.")


USUAL_TERMS = Terms()


@dataclass(frozen=True, eq=False)
class Plan:
    """What a scandal would pay in each period of its life, if nothing changed again."""

    columns: dict[int, int]  # by the id of a member who is paid: their column in `kept`
    kept: Ints  # cents, by period and member
    payments: list[Payments]


@dataclass(eq=False)
class Scandal:
    """It pays from `opened` to `closed`, both included."""

    number: int  # among the scandals that formed, from 1
    proposal: int  # among those that were proposed, from 1
    opened: int
    closed: int
    members: Ints  # the ids of all who joined, in order of role, the organiser first
    places: Ints = field(repr=False)  # by member: their position in the proposal
    scheme: Scheme = field(repr=False)
    flows: Flows = field(repr=False)
    disrupted: bool = False
    terms: dict[int, Terms] = field(init=False, repr=False)  # by id, for those who are still in it
    left: dict[int, int] = field(init=False, repr=False)  # by id: a leaver's last period in it
    _plan: Plan | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        self.terms, self.left = dict.fromkeys(self.members.tolist(), USUAL_TERMS), {}

    @property
    def organiser(self) -> int:
        return int(self.members[0])

    @property
    def pattern(self) -> Pattern:
        return self.scheme.pattern

    @property
    def body(self) -> int:
        return self.scheme.body

    @property
    def contractor(self) -> int:
        return self.scheme.contractor

    def expected_cut(self, agent: int) -> float:
        """What a member was told to expect in a period, in currency."""
        return float(self.scheme.expected_cuts()[self.places[self.members == agent][0]])

    def last_period_of(self, agent: int) -> int:
        return self.left.get(agent, self.closed)

    def set_terms(self, agent: int, terms: Terms) -> None:
        self.terms[agent], self._plan = terms, None

    def drop(self, agent: int, last_period: int) -> None:
        """Go on without a member. Without its organiser, a scandal stops."""
        if agent in self.terms and last_period < self.closed:
            del self.terms[agent]
            self.left[agent], self._plan = last_period, None
            if agent == self.organiser:
                self.closed, self.disrupted = last_period, True

    def payments(self, period: int) -> Payments:
        plan = self._planned() if period <= self.closed else None
        return plan.payments[period - self.opened] if plan else NO_PAYMENTS

    def cents_to_come(self, agent: int, period: int) -> int:
        """What would not be paid after `period` without this member, if nothing else changed."""
        plan = self._planned() if period < self.closed else None
        if not plan or agent not in plan.columns:
            return 0
        later = plan.kept[period + 1 - self.opened :]
        return int((later if agent == self.organiser else later[:, plan.columns[agent]]).sum())

    def forget_plan(self) -> None:
        self._plan = None

    def _planned(self) -> Plan | None:
        """Each change of members or terms makes a new plan, so one plan serves until then."""
        if self._plan is None and self.terms[self.organiser].share:
            paid = {agent: terms for agent, terms in self.terms.items() if terms.share}
            is_paid = [agent in paid for agent in self.members.tolist()]
            shares = np.array([terms.share for terms in paid.values()], float)
            blurs = np.array([terms.blur for terms in paid.values()], float)
            accounts = np.array([terms.front_man or agent for agent, terms in paid.items()])
            kept = self.scheme.kept(self.places[is_paid], shares, blurs)
            legs = checked_legs(self.pattern, kept, self.flows)
            payments = self.scheme.payments(self.number, accounts, kept.sum(axis=1), legs)
            self._plan = Plan({agent: at for at, agent in enumerate(paid)}, kept, payments)
        return self._plan
