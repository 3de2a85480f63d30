"""A second ledger generator that shares no code and few habits with the simulator.

It has no institutions, draws roles blind, opens scandals at random times, pays irregularly in
shapes that the simulator lacks, and gives honest people standing payees at very uneven rates.
"""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd

SHAPES = ("tree", "star", "mesh", "clique", "relay")


def _links(shape, size, rng, fixed):
    if shape == "mesh":  # everyone pays someone else, afresh in each period
        return [(a, (a + rng.integers(1, size)) % size) for a in range(size)]
    if shape == "relay":  # a chain through some of the members, in a fresh order
        path = rng.permutation(size)[: max(2, size * 2 // 3)]
        return list(pairwise(path))
    return fixed


def other_world(seed, shapes=SHAPES, sensitivity=0.8, false_alarms=0.02, scandals=70, periods=120):
    """Flagged payments, and whether each person is a recidivist."""
    rng = np.random.default_rng(seed)
    people = scandals * 20
    fresh, seats, rows = iter(rng.permutation(people)), [], []
    for start in np.sort(rng.integers(periods - 3, size=scandals)):
        size = min(2 + int(rng.exponential(6)), 30)
        returning = set(rng.choice(seats, rng.binomial(size, 0.15))) if seats else set()
        members = rng.permutation(
            [*returning, *(next(fresh) for _ in range(size - len(returning)))]
        )
        seats += list(members)
        shape, pace = rng.choice(shapes), rng.uniform(0.5, 1)
        fixed = {
            "tree": [(rng.integers(b), b) for b in range(1, size)],
            "star": [(b, 0) for b in range(1, size)],
            "clique": [
                (a, b) for a, b in combinations(range(size), 2) if b == a + 1 or rng.random() < 0.3
            ],
        }.get(shape)
        for period in range(start, min(start + rng.integers(6, 25), periods)):
            rows += [
                (period, members[a], members[b])
                for a, b in _links(shape, size, rng, fixed)
                if rng.random() < pace * sensitivity
            ]
    payees = rng.integers(people, size=(people, 4))
    count = rng.poisson(3 * false_alarms * periods * people)
    busy = rng.lognormal(0, 0.6, people)
    payer = rng.choice(people, count, p=busy / busy.sum())
    habit = rng.choice(5, count, p=[0.45, 0.2, 0.1, 0.05, 0.2])
    payee = np.where(habit < 4, payees[payer, habit % 4], rng.integers(people, size=count))
    lawful = np.column_stack([rng.integers(periods, size=count), payer, payee])
    table = pd.DataFrame(np.vstack([rows, lawful]), columns=["period", "payer", "payee"])
    table["amount"] = rng.lognormal(6, 1, len(table)).round(2)
    return table, pd.Series(np.bincount(seats, minlength=people) > 1, map(str, range(people)))
