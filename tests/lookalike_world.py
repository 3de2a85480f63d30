"""Unfiltered ledgers with scandals among lawful look-alikes. It shares no code with the simulator.

A scandal's payments are noisy shares of one take. A lawful project has the same sizes, lives,
shapes and sums, and repeat members of its own, but each of its payments varies by itself. Nothing
is conserved, there are no institutions, and the background may be a real ledger.
"""

import numpy as np
import pandas as pd

COLUMNS = ["period", "payer", "payee", "amount"]


def _path(rng, length, spread, persistence):
    levels = rng.standard_normal(length)
    for at in range(1, length):
        levels[at] = persistence * levels[at - 1] + np.sqrt(1 - persistence**2) * levels[at]
    return spread * levels


def _links(rng, size):
    shape = rng.choice(["out", "in", "chain", "tree"])
    parents = {
        "out": lambda n: 0,
        "in": lambda n: 0,
        "chain": lambda n: n - 1,
        "tree": rng.integers,
    }
    links = [(parents[shape](member), member) for member in range(1, size)]
    return [link[::-1] for link in links] if shape == "in" else links


def _teams(rng, accounts, count, periods, median, shared, noise, spread, persistence, pace):
    fresh, seats, rows = iter(rng.permutation(accounts)), [], []
    for start in np.sort(rng.integers(periods - 5, size=count)):
        size = min(2 + int(rng.exponential(5.5)), 30)
        returning = sorted(set(rng.choice(seats, rng.binomial(size, 0.17)))) if seats else []
        members = rng.permutation(
            [*returning, *(next(fresh) for _ in range(size - len(returning)))]
        )
        seats += list(members)
        life = np.arange(start, min(start + rng.integers(6, 25), periods))
        take, level = _path(rng, len(life), spread, persistence), rng.normal(0, 0.7)
        for payer, payee in _links(rng, size):
            path = take if shared else _path(rng, len(life), spread, persistence)
            logs = level + rng.normal(0, 0.5) + path + rng.normal(0, noise, len(life))
            rows += [
                (period, members[payer], members[payee], round(median * np.exp(log), 2))
                for period, log in zip(life, logs, strict=True)
                if rng.random() < pace
            ]
    return pd.DataFrame(rows, columns=COLUMNS), pd.Series(seats, dtype=object).value_counts()


def lawful_background(rng, people=2000, periods=120):
    """Uneven activity, ties that start and end, fixed and varying sums, and one-off payments."""
    busy, parts = rng.lognormal(0, 1.3, people), []
    busy /= busy.sum()
    for payer, payee in rng.choice(people, (8 * people, 2), p=busy):
        start = rng.integers(-24, periods)
        life = np.arange(max(start, 0), min(start + 2 + int(rng.exponential(18)), periods))
        life = life[rng.random(len(life)) < rng.uniform(0.3, 1.15)]
        logs = rng.normal(7, 1.3) + rng.choice([0, 0.2, 0.5, 1]) * rng.standard_normal(len(life))
        parts.append(np.column_stack([life, 0 * life + payer, 0 * life + payee, np.exp(logs)]))
    count = 15 * people
    strays = rng.integers(periods, size=count), *rng.choice(people, (2, count), p=busy)
    parts.append(np.column_stack([*strays, rng.lognormal(7, 1.6, count)]))
    table = pd.DataFrame(np.vstack(parts), columns=COLUMNS).round(2).query("payer != payee")
    return table.astype({"period": int, "payer": int, "payee": int})


def real_background(path):
    table = pd.read_csv(path, parse_dates=["date"])
    months = 12 * table["date"].dt.year + table["date"].dt.month
    return table.assign(period=months - months.min())[COLUMNS]


def lookalike_world(
    seed,
    background=None,
    scandals=80,
    projects=160,
    noise=0.25,
    spread=0.5,
    persistence=0.5,
    pace=0.85,
):
    """Every payment, and whether each account is in two or more scandals."""
    rng = np.random.default_rng(seed)
    background = lawful_background(rng) if background is None else background
    background = background.astype({"payer": str, "payee": str})
    accounts = np.unique(background[["payer", "payee"]].to_numpy(str))
    setting = background["period"].max() + 1, background["amount"].median()
    manner = noise, spread, persistence, pace
    illicit, records = _teams(rng, accounts, scandals, *setting, True, *manner)
    lawful, _ = _teams(rng, accounts, projects, *setting, False, *manner)
    table = pd.concat([each for each in (background, illicit, lawful) if len(each)])
    return table.sample(frac=1, random_state=0, ignore_index=True), records.reindex(
        accounts, fill_value=0
    ) > 1
