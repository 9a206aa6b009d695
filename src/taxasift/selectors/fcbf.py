"""The fast correlation-based filter."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np

from taxasift.estimators.sklearn_private import Interval
from taxasift.selectors.base import Ranking, TaxonSelector, Training, best_first, chosen_first
from taxasift.selectors.binning import BINS, BinnedTaxa
from taxasift.selectors.targets import as_classes


class FCBF(TaxonSelector):
    """Keep the relevant taxa that no better one makes redundant.

    `scores_` is the symmetrical uncertainty of binned taxon and target. Best first, each kept
    taxon drops those that it explains at least as well as the target does. `order_` lists the
    kept taxa and then the others, both by score.

    Parameters
    ----------
    threshold : float
        The score that a taxon must exceed.
    n_bins, target_bins : int
        As in `MutualInfo`.
    """

    valid_settings: ClassVar[dict[str, Any]] = {
        **TaxonSelector.valid_settings,
        **BINS,
        "threshold": [Interval(Real, 0, 1, closed="left")],
    }

    def __init__(
        self,
        n_features: int | None = None,
        *,
        threshold: float = 0.01,
        n_bins: int = 3,
        target_bins: int = 4,
        task: str = "auto",
    ) -> None:
        super().__init__(n_features, task=task)
        self.threshold = threshold
        self.n_bins = n_bins
        self.target_bins = target_bins

    def _rank(self, training: Training) -> Ranking:
        taxa = BinnedTaxa(training.X, self.n_bins)
        entropies = taxa.entropy(taxa.sizes)

        def uncertainty(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
            apart = entropies[others] + taxa.entropy(np.bincount(labels))
            return (2 - 2 * taxa.joint_entropies(labels, others) / apart).round(12)

        target = as_classes(training.y, training.task, self.target_bins)
        scores = uncertainty(target, np.arange(len(entropies)))
        order = best_first(scores)
        kept = np.zeros(len(order), dtype=bool)
        candidates = order[scores[order] > self.threshold]
        while len(candidates):
            best, rest = candidates[0], candidates[1:]
            kept[best] = True
            candidates = rest[uncertainty(taxa.bins_of(best), rest) < scores[rest] - 1e-10]
        return chosen_first(scores, order, kept)
