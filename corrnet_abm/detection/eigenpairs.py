"""The largest eigenvalues of a symmetric matrix, in falling order, and their vectors in columns."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import qr

from corrnet_abm.compiled import Floats

NEGLIGIBLE = 1e-10  # as a share of the largest eigenvalue
TOLERANCE = 1e-6  # of an eigenvector's residual, as a share of its own eigenvalue
MAX_GRAM_SIDE = 1200  # past this, iteration is quicker than a full decomposition
BLOCK = 12  # vectors that are multiplied together
MAX_BASIS = 240

# Given eigenvectors in columns, how many of them the caller will use.
type Enough = Callable[[Floats], int]


def of_matrix(symmetric: Floats, count: int) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors[:, ::-1][:, :count]


def of_factor(factor: Floats, count: int) -> tuple[Floats, Floats]:
    """The eigenpairs of factor factorᵀ, by way of the smaller of its two Gram matrices."""
    if min(factor.shape) > MAX_GRAM_SIDE:
        sizes = np.linalg.norm(factor, axis=1)
        return by_iteration(
            lambda block: factor @ (factor.T @ block), sizes, count, lambda _: count
        )
    if len(factor) <= factor.shape[1]:
        return of_matrix(factor @ factor.T, count)
    values, vectors = of_matrix(factor.T @ factor, count)
    return values, factor @ (vectors / np.sqrt(np.maximum(values, NEGLIGIBLE * values[0])))


def by_iteration(
    multiply: Callable[[Floats], Floats], row_sizes: Floats, count: int, enough: Enough
) -> tuple[Floats, Floats]:
    """Block Krylov iteration, from random vectors that are scaled by `row_sizes`.

    It reads the matrix once for a whole block of vectors. SciPy's `eigsh` reads it once for each
    vector, which takes about twice as long.
    """
    size, width, kept = len(row_sizes), max(BLOCK, count // 2), 2 * count + BLOCK
    fresh = np.random.default_rng(0).standard_normal((size, width)) * row_sizes[:, None]
    room = min(max(MAX_BASIS, 2 * kept), size)
    store = np.empty((size, room), order="F")  # Its first columns hold an orthonormal basis.
    projected = np.empty((0, 0))  # the matrix in that basis; `eigh` reads only its lower half
    for _ in range(1000):
        used = len(projected)
        store[:, used : used + width] = fresh = _orthonormal(fresh, store[:, :used])
        basis, image = store[:, : used + width], multiply(fresh)
        projected = np.vstack([np.pad(projected, [(0, 0), (0, width)]), image.T @ basis])
        values, mixes = of_matrix(projected, kept)
        # What the newest image has outside the basis is the next block, and gives the residuals.
        fresh = image - (projected[used:] @ basis.T).T
        residuals = np.linalg.norm(fresh @ mixes[used:, :count], axis=0)
        settled = residuals <= TOLERANCE * np.abs(values[:count]) + NEGLIGIBLE * abs(values[0])
        if len(values) >= count and settled[0]:
            vectors = basis @ mixes[:, :count]
            if settled[: (needed := enough(vectors))].all():
                return values[:needed], vectors[:, :needed]
        if len(projected) + width > room:  # Start again from the best vectors so far.
            fresh = _orthonormal(fresh, basis)
            store[:, : len(values)], projected = basis @ mixes, np.diag(values)
    raise np.linalg.LinAlgError("The covariance's eigenvectors did not converge.")


def _orthonormal(block: Floats, basis: Floats) -> Floats:
    """Unit vectors at right angles to each other, for a block that is at right angles to `basis`.

    Scaling a small vector up also scales up its rounding along the basis, so that is removed.
    """
    block = qr(block, mode="economic", check_finite=False)[0]
    block -= ((block.T @ basis) @ basis.T).T
    return np.asarray(qr(block, mode="economic", check_finite=False)[0])
