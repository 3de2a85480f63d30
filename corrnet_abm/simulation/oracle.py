"""Not a detector, but a bound on them: whom one would investigate who knew everything."""

import heapq
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corrnet_abm.simulation.model import CorruptionModel

ORACLE = "oracle"


def worst_offenders(model: "CorruptionModel") -> Iterator[int]:
    """Offenders by the money that their conviction would stop, and then by their record.

    Each is weighed again when their turn comes, since a conviction lowers what others would stop.
    """

    def priority(agent: int) -> tuple[int, int, int]:
        return -cents_stopped(model, agent), -len(model.memberships.of(agent)), agent

    heap = [priority(agent) for agent in model.memberships.offenders if model.is_convictable(agent)]
    heapq.heapify(heap)
    while heap:
        now = priority(heap[0][2])
        if now == heap[0]:
            yield heapq.heappop(heap)[2]
        else:
            heapq.heapreplace(heap, now)


def cents_stopped(model: "CorruptionModel", agent: int) -> int:
    """A person's own cuts to come, and all of those of a scandal that they organise."""
    return sum(each.cents_to_come(agent, model.period) for each in model.memberships.of(agent))
