"""Do samples that share a level, or follow each other, resemble each other?"""

from typing import NamedTuple

import numpy as np
from scipy import special

from taxasift.curation.dependence.samples import (
    dimensions,
    level_means,
    numbered,
)
from taxasift.matrices.projections import without
from taxasift.validation.units import deviations


class Resemblance(NamedTuple):
    """A correlation between related samples, and its one-sided p-value."""

    correlation: float = 0.0
    p_value: float = 1.0


def within_levels(values: np.ndarray, levels: np.ndarray, span: np.ndarray) -> Resemblance:
    """The intraclass correlation of what `span` leaves of `values`.

    The test is an analysis of variance summed over columns, with Box's degrees of freedom.
    """
    residuals, sizes = without(values, span), np.bincount(levels)
    between_df = len(sizes) - sizes @ np.square(level_means(span, levels)).sum(axis=1)
    within_df = len(levels) - span.shape[1] - between_df
    total = np.square(residuals).sum()
    if between_df < 0.15 or within_df < 1 or total < 1e-9 * len(levels):
        return Resemblance()
    between = sizes @ np.square(level_means(residuals, levels)).sum(axis=1)
    within = max(total - between, 1e-12 * total) / within_df
    worth = dimensions(deviations(residuals, levels) if len(sizes) < within_df else residuals)
    p_value = special.fdtrc(between_df * worth, within_df * worth, between / between_df / within)
    return Resemblance(1 - within * (between_df + within_df) / total, float(p_value))


def along_series(values: np.ndarray, series: np.ndarray) -> Resemblance:
    """The correlation of each row with the next of its series, for rows sorted by both."""
    series = numbered(series)
    sizes = np.bincount(series)[series]
    # Two samples are each other's opposite about their mean, whenever they were taken.
    is_long = sizes > 2
    values, series, sizes = deviations(values, series)[is_long], series[is_long], sizes[is_long]
    has_next = np.flatnonzero(series[1:] == series[:-1])
    squares = np.square(values).sum(axis=1)
    if len(has_next) < 5 or squares.mean() < 1e-9:
        return Resemblance()
    # Half the squared step from one row to the next has the series' variance as its expectation.
    steps = np.square(values[has_next] - values[has_next + 1]).sum() / 2
    variances = level_means(squares * sizes / (sizes - 1), numbered(series))[numbered(series)]
    expected = variances[has_next]
    z = (expected.sum() - steps) / np.sqrt(expected @ expected / dimensions(values))
    return Resemblance(float(1 - steps / expected.sum()), float(special.ndtr(-z)))
