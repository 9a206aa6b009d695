"""Mutual information of binned abundances, corrected for chance."""

from typing import Any, ClassVar

import numpy as np
from scipy.special import gammaln, softmax

from taxasift.selectors.base import Ranking, TaxonSelector, Training, best_first
from taxasift.selectors.binning import BINS, BinnedTaxa
from taxasift.selectors.targets import as_classes


class MutualInfo(TaxonSelector):
    """Rank taxa by their mutual information with the target, less its mean over all shuffles.

    That mean is computed exactly, so nothing is random, and a widespread taxon gains nothing from
    filling more bins than a rare one. Scores are in nats, and 0 at or below chance.

    Parameters
    ----------
    n_bins : int
        Quantile bins of a taxon's non-zero values. Zero is a further bin.
    target_bins : int
        Quantile bins of a numeric target.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        **BINS,
    }

    def __init__(
        self,
        n_features: int | None = 100,
        *,
        n_bins: int = 3,
        target_bins: int = 4,
        task: str = "auto",
    ) -> None:
        super().__init__(n_features, task=task)
        self.n_bins = n_bins
        self.target_bins = target_bins

    def _rank(self, training: Training) -> Ranking:
        labels = as_classes(training.y, training.task, self.target_bins)
        taxa = BinnedTaxa(training.X, self.n_bins)
        # Shuffling keeps both margins, so only the joint entropy differs from chance.
        by_chance = taxa.entropy_of_sum(_expected_n_log_n(taxa, labels)[taxa.sizes].sum(axis=1))
        excess = by_chance - taxa.joint_entropies(labels, np.arange(len(taxa.sizes)))
        excess[abs(excess) < 1e-10] = 0
        return Ranking(excess.clip(0), best_first(excess))


def _expected_n_log_n(taxa: BinnedTaxa, labels: np.ndarray) -> np.ndarray:
    """By size of bin: the sum of n log n over its cells, averaged over shuffles of the labels."""
    n_samples = len(labels)
    log_factorials = gammaln(np.arange(n_samples + 1) + 1)
    sizes = np.flatnonzero(np.bincount(taxa.sizes.ravel()))[:, None]
    expected = np.zeros(n_samples + 1)
    for of_class, n_classes in zip(
        *np.unique(np.bincount(labels), return_counts=True), strict=True
    ):
        # A cell's count is hypergeometric. Beyond this reach lies under 1e-13 of its chance.
        reach = int(4 * np.sqrt(min(of_class, n_samples - of_class))) + 1
        inside = sizes * of_class // n_samples + np.arange(-reach, reach + 1)
        cells = [inside, sizes - inside, of_class - inside, n_samples - sizes - of_class + inside]
        possible = np.minimum.reduce(cells) >= 0
        log_chances = -sum(log_factorials.take(cell, mode="clip") for cell in cells)
        chances = softmax(np.where(possible, log_chances, -np.inf), axis=1)
        n_log_n = taxa.n_log_n.take(inside, mode="clip")
        expected[sizes[:, 0]] += n_classes * (chances * n_log_n).sum(axis=1)
    return expected
