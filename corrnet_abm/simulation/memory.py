"""How much memory a run needs, and whether there is that much."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from corrnet_abm.errors import InputError
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import values_over_time
from corrnet_abm.simulation.population import Population

# Together about a third above the measured peak of a large run that is ranked and saved.
BYTES_PER_PERSON = 1200
BYTES_PER_PANEL_CELL = 40
BYTES_PER_HELD_PAYMENT = 100


def estimated_bytes(scenario: Scenario, seats: int) -> float:
    """About how much memory a run of this scenario takes at its peak."""
    flows, people = scenario.flows, Population.for_seats(scenario, seats).people
    cells = people * scenario.periods
    life = min((flows.min_duration + flows.max_duration) / 2, scenario.periods)
    illicit = seats * life * (1.5 + flows.take_per_member / flows.reporting_threshold)
    illicit *= 1 + scenario.everyday.lookalikes / 2
    rates = {"informed": max(values_over_time(scenario, "monitor.false_alarm_rate")), "rules": 0.4}
    false_alarms = max(rates.get(kind, 1) for kind in values_over_time(scenario, "monitor.kind"))
    lawful = people * scenario.everyday.payments_per_person * (scenario.periods * false_alarms + 2)
    return float(
        people * BYTES_PER_PERSON
        + cells * BYTES_PER_PANEL_CELL
        + (illicit + lawful) * BYTES_PER_HELD_PAYMENT
    )


def require_room(scenario: Scenario, seats: int) -> None:
    needed, memory = estimated_bytes(scenario, seats), available_bytes()
    if needed > memory:
        people = Population.for_seats(scenario, seats).people
        raise InputError(
            f"This scenario has {people:,} people over {scenario.periods:,} periods and needs "
            f"about {needed / 1e9:,.0f} GB, and the machine has {memory / 1e9:,.0f} GB. "
            "Lower growth.scandals or periods."
        )


@cache
def available_bytes(root: Path = Path("/")) -> int:
    """The machine's memory, or less where a container or a batch job has a limit (a cgroup)."""
    limits = [psutil.virtual_memory().total]
    for file in _limit_files(root):
        with suppress(OSError, ValueError):  # A group with no limit has no file, or says "max".
            limits.append(int(file.read_text()))
    return int(min(limits))


def _limit_files(root: Path) -> list[Path]:
    """Those of this process's groups and of the groups above them, in cgroups 1 and 2."""
    listing, files = root / "proc/self/cgroup", list[Path]()
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in ("", "memory"):
            group = Path(path.lstrip("/"))
            name = "memory.limit_in_bytes" if controller else "memory.max"
            top = root / "sys/fs/cgroup" / controller
            files += [top / each / name for each in (group, *group.parents)]
    return files
