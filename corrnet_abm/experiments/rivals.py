"""A strong rival for the detectors: gradient boosting that has seen the truth of other runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.detection import baselines
from corrnet_abm.detection.broker.ordinary import recorded_periods
from corrnet_abm.detection.broker.streams import find_streams
from corrnet_abm.ledger.ledger import Ledger

LIVES = (0, 6, 25, np.inf)  # Streams are counted in these bands of periods.


def account_features(ledger: Ledger) -> Floats:
    """By person: counts and sums of their payments, and of their short, steady streams."""
    size, people, amount = len(ledger.agents), ~ledger.is_institution, np.abs(ledger.amount)
    count, volume = baselines.payments(ledger), baselines.volume(ledger)
    active = baselines.active_periods(ledger)
    columns: list[Any] = [
        count,
        volume,
        active,
        volume / np.maximum(count, 1),
        count / np.maximum(active, 1),
    ]
    if ledger.payer is None:
        return np.column_stack(columns)
    partners, passing = baselines.counterparties(ledger), baselines.pass_through(ledger)
    columns += [
        partners,
        active / np.maximum(partners, 1),
        passing,
        passing / np.maximum(active, 1),
    ]
    columns += [np.bincount(ledger.payee, each, size)[people] for each in (None, amount)]
    streams, sums = find_streams(ledger, recorded_periods(ledger))
    paid, life = streams.end - streams.begin, streams.last - streams.first + 1
    surprise = np.append(0, sums.surprise.cumsum())
    surprise = (surprise[streams.end] - surprise[streams.begin]) / paid
    is_steady = (paid > 0.6 * life) & (surprise > 0.1) & (surprise < 0.6)
    for low, high in pairwise(LIVES):
        for chosen in ((life >= low) & (life < high) & each for each in (True, is_steady)):
            ends = np.append(streams.payer[chosen], streams.payee[chosen])
            seasons = np.unique(ends * len(ledger.periods) + np.tile(streams.first[chosen] // 6, 2))
            columns += [
                np.bincount(each, minlength=size)[people]
                for each in (ends, seasons // len(ledger.periods))
            ]
    return np.column_stack(columns)


@dataclass(frozen=True)
class Boosting:
    """A detector. It is None inside where the training runs had nothing to learn from."""

    classifier: Any

    @classmethod
    def trained(cls, examples: Sequence[tuple[Floats, Bools]]) -> "Boosting":
        """From each training run: `account_features`, and who is a recidivist."""
        from sklearn.ensemble import HistGradientBoostingClassifier

        features, wanted = (np.concatenate(part) for part in zip(*examples, strict=True))
        if wanted.all() or not wanted.any():
            return cls(None)
        classifier = HistGradientBoostingClassifier(
            learning_rate=0.08,
            max_leaf_nodes=8,
            l2_regularization=3,
            early_stopping=False,
            random_state=0,
        )
        return cls(classifier.fit(features, wanted))

    def __call__(self, ledger: Ledger) -> Floats:
        if self.classifier is None:
            return np.zeros(len(ledger.people))
        return np.asarray(self.classifier.decision_function(account_features(ledger)))
