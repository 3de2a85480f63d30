"""The leading eigenpairs of a covariance with missing data.

The covariance is equation (2) of "A Statistical Method for Corrupt Agents Detection",
arXiv:1707.04461: C = (Y Yᵀ) / (N Nᵀ) cell by cell, where N marks the observed cells of Y.
Here Y is a sparse array of deviations that stores exactly the observed cells, zeros included.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from sklearn.utils.extmath import row_norms
from threadpoolctl import ThreadpoolController

from corrnet_abm.compiled import Floats, Ints, kernel, unordered_kernel
from corrnet_abm.detection.eigenpairs import NEGLIGIBLE, Enough, by_iteration, of_factor, of_matrix

MAX_EXACT_ROWS = 20_000
LANDMARKS = 6_000
SMALL = 300  # up to this many rows, a full decomposition is the quickest
STRIP = 1024  # C is built and multiplied this many columns at a time, to suit the processor's cache
DENSE_SHARE = 0.25  # with this share of cells observed, dense products are the quicker

# C is held in single precision, which halves its time and memory and keeps seven digits of a cell.
type Singles = NDArray[np.float32]


def leading_eigenpairs(
    deviations: csr_array, count: int, enough: Enough
) -> tuple[Floats, Floats, str]:
    """Up to `count` positive eigenvalues, their vectors, and "exact" or "landmark"."""
    rows = deviations.shape[0]
    estimator = "exact"
    if _all_share_periods(deviations):  # Then C is Y Yᵀ over the number of those periods.
        factor = deviations.data.reshape(rows, -1)
        values, vectors = of_factor(factor, count)
        values = values / factor.shape[1]
    else:
        unit = np.linalg.norm(deviations.data)  # In this unit, single precision cannot overflow.
        if rows <= MAX_EXACT_ROWS:
            values, vectors = _exact(deviations / unit, count, enough)
        else:
            values, vectors = _from_landmarks(deviations / unit, count)
            estimator = "landmark"
        values = values * unit**2
    positive = values > NEGLIGIBLE * values[0]
    return values[positive], vectors[:, positive], estimator


def variances(deviations: csr_array) -> Floats:
    """The diagonal of C. Every row must have an observed cell."""
    return np.asarray(row_norms(deviations, squared=True) / np.diff(deviations.indptr))


def _all_share_periods(deviations: csr_array) -> bool:
    counts, periods = np.diff(deviations.indptr), deviations.indices
    return bool(
        np.ptp(counts) == 0 and (periods.reshape(len(counts), -1) == periods[: counts[0]]).all()
    )


def _exact(deviations: csr_array, count: int, enough: Enough) -> tuple[Floats, Floats]:
    size = deviations.shape[0]
    if size <= max(SMALL, 4 * count):
        values, marks = _dense(deviations)
        return of_matrix(values @ values.T / np.maximum(marks @ marks.T, 1), count)
    # The lower half of C is held in strips of columns. Empty rows make its side a multiple of 4.
    padded = vstack([deviations, csr_array((-size % 4, deviations.shape[1]))], "csr")
    firsts = range(0, size, STRIP)

    def strip_from(first: int) -> Singles:
        strip = _covariances(padded[first:], padded[first : first + STRIP])
        strip[:STRIP] /= 2  # This square lies on the diagonal, so its mirror image is itself.
        return strip

    with _threads_in_place_of_blas() as threads:
        strips = list(threads.map(strip_from, firsts))

        def multiply(block: Floats) -> Floats:
            vectors = np.pad(block.T.astype(np.float32, order="C"), [(0, 0), (0, -size % 4)])
            products = np.zeros(vectors.shape)
            parts = threads.map(_products, strips, firsts, repeat(vectors))
            for first, part in zip(firsts, parts, strict=True):
                products[:, first:] += part
            return products[:, :size].T

        return by_iteration(multiply, np.sqrt(variances(deviations)), count, enough)


@contextmanager
def _threads_in_place_of_blas() -> Iterator[ThreadPoolExecutor]:
    """As many as BLAS may use. Its own gain nothing on thin blocks, and spin while ours work."""
    count = min((each["num_threads"] for each in _blas().info()), default=1)
    with _blas().limit(limits=1), ThreadPoolExecutor(count) as threads:
        yield threads


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _from_landmarks(deviations: csr_array, count: int) -> tuple[Floats, Floats]:
    """Nyström's method: the exact covariance of every row with the rows of most variance."""
    landmarks = deviations[np.argsort(-variances(deviations), kind="stable")[:LANDMARKS]]
    values, vectors = _exact(landmarks, 2 * count, lambda _: 2 * count)
    positive = values > NEGLIGIBLE * values[0]
    weights = (vectors[:, positive] / np.sqrt(values[positive])).astype(np.float32)

    def loadings_from(first: int) -> Singles:
        return np.asarray(_covariances(landmarks, deviations[first : first + STRIP]).T @ weights)

    with _threads_in_place_of_blas() as threads:
        parts = list(threads.map(loadings_from, range(0, deviations.shape[0], STRIP)))
    return of_factor(np.vstack(parts, dtype=float), count)


