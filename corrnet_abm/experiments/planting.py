"""Simulated scandals and look-alikes, hidden in a user's own ledger."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Ints
from corrnet_abm.errors import InputError
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.network.growth import seat_starts
from corrnet_abm.network.network import Network
from corrnet_abm.randomness import Process, generator, process_key, uniform
from corrnet_abm.scenario import Scenario, load_scenario
from corrnet_abm.scenario.parameters import Flows
from corrnet_abm.simulation.patterns import CONTRACTOR, PATTERNS, Legs
from corrnet_abm.simulation.payments import SCHEME, Payments
from corrnet_abm.simulation.population import Population
from corrnet_abm.simulation.projects import Team, enact, teams
from corrnet_abm.simulation.recruitment import grown_evenly
from corrnet_abm.simulation.scheme import SHARING, SchemeMaker

LEAST_ACCOUNTS, LEAST_PERIODS = 40, 6
MOST_SEATS = 0.5  # for each account that can be a member
TWO_WAY_SHARE = 0.1  # With fewer accounts than this that both pay and are paid, nothing passes on.
NOBODY = -1  # in place of a party that the file would not show


@dataclass(frozen=True, eq=False)
class Host:
    """A user's ledger, and which of its accounts can play which part."""

    ledger: Ledger
    members: Ints  # the accounts that schemes recruit from, and that are scored
    sources: Ints  # where money can pass on: accounts kept apart to pay and launder the takes

    @classmethod
    def of(cls, ledger: Ledger) -> Self:
        is_paid = np.bincount(ledger.payee, minlength=len(ledger.agents)) > 0
        pays = np.isin(np.arange(len(is_paid)), [] if ledger.payer is None else ledger.payer)
        both = np.flatnonzero(pays & is_paid & ~ledger.is_institution)
        if len(both) >= max(TWO_WAY_SHARE * len(ledger.people), 2 * LEAST_ACCOUNTS):
            busiest = both[np.argsort(-np.bincount(ledger.payee)[both], kind="stable")]
            members, sources = np.sort(busiest[len(both) // 10 :]), busiest[: len(both) // 10]
        else:
            members, sources = np.flatnonzero(is_paid & ~pays & ~ledger.is_institution), both[:0]
        if len(members) < LEAST_ACCOUNTS or len(np.unique(ledger.period)) < LEAST_PERIODS:
            raise InputError(
                f"To hide schemes in it, a ledger needs {LEAST_ACCOUNTS} accounts that are only "
                f"paid (or {2 * LEAST_ACCOUNTS} that pay and are paid), and payments in "
                f"{LEAST_PERIODS} periods. This one has {len(members):,} such accounts and "
                f"{len(np.unique(ledger.period)):,} periods."
            )
        return cls(replace(ledger, source=None), members, sources)

    def scaled(self, scenario: Scenario) -> Scenario:
        """The scenario at this ledger's length and sums, with no more scandals than fit in it."""
        amounts, growth = np.abs(self.ledger.amount), scenario.growth
        periods, flows = len(self.ledger.periods), scenario.flows
        mean_size = seat_starts(growth, 0)[-1] / growth.scandals
        scandals = int(
            np.clip(MOST_SEATS * len(self.members) / mean_size, 3, max(growth.scandals, 3))
        )
        usual, large = np.percentile(amounts[amounts > 0], [50, 95])
        # Where cuts are passed on, payments are larger than cuts, as they are in the scenario.
        cut = usual * (
            flows.take_per_member / scenario.everyday.median_amount if len(self.sources) else 1
        )
        settings = {
            "periods": periods,
            "growth.scandals": scandals,
            "growth.intercept": growth.intercept * min(scandals / growth.scandals, 1) ** 2,
            "flows.min_duration": min(flows.min_duration, periods // 2),
            "flows.max_duration": min(flows.max_duration, periods),
            "flows.take_per_member": np.clip(cut, 1, 1e7).round(2),
            "flows.reporting_threshold": np.clip(max(large, 10 * usual), 1, 1e9).round(2),
            "everyday.whole_share": round(np.mean(amounts % 1 == 0), 2),
        }
        return load_scenario(scenario.model_copy(update={"changes": {}}), settings)

    @property
    def limits(self) -> str:
        """What a file with these sides cannot show."""
        if self.ledger.payer is None:
            return (
                "This file names one side only, so a scheme shows as sums that its members get. "
                "It cannot show who paid them, and methods that need both parties are left out."
            )
        if not len(self.sources):
            return (
                "Its payees hardly ever pay, so a scheme shows only as a buyer paying a ring of "
                "them. It cannot show kickbacks, chains or any money that is passed on."
            )
        return "Money passes on between its accounts, so schemes take all five patterns."


def ring(kept: Ints, flows: Flows) -> Legs:
    """The buyer, in the contractor's place, pays each member."""
    members = np.arange(kept.shape[1])
    return Legs(np.full_like(members, CONTRACTOR), members, kept)


class PlantedTrial(Trial):
    """A host's ledger with one seed's schemes in it. Its truth covers the accounts that could
    have been recruited, and takes all of their real payments as lawful."""

    def __init__(self, host: Host, scenario: Scenario, seed: int) -> None:
        super().__init__(scenario, seed)
        self._host, self._rng = host, generator(seed, Process.DATES)
        self._by_period = np.argsort(host.ledger.period, kind="stable")
        self._starts = np.searchsorted(
            host.ledger.period[self._by_period], np.arange(scenario.periods + 1)
        )
        patterns = PATTERNS if len(host.sources) else (ring,)
        self._schemes = SchemeMaker(
            scenario, patterns, Population(0, 1, 1), process_key(seed, Process.FACTORS)
        )
        hire = partial(teams, partial(grown_evenly, scenario), host.members)
        scandals = list(hire(1, process_key(seed, Process.SCANDAL)))
        projects = list(hire(scenario.everyday.lookalikes, process_key(seed, Process.PROJECTS)))
        shares = [uniform(team.key, SHARING) < scenario.everyday.sharing_share for team in projects]
        planted = pd.concat(
            [self._plant(team, number, True) for number, team in enumerate(scandals, 1)]
            + [self._plant(team, -at - 1, shares[at]) for at, team in enumerate(projects)]
        )
        self.ledger = self._with(planted)
        self._record(scandals, planted)

    def _plant(self, team: Team, number: int, shares_income: bool) -> pd.DataFrame:
        """A scheme's payments, in the periods in which the file has any."""
        host, scheme = self._host, self._schemes.draw(team.key, len(team.members), team.opened)
        if len(host.sources):
            body, contractor = self._rng.choice(host.sources, 2, replace=False).tolist()
        else:  # The buyer is one who is paying at the time.
            row = self._by_period[self._rng.integers(*self._rows_near(team.opened - 1))]
            unnamed = len(host.ledger.agents)
            body, contractor = (
                NOBODY,
                unnamed if host.ledger.payer is None else int(host.ledger.payer[row]),
            )
        scheme = replace(scheme, body=body, contractor=contractor)
        by_age = enact(scheme, number, team, shares_income, self.scenario.flows)[1]
        payments = Payments.together(by_age)
        period = team.opened - 1 + np.repeat(np.arange(len(by_age)), list(map(len, by_age)))
        columns = {"period": period, "payer": payments.payer, "payee": payments.payee}
        table = pd.DataFrame(
            columns | {"amount": payments.cents / 100, "scheme": payments.table[SCHEME]}
        )
        is_shown = np.isin(period, np.flatnonzero(np.diff(self._starts))) & (
            payments.payer != NOBODY
        )
        return table[is_shown].assign(shares_income=shares_income)

    def _rows_near(self, period: int) -> tuple[int, int]:
        """The range, in order of period, of the real payments in this period or the one before it
        that has any."""
        stop = max(int(self._starts[period + 1]), 1)
        return int(self._starts[self._starts < stop][-1]), stop

    def _with(self, planted: pd.DataFrame) -> Ledger:
        """Each planted payment takes the date of a real one in its period, and their usual sign.

        All rows are then shuffled within their day, so that their order tells nothing.
        """
        ledger, period = self._host.ledger, planted["period"].to_numpy()
        beside = self._by_period[self._rng.integers(self._starts[period], self._starts[period + 1])]
        columns = {
            "period": period,
            "payer": planted["payer"],
            "payee": planted["payee"],
            "amount": ledger.usual_sign * planted["amount"],
            "date": None if ledger.date is None else ledger.date[beside],
        }
        joined = {
            name: np.append(real, added)
            for name, added in columns.items()
            if added is not None and (real := getattr(ledger, name)) is not None
        }
        luck = self._rng.random(len(joined["period"]))
        order = np.lexsort((luck, joined.get("date", joined["period"]), joined["period"]))
        shuffled: dict[str, Any] = {name: column[order] for name, column in joined.items()}
        return replace(ledger, **shuffled)

    def _record(self, scandals: list[Team], planted: pd.DataFrame) -> None:
        agents = self._host.ledger.agents
        everyone = pd.Index(agents[self._host.members], name="agent")
        members = [agents[team.members] for team in scandals]
        rows = [(number, agent) for number, each in enumerate(members, 1) for agent in each]
        self.network = Network.from_memberships(pd.DataFrame(rows, columns=["scandal", "agent"]))
        ends = planted.melt(["scheme", "shares_income"], ["payer", "payee"], value_name="account")
        ends = ends[ends["account"].isin(self._host.members)]
        ends["agent"] = agents[ends["account"]]
        counts = ends[ends["scheme"] > 0].groupby("agent").size()
        self.truth = self.network.everyone(everyone).assign(
            illicit_payments=counts.reindex(everyone, fill_value=0)
        )
        # By agent: the schemes, lawful or not, in which the ledger shows them sharing an income.
        self.incomes = ends[ends["shares_income"]].groupby("agent")["scheme"].nunique()
        periods = planted.groupby("scheme")["period"].agg(lambda each: np.ptp(each) + 1)
        numbers = pd.RangeIndex(1, len(scandals) + 1, name="scandal")
        sizes = {"size": self.network.sizes, "life": periods.reindex(numbers, fill_value=0)}
        self.scandals = pd.DataFrame(sizes, numbers).reset_index()
