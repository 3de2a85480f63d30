"""The broker detector: who is in several schemes?

A scheme is a set of streams of payments that share accounts, start and end together, and rise and
fall as shares of one hidden take. docs/detectors.md explains the steps.
"""

from corrnet_abm.detection.broker.ranking import analyse, broker, broker_groups
from corrnet_abm.detection.broker.reasons import Schemes

__all__ = ["Schemes", "analyse", "broker", "broker_groups"]