def _covariances(rows: csr_array, columns: csr_array) -> Singles:
    """The part of C that pairs one set of agents, as its rows, with another, as its columns."""
    rows = rows.astype(np.float32)
    values, marks = _dense(columns.astype(np.float32).T.tocsr())
    part = np.empty((rows.shape[0], columns.shape[0]), np.float32)
    if rows.nnz < DENSE_SHARE * rows.shape[0] * rows.shape[1]:
        _fill_from_cells(part, rows.indptr, rows.indices, rows.data, values, marks)
        return part
    row_values, row_marks = _dense(rows)
    for first in range(0, len(part), STRIP):
        some = slice(first, first + STRIP)
        _divide(np.matmul(row_values[some], values, out=part[some]), row_marks[some] @ marks)
    return part


def _dense(cells: csr_array) -> tuple[NDArray[Any], NDArray[Any]]:
    """Y and N as full arrays."""
    marks = csr_array((np.ones_like(cells.data), cells.indices, cells.indptr), cells.shape)
    return cells.toarray(), marks.toarray()


@kernel
def _fill_from_cells(
    part: Singles, starts: Ints, periods: Ints, deviations: Singles, values: Singles, marks: Singles
) -> None:
    """Visits only the observed periods of each row. `values` and `marks` are periods by columns."""
    overlaps = np.empty((1, part.shape[1]), np.float32)
    for row in range(len(part)):
        products, shared = part[row], overlaps[0]
        products[:], shared[:] = 0, 0
        for cell in range(starts[row], starts[row + 1]):
            deviation, others, observed = (
                deviations[cell],
                values[periods[cell]],
                marks[periods[cell]],
            )
            for column in range(len(products)):
                products[column] += deviation * others[column]
                shared[column] += observed[column]
        _divide(part[row : row + 1], overlaps)


@kernel
def _divide(products: Singles, overlaps: Singles) -> None:
    """Where two rows share no period, their product is 0 already and stays so."""
    for row in range(products.shape[0]):
        for column in range(products.shape[1]):
            products[row, column] /= max(overlaps[row, column], np.float32(1))


@unordered_kernel
def _products(strip: Singles, first: int, vectors: Singles) -> Singles:
    """Each row of `vectors` times a strip of C, plus times its mirror image above the diagonal.

    The strip and the result begin at `first`. Taking four of its rows at a time, for both products
    at once, is about twice as fast as two matrix products.
    """
    width = strip.shape[1]
    products = np.zeros((len(vectors), len(strip)), np.float32)
    mirrored = np.zeros((len(vectors), width), np.float32)
    for row in range(0, len(strip), 4):
        a, b, c, d, at = strip[row], strip[row + 1], strip[row + 2], strip[row + 3], first + row
        for which in range(len(vectors)):
            vector, mirror = vectors[which, first : first + width], mirrored[which]
            by_a, by_b = vectors[which, at], vectors[which, at + 1]
            by_c, by_d = vectors[which, at + 2], vectors[which, at + 3]
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for column in range(width):
                sum_a += a[column] * vector[column]
                sum_b += b[column] * vector[column]
                sum_c += c[column] * vector[column]
                sum_d += d[column] * vector[column]
                mirror[column] += (
                    a[column] * by_a + b[column] * by_b + c[column] * by_c + d[column] * by_d
                )
            for step, total in enumerate((sum_a, sum_b, sum_c, sum_d)):
                products[which, row + step] = total
    for which in range(len(vectors)):
        for column in range(width):
            products[which, column] += mirrored[which, column]
    return products
