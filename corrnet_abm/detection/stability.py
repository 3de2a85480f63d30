"""How much of the core set is owed to the particular periods observed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from corrnet_abm.detection.detectors import Detection
from corrnet_abm.detection.information import InformationRanking
from corrnet_abm.errors import InputError

MAX_RESAMPLES = 10_000


def with_stability(
    detection: Detection,
    resamples: int = 100,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
) -> Detection:
    """Add `stability`: how often each agent is in the core, with periods drawn with replacement.

    A resample too poor to hold the components counts as one with nobody in the core.
    """
    if detection.ranker is None:
        raise InputError("Stability is about the core set, so it needs the method information.")
    if not 1 <= resamples <= MAX_RESAMPLES:
        raise InputError(f"The resamples must number from 1 to {MAX_RESAMPLES:,}, not {resamples}.")
    if seed < 0:
        raise InputError(f"The seed must be a whole number from 0 up, not {seed}.")
    ranker = InformationRanking(detection.ranker.n_components_, detection.ranker.threshold)
    panel = detection.ledger.sparse_panel()
    stays = np.zeros(panel.shape[0])
    draws = np.random.default_rng(seed).integers(panel.shape[1], size=(resamples, panel.shape[1]))
    for done, periods in enumerate(draws, 1):
        with suppress(InputError):
            stays[ranker.fit(panel[:, periods]).core_] += 1
        if progress:
            progress(done, resamples)
    stability = stays[detection.ranker.ranking_] / resamples
    return replace(detection, ranking=detection.ranking.assign(stability=stability))
