"""Tests of one regressor on many responses, where samples of one unit are correlated."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtri, stdtr, stdtrit

from taxasift.matrices.projections import span_of, without
from taxasift.validation.units import unit_sums

_TINY = 1e-9
# A group with more of the information than this has no other to be compared with.
_ONE_GROUP = 0.9


class Tests(NamedTuple):
    """Two-sided p-values and half-widths of 95% intervals, each (n_regressors, n_responses)."""

    p_values: np.ndarray
    margins: np.ndarray


class ClusteredRegression:
    """Least squares of responses on each regressor in turn, beside nuisance columns.

    Samples are weighted as in a random-intercept model whose two variances are equal. That guess
    affects power only: the standard errors are estimated for each response.

    Parameters
    ----------
    regressors : ndarray of shape (n_samples, n_regressors)
    nuisance : ndarray of shape (n_samples, n_columns)
        On a scale of about 1, with any intercept. May be collinear.
    units : ndarray of shape (n_samples,)
        Numbered from 0.
    """

    def __init__(self, regressors: np.ndarray, nuisance: np.ndarray, units: np.ndarray):
        self._units, self._sizes = units, np.bincount(units)
        self._sum = unit_sums(units)
        self._basis = span_of(self._whiten(nuisance))
        self._regressors = self._adjust(regressors).T
        self.lengths = np.linalg.norm(self._regressors, axis=1)
        # Where the nuisance columns explain a regressor fully, its effect cannot be known.
        self.lengths[self.lengths <= 1e-6 * np.linalg.norm(regressors, axis=0)] = np.nan

    def pulls(self) -> np.ndarray:
        """Each sample's weight in each coefficient, of shape (n_samples, n_regressors)."""
        return self._whiten(self._regressors.T) / self.lengths**2

    def test(self, responses: np.ndarray, widening: np.ndarray | float = 1.0) -> Tests:
        """`widening` multiplies the standard errors of each regressor."""
        adjusted, widening = self._adjust(responses), np.broadcast_to(widening, self.lengths.shape)
        p_values, margins = np.full((2, len(self.lengths), responses.shape[1]), np.nan)
        for k in np.flatnonzero(np.isfinite(self.lengths)):
            direction = self._regressors[k] / self.lengths[k]
            p_values[k], margins[k] = self._test(direction, adjusted, widening[k])
        return Tests(p_values, margins / self.lengths[:, None])

    def widening_for(self, responses: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """How much wider errors must be, because effects differ from group to group.

        Two groups say little about one response, so Cochran's Q is pooled over all of them.
        """
        adjusted, by_group = self._adjust(responses), unit_sums(groups)
        adjusted = adjusted[:, np.linalg.norm(adjusted, axis=0) > 1e-6]
        widening, freedom = np.ones(len(self.lengths)), max(len(groups) - groups.max() - 2, 1)
        for k in np.flatnonzero(np.isfinite(self.lengths) & (adjusted.size > 0)):
            direction = self._regressors[k] / self.lengths[k]
            residuals = adjusted - np.outer(direction, direction @ adjusted)
            shares = by_group @ direction**2
            if (concentration := shares @ shares) > _ONE_GROUP:
                continue
            informed = shares > _TINY
            pulls = (by_group @ (direction[:, None] * residuals))[informed]
            q = (1 / shares[informed]) @ pulls**2 * freedom / ((residuals**2).sum(axis=0) + _TINY)
            # A quartile is not moved by the few responses that truly differ in one group.
            excess = np.quantile(q, 0.75) / chdtri(len(pulls) - 1, 0.25) - 1
            between = max(excess, 0) * (len(pulls) - 1) / (1 - concentration)
            widening[k] = np.sqrt(1 + between * concentration)
        return widening

    def _whiten(self, values: np.ndarray) -> np.ndarray:
        if len(self._sizes) == len(self._units):
            return values
        shrinkage = (1 - 1 / np.sqrt(1 + self._sizes)) / self._sizes
        return values - (shrinkage[:, None] * (self._sum @ values))[self._units]

    def _adjust(self, values: np.ndarray) -> np.ndarray:
        return without(self._whiten(values), self._basis)

    def _test(self, direction: np.ndarray, adjusted: np.ndarray, widening: float) -> Tests:
        """The larger of two p-values, and the wider of two intervals.

        The model's is too small where a rare taxon happens to lie in a small class, and the
        sandwich's where it happens to be absent from one. Each is sound where the other is not.
        """
        estimates = direction @ adjusted
        residuals = adjusted - np.outer(direction, estimates)
        basis = np.column_stack([self._basis, direction])
        p_values, margins = np.zeros((2, len(estimates)))
        for spread in (self._model_variance, self._sandwich_variance):
            variance, freedom = spread(direction, basis, residuals)
            errors = widening * np.sqrt(np.maximum(variance, _TINY**2))
            p_values = np.maximum(p_values, 2 * stdtr(freedom, -np.abs(estimates) / errors))
            # Under half a degree of freedom, the quantile is beyond any use.
            quantiles = np.where(freedom < 0.5, np.inf, stdtrit(np.maximum(freedom, 0.5), 0.975))
            margins = np.maximum(margins, quantiles * errors)
        return Tests(p_values, margins)

    def _model_variance(
        self, direction: np.ndarray, basis: np.ndarray, residuals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """From the variances between and within units, with Satterthwaite's degrees of freedom."""

        def between(values: np.ndarray) -> np.ndarray:
            return (1 / self._sizes) @ (self._sum @ values) ** 2

        n_samples, n_units = len(self._units), len(self._sizes)
        share, spent, squares = between(direction), between(basis).sum(), between(residuals)
        all_squares = np.einsum("ij,ij->j", residuals, residuals)
        levels = [
            (share, squares, n_units - spent),
            (1 - share, all_squares - squares, n_samples - n_units - (basis.shape[1] - spent)),
        ]
        variance, uncertainty = np.zeros((2, residuals.shape[1]))
        for weight, sum_of_squares, freedom in levels:
            if weight > _TINY:
                component = weight * np.maximum(sum_of_squares, _TINY**2) / max(freedom, _TINY)
                variance += component
                uncertainty += component**2 / max(freedom, _TINY)
        return variance, variance**2 / uncertainty

    def _sandwich_variance(
        self, direction: np.ndarray, basis: np.ndarray, residuals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """From each unit's own pull on the estimate, corrected for its leverage."""
        pull = self._sum @ sparse.diags_array(direction)
        information = pull @ direction
        unspent = information - ((pull @ basis) ** 2).sum(axis=1)
        inflation = information / np.maximum(unspent, _TINY)
        # Units count by their information: two large ones are not worth ten.
        freedom = max(1 / (information**2).sum() - 1, _TINY)
        return inflation @ (pull @ residuals) ** 2, np.asarray(freedom)
