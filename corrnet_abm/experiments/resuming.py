"""Whether the rows in a sweep's folder are those that today's code would give."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from corrnet_abm.errors import counted, remark
from corrnet_abm.execution.queue import Row, Task
from corrnet_abm.experiments.design import Design
from corrnet_abm.experiments.sweep_folder import has_rows, read_plan, read_rows
from corrnet_abm.experiments.sweep_result import Plan
from corrnet_abm.files import TakenError

LEAST_CHECKED = 8  # rows, so that a sweep of few points is still checked on several seeds
# Checking every point of a table with one row at each would redo all its work. So a sample is
# checked: a tenth of the points, but at least LEAST_SAMPLED, and values across each key's range.
LEAST_SAMPLED, VALUES_OF_A_KEY = 40, 5
PLAN_IN_WORDS = {
    "release": "release",
    "scenario": "scenario",
    "design": "varied values",
    "seed": "seed",
    "measures": "measures",
    "origin": "model or network",
    "case_list": "case list",
}


def reusable_rows(
    folder: Path, plan: Plan, first_difference: Callable[[Mapping[Task, Row]], str | None]
) -> dict[Task, Row]:
    """The folder's rows, once its plan is this one and some of them have come out the same."""
    if not has_rows(folder):
        return {}
    stored = read_plan(folder)
    differing = [
        words
        for name, words in PLAN_IN_WORDS.items()
        if getattr(stored, name) != getattr(plan, name)
    ]
    if differing:
        raise TakenError(
            f"{folder} holds a different sweep: it differs in {' and '.join(differing)}. It is "
            "left as it is, and this one needs a new folder."
        )
    rows = read_rows(folder, plan)
    checked = {task: rows[task] for task in tasks_to_check(plan.design, rows)}
    if difference := first_difference(checked):
        raise TakenError(
            f"{folder} holds rows that the code no longer gives: {difference}. The code has "
            "changed, or is random beyond its seed. The folder is left as it is, and this sweep "
            "needs a new one."
        )
    remark(
        f"Reusing {counted(len(rows), 'row')} in {folder}. "
        f"{len(checked):,} of them ran again, with the same results."
    )
    return rows


def tasks_to_check(design: Design, stored: Iterable[Task]) -> list[Task]:
    """A row at every point, with the replicates taken in turn."""
    by_point: defaultdict[int, list[int]] = defaultdict(list)
    for point, replicate in sorted(stored):
        by_point[point].append(replicate)
    points = list(by_point)
    if design.is_table and all(len(replicates) == 1 for replicates in by_point.values()):
        points = _sample(design, points)
    each = -(-LEAST_CHECKED // len(points))
    tasks = (
        (point, by_point[point][turn % len(by_point[point])])
        for position, point in enumerate(points)
        for turn in range(position * each, (position + 1) * each)
    )
    return list(dict.fromkeys(tasks))


def _sample(design: Design, points: list[int]) -> list[int]:
    shuffled = np.random.default_rng(len(points)).permutation(points).tolist()
    chosen = shuffled[: max(LEAST_SAMPLED, len(points) // 10)]
    for key in design.keys:
        point_with = {design.points[point][key]: point for point in reversed(shuffled)}
        values = sorted(point_with, key=lambda value: (str(type(value)), value))
        places = np.linspace(0, len(values) - 1, VALUES_OF_A_KEY).round().astype(int)
        chosen += [point_with[values[place]] for place in places]
    return sorted(set(chosen))
