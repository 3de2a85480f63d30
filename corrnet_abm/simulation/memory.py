"""How much memory a run needs, and whether there is that much."""

from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from corrnet_abm.errors import InputError
from corrnet_abm.scenario import Scenario
from corrnet_abm.scenario.loading import values_over_time
from corrnet_abm.simulation.books import MOST_HELD
from corrnet_abm.simulation.population import Population

# These are set above the measured peaks of runs that are ranked and saved. Ties between
# co-offenders have no term, since a run never holds more than a small batch of them.
BYTES_FOR_LIBRARIES = 450e6
BYTES_PER_PERSON = 1500
BYTES_PER_PERSON_AND_PERIOD = 12
BYTES_PER_ILLICIT_PAYMENT = 170
BYTES_PER_FALSE_ALARM = 300
BYTES_PER_OTHER_PAYMENT = 50
# The information ranking holds a covariance for each pair of people, up to this many people.
BYTES_PER_PAIR, MOST_PAIRED = 2.2, 20_000
RULES_FLAG = 0.4  # about the share of lawful payments that the monitor "rules" flags


def estimated_bytes(scenario: Scenario, seats: int) -> float:
    """About how much memory a process takes at its peak, for one run of this scenario."""
    flows, people = scenario.flows, Population.for_seats(scenario, seats).people
    life = min((flows.min_duration + flows.max_duration) / 2, scenario.periods)
    illicit = seats * life * (1.5 + flows.take_per_member / flows.reporting_threshold)
    illicit *= 1 + scenario.everyday.lookalikes / 2
    each_period = people * scenario.everyday.payments_per_person
    lawful = each_period * scenario.periods
    held = min(lawful, MOST_HELD) + 2 * each_period
    payments = (
        illicit * BYTES_PER_ILLICIT_PAYMENT
        + lawful * _false_alarm_rate(scenario) * BYTES_PER_FALSE_ALARM
        + held * BYTES_PER_OTHER_PAYMENT
    )
    covariance = min(people, MOST_PAIRED) ** 2 * BYTES_PER_PAIR
    return (
        BYTES_FOR_LIBRARIES
        + people * (BYTES_PER_PERSON + scenario.periods * BYTES_PER_PERSON_AND_PERIOD)
        # Half of what payments take is working space, which is free while the covariance is held.
        + max(payments, payments / 2 + covariance)
    )


def _false_alarm_rate(scenario: Scenario) -> float:
    """The highest share of lawful payments that reaches the ledger at any time."""
    informed = max(values_over_time(scenario, "monitor.false_alarm_rate"))
    rates = {"informed": informed, "rules": RULES_FLAG, "none": 1.0}
    return float(max(rates[kind] for kind in values_over_time(scenario, "monitor.kind")))


def require_room(scenario: Scenario, seats: int) -> None:
    needed, memory = estimated_bytes(scenario, seats), available_bytes()
    if needed > memory:
        people = Population.for_seats(scenario, seats).people
        raise InputError(
            f"This scenario has {people:,} people over {scenario.periods:,} periods and needs "
            f"about {needed / 1e9:,.1f} GB, where there is {memory / 1e9:,.1f} GB. "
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
