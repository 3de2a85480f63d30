"""The order in which rows add most to ½ log det(I + Σ sᵀs), the sum being over the rows picked.

The objective is submodular: a row's gain can only fall as others are picked. So a stale gain is
an upper bound, and only the row at the top of a heap need be evaluated again.
"""

import numpy as np

from corrnet_abm.compiled import Floats, Ints, kernel


def greedy_order(signals: Floats) -> tuple[Ints, Floats]:
    """Every row's position, first pick first, and each pick's gain in nats."""
    strength = np.einsum("ij,ij->i", signals, signals)
    order = np.argsort(-strength, kind="stable")
    ranked = signals[order]
    # Equal rows share a place in the heap, or each pick would evaluate all of its twins again.
    differs = np.abs(np.diff(np.abs(ranked), axis=0)) > 1e-12 * np.sqrt(strength[order[1:], None])
    aligned = np.abs(np.einsum("ij,ij->i", ranked[1:], ranked[:-1])) >= strength[order[1:]] * (
        1 - 1e-12
    )
    starts = np.flatnonzero(np.r_[True, differs.any(axis=1) | ~aligned, True])
    picks, gains = _pick(ranked[starts[:-1]], strength[order[starts[:-1]]], starts)
    return order[picks], gains


@kernel
def _pick(signals: Floats, bounds: Floats, starts: Ints) -> tuple[Ints, Floats]:
    """`bounds`, in falling order, is a heap already. Entry e stands for the rows from starts[e]."""
    size, width = signals.shape
    heap, following = np.arange(size), starts[:-1].copy()
    root = np.eye(width)  # rootᵀ root is the covariance of the factors, given the picks so far
    whitened = np.empty(width)
    picks, gains = np.empty(starts[-1], np.int64), np.empty(starts[-1])
    picked = 0
    while size:
        entry, surprise = heap[0], 0.0
        for row in range(width):
            total = 0.0
            for column in range(width):
                total += root[row, column] * signals[entry, column]
            whitened[row] = total
            surprise += total * total
        if _sink(heap, bounds, size, entry, surprise):
            continue
        picks[picked], gains[picked] = following[entry], 0.5 * np.log1p(surprise)
        picked += 1
        _condition(root, whitened, surprise)
        following[entry] += 1
        if following[entry] == starts[entry + 1]:
            size -= 1
            _sink(heap, bounds, size, int(heap[size]), float(bounds[size]))
    return picks, gains


@kernel
def _sink(heap: Ints, bounds: Floats, size: int, entry: int, bound: float) -> int:
    """Put `entry` in place of the top of the heap, let it sink, and return where it stops."""
    at, child = 0, 1
    while child < size:
        child += child + 1 < size and bounds[child + 1] > bounds[child]
        if bounds[child] <= bound:
            break
        heap[at], bounds[at] = heap[child], bounds[child]
        at, child = child, 2 * child + 1
    heap[at], bounds[at] = entry, bound
    return at


@kernel
def _condition(root: Floats, whitened: Floats, surprise: float) -> None:
    """Potter's square-root update, which stays accurate where there is hardly any noise."""
    step = 1 / (1 + surprise + np.sqrt(1 + surprise))
    for column in range(len(root)):
        along = 0.0
        for row in range(len(root)):
            along += whitened[row] * root[row, column]
        for row in range(len(root)):
            root[row, column] -= step * along * whitened[row]
