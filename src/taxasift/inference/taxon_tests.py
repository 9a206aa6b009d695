"""The regression that suits a study's design."""

from enum import Enum, auto

import numpy as np

from taxasift.data.design import Design
from taxasift.inference.clustered_regression import ClusteredRegression, Tests
from taxasift.inference.waves import Waves, come_in_turn, kinds_of
from taxasift.matrices.entries import Matrix
from taxasift.matrices.projections import standardised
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


class TaxonRegression:
    """Least squares of log abundances on `targets`, beside `nuisance` columns.

    A series is tested wave by wave and, filtered, sample by sample: waves guard against drift, and
    samples against a rare taxon that falls in a small class. `typical_taxa` show how much taxa
    drift, and how much their effects differ between groups.
    """

    def __init__(
        self, design: Design, targets: np.ndarray, nuisance: np.ndarray, typical_taxa: np.ndarray
    ):
        groups, times, each = known_groups(design), known_times(design), np.arange(len(targets))
        groups, evidence = 0 * each if groups is None else groups, evidence_in(design, targets)
        nuisance = np.column_stack([np.ones(len(each)), standardised(nuisance)])
        if evidence is Evidence.STRATA:
            nuisance = np.column_stack([nuisance, np.eye(groups.max() + 1)[groups]])
        self._waves: Waves | None = None
        self._on_samples: ClusteredRegression | None = None
        if times is None or evidence is Evidence.GROUPS:
            units = groups if evidence is Evidence.GROUPS else each
            self._main = ClusteredRegression(targets, nuisance, units)
        else:
            if evidence is Evidence.SERIES:
                waves = Waves.within(times, groups, kinds_of(design), targets)
            else:
                waves = Waves.between(times, groups, targets)
            nuisance = np.column_stack([nuisance, waves.rhythms])
            self._waves = waves = waves.weighted(typical_taxa, targets, nuisance)
            heights = waves.heights(targets), waves.heights(nuisance)
            self._main = ClusteredRegression(*heights, each[: len(waves.weights)])
            if evidence is Evidence.SERIES:
                filtered = waves.filtered(targets), waves.filtered(nuisance)
                self._on_samples = ClusteredRegression(*filtered, each)
                typical_taxa = waves.filtered(typical_taxa)
        self.lengths = self._main.lengths
        self._widening = np.ones(len(self.lengths))
        if evidence in (Evidence.STRATA, Evidence.SERIES):
            self._widening = (self._on_samples or self._main).widening_for(typical_taxa, groups)

    def effects(self, responses: Matrix) -> np.ndarray:
        """Coefficients, of shape (n_targets, n_responses)."""
        pulls = self._main.pulls()
        if self._waves:
            pulls = self._waves.shapes.T @ (self._waves.weights[:, None] * pulls)
        return (responses.T @ pulls).T

    def test(self, responses: np.ndarray) -> Tests:
        if self._waves is None:
            return self._main.test(responses, self._widening)
        heights = self._waves.heights(responses)
        tests = self._main.test(heights, self._widening)
        if self._on_samples is None:
            return tests
        filtered = self._waves.shapes.T @ heights
        return Tests(*np.maximum(tests, self._on_samples.test(filtered, self._widening)))
