"""Plant splitters, double billers and newcomers in ledgers, and see where `red_flags` puts them.

    python scenarios/red_flags.py LEDGER [LEDGER ...]

Each trial plants one offender. It is found if it ranks in the top 0.5% (rounded up), and its
strongest test is the right one. With --quick, a few trials run on a simulated ledger.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binomtest

import corrnet_abm as cn

TOP_SHARE = 0.005
TRIALS = 40


def typical(rng, ledger, size=None):
    """Modest amounts: from the middle of the ledger's own, and with pennies."""
    amounts = np.quantile(ledger.amount[ledger.amount > 0], rng.uniform(0.3, 0.8, size))
    return amounts * rng.uniform(0.9, 1.1, size)


def splitter(rng, ledger, span, own):
    """One to three sums, each in 3 to 8 parts within two weeks. Half keep under a round limit."""
    limits = np.outer(10.0 ** np.arange(9), [1, 2.5, 5]).ravel()
    limit, keeps_under = limits[limits > typical(rng, ledger)][0], rng.random() < 0.5
    days, amounts = [], []
    for _ in range(rng.integers(1, 4)):
        parts = rng.integers(3, 9)
        days += [*rng.integers(span - 14) + rng.integers(rng.integers(2, 15), size=parts)]
        part = 0.97 * limit if keeps_under else typical(rng, ledger)
        amounts += [*part * rng.uniform(0.97, 1.03, parts)]
    return days, amounts


def double_biller(rng, ledger, span, own):
    """Two to five invoices are paid again, up to six days later. A new supplier has 5 to 12."""
    doubles, (days, amounts) = rng.integers(2, 6), ([], [])
    if own is None:
        count = rng.integers(5, 13)
        own = days, amounts = rng.integers(span - 6, size=count), typical(rng, ledger, count)
    again = rng.choice(len(own[0]), doubles, replace=False)
    return [*days, *own[0][again] + rng.integers(7, size=doubles)], [*amounts, *own[1][again]]


def newcomer(rng, ledger, span, own):
    """In the ledger's second half, 5 to 10 payments in 2 to 6 months grow 5 to 30 times."""
    count, length = rng.integers(5, 11), min(rng.integers(60, 181), span // 2 - 1)
    days = rng.integers(span // 2, span - length) + np.sort(rng.integers(length, size=count))
    growth = np.geomspace(1, rng.uniform(5, 30), count) * rng.lognormal(0, 0.15, count)
    return days, typical(rng, ledger) * growth


# The offender, whether it is a supplier that the ledger has already, and the right tests.
PLANTS = {
    "new splitter": (splitter, False, ["split", "under a limit"]),
    "existing splitter": (splitter, True, ["split", "under a limit"]),
    "new double biller": (double_biller, False, ["paid twice"]),
    "existing double biller": (double_biller, True, ["paid twice"]),
    "newcomer": (newcomer, False, ["new payee"]),
}


def planted(rng, ledger, offender, exists):
    """The ledger with the offender's payments, and the offender's name."""
    dated = np.flatnonzero(~np.isnat(ledger.date) & (ledger.amount > 0))
    start = ledger.date[dated].min()
    day = (ledger.date - start).astype(int)
    # The plant takes its payer, and if it exists its payee, from a pair with 5 payments or more.
    payer = np.zeros(len(day), int) if ledger.payer is None else ledger.payer
    pairs = pd.Series(dated).groupby([payer[dated], ledger.payee[dated]]).agg(list)
    rows = np.array(rng.choice(pairs[pairs.map(len) >= 5].to_numpy()))
    own = (day[rows], ledger.amount[rows]) if exists else None
    days, amounts = offender(rng, ledger, day[dated].max(), own)
    date = start + np.minimum(days, day[dated].max())
    payee = ledger.payee[rows[0]] if exists else len(ledger.agents)
    agents = ledger.agents if exists else ledger.agents.append(pd.Index(["planted"]))
    periods = pd.DatetimeIndex(date).to_period(ledger.periods.freq)
    with_plant = replace(
        ledger,
        agents=agents,
        is_institution=np.append(ledger.is_institution, False)[: len(agents)],
        period=np.append(ledger.period, ledger.periods.get_indexer(periods)),
        payer=None if ledger.payer is None else np.append(payer, [payer[rows[0]]] * len(date)),
        payee=np.append(ledger.payee, [payee] * len(date)),
        amount=np.append(ledger.amount, np.round(amounts, 2)),
        date=np.append(ledger.date, date),
    )
    return with_plant, agents[payee]


def trials(ledger, count, seed):
    for number, (name, (offender, exists, tests)) in enumerate(PLANTS.items()):
        if offender is newcomer and ledger.periods.freqstr != "M":
            continue  # A ledger of a few weeks has no newcomers.
        for trial in range(count):
            rng = np.random.default_rng([seed, number, trial])
            with_plant, agent = planted(rng, ledger, offender, exists)
            ranking = cn.detect(with_plant, "red_flags").ranking.set_index("agent")
            place = (ranking["score"] >= ranking.loc[agent, "score"]).sum()  # last among equals
            is_right = ranking.loc[agent, "test"] in tests
            found = [is_right and place <= np.ceil(s * len(ranking)) for s in (TOP_SHARE, 0.02)]
            yield name, place, is_right, *found


def summary(ledger, count=TRIALS, seed=1):
    rows = pd.DataFrame(
        trials(ledger, count, seed), columns=["plant", "rank", "right", "found", "near"]
    )

    def with_interval(found):
        low, high = binomtest(int(found.sum()), len(found)).proportion_ci(method="wilson")
        return f"{found.mean():.0%} ({low:.0%} to {high:.0%})"

    return rows.groupby("plant", sort=False).agg(
        top_half_percent=("found", with_interval),
        top_two_percent=("near", "mean"),
        right_reason=("right", "mean"),
        median_rank=("rank", "median"),
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["--quick"]:
        simulated = cn.run("brazil", 1).ledger
        print(
            summary(
                cn.read_ledger(
                    simulated.payments().drop(columns="period").assign(date=simulated.date)
                ),
                1,
            )
        )
    else:
        for path in sys.argv[1:] or sys.exit(__doc__):
            ledger = cn.read_ledger(path)
            print(
                f"{Path(path).name}: {len(ledger.people):,} agents\n{summary(ledger).to_string()}\n"
            )
