"""Time series as sums of waves, whose heights are independent although the samples are not.

The waves are the eigenvectors of the samples' closeness in time, as in Moran spectral
randomisation. They need no model of the memory, and suit uneven and repeated dates.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.ndimage import uniform_filter1d

from taxasift.data.design import Design
from taxasift.matrices.projections import span_of, standardised, without
from taxasift.validation.units import deviations, renumbered, rows_by_unit, unit_means

# Longer studies are cut into pieces, as the cost rises with the cube of their size.
_MOST_SAMPLES = 1000
_NEIGHBOURS = 9
# No wave weighs more than the one in this place, so that a few slow ones cannot decide a test.
_LEADING_WAVES = 6
_MOST_RHYTHMS, _MOST_CYCLES, _STEPS_PER_CYCLE = 3, 100, 12
_NOTABLE_SHARE = 0.2
_FEWEST_REPLICATES = 3


@dataclass(frozen=True)
class Waves:
    """`shapes` (n_waves, n_samples) turns columns of samples into heights of waves, slow first.

    `rhythms` holds the target's trend and cycles as columns. Any two series that have one agree
    or disagree throughout, so tests are adjusted for them.
    """

    shapes: sparse.csr_array | np.ndarray
    rhythms: np.ndarray
    weights: np.ndarray

    @classmethod
    def within(
        cls, times: np.ndarray, groups: np.ndarray, kinds: list[np.ndarray], targets: np.ndarray
    ) -> Self:
        """The waves about each group's mean. Samples of one kind, such as a site, may drift too."""
        is_shared = not _follows_schedule(times, groups, targets)
        order = np.lexsort((times, groups))
        pieces = np.array_split(order, -(-len(order) // _MOST_SAMPLES))
        blocks = [
            _shapes(times[rows], renumbered(groups[rows]), [k[rows] for k in kinds], is_shared)
            for rows in pieces
        ]
        shapes = blocks[0] if len(blocks) == 1 else sparse.block_diag(blocks, format="csr")
        rhythms = _rhythms(times, groups, targets) if is_shared else np.empty((len(times), 0))
        return cls(shapes[:, np.argsort(order)], rhythms, np.ones(shapes.shape[0]))

    @classmethod
    def between(cls, times: np.ndarray, groups: np.ndarray, targets: np.ndarray) -> Self:
        """The waves in the means of groups that were sampled one after another."""
        mean = unit_means(groups)
        waves = cls.within(mean @ times, np.zeros(mean.shape[0], int), [], mean @ targets)
        return replace(waves, shapes=waves.shapes @ mean, rhythms=waves.rhythms[groups])

    def heights(self, columns: np.ndarray) -> np.ndarray:
        return self.weights[:, None] * (self.shapes @ columns)

    def filtered(self, columns: np.ndarray) -> np.ndarray:
        """The samples again, put together from their weighted waves."""
        return self.shapes.T @ self.heights(columns)

    def weighted(self, taxa: np.ndarray, targets: np.ndarray, nuisance: np.ndarray) -> Self:
        """Trust a wave less where taxa drift much. Signs play no part, so no test is biased."""
        basis = span_of(self.heights(nuisance))
        power = without(self.heights(taxa), basis) ** 2
        power = (power / np.maximum(power.mean(axis=0), 1e-12)).sum(axis=1) / max(taxa.shape[1], 1)
        # What the nuisance took from a wave is unknown, not small.
        power /= np.maximum(1 - (basis**2).sum(axis=1), 0.01)
        weights = 1 / np.sqrt((power + uniform_filter1d(power, _NEIGHBOURS)) / 2 + 0.01)
        first = replace(self, weights=weights)
        left = without(first.heights(targets), span_of(first.heights(nuisance)))
        pulls = np.linalg.norm(left, axis=1) + 1e-12
        place = min(_LEADING_WAVES, (pulls > 1e-3 * pulls.max()).sum() // 4 + 1)
        return replace(self, weights=weights * np.minimum(np.sort(pulls)[-place] / pulls, 1))


def kinds_of(design: Design) -> list[np.ndarray]:
    """The level of each text covariate."""
    texts = design.covariates.select_dtypes(exclude="number")
    return [pd.factorize(column)[0] for _, column in texts.items()]


def come_in_turn(times: np.ndarray, groups: np.ndarray) -> bool:
    """Whether groups were sampled one after another, more than side by side."""
    return bool(deviations(times, groups).var() < times.var() / 2)


def _shapes(
    times: np.ndarray, groups: np.ndarray, kinds: list[np.ndarray], is_shared: bool
) -> np.ndarray:
    closeness = np.exp(-np.abs(times[:, None] - times) / (np.ptp(times) or 1))
    closeness *= sum((each[:, None] == each for each in [groups, *kinds]), float(is_shared))
    # The diagonal sets the contrasts of replicates apart from the groups' means, which are dropped.
    closeness += np.eye(len(times))
    values, vectors = np.linalg.eigh(deviations(deviations(closeness, groups).T, groups))
    return vectors[:, values > 0.5].T[::-1]


def _follows_schedule(times: np.ndarray, groups: np.ndarray, targets: np.ndarray) -> bool:
    """Whether the target is a stage that groups go through, such as age or before and after.

    Change over time is then the question itself, and the groups are its replicates.
    """
    if groups.max() + 1 < _FEWEST_REPLICATES:
        return False
    moments = renumbered(times)
    on_dates = len(np.unique(np.column_stack([moments, groups]), axis=0))
    if on_dates >= 2 * (moments.max() + 1) and np.abs(deviations(targets, moments)).max() < 1e-9:
        return True
    in_order = (rows[np.argsort(times[rows], kind="stable")] for rows in rows_by_unit(groups))
    steps = [np.diff(targets[rows], axis=0) for rows in in_order]
    rises, falls = (np.array([(way * s > 0).any(axis=0) for s in steps]) for way in (1, -1))
    one_way = np.maximum((rises & ~falls).sum(axis=0), (falls & ~rises).sum(axis=0))
    return bool(
        (one_way >= np.maximum(0.9 * (rises | falls).sum(axis=0), _FEWEST_REPLICATES)).any()
    )


def _rhythms(times: np.ndarray, groups: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The straight trend and the few cycles that each explain a notable share of the target."""
    n_times = len(np.unique(times))
    place = (times - times.min()) / (np.ptp(times) or 1)
    cycles = np.arange(0.5, min(n_times / 3, _MOST_CYCLES), 1 / _STEPS_PER_CYCLE)
    step = -(-len(times) // _MOST_SAMPLES)
    rows = np.lexsort((times, groups))[::step]
    units = renumbered(groups[rows])
    angles = 2 * np.pi * np.outer(place[rows], cycles)
    left = deviations(targets[rows], units)
    found, total = np.empty((len(times), 0)), (left**2).sum() + 1e-12
    # The best of many cycles explains about this much of noise.
    by_luck = 2 * np.log(20 * n_times) / n_times
    trend = span_of(deviations(place[rows, None], units))
    if ((trend.T @ left) ** 2).sum() > max(_NOTABLE_SHARE, by_luck) / 2 * total:
        found = place[:, None]
    for _ in range(_MOST_RHYTHMS * bool(len(cycles))):
        basis = span_of(deviations(found[rows], units))
        left = without(left, basis)
        sines, cosines = (without(deviations(f(angles), units), basis) for f in (np.sin, np.cos))
        sines /= np.linalg.norm(sines, axis=0) + 1e-6
        cosines -= sines * (sines * cosines).sum(axis=0)
        cosines /= np.linalg.norm(cosines, axis=0) + 1e-6
        explained = ((sines.T @ left) ** 2 + (cosines.T @ left) ** 2).sum(axis=1)
        if explained.max() <= max(_NOTABLE_SHARE, by_luck) * (left**2).sum() + 1e-9 * total:
            break
        angle = 2 * np.pi * place * cycles[explained.argmax()]
        found = np.column_stack([found, np.sin(angle), np.cos(angle)])
    return standardised(found)
