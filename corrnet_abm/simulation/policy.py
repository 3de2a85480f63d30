"""Who is investigated, and when."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from corrnet_abm.simulation.oracle import ORACLE, worst_offenders

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


class Investigation(NamedTuple):
    period: int
    agent: int
    offender: bool
    convicted: bool


class Policy:
    """An auditor. A subclass defines `leads` to choose whom, or `step` to choose everything."""

    def __init__(self, model: "CorruptionModel") -> None:
        self.model = model

    def step(self) -> None:
        """Called in each period, once its payments are in the ledger."""
        model, enforcement = self.model, self.model.settings.enforcement
        if not enforcement.budget or model.period % enforcement.interval:
            return
        since = model.period - enforcement.cooldown
        seen = {each.agent for each in model.investigations if each.period >= since}
        done, allowed = 0, 0.0
        # What one kind of lead leaves of its part of the budget passes to the next.
        for share, leads in (
            (enforcement.live_share, self.live_leads),
            (enforcement.follow_share, self.counterparties_of_convicts),
            (1.0, self.leads),
        ):
            allowed = min(allowed + share, 1)
            room = round(allowed * enforcement.budget) - done
            if share and room > 0:
                fresh = (
                    each for each in leads() if each not in seen and each not in model.convictions
                )
                for agent in islice(fresh, room):
                    seen.add(agent)
                    model.investigate(agent)
                    done += 1

    def leads(self) -> Iterable[int]:
        """Ids, most suspect first. The audit passes over convicts and those seen of late."""
        detector = self.model.settings.enforcement.detector
        if detector == ORACLE:
            return worst_offenders(self.model)

        from corrnet_abm.detection.broker.scores import weigh
        from corrnet_abm.detection.detectors import detect_or_abstain

        ledger = self.model.ledger()
        if detector == "broker" and len(ledger.people):  # Its reasons would take as long again.
            return list(ledger.people[np.argsort(-weigh(ledger).score, kind="stable")].tolist())
        return list(detect_or_abstain(ledger, detector).ranking["agent"].tolist())

    def live_leads(self) -> Iterable[int]:
        """Those whose conviction, to judge by the ledger, would stop most money."""
        from corrnet_abm.detection.live import money_at_stake

        return list(money_at_stake(self.model.ledger()).index.tolist())

    def counterparties_of_convicts(self) -> Iterable[int]:
        """Those who dealt with convicts in most periods, in the time before offences lapse."""
        model, ledger = self.model, self.model.ledger()
        recent = ledger.payments().query(
            f"period >= {model.period - model.settings.enforcement.limitation}"
        )
        convicts = list(model.convictions)
        dealings = pd.concat(
            recent.loc[recent[own].isin(convicts), [other, "period"]].set_axis(
                ["agent", "period"], axis=1
            )
            for own, other in (("payer", "payee"), ("payee", "payer"))
        )
        periods = (
            dealings[dealings["agent"].isin(ledger.people)].groupby("agent")["period"].nunique()
        )
        return list(periods[periods > 1].sort_values(ascending=False, kind="stable").index.tolist())
