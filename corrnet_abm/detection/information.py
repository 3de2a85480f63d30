"""Ranking agents by their Shannon information about a panel's principal components.

The method is that of "A Statistical Method for Corrupt Agents Detection", arXiv:1707.04461.
docs/method.md says where and why this departs from its text.
"""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted, validate_data

from corrnet_abm.compiled import Bools, Floats
from corrnet_abm.detection.covariance import leading_eigenpairs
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
    """Rank the rows of a panel of agents by periods. Zero and NaN both mean missing.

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
    captured_share_ : the share of the sum of squares that the projection holds.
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
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        self._check_parameters()
        panel = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        deviations, observed = _deviations(panel)
        varies, is_empty = deviations.any(axis=1), ~observed.any(axis=1)
        if not varies.any():
            raise NoVariationError(
                f"No agent has two periods with different amounts (agents: {len(panel):,}, "
                f"periods: n_features={panel.shape[1]:,}), so there is nothing to rank by "
                "information. Use a longer ledger, a shorter period or another method."
            )
        if not varies.all():
            deviations, observed = deviations[varies], observed[varies]
        self._fit_factors(deviations, observed, varies)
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

    def _fit_factors(self, deviations: Floats, observed: Bools, varies: Bools) -> None:
        squares = np.einsum("ij,ij->i", deviations, deviations)

        def enough(vectors: Floats) -> int:
            return self.n_components or _choose_count(vectors.T @ deviations, squares.sum())

        values, vectors, self.covariance_estimator_ = leading_eigenpairs(
            deviations, observed, self.n_components or MAX_CHOSEN_COMPONENTS, enough
        )
        self.n_components_ = count = enough(vectors)
        if count > len(values):
            raise InputError(
                f"{count} components were asked for, and this panel ({len(varies):,} agents, "
                f"{observed.shape[1]:,} periods) holds only {len(values)}. Ask for fewer."
            )
        vectors = vectors[:, :count]
        vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(count)])
        self.explained_variance_ = values[:count]
        self.explained_variance_ratio_ = values[:count] / (squares / observed.sum(axis=1)).sum()
        self.factors_ = vectors.T @ deviations
        self.captured_share_ = float(min(np.sum(self.factors_**2) / squares.sum(), 1))
        residual = max(1 - self.captured_share_, NOISE_FLOOR) * squares.sum()
        self.noise_variance_ = float(residual / (len(varies) * observed.shape[1]))
        self.loadings_ = np.zeros((len(varies), count))
        self.loadings_[varies] = np.where(np.abs(vectors) < 1e-12, 0, vectors)  # not rounding dust

    def _signals(self) -> Floats:
        """Rows s such that equation (4) reads ½ log det(I + Σ sᵀs)."""
        return np.asarray(self.loadings_ * np.sqrt(self.explained_variance_ / self.noise_variance_))


def _deviations(panel: Floats) -> tuple[Floats, Bools]:
    """Equation (1), with missing cells left at zero; and which cells are observed."""
    observed = (panel != 0) & ~np.isnan(panel)
    deviations = np.where(observed, panel, 0.0)
    means = deviations.sum(axis=1) / np.maximum(observed.sum(axis=1), 1)
    deviations -= means[:, None]
    deviations *= observed
    constant = np.einsum("ij,ij->i", deviations, deviations) <= (1e-12 * means) ** 2
    deviations[constant] = 0
    return deviations, observed


def _choose_count(factors: Floats, sum_of_squares: float) -> int:
    shares = np.cumsum(np.sum(factors**2, axis=1)) / sum_of_squares
    count = min(int(np.searchsorted(shares, TARGET_SHARE)) + 1, len(shares))
    leaves_no_noise = shares[count - 1] > 1 - NOISE_FLOOR
    return max(count - int(leaves_no_noise), 1)
