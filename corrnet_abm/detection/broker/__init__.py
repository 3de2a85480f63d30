"""The broker detector: who has repeated ties to separate groups?

It reads who paid whom and when, and never the amounts. docs/detectors.md explains the steps.
"""

from corrnet_abm.detection.broker.ranking import broker, broker_groups

__all__ = ["broker", "broker_groups"]
