"""Which model a study runs, and on which real network, if any.

Mesa is imported only when a model is needed, so that studies of growth alone start quickly.
"""

import hashlib
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from corrnet_abm.errors import InputError
from corrnet_abm.execution.replicates import Resources
from corrnet_abm.files import import_named
from corrnet_abm.network.growth import seat_starts
from corrnet_abm.network.network import Network, NetworkLike
from corrnet_abm.randomness import Seed, as_seed
from corrnet_abm.scenario import Scenario, ScenarioLike, load_scenario
from corrnet_abm.scenario.loading import describe
from corrnet_abm.scenario.parameters import Parameters

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

type ModelLike = type[CorruptionModel] | str | None  # a class, "module:Name", or the built-in one

BUILT_IN_MODEL = "corrnet_abm:CorruptionModel"


class Origin(NamedTuple):
    """What results record of the world that made them."""

    model: str = BUILT_IN_MODEL
    network: str | None = None

    @classmethod
    def in_manifest(cls, manifest: Mapping[str, Any]) -> Self:
        return cls(**{name: manifest[name] for name in cls._fields if name in manifest})

    @property
    def remark(self) -> str:
        """A clause to end a sentence with. It is empty for the built-in world."""
        model = f", with the model {self.model}" if self.model != BUILT_IN_MODEL else ""
        return model + (f", on the network of {self.network}" if self.network else "")

    def describe(self, scenario: Scenario, varied: Container[str] = ()) -> str:
        return describe(scenario, varied) + self.remark


@dataclass(frozen=True)
class World:
    own_model: "type[CorruptionModel] | None" = None
    network: Network | None = None

    @classmethod
    def of(cls, model: ModelLike = None, network: NetworkLike | None = None) -> Self:
        if model is None and network is None:
            return cls()

        from corrnet_abm.simulation.model import CorruptionModel
        from corrnet_abm.simulation.replay import as_network

        if isinstance(model, str) and ":" not in model:
            raise InputError(f'`model` must be module:Name, such as mine:Mine, not "{model}".')
        found = import_named(model) if isinstance(model, str) else model or CorruptionModel
        if not (isinstance(found, type) and issubclass(found, CorruptionModel)):
            raise InputError(f"`model` must be a subclass of CorruptionModel, and {model} is not.")
        if not issubclass(found.Parameters, Parameters):
            raise InputError(f"{found.__name__}.Parameters must be a subclass of cn.Parameters.")
        return cls(None if found is CorruptionModel else found, as_network(network))

    @property
    def is_built_in(self) -> bool:
        return self.own_model is None and self.network is None

    @property
    def model_class(self) -> "type[CorruptionModel]":
        from corrnet_abm.simulation.model import CorruptionModel

        return self.own_model or CorruptionModel

    @property
    def parameters(self) -> type[Parameters]:
        return self.own_model.Parameters if self.own_model else Parameters

    @property
    def own_series(self) -> list[str]:
        """The series that a user's model adds to ours."""
        if not self.own_model:
            return []

        from corrnet_abm.simulation.model import SERIES

        return [name for name in self.own_model.series_names if name not in SERIES]

    @property
    def origin(self) -> Origin:
        model = self.own_model
        return Origin(
            f"{model.__module__}:{model.__qualname__}" if model else BUILT_IN_MODEL,
            (self.network.source or "a case list") if self.network else None,
        )

    @property
    def digest(self) -> str | None:
        """Changes with who is in which scandal of the case list, and when."""
        if not self.network:
            return None
        cases = self.network.cases
        opened = None if cases is None else cases["opened"].tolist()
        content = self.network.starts.tolist(), self.network.holder.tolist(), opened
        return hashlib.sha256(repr(content).encode()).hexdigest()[:16]

    def scenario(
        self, source: ScenarioLike, overrides: Mapping[str, Any] | None = None
    ) -> Scenario:
        """The scenario, with the model's own keys checked and filled in."""
        return load_scenario(source, overrides, self.parameters)

    def start(self, scenario: ScenarioLike, rng: Seed) -> "CorruptionModel":
        # A subclass with an __init__ of its own need take a network only if it is given one.
        replay = {"network": self.network} if self.network else {}
        scenario, seed = self.scenario(scenario), as_seed(rng)
        model = self.model_class(scenario, rng=seed, **replay)
        if (model.parameters, model.seed, model.case_list) != (scenario, seed, self.network):
            raise InputError(
                f"{type(model).__name__}.__init__ must take the scenario first, then `rng` and any "
                "`network`, and pass them on as they are. Declare your own keys in Parameters."
            )
        return model

    def within_memory(
        self, scenarios: Iterable[Scenario], seed: int, resources: Resources
    ) -> Resources:
        """Refuse scenarios that cannot run, and allow no more jobs than memory holds."""
        from corrnet_abm.simulation.memory import available_bytes, estimated_bytes
        from corrnet_abm.simulation.model import require_runnable

        largest = 1.0
        for scenario in scenarios:
            starts = self.network.starts if self.network else seat_starts(scenario.growth, seed)
            require_runnable(scenario, int(starts[-1]))
            largest = max(largest, estimated_bytes(scenario, int(starts[-1])))
        return Resources(most_jobs=int(available_bytes() // largest)) | resources
