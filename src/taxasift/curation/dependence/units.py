"""Weighing the evidence that a candidate is the unit which samples depend on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from taxasift.curation.dependence.candidates import Candidate
from taxasift.curation.dependence.resemblance import Resemblance, within_levels
from taxasift.curation.dependence.samples import (
    Samples,
    effective_levels,
    level_means,
    numbered,
    span_of,
    unit_rows,
)
from taxasift.curation.dependence.survival import MANY_LEVELS, FoldedRidge, Survival, class_shares
from taxasift.matrices.projections import without
from taxasift.validation.units import deviations

_MOST_ROWS = 500
_MOST_RIDGES = 16
# The chance that any of a study's candidates shows a resemblance which is not there.
FALSE_ALARMS = 0.002
_TARGET_LEVEL = 0.01
# Intraclass correlations. Subtypes of a disease and most traits of a host stay below the second.
_LEAST_RESEMBLANCE, _OF_SUBTYPES, _CLEAR_RESEMBLANCE, _OF_REPLICATES = 0.02, 0.07, 0.1, 0.25
# Shares of the target's variance.
_LEAST_LOSS, _GREAT_LOSS = 0.04, 0.15


@dataclass(frozen=True)
class Unit:
    """A candidate whose samples resemble each other in their communities and in the target.

    `is_above_groups` says that its levels are made of whole declared groups.
    """

    candidate: Candidate
    resemblance: float
    target_resemblance: float
    survival: Survival
    holds_a_class: bool
    is_above_groups: bool

    @property
    def is_recognised(self) -> bool:
        """Whether the ridge tells its levels apart mostly by having seen them."""
        return self._has_a_cost and self.survival.lost >= self.survival.between / 2

    @property
    def inflates(self) -> bool:
        """Whether the score cannot stand unless its levels are kept whole."""
        score, between, lost = self.survival
        n_levels = effective_levels(self.candidate.levels)
        if not self._has_a_cost or (score <= 0 and n_levels < MANY_LEVELS):
            return False
        # Under a strong signal a score has little left to gain, but replicates still cut its error.
        are_replicates = n_levels >= MANY_LEVELS and self.resemblance >= _OF_REPLICATES
        if are_replicates and not self.is_above_groups:
            return lost >= min(score / 8, (1 - score) / 4)
        # To hold out one of a few levels is to extrapolate, and the user has chosen how far to go.
        share = 0.5 if self.is_above_groups else np.clip(3 / n_levels, 0.2, 0.7)
        return bool(lost >= share * max(score, between))

    @property
    def misleads_tests(self) -> bool:
        """Whether to count its samples as independent makes variances too small by a fifth."""
        n_levels = effective_levels(self.candidate.levels)
        n_others = len(self.candidate.levels) / n_levels - 1
        excess = n_others * self.resemblance * self.target_resemblance
        return n_levels >= MANY_LEVELS and self.resemblance >= _CLEAR_RESEMBLANCE and excess >= 0.2

    @property
    def is_nested(self) -> bool:
        """Whether it is a column of a few levels that differ clearly, with one target each."""
        return (
            self.candidate.kind == "column"
            and effective_levels(self.candidate.levels) < MANY_LEVELS
            and self.resemblance >= _CLEAR_RESEMBLANCE
            and self.target_resemblance >= 0.95
        )

    @property
    def _has_a_cost(self) -> bool:
        if self.resemblance >= _CLEAR_RESEMBLANCE:
            return self.survival.lost >= _LEAST_LOSS
        is_subtype = self.holds_a_class and self.resemblance < _OF_SUBTYPES
        return self.survival.lost >= _GREAT_LOSS and not is_subtype


def find_units(
    samples: Samples, candidates: Iterable[Candidate]
) -> tuple[list[Unit], list[Candidate]]:
    """The units, and all candidates that shape the community, the strongest first."""
    tested = []
    n_candidates = 0
    for candidate in candidates:
        n_candidates += 1
        rows = _some_levels(candidate.levels)
        community, target = _resemblances(samples.take(rows), numbered(candidate.levels[rows]))
        if community.correlation >= _LEAST_RESEMBLANCE and community.p_value <= FALSE_ALARMS:
            tested.append((candidate, rows, community, target))
    tested = [each for each in tested if each[2].p_value <= FALSE_ALARMS / n_candidates]
    shaping = [each[0] for each in sorted(tested, key=lambda each: -each[2].correlation)]

    tested = [
        each
        for each in tested
        if each[3].p_value <= _TARGET_LEVEL and not _cuts_up_the_target(samples, each[0].levels)
    ]
    if not tested:
        return [], shaping
    strengths = [community.correlation * target.correlation for *_, community, target in tested]
    units, ridge = [], None
    for position in _most_promising([each[0] for each in tested], strengths):
        candidate, rows, community, target = tested[position]
        if ridge is None or len(samples) > _MOST_ROWS:
            ridge = FoldedRidge(samples.take(rows))
        levels = candidate.levels
        units.append(
            Unit(
                candidate,
                community.correlation,
                target.correlation,
                ridge.survival(numbered(levels[rows])),
                class_shares(samples, levels).max() > 0.6,
                numbered(levels, samples.groups).max() == samples.groups.max() < len(samples) - 1,
            )
        )
    return units, shaping


def _most_promising(candidates: list[Candidate], strengths: list[float]) -> list[int]:
    """The strongest of each kind and coarseness in turn, lest pairs crowd out the sites above."""
    scales = [int(np.log(effective_levels(each.levels))) for each in candidates]
    kinds = [each.kind for each in candidates]
    turns = pd.Series(strengths).groupby([kinds, scales]).rank(method="first", ascending=False)
    return sorted(np.lexsort((np.negative(strengths), turns))[:_MOST_RIDGES])


def _some_levels(levels: np.ndarray) -> np.ndarray:
    """The rows of a large study that are examined: large levels thinned, and small ones whole."""
    if len(levels) <= _MOST_ROWS:
        return np.arange(len(levels))
    rng = np.random.default_rng(0)
    share = max(_MOST_ROWS, 8 * effective_levels(levels)) / len(levels)
    rows = np.flatnonzero(rng.random(len(levels)) < share)
    turn = rng.permutation(levels.max() + 1)[levels[rows]]
    return np.sort(rows[np.argsort(turn, kind="stable")[:_MOST_ROWS]])


def _resemblances(samples: Samples, levels: np.ndarray) -> tuple[Resemblance, Resemblance]:
    """Of the communities beyond target and covariates, and of the target beyond the covariates."""
    # What a declared group shares with itself is no news, so it counts once in each level.
    cells = numbered(levels, samples.groups)
    if cells.max() == levels.max():
        return Resemblance(), Resemblance()
    if cells.max() + 1 < len(cells):
        samples, levels = samples.pooled(cells), levels[np.unique(cells, return_index=True)[1]]
    profiles, groups = samples.profiles, numbered(samples.groups)
    # The gap between two cohorts would hide a person who is in both.
    if (is_large := np.bincount(groups)[groups] >= 5).any():
        profiles = np.where(is_large[:, None], deviations(profiles, groups), profiles)
    explained = span_of(samples.covariate_terms, samples.target_terms)
    return (
        within_levels(unit_rows(without(profiles, explained)), levels, explained),
        within_levels(samples.outcome, levels, span_of(samples.covariate_terms)),
    )


def _cuts_up_the_target(samples: Samples, levels: np.ndarray) -> bool:
    """Whether the levels are ranges of a numeric target, without the gaps that sites leave."""
    if samples.has_classes:
        return False
    y = samples.outcome[:, 0]
    in_order = levels[np.lexsort((levels, y))]
    if np.count_nonzero(np.diff(in_order)) > levels.max():
        return False
    spread = np.square(y - level_means(y, levels)[levels]).mean()
    return bool(spread >= 0.5 / (levels.max() + 1) ** 2)
