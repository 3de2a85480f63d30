"""One seeded run and all that is worked out from it, as measures, reports and pages see it."""

from functools import cached_property
from typing import TYPE_CHECKING, Self

from corrnet_abm.experiments.world import Origin, World
from corrnet_abm.network.growth import grow
from corrnet_abm.network.network import Network
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import values_over_time

if TYPE_CHECKING:
    import pandas as pd

    from corrnet_abm.detection.detectors import Detection, Method
    from corrnet_abm.ledger.ledger import Ledger
    from corrnet_abm.simulation.model import CorruptionModel


class Trial:
    """Each part is made when first asked for, so measures of the network alone never run Mesa."""

    PARTS = ("network", "ledger", "truth", "series", "scandals", "investigations")

    def __init__(self, scenario: Scenario, seed: int, world: World | None = None) -> None:
        self.scenario, self.seed, self._world = scenario, seed, world or World()
        self.origin: Origin = self._world.origin
        self._detections: dict[str, Detection] = {}

    @classmethod
    def of(cls, model: "CorruptionModel") -> Self:
        """A model as it stands. Take what you need before it steps again."""
        trial = cls(model.parameters, model.seed, World.of(type(model), model.case_list))
        trial.model, trial.network = model, model.network
        return trial

    @cached_property
    def model(self) -> "CorruptionModel":
        """Run to its end."""
        model = self._world.start(self.scenario, self.seed)
        model.run_model()
        return model

    @cached_property
    def network(self) -> Network:
        is_audited = any(values_over_time(self.scenario, "enforcement.budget"))
        if self._world.is_built_in and not is_audited:  # Everyone then accepts every offer.
            return grow(self.scenario, self.seed)
        return self.model.network

    @cached_property
    def ledger(self) -> "Ledger":
        return self.model.ledger()

    @cached_property
    def truth(self) -> "pd.DataFrame":
        return self.model.truth()

    @cached_property
    def series(self) -> "pd.DataFrame":
        return self.model.series()

    @cached_property
    def scandals(self) -> "pd.DataFrame":
        from corrnet_abm.simulation.truth import scandal_table

        return scandal_table(self.model)

    @cached_property
    def investigations(self) -> "pd.DataFrame":
        from corrnet_abm.simulation.truth import investigation_table

        return investigation_table(self.model)

    def detection(self, name: str, method: "Method" = None) -> "Detection":
        """The ledger ranked by the detector of that name, or by `method` under that name."""
        from corrnet_abm.detection.detectors import detect_or_abstain

        if name not in self._detections:
            self._detections[name] = detect_or_abstain(
                self.ledger, name if method is None else method
            )
        return self._detections[name]
