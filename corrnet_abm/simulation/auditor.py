"""The agent who turns a ranking into investigations."""

from typing import TYPE_CHECKING

import mesa
import numpy as np
import pandas as pd

from corrnet_abm.compiled import Ints
from corrnet_abm.ledger.ledger import Ledger
from corrnet_abm.scenario.parameters import Enforcement

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

# Not a detector but an upper bound on them: the model itself says whom to investigate.
ORACLE = "oracle"


class Auditor(mesa.Agent):
    """Knows the ledger so far, whom they have investigated, and what came of it."""

    model: "CorruptionModel"

    def __init__(self, model: "CorruptionModel") -> None:
        super().__init__(model)
        self.last_investigated: dict[int, int] = {}
        self.convicts: set[int] = set()

    def audit(self, period: int, enforcement: Enforcement) -> None:
        if enforcement.detector == ORACLE:
            leads = self.model.worst_offenders()
        else:
            leads = self.leads(self.model.ledger(), enforcement.detector)
        recent = {
            agent
            for agent, when in self.last_investigated.items()
            if period - when <= enforcement.cooldown
        }
        fresh = leads[~pd.Index(leads).isin(recent | self.convicts)]
        for agent in fresh[: enforcement.budget].tolist():
            self.last_investigated[agent] = period
            if self.model.investigate(agent):
                self.convicts.add(agent)

    def leads(self, ledger: Ledger, detector: str) -> Ints:
        """Ids, most suspect first."""
        from corrnet_abm.detection.detectors import detect_or_abstain

        return np.asarray(detect_or_abstain(ledger, detector).ranking["agent"])
