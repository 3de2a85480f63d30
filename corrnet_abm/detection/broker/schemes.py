"""From drafts to schemes: which of them stand, and how likely each is to share one take."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from corrnet_abm.compiled import Bools, Floats, Ints
from corrnet_abm.detection.broker.growing import MOST_TIMING, Data, find_drafts

MOST_SHARED = 1 / 3  # A draft with more of its streams in better drafts is a copy of them.
CAUTION = 1.0  # in nats, taken off each draft's evidence, since it is the best of many tries
DOUBT = 0.6  # A stream's own evidence counts at this rate, since it also shaped its draft.
LEAST_CHANCE = 0.002  # Less likely drafts are dropped.


class Links(NamedTuple):
    """An entry for each stream of each scheme, in order of scheme."""

    scheme: Ints
    stream: Ints
    belonging: Floats  # the chance that the stream is part of the scheme
    timing: Floats  # this and the next two: the evidence for that
    moving: Floats
    passing: Floats

    def where(self, chosen: Bools | Ints) -> "Links":
        return Links._make(column[chosen] for column in self)


def find_schemes(data: Data) -> tuple[Floats, Links]:
    """Each scheme's chance, and their streams. Schemes are numbered from 0, the best first."""
    found = find_drafts(data)
    amounts = np.maximum(found.moving, found.passing)
    belonging = expit(DOUBT * (np.minimum(found.timing, MOST_TIMING) + amounts))
    # The streams must also bear the draft out when each is set against all the others.
    evidence = np.minimum(found.evidence, np.bincount(found.seed, amounts * belonging)[found.seed])
    order = np.lexsort((found.seed, -found.evidence.round(6)))
    links = Links(found.seed, found.stream, belonging, found.timing, found.moving, found.passing)
    kept = order[_is_distinct(links.where(order))]
    is_first = np.diff(found.seed[kept], prepend=-1) != 0
    chances = _chances(evidence[kept[is_first]], len(data.streams.payer))
    is_likely = chances > LEAST_CHANCE
    draft = is_first.cumsum() - 1
    links = links.where(kept)._replace(scheme=(is_likely.cumsum() - 1)[draft])
    return chances[is_likely], links.where(is_likely[draft])


def _is_distinct(links: Links) -> Bools:
    """Each stream goes to the first draft that has it."""
    is_taken = np.zeros(links.stream.max(initial=0) + 1, bool)
    is_kept = np.zeros(len(links.stream), bool)
    bounds = np.flatnonzero(np.diff(links.scheme, prepend=-1, append=-2)).tolist()
    for rows in map(slice, bounds, bounds[1:]):
        is_free = ~is_taken[links.stream[rows]]
        if np.count_nonzero(~is_free) < MOST_SHARED * len(is_free):
            is_kept[rows] = is_free
            is_taken[links.stream[rows]] |= links.belonging[rows] > 0.5
    return is_kept


def _chances(evidence: Floats, streams: int) -> Floats:
    """The odds on any one stream starting a scheme are learnt from how many schemes there are."""
    chances = np.full(len(evidence), 0.5)
    for _ in range(50):
        chances = expit(evidence - CAUTION + np.log((chances.sum() + 0.3) / max(streams, 20)))
    return chances
