"""What the command line gave the dashboard. Files and modules can be named only there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from corrnet_abm.dashboard.controls import MAX_PERIODS, MAX_SCANDALS, Control
from corrnet_abm.detection.detectors import DETECTORS
from corrnet_abm.errors import InputError
from corrnet_abm.experiments.world import World
from corrnet_abm.files import unused_name
from corrnet_abm.network.growth import seat_starts
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import BUILT_IN
from corrnet_abm.scenario.parameters import keys_with
from corrnet_abm.simulation.memory import estimated_bytes
from corrnet_abm.simulation.oracle import ORACLE

MAX_PEOPLE, MAX_MEGABYTES = 30_000, 2000


@dataclass(frozen=True)
class Setup:
    """A scenario on offer, and the keys that differ from it."""

    name: str
    overrides: Mapping[str, Any]
    scenario: Scenario = field(compare=False)


@dataclass(frozen=True, eq=False)
class Launch:
    world: World
    scenarios: Mapping[str, Scenario]  # by name; a tab opens with the first
    sources: Mapping[str, str]  # by name: what to give `corrnet run`
    options: Sequence[str]  # those that give `corrnet run` the same model and network

    @classmethod
    def of(cls, source: str, world: World, options: Sequence[str] = ()) -> Self:
        name = source if source in BUILT_IN else unused_name(world.scenario(source).name, BUILT_IN)
        sources = {name: source} | {each: each for each in BUILT_IN}
        scenarios = {each: world.scenario(source) for each, source in sources.items()}
        return cls(world, scenarios, sources, options)

    @cached_property
    def keys(self) -> dict[str, Control]:
        """The controls of the scenario keys that play a part in this world."""
        own = next(iter(self.scenarios.values())).enforcement.detector
        controls = {}
        for key, info in keys_with(self.world.parameters).items():
            control = Control.of_key(key, info)
            if key == "enforcement.detector":
                names = [*DETECTORS, ORACLE, own]
                control = Control.among(key, "Audit by", names, "The auditor's detector.")
            if control and not (self.world.network and key.startswith("growth.")):
                controls[key] = control
        return controls

    def setup(self, texts: Mapping[str, str], seed: int) -> Setup:
        """From `scenario` and scenario keys, as a link spells them."""
        offered = Control.among("scenario", "Scenario", self.scenarios)
        name = offered.read(texts.get("scenario", next(iter(self.scenarios))))
        base, overrides = self.scenarios[name], {}
        for key, text in texts.items():
            if key == "scenario":
                continue
            if key not in self.keys:
                raise InputError(f'The dashboard has no setting "{key[:40]}".')
            if (value := self.keys[key].read(text)) != base.value(key):
                overrides[key] = value
        scenario = self.world.scenario(base, overrides)
        self._require_modest(scenario, seed)
        return Setup(name, overrides, scenario)

    def _require_modest(self, scenario: Scenario, seed: int) -> None:
        network = self.world.network
        scandals = network.n_scandals if network else scenario.growth.scandals
        _require_within("scandals", scandals, MAX_SCANDALS)
        _require_within("periods", scenario.periods, MAX_PERIODS)
        seats = int((network.starts if network else seat_starts(scenario.growth, seed))[-1])
        _require_within("people", scenario.people_for(seats), MAX_PEOPLE)
        _require_within("MB of memory", estimated_bytes(scenario, seats) / 1e6, MAX_MEGABYTES)


def _require_within(things: str, count: float, limit: float) -> None:
    if count > limit:
        raise InputError(
            f"That needs {count:,.0f} {things}, and the dashboard allows {limit:,.0f}. "
            "The command corrnet run goes much further."
        )
