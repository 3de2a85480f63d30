"""Inputs of any size."""

import numpy as np
import pandas as pd

import corrnet_abm as cn


def ledger_file(path, rows, agents):
    rng = np.random.default_rng(rows)
    names = np.char.add("A", np.arange(agents).astype(str))
    columns = {
        "date": np.datetime64("2015-01-01") + np.sort(rng.integers(3652, size=rows)),
        "payer": rng.choice(names, rows),
        "payee": rng.choice(names, rows),
        "amount": rng.lognormal(6, 1.5, rows).round(2),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def scandals_for(people):
    """How many of Brazil's scandals make a population of about this size."""
    scenario = cn.load_scenario("brazil")
    sizes, counts = np.transpose(scenario.growth.size_counts)
    return round(people / scenario.everyday.people_per_seat / np.average(sizes, weights=counts))
