"""A ranking against the truth.

Counts in the top and ROC AUC take ties in a random order. Average precision is scikit-learn's,
which takes each tied block whole; that costs a detector with many ties a little.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.errors import InputError

METRICS = ("average_precision", "roc_auc", "precision", "recall", "lift", "chance")
DEFAULT_BUDGET = 20
# Offenders count as having made as many payments if their numbers share a band of this ratio.
MATCHING_BAND = 1.1


@dataclass(frozen=True)
class Hits:
    """Before any pick, then after each distinct score: how many are picked, how many rightly."""

    picked: Floats
    right: Floats

    @classmethod
    def of(cls, scores: Floats, wanted: Bools) -> "Hits":
        level = np.unique(-scores, return_inverse=True)[1]
        counts = np.bincount(level), np.bincount(level, wanted)
        return cls(*(np.append(0.0, count.cumsum()) for count in counts))

    @classmethod
    def of_ranking(cls, ranking: pd.DataFrame, wanted: pd.Series) -> "Hits":
        """`wanted` says yes or no for everyone, by agent."""
        return cls.of(aligned(ranking.set_index("agent")["score"], wanted.index), wanted.to_numpy())

    def among_top(self, budget: int | Floats) -> Floats:
        return np.asarray(np.interp(budget, self.picked, self.right))

    def metrics(self, budget: int) -> dict[str, float]:
        """NaN throughout, unless there are both wanted people and others."""
        everyone, wanted = self.picked[-1], self.right[-1]
        if not 0 < wanted < everyone:
            return dict.fromkeys(METRICS, np.nan)
        precision = np.diff(self.right) @ (self.right[1:] / self.picked[1:]) / wanted
        area = np.trapezoid(self.right, self.picked - self.right) / (wanted * (everyone - wanted))
        found, chance = self.among_top(budget), wanted / everyone
        at_budget = found / min(budget, everyone), found / wanted
        values = (precision, area, *at_budget, precision / chance, chance)
        return dict(zip(METRICS, map(float, values), strict=True))


def aligned(scores: pd.Series, agents: pd.Index) -> Floats:
    """Scores in the order of `agents`. Those without one tie for last."""
    return np.asarray(scores.reindex(agents).fillna(-np.inf), float)


def score(scores: pd.Series, wanted: pd.Series, budget: int = DEFAULT_BUDGET) -> dict[str, float]:
    """Score `scores` (by agent, higher first) among the agents of `wanted` (by agent, yes or no).

    Precision and recall are those of the top `budget`; lift is average precision over chance.

    >>> score(pd.Series({"a": 3, "b": 2}), pd.Series({"a": False, "b": True, "c": False}))["lift"]
    1.5
    """
    require_budget(budget)
    if not isinstance(scores, pd.Series) or not isinstance(wanted, pd.Series):
        raise InputError('Give two Series by agent, such as detection.scores and truth["hub"].')
    if not (scores.index.is_unique and wanted.index.is_unique):
        raise InputError("Each agent may appear only once, in the scores and in the truth.")
    if len(unclear := wanted[~wanted.astype(object).isin([True, False, 1, 0])]):
        raise InputError(
            f"The truth must be True or False, but for agent {unclear.index[0]} it is "
            f"{unclear.tolist()[0]!r}. Fill in such values, or drop those agents."
        )
    if scores.index.dtype != wanted.index.dtype:  # A ledger read from a file has ids as text.
        scores, wanted = scores.rename(str), wanted.rename(str)
    if len(scores) and not scores.index.isin(wanted.index).any():
        raise InputError("None of the scored agents is among those whose truth is given.")
    return Hits.of(aligned(scores, wanted.index), wanted.to_numpy(bool)).metrics(budget)


def score_known(scores: pd.Series, known: pd.Series, budget: int) -> dict[str, float]:
    """As `score`, among everyone in either. Those whom `known` does not list count as honest."""
    everyone = scores.index.union(known.index)
    wanted = known.reindex(everyone, fill_value=False)
    if wanted.all() or not wanted[scores.index].any():
        raise InputError("The known ids must include some of the ledger's agents, but not all.")
    return score(scores, wanted, budget)


def require_budget(budget: int) -> None:
    if budget < 1:
        raise InputError(f"The budget must be at least 1, not {budget}.")


def pools(truth: pd.DataFrame, target: str) -> dict[str, Bools]:
    """The sets of people to score among: all, offenders, and matched pairs."""
    offenders = truth["scandals"].to_numpy() > 0
    return {
        "all": np.ones(len(truth), bool),
        "offenders": offenders,
        "matched": _matched(truth, target),
    }


def _matched(truth: pd.DataFrame, target: str) -> Bools:
    """Equally many targets and one-time offenders from each band of illicit payments."""
    band = (np.log1p(truth["illicit_payments"].to_numpy()) / np.log(MATCHING_BAND)).astype(int)
    sides = truth[target].to_numpy(), truth["scandals"].to_numpy() == 1
    chosen = np.zeros(len(truth), bool)
    for level in np.unique(band[sides[0]]):
        targets, controls = (np.flatnonzero(side & (band == level)) for side in sides)
        chosen[targets[: len(controls)]] = chosen[controls[: len(targets)]] = True
    return chosen
