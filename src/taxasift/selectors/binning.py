"""Taxa cut into a few bins, and the entropies of those bins."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import xlogy

from taxasift.estimators.sklearn_private import Interval
from taxasift.matrices.compiling import compiled
from taxasift.matrices.entries import Matrix, per_entry
from taxasift.selectors.ranks import column_blocks, stored_ranks
from taxasift.selectors.targets import TARGET_BINS, quantile_bins

BINS: dict[str, Any] = {"n_bins": [Interval(Integral, 1, 100, closed="both")], **TARGET_BINS}


class BinnedTaxa:
    """Zero is bin 0, and each taxon's other values fall in up to `n_bins` quantile bins.

    Attributes
    ----------
    sizes : ndarray of shape (n_taxa, n_bins + 1)
        The number of samples in each bin.
    """

    def __init__(self, X: Matrix, n_bins: int) -> None:
        self.n_samples = X.shape[0]
        counts = np.arange(self.n_samples + 1)
        self.n_log_n = xlogy(counts, counts)
        bins, rows, sizes = [], [], []
        for block in column_blocks(X):
            n_stored = np.diff(block.indptr)
            codes = 1 + quantile_bins(stored_ranks(block), per_entry(block, n_stored), n_bins)
            cells = codes + per_entry(block, np.arange(len(n_stored)) * (n_bins + 1))
            sizes.append(np.bincount(cells, minlength=len(n_stored) * (n_bins + 1)))
            bins.append(codes.astype(np.uint8))
            rows.append(block.indices.astype(np.uint32))
        self._bins, self._rows = np.concatenate(bins), np.concatenate(rows)
        self.sizes = np.concatenate(sizes).reshape(-1, n_bins + 1)
        n_stored = self.sizes.sum(axis=1)
        self.sizes[:, 0] = self.n_samples - n_stored
        self._starts = np.concatenate([[0], n_stored.cumsum()]).astype(np.uint64)

    def bins_of(self, taxon: int) -> np.ndarray:
        """Each sample's bin."""
        stored = slice(*self._starts[taxon : taxon + 2])
        bins = np.zeros(self.n_samples, dtype=np.intp)
        bins[self._rows[stored]] = self._bins[stored]
        return bins

    def entropy(self, sizes: np.ndarray) -> np.ndarray:
        """The entropy, in nats, of bins whose sizes run along the last axis."""
        return self.entropy_of_sum(self.n_log_n[sizes].sum(axis=-1))

    def entropy_of_sum(self, n_log_n: np.ndarray) -> np.ndarray:
        """The entropy of bins, from the sum of n log n over their sizes."""
        return (self.n_log_n[-1] - n_log_n) / self.n_samples

    def joint_entropies(self, labels: np.ndarray, taxa: np.ndarray) -> np.ndarray:
        """The entropy of each taxon's bins, crossed with the samples' labels."""
        table = np.zeros((labels.max() + 1, self.sizes.shape[1]), dtype=np.intp)
        entries = self._bins, self._rows, self._starts
        sums = _sum_crossed(entries, taxa, labels, np.bincount(labels), self.n_log_n, table)
        return self.entropy_of_sum(sums)


@compiled()
def _sum_crossed(
    entries: tuple,
    taxa: np.ndarray,
    labels: np.ndarray,
    label_sizes: np.ndarray,
    n_log_n: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    bins, rows, starts = entries
    sums = np.empty(len(taxa))
    for position, taxon in enumerate(taxa):
        for entry in range(starts[taxon], starts[taxon + 1]):
            table[labels[rows[entry]], bins[entry]] += 1
        total = 0.0
        for label, n_zeros in enumerate(label_sizes):
            for code in range(1, table.shape[1]):
                total += n_log_n[table[label, code]]
                n_zeros -= table[label, code]
                table[label, code] = 0
            total += n_log_n[n_zeros]
        sums[position] = total
    return sums
