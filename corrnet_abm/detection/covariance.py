"""The leading eigenpairs of a covariance with missing data, without holding all of it.

The covariance is equation (2) of "A Statistical Method for Corrupt Agents Detection",
arXiv:1707.04461: C = (Y Yᵀ) / (N Nᵀ) cell by cell, where N marks the observed cells of Y.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from corrnet_abm.compiled import Bools, Floats

MAX_EXACT_ROWS = 20_000
LANDMARKS = 6_000
SMALL = 300  # up to this many rows, a full decomposition is the quickest
TILE = 512
MAX_STORED_BYTES = 1_000_000_000  # tiles past this are computed again for each product
SPARE = 4  # extra vectors in a block, which speed up the last one wanted
TOLERANCE = 1e-10
MAX_BASIS = 240

# Given eigenvectors in columns, how many of them the caller will use.
type Enough = Callable[[Floats], int]
type Marks = NDArray[np.float32]


def leading_eigenpairs(
    deviations: Floats, observed: Bools, count: int, enough: Enough
) -> tuple[Floats, Floats, str]:
    """Up to `count` positive eigenvalues, their vectors, and "exact" or "landmark"."""
    marks = observed.astype(np.float32)
    estimator = "exact"
    if (observed == observed[0]).all():
        values, vectors = _from_factor(deviations / np.sqrt(observed[0].sum()), count)
    elif len(deviations) <= MAX_EXACT_ROWS:
        values, vectors = _exact(deviations, marks, count, enough)
    else:
        values, vectors = _from_landmarks(deviations, marks, count)
        estimator = "landmark"
    positive = values > TOLERANCE * values[0]
    return values[positive], vectors[:, positive], estimator


def _tile(
    deviations: Floats, marks: Marks, rows: slice, columns: slice | NDArray[np.intp]
) -> Floats:
    products = deviations[rows] @ deviations[columns].T
    overlaps = marks[rows] @ marks[columns].T
    products /= np.maximum(overlaps, 1, out=overlaps)  # Without overlap the product is 0 already.
    return products


def _largest(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def _from_factor(factor: Floats, count: int) -> tuple[Floats, Floats]:
    """The eigenpairs of factor factorᵀ, by way of the smaller of its two Gram matrices."""
    if min(factor.shape) > SMALL * 4:
        start = np.random.default_rng(0).standard_normal((len(factor), count + SPARE))
        return _iterate(lambda block: factor @ (factor.T @ block), start, count, lambda _: count)
    if len(factor) <= factor.shape[1]:
        return _largest(factor @ factor.T, count)
    values, vectors = _largest(factor.T @ factor, count)
    return values, factor @ (vectors / np.sqrt(np.maximum(values, TOLERANCE * values[0])))


def _exact(deviations: Floats, marks: Marks, count: int, enough: Enough) -> tuple[Floats, Floats]:
    size = len(deviations)
    if size <= max(SMALL, 4 * count):
        return _largest(_tile(deviations, marks, slice(None), slice(None)), count)
    spans = [slice(start, start + TILE) for start in range(0, size, TILE)]
    lower = [(rows, columns) for at, rows in enumerate(spans) for columns in spans[: at + 1]]
    stored = [_tile(deviations, marks, *at) for at in lower[: MAX_STORED_BYTES // (8 * TILE**2)]]

    def multiply(block: Floats) -> Floats:
        product = np.zeros_like(block)
        for at, (rows, columns) in enumerate(lower):
            tile = stored[at] if at < len(stored) else _tile(deviations, marks, rows, columns)
            product[rows] += tile @ block[columns]
            if rows != columns:
                product[columns] += tile.T @ block[rows]
        return product

    start = np.random.default_rng(0).standard_normal((size, count + SPARE))
    return _iterate(multiply, start * np.linalg.norm(deviations, axis=1)[:, None], count, enough)


def _iterate(
    multiply: Callable[[Floats], Floats], fresh: Floats, count: int, enough: Enough
) -> tuple[Floats, Floats]:
    """Block Krylov iteration, which reads the matrix once for a whole block of vectors."""
    width = fresh.shape[1]
    basis = images = np.empty((len(fresh), 0))
    projected = np.empty((0, 0))
    for _ in range(1000):
        for _ in range(2):
            fresh = np.linalg.qr(fresh - basis @ (basis.T @ fresh))[0]
        image = multiply(np.ascontiguousarray(fresh))
        basis, images = np.hstack([basis, fresh]), np.hstack([images, image])
        projected = np.vstack([np.pad(projected, [(0, 0), (0, fresh.shape[1])]), image.T @ basis])
        values, mixes = _largest(projected, 3 * width)
        vectors = basis @ mixes[:, :width]
        residuals = images @ mixes[:, :width] - vectors * values[:width]
        unsettled = np.linalg.norm(residuals, axis=0) > TOLERANCE * abs(values[0])
        needed = enough(vectors[:, :count])
        if not unsettled[:needed].any():
            return values[:needed], vectors[:, :needed]
        fresh = residuals[:, unsettled & (np.arange(width) < needed + SPARE)]
        if basis.shape[1] + width > min(max(MAX_BASIS, 5 * width), len(basis)):
            basis, images, projected = basis @ mixes, images @ mixes, np.diag(values)
    raise np.linalg.LinAlgError("The covariance's eigenvectors did not converge.")


def _from_landmarks(deviations: Floats, marks: Marks, count: int) -> tuple[Floats, Floats]:
    """Nyström's method: the exact covariance of every row with the rows of most variance."""
    variances = np.einsum("ij,ij->i", deviations, deviations) / marks.sum(axis=1)
    chosen = np.argsort(-variances, kind="stable")[:LANDMARKS]
    values, vectors = _exact(deviations[chosen], marks[chosen], 2 * count, lambda _: 2 * count)
    positive = values > TOLERANCE * values[0]
    weights = vectors[:, positive] / np.sqrt(values[positive])
    strips = [
        _tile(deviations, marks, slice(start, start + TILE), chosen) @ weights
        for start in range(0, len(deviations), TILE)
    ]
    return _from_factor(np.vstack(strips), count)
