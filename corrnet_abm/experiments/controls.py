"""Checks on a simulated world: what trivial rules can tell, and what no detector can."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.experiments.scoring import Hits
from corrnet_abm.experiments.trial import Trial
from corrnet_abm.scenario.loading import values_over_time
from corrnet_abm.simulation.monitor import Monitor
from corrnet_abm.simulation.payments import SCHEME

SAMPLE = 6000  # illicit payments, and as many lawful ones, for the classifier
LEAST_SAMPLE = 50


def controls(trial: Trial, broker: Floats) -> Iterator[tuple[str, str, float]]:
    """Each control, its metric and its value. The first three score people, the rest payments."""
    truth, ledger = trial.truth, trial.ledger
    recidivist, rng = truth["recidivist"].to_numpy(), np.random.default_rng(trial.seed)
    mean_place = ledger.by_person(place_in_period(ledger.period)) / ledger.by_person()
    payments = trial.model.payments()
    sample = _balanced_sample(payments, rng)
    illicit, cents = sample["illicit"].to_numpy(), (100 * sample["amount"]).round().to_numpy(int)
    dates = sample["date"].dt
    one_row = [sample[["place", "period", "amount"]], dates.day, dates.month]
    features = {
        "broker on shuffled labels": (broker, rng.permutation(recidivist)),
        "id": (truth.index, recidivist),
        "row order": (mean_place, truth.loc[ledger.people, "recidivist"].to_numpy()),
        "amount": (cents, illicit),
        "roundness": (sum(cents % 10**zeros == 0 for zeros in range(1, 6)), illicit),
        "institution": (sample[["payer", "payee"]].max(axis=1) > len(truth), illicit),
        "boosting on the two ids": _boosted(sample, [sample["payer"], sample["payee"]]),
        "boosting on place, date and amount": _boosted(sample, one_row),
    }
    for name, (feature, wanted) in features.items():
        yield name, "roc_auc", _metric("roc_auc", feature, wanted)
    rule = _metric("average_precision", is_short_lived(payments), payments["illicit"].to_numpy())
    yield "a pair active in 6 to 24 periods", "average_precision", rule


def place_in_period(period: np.typing.ArrayLike, rows: Ints | None = None) -> Floats:
    """For rows in order of period: how far into its period each, or each of `rows`, stands."""
    period = np.asarray(period)
    rows = np.arange(len(period)) if rows is None else rows
    start, stop = (np.searchsorted(period, period[rows], side) for side in ("left", "right"))
    return np.asarray((rows - start) / (stop - start))


def is_short_lived(payments: pd.DataFrame) -> Bools:
    """By payment: whether its payer pays its payee in 6 to 24 periods, as in a scandal."""
    payer, payee, period = (payments[name].to_numpy(int) for name in ("payer", "payee", "period"))
    pair, pairs = pd.factorize(payer * (payee.max(initial=0) + 1) + payee)
    periods = np.zeros(len(pairs), int)
    for rows in np.split(np.arange(len(pair)), np.flatnonzero(np.diff(period)) + 1):
        periods[pair[rows]] += 1  # A pair that stands twice in the index is counted once.
    return np.asarray(((periods >= 6) & (periods <= 24))[pair])


def _metric(name: str, scores: np.typing.ArrayLike, wanted: Bools) -> float:
    return Hits.of(np.asarray(scores, float), wanted).metrics(1)[name]


def _balanced_sample(payments: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    sides = [np.flatnonzero(payments["illicit"].to_numpy() == side) for side in (True, False)]
    count = min(SAMPLE, *map(len, sides))
    rows = rng.permutation(np.concatenate([rng.choice(side, count, False) for side in sides]))
    return payments.iloc[rows].assign(place=place_in_period(payments["period"], rows))


def _boosted(sample: pd.DataFrame, columns: list[Any]) -> tuple[Floats, Bools]:
    """Trained on the odd-numbered scandals and half of the lawful rows, and tested on the rest.

    A split within scandals would reward remembering each one's dates and sums.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    illicit = sample["illicit"].to_numpy()
    trains = np.where(illicit, sample["scandal"], np.arange(len(sample))) % 2 == 1
    if np.count_nonzero(illicit & trains) < LEAST_SAMPLE or trains.all():
        return np.empty(0), np.empty(0, bool)
    table = np.column_stack(columns)
    model = HistGradientBoostingClassifier(max_iter=30, max_leaf_nodes=16, early_stopping=False)
    model.fit(table[trains], illicit[trains])
    return model.decision_function(table[~trains]), illicit[~trains]


def ceiling(trial: Trial) -> float:
    """The average precision on recidivists of counting each person's shared incomes.

    It takes knowing which flagged payments pass on which income, but not which incomes are lawful.
    A monitor that knows the truth does tell them apart, so then only the illicit ones count.
    """
    model, monitor = trial.model, trial.scenario.monitor
    flagged = model.books.flagged()
    counts = flagged.illicit
    is_informed = set(values_over_time(trial.scenario, "monitor.kind")) == {"informed"}
    is_informed &= model.monitor_class is Monitor
    if not is_informed or monitor.sensitivity == monitor.false_alarm_rate:
        sharing = [-project.number for project in model.economy.projects if project.shares_income]
        counts = counts | np.isin(flagged.table[SCHEME], sharing)
    seen = flagged.where(counts)
    parties = {"agent": np.append(seen.payer, seen.payee), "scheme": np.tile(seen.table[SCHEME], 2)}
    return score_of_counting(pd.DataFrame(parties).groupby("agent")["scheme"].nunique(), trial)


def score_of_counting(incomes: pd.Series, trial: Trial) -> float:
    scores = incomes.reindex(trial.truth.index, fill_value=0)
    scores = scores + np.random.default_rng(trial.seed).random(len(scores))  # to break ties
    return _metric("average_precision", scores, trial.truth["recidivist"].to_numpy())
