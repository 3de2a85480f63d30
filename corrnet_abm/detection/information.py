"""Ranking agents by their Shannon information about a panel's principal components.

The method is that of "A Statistical Method for Corrupt Agents Detection", arXiv:1707.04461.
docs/method.md says where and why this departs from its text.
"""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_is_fitted, validate_data

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.detection.covariance import leading_eigenpairs, variances
from corrnet_abm.detection.greedy import greedy_order
from corrnet_abm.errors import InputError

TARGET_SHARE = 0.9
MAX_CHOSEN_COMPONENTS = 10
MAX_COMPONENTS = 200
# The least residual share of the sum of squares. A perfect fit would hold infinite information.
NOISE_FLOOR = 1e-10


class NoVariationError(InputError):
    """The panel holds nothing for the method to work on."""


class InformationRanking(BaseEstimator):
    """Rank the rows of a panel of agents by periods, dense or sparse. Zero and NaN mean missing.

    Parameters
    ----------
    n_components : the number of hidden factors. None takes the fewest, up to 10, whose projection
        holds 90% of the panel's sum of squares.
    threshold : the share of all information that the core set must hold.

    Attributes
    ----------
    ranking_ : row positions, first pick first. Rows that never vary come last.
    information_ : I_j / I_m, the share of all information that the first j picks hold.
    increments_ : each pick's own share.
    core_ : the first picks, up to `threshold`.
    total_information_ : I_m, in nats.
    n_components_, loadings_, factors_ : k, P (agents by k), and PᵀY (k by periods).
    explained_variance_, explained_variance_ratio_ : the eigenvalues, and their shares of the trace.
    captured_shares_, captured_share_ : the share of the sum of squares that each factor holds, and
        that all hold together.
    noise_variance_ : σ².
    covariance_estimator_ : "exact", or "landmark" past 20,000 rows that vary and have gaps.

    >>> InformationRanking(1).fit([[1, 2, 4], [10, 30, 50], [0, 0, 0]]).ranking_
    array([1, 0, 2])
    """

    def __init__(self, n_components: int | None = None, threshold: float = 0.8) -> None:
        self.n_components = n_components
        self.threshold = threshold

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        self._check_parameters()
        panel = validate_data(
            self, X, accept_sparse="csr", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        deviations, varies = _deviations(_observed_cells(panel))
        is_empty = np.diff(deviations.indptr) == 0
        if not varies.any():
            raise NoVariationError(
                f"No agent has two periods with different amounts (agents: {len(varies):,}, "
                f"periods: n_features={panel.shape[1]:,}), so there is nothing to rank by "
                "information. Use a longer ledger, a shorter period or another method."
            )
        self._fit_factors(deviations if varies.all() else deviations[varies], varies)
        order, gains = greedy_order(self._signals()[varies])
        idle = np.flatnonzero(~varies)
        idle = idle[np.argsort(is_empty[idle], kind="stable")]
        self.ranking_ = np.append(np.flatnonzero(varies)[order], idle)
        gains = np.append(gains, np.zeros(len(idle)))
        self.total_information_ = float(gains.sum())
        self.increments_ = np.minimum.accumulate(gains) / self.total_information_
        self.information_ = np.cumsum(gains) / np.cumsum(gains)[-1]
        self.core_ = self.ranking_[: np.searchsorted(self.information_, self.threshold) + 1]
        return self

    def information_of(self, rows: ArrayLike) -> float:
        """The share of all information that any set of rows holds, by position."""
        check_is_fitted(self)
        signals = self._signals()[np.unique(np.asarray(rows, int))]
        strengths = np.linalg.svd(signals, compute_uv=False) ** 2
        return float(0.5 * np.log1p(strengths).sum() / self.total_information_)

    def _check_parameters(self) -> None:
        count, threshold = self.n_components, self.threshold
        if count is not None and not (isinstance(count, Integral) and 1 <= count <= MAX_COMPONENTS):
            raise InputError(
                f"The number of components must be from 1 to {MAX_COMPONENTS}, not {count!r}."
            )
        if not (isinstance(threshold, Real) and 0 < threshold <= 1):
            raise InputError(f"The threshold must be above 0 and at most 1, not {threshold!r}.")

    def _fit_factors(self, deviations: csr_array, varies: Bools) -> None:
        squares, periods = float(deviations.data @ deviations.data), deviations.shape[1]

        def enough(vectors: Floats) -> int:
            return self.n_components or _choose_count(vectors.T @ deviations, squares)

        values, vectors, self.covariance_estimator_ = leading_eigenpairs(
            deviations, self.n_components or MAX_CHOSEN_COMPONENTS, enough
        )
        self.n_components_ = count = enough(vectors)
        if count > len(values):
            raise InputError(
                f"{count} components were asked for, and this panel ({len(varies):,} agents, "
                f"{periods:,} periods) holds only {len(values)}. Ask for fewer."
            )
        vectors = vectors[:, :count]
        vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
        self.explained_variance_ = values[:count]
        self.explained_variance_ratio_ = values[:count] / variances(deviations).sum()
        self.factors_ = vectors.T @ deviations
        self.captured_shares_ = np.sum(self.factors_**2, axis=1) / squares
        self.captured_share_ = float(min(self.captured_shares_.sum(), 1))
        residual = max(1 - self.captured_share_, NOISE_FLOOR) * squares
        self.noise_variance_ = float(residual / (len(varies) * periods))
        self.loadings_ = np.zeros((len(varies), count))
        self.loadings_[varies] = np.where(np.abs(vectors) < 1e-12, 0, vectors)  # not rounding dust

    def _signals(self) -> Floats:
        """Rows s such that equation (4) reads ½ log det(I + Σ sᵀs)."""
        return np.asarray(self.loadings_ * np.sqrt(self.explained_variance_ / self.noise_variance_))


def _observed_cells(panel: Floats | csr_array) -> csr_array:
    """A copy that stores each observed cell once, in order of period, and no other cell."""
    if issparse(panel):
        cells = csr_array(panel, copy=True)
        cells.sum_duplicates()
        cells.data[np.isnan(cells.data)] = 0
        cells.eliminate_zeros()
        return cells
    observed = (panel != 0) & ~np.isnan(panel)  # SciPy's own conversion takes longer than the fit.
    periods = np.broadcast_to(np.arange(panel.shape[1], dtype=np.int32), panel.shape)[observed]
    starts = np.append(0, observed.sum(axis=1).cumsum()).astype(np.int32)
    return csr_array((panel[observed], periods, starts), panel.shape)


def _deviations(cells: csr_array) -> tuple[csr_array, Bools]:
    """Equation (1) on the observed cells, in place; and which rows vary by more than rounding."""
    counts = np.diff(cells.indptr)
    means = cells.sum(axis=1) / np.maximum(counts, 1)
    cells.data -= np.repeat(means, counts)
    return cells, row_norms(cells) > 1e-12 * np.abs(means)


def _choose_count(factors: Floats, sum_of_squares: float) -> int:
    shares = np.cumsum(np.sum(factors**2, axis=1)) / sum_of_squares
    count = min(int(np.searchsorted(shares, TARGET_SHARE)) + 1, len(shares))
    leaves_no_noise = shares[count - 1] > 1 - NOISE_FLOOR
    return max(count - int(leaves_no_noise), 1)
