"""PyOD and scikit-learn outlier models as detectors."""

from typing import Any

import numpy as np

from corrnet_abm.compiled import Floats
from corrnet_abm.detection import baselines
from corrnet_abm.ledger.ledger import Ledger


def outlier_scores(model: Any, ledger: Ledger) -> Floats:
    """Fit a copy of `model` to the people's features, and return how outlying each is."""
    from sklearn.base import clone

    model = clone(model)
    # In a pipeline, each step has a seed of its own, named step__random_state.
    seeds = {name: seed for name, seed in model.get_params().items() if "random_state" in name}
    model.set_params(**{name: 0 for name, seed in seeds.items() if seed is None})
    table = features(ledger)
    # Models that sample rows must meet them in an order that owes nothing to names.
    order = np.lexsort(table.T)
    model.fit(table[order])
    scores = np.empty(len(table))
    last = model[-1] if hasattr(model, "steps") else model
    if hasattr(last, "decision_scores_"):
        scores[order] = last.decision_scores_
    elif hasattr(last, "negative_outlier_factor_"):
        scores[order] = -last.negative_outlier_factor_
    else:
        scores[order] = -model.score_samples(table[order])
    return scores


def features(ledger: Ledger) -> Floats:
    """By person, standardised logs of: volume, payments, active periods and counterparties."""
    volume = baselines.volume(ledger)
    columns = [10 * volume / (volume.mean() or 1)]
    columns += [baselines.payments(ledger), baselines.active_periods(ledger)]
    if ledger.payer is not None:
        columns.append(baselines.counterparties(ledger))
    logs = np.log1p(np.column_stack(columns))
    return np.asarray(np.round((logs - logs.mean(axis=0)) / np.maximum(logs.std(axis=0), 1e-6), 8))
