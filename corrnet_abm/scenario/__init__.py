"""Typed, validated parameters."""

from corrnet_abm.scenario.loading import ScenarioLike, load_scenario
from corrnet_abm.scenario.parameters import Scenario

__all__ = ["Scenario", "ScenarioLike", "load_scenario"]
