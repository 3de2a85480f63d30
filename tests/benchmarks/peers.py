"""Races against other ways of doing the same job."""

import tempfile
from pathlib import Path

import mesa
import numpy as np
import pandas as pd

import corrnet_abm as cn
from corrnet_abm.experiments.transition import RATES, component_shares
from tests import textbook
from tests.benchmarks.inputs import ledger_file
from tests.benchmarks.timing import faster, seconds


def growth():
    for scandals, repeats, target in ((100, 20, 20), (10_000, 1, 10_000)):
        scenario = cn.load_scenario("published", {"growth.scandals": scandals})
        ours = seconds(lambda s=scenario: [cn.grow(s, seed) for seed in range(100)]) / 100
        peer = seconds(lambda n=scandals: textbook.listed_growth(n), repeats)
        yield faster(
            f"growth, {scandals:,} scandals, against the published algorithm", ours, peer, target
        )


def critical_curve():
    scenario = cn.load_scenario("published", {"growth.scandals": 1000})
    ours = seconds(lambda: component_shares(scenario, RATES, 1000, 0), 1) / 50_000
    rates = RATES[3::7]
    peer = seconds(lambda: [textbook.listed_giant_fraction(1000, r, 0) for r in rates], 1) / len(
        rates
    )
    yield faster("critical curve, per run, against that algorithm with NetworkX", ours, peer, 1000)


class Payer(mesa.Agent):
    def step(self):
        model, random = self.model, self.random
        for _ in range(3):
            payee = random.choice(self.payees if random.random() < 0.75 else model.everyone)
            amount, flagged = round(random.lognormvariate(7, 1.2), 2), random.random() < 0.02
            model.rows.append((model.time, self.unique_id, payee.unique_id, amount, flagged))
            if flagged:
                self.history[int(model.time) - 1] -= amount
                payee.history[int(model.time) - 1] += amount


class PlainModel(mesa.Model):
    """Lawful payments alone, agent by agent: less than CorruptionModel does."""

    def __init__(self, people):
        super().__init__(rng=0)
        self.rows, self.everyone = [], Payer.create_agents(self, people).to_list()
        for person in self.everyone:
            person.payees, person.history = self.random.sample(self.everyone, 5), [0.0] * 120

    def step(self):
        self.agents.do("step")


def payments():
    def ours(name):
        model = cn.CorruptionModel(name, 1)
        model.run_model()
        return len(model.payments()), len(model.people)

    def plain(people):
        model = PlainModel(people)
        model.run_for(120)
        return pd.DataFrame(model.rows)

    for name in ("brazil", "spain"):
        count, people = ours(name)
        each = seconds(lambda name=name: ours(name), 5) / count
        peer = seconds(lambda people=people: plain(people), 1) / (360 * people)
        yield faster(
            f"a million payments of `{name}`, set-up and table included, against plain Mesa",
            each * 1e6,
            peer * 1e6,
            20,
        )


def information():
    panel, found = textbook.random_panel(5000, 120, observed=0.3, seed=11), []
    peer = seconds(lambda: found.extend(textbook.greedy(panel, 5, 100)[0]), 1)
    ranker = cn.InformationRanking(5)
    ours = seconds(lambda: ranker.fit(panel))
    assert ranker.ranking_[:100].tolist() == found
    yield faster("5,000 by 120 with gaps, same top 100, against dense `eigh`", ours, peer, 20)


def selection():
    import pysensors
    from submodlib import LogDeterminantFunction

    panel = textbook.random_panel(3000, 120, seed=12)
    ours = seconds(lambda: cn.InformationRanking(5).fit(panel).ranking_[:100], 10)

    def centred():
        return panel - panel.mean(axis=1, keepdims=True)

    def tpgr():
        basis, optimizer = (
            pysensors.basis.SVD(n_basis_modes=5),
            pysensors.optimizers.TPGR(100, noise=1.0),
        )
        return pysensors.SSPOR(basis, optimizer, 100).fit(centred().T).get_selected_sensors()

    def log_determinant():
        kernel = np.cov(panel)
        function = LogDeterminantFunction(n=3000, mode="dense", lambdaVal=1, sijs=kernel)
        return function.maximize(100, optimizer="LazyGreedy", show_progress=False)

    job = "top 100 of a complete 3,000 by 120 panel, against"
    yield faster(f"{job} PySensors' TPGR", ours, seconds(tpgr), 5)
    yield faster(f"{job} submodlib's log-determinant", ours, seconds(log_determinant, 2), 5)


def reading():
    import polars as pl

    def with_polars(path):
        types = {"date": pl.Date, "payer": pl.String, "payee": pl.String, "amount": pl.Float64}
        table = pl.read_csv(path, schema=types).with_columns(pl.col("date").dt.truncate("1mo"))
        sides = [
            table.select("date", agent=side, amount=sign * pl.col("amount"))
            for side, sign in (("payee", 1), ("payer", -1))
        ]
        sums = pl.concat(sides).group_by("agent", "date").agg(pl.col("amount").sum())
        return sums.pivot("date", index="agent")

    def with_pandas(path, engine):
        types = {"payer": str, "payee": str, "amount": float}
        table = pd.read_csv(
            path, dtype=types, parse_dates=["date"], date_format="%Y-%m-%d", engine=engine
        )
        month = table["date"].dt.to_period("M")
        sides = [
            table.groupby([side, month])["amount"].sum().unstack(fill_value=0)
            for side in ("payee", "payer")
        ]
        return sides[0].sub(sides[1], fill_value=0)

    with tempfile.TemporaryDirectory() as folder:
        path = ledger_file(Path(folder, "ledger.csv"), 1_000_000, 5000)
        ours = seconds(lambda: cn.read_ledger(path).panel(), 5)
        for engine in ("c", "pyarrow"):
            peer = seconds(lambda engine=engine: with_pandas(path, engine))
            yield faster(
                f"a million-row CSV to a panel, against pandas ({engine} engine)", ours, peer, 2
            )
        yield faster("the same, against Polars", ours, seconds(lambda: with_polars(path), 5), 1)
