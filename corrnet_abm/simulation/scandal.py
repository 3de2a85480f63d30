"""A scandal's roles, its hidden intensity, and the payments that follow from them."""

from dataclasses import dataclass, field

import numpy as np

from corrnet_abm.compiled import Bools, Floats, Ints, kernel
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.patterns import Pattern
from corrnet_abm.simulation.payments import CENTS, NO_PAYMENTS, PAYEE, PAYER, PERIOD, SCANDAL
from corrnet_abm.simulation.population import Population

# Standard deviations of logs: between scandals, between members, between one member's periods, and
# of the intensity, whose correlation from one period to the next is PERSISTENCE.
SCANDAL_SPREAD, MEMBER_SPREAD, CUT_SPREAD, INTENSITY_SPREAD = 0.7, 0.5, 0.2, 0.5
PERSISTENCE = 0.8
ORGANISER_CUT = 2  # in ordinary members' cuts


@dataclass(eq=False)
class Scandal:
    """One scheme. It pays from `opened` to `closed`, both included."""

    number: int
    opened: int
    closed: int
    members: Ints  # ids in order of role, the organiser first
    pattern: Pattern
    body: int
    contractor: int
    intensity: Floats = field(repr=False)  # the hidden factor, by period of its life
    kept: Ints = field(repr=False)  # cents, by period of its life and member
    disrupted: bool = False
    _plan: Ints = field(default_factory=NO_PAYMENTS.copy, repr=False)
    _starts: list[int] = field(default_factory=list, repr=False)

    @property
    def organiser(self) -> int:
        return int(self.members[0])

    def plan(self, flows: Flows, free: Bools | None = None) -> None:
        """Lay out its whole life's payments, among the members who are `free`, or all of them."""
        members, kept = self.members, self.kept
        if free is not None:
            members, kept = members[free], kept[:, free]
        payer, payee, cents = self.pattern(kept, flows)
        header = (self.number, self.opened, self.body, self.contractor)
        legs = (np.ascontiguousarray(part, np.int64) for part in (payer, payee, cents))
        self._plan, starts = _lay_out(header, members, kept.sum(axis=1), *legs)
        self._starts = starts.tolist()

    def payments(self, period: int) -> Ints:
        age = period - self.opened
        return self._plan[:, self._starts[age] : self._starts[age + 1]]

    def forget_plan(self) -> None:
        self._plan, self._starts = NO_PAYMENTS, []


def draw_scandal(
    number: int,
    period: int,
    members: Ints,
    returning: Bools,
    *,
    flows: Flows,
    patterns: tuple[Pattern, ...],
    population: Population,
    common_factors: Floats,
    rng: np.random.Generator,
) -> Scandal:
    """Draw a scandal. The number of draws does not depend on who its members are."""
    size = len(members)
    duration, pattern, body, contractor, factor, preference = rng.random(6).tolist()
    life = flows.min_duration + int(duration * (flows.max_duration - flows.min_duration + 1))
    roles = rng.permutation(size)
    if preference < flows.broker_preference:
        broker = returning[roles].argmax()
        roles[0], roles[broker] = roles[broker], roles[0]
    shocks = rng.standard_normal((life + 1, size + 1))
    intensity = drift(shocks[1:, 0].copy())
    if len(common_factors):
        intensity = common_factors[int(factor * len(common_factors)), period : period + life]
    scandal = Scandal(
        number,
        period,
        period + life - 1,
        members[roles],
        patterns[int(pattern * len(patterns))],
        population.first_body + int(body * population.bodies),
        population.first_contractor + int(contractor * population.contractors),
        intensity,
        _cuts(100 * flows.take_per_member, intensity, shocks),
    )
    scandal.plan(flows)
    return scandal


@kernel
def drift(shocks: Floats) -> Floats:
    """An intensity whose log is a stationary autoregression."""
    level = shocks.copy()
    for at in range(1, len(level)):
        level[at] = PERSISTENCE * level[at - 1] + np.sqrt(1 - PERSISTENCE**2) * shocks[at]
    return np.exp(INTENSITY_SPREAD * level)


@kernel
def _cuts(median: float, intensity: Floats, shocks: Floats) -> Ints:
    kept = np.empty((len(intensity), shocks.shape[1] - 1), np.int64)
    for age in range(kept.shape[0]):
        for role in range(kept.shape[1]):
            level = SCANDAL_SPREAD * shocks[0, 0] + MEMBER_SPREAD * shocks[0, role + 1]
            cut = median * intensity[age] * np.exp(level + CUT_SPREAD * shocks[age + 1, role + 1])
            kept[age, role] = 1 + int(cut * (ORGANISER_CUT if role == 0 else 1))
    return kept


@kernel
def _lay_out(
    header: tuple[int, int, int, int],
    members: Ints,
    take: Ints,
    payer: Ints,
    payee: Ints,
    cents: Ints,
) -> tuple[Ints, Ints]:
    """Payments by period, the public body's first in each; and where each period starts."""
    number, opened, body, contractor = header
    plan = np.empty((5, len(take) + np.count_nonzero(cents)), np.int64)
    starts, at = np.zeros(len(take) + 1, np.int64), 0
    plan[SCANDAL] = number
    for age in range(len(take)):
        plan[PAYER, at], plan[PAYEE, at], plan[CENTS, at] = body, contractor, take[age]
        at += 1
        for leg in range(len(payer)):
            if cents[age, leg]:
                plan[PAYER, at] = contractor if payer[leg] < 0 else members[payer[leg]]
                plan[PAYEE, at] = contractor if payee[leg] < 0 else members[payee[leg]]
                plan[CENTS, at] = cents[age, leg]
                at += 1
        plan[PERIOD, starts[age] : at] = opened + age
        starts[age + 1] = at
    return plan, starts
