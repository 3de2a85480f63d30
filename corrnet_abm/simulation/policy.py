"""Who is investigated, and when."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from corrnet_abm.simulation.oracle import ORACLE, worst_offenders

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel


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
        fresh = (
            each for each in self.leads() if each not in seen and each not in model.convictions
        )
        for agent in islice(fresh, enforcement.budget):
            seen.add(agent)
            model.investigate(agent)

    def leads(self) -> Iterable[int]:
        """Ids, most suspect first. The audit passes over convicts and those seen of late."""
        detector = self.model.settings.enforcement.detector
        if detector == ORACLE:
            return worst_offenders(self.model)

        from corrnet_abm.detection.detectors import detect_or_abstain

        return list(detect_or_abstain(self.model.ledger(), detector).ranking["agent"].tolist())
