"""How settings pass through Mesa's SolaraViz, which resets a model by making a new one."""

from typing import Any

from mesa.experimental.scenarios import Scenario as MesaScenario

from corrnet_abm.network.network import Network
from corrnet_abm.scenario import Scenario, load_scenario
from corrnet_abm.scenario.loading import settings_of
from corrnet_abm.scenario.parameters import KEYS


def as_mesa_scenario(scenario: Scenario, seed: int, network: Network | None) -> MesaScenario:
    """SolaraViz keeps only this object's class, so the settings are that class's defaults."""
    defaults = settings_of(scenario) | {"first_seed": seed, "network": network}
    fields = {"__annotations__": dict.fromkeys(defaults, Any)}
    return type("Settings", (MesaScenario,), defaults | fields)(rng=seed)


def from_mesa_scenario(given: MesaScenario) -> tuple[Scenario, int, Network | None]:
    """The scenario, seed and network, with any dotted keys that the page's controls have set."""
    values = dict(given)
    settings = {key: value for key, value in values.items() if "." in key or key in KEYS}
    return load_scenario(Scenario(), settings), values["first_seed"], values["network"]
