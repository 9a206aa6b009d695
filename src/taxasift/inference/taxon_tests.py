"""The regression that suits a study's design."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from taxasift.data.design import Design
from taxasift.inference.clustered_regression import ClusteredRegression, Tests
from taxasift.inference.projections import standardised
from taxasift.inference.waves import Waves, come_in_turn, kinds_of
from taxasift.matrices.entries import Matrix
from taxasift.validation.units import are_strata, known_groups, known_times, lies_within


class Evidence(Enum):
    """What counts as an independent observation."""

    SAMPLES = auto()
    STRATA = auto()
    GROUPS = auto()
    SERIES = auto()
    SERIES_OF_GROUPS = auto()


def evidence_in(design: Design, targets: np.ndarray) -> Evidence:
    """Groups are the units, unless time or a few cohorts leave more to learn inside them."""
    groups, times = known_groups(design), known_times(design)
    if groups is None:
        return Evidence.SAMPLES if times is None else Evidence.SERIES
    if times is not None and lies_within(targets, groups):
        return Evidence.SERIES
    if times is not None and come_in_turn(times, groups):
        return Evidence.SERIES_OF_GROUPS
    return Evidence.STRATA if are_strata(targets, groups) else Evidence.GROUPS


@dataclass(frozen=True)
class SeriesRegression:
    """Least squares on weighted waves, tested wave by wave and, filtered, sample by sample.

    Waves guard against drift, and samples against a rare taxon that falls in a small class.
    """

    waves: Waves
    on_waves: ClusteredRegression
    on_samples: ClusteredRegression | None

    @property
    def lengths(self) -> np.ndarray:
        return self.on_waves.lengths

    def effects(self, responses: Matrix) -> np.ndarray:
        pulls = self.waves.shapes.T @ (self.waves.weights[:, None] * self.on_waves.pulls())
        return (responses.T @ pulls).T

    def test(self, responses: np.ndarray) -> Tests:
        heights = self.waves.heights(responses)
        tests = self.on_waves.test(heights)
        if self.on_samples is None:
            return tests
        return Tests(*np.maximum(tests, self.on_samples.test(self.waves.shapes.T @ heights)))


def regression_for(
    design: Design, targets: np.ndarray, nuisance: np.ndarray, typical_taxa: np.ndarray
) -> ClusteredRegression | SeriesRegression:
    groups, times, each = known_groups(design), known_times(design), np.arange(len(targets))
    groups, evidence = 0 * each if groups is None else groups, evidence_in(design, targets)
    nuisance = np.column_stack([np.ones(len(each)), standardised(nuisance)])
    if evidence is Evidence.STRATA:
        nuisance = np.column_stack([nuisance, np.eye(groups.max() + 1)[groups]])
    if times is None or evidence is Evidence.GROUPS:
        return ClusteredRegression(
            targets, nuisance, groups if evidence is Evidence.GROUPS else each
        )

    if evidence is Evidence.SERIES:
        waves = Waves.within(times, groups, kinds_of(design), targets)
    else:
        waves = Waves.between(times, groups, targets)
    nuisance = np.column_stack([nuisance, waves.rhythms])
    waves = waves.weighted(typical_taxa, targets, nuisance)
    targets, nuisance = waves.heights(targets), waves.heights(nuisance)
    on_waves, on_samples = ClusteredRegression(targets, nuisance, each[: len(targets)]), None
    if evidence is Evidence.SERIES:
        on_samples = ClusteredRegression(waves.shapes.T @ targets, waves.shapes.T @ nuisance, each)
    return SeriesRegression(waves, on_waves, on_samples)
