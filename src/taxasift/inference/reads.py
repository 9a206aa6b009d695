"""A table as the reads behind it, their logarithms, and what shallower sequencing would give."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from taxasift.data.table import CountTable

_PSEUDOCOUNT = 0.5
# Pipelines remove counts under 2, 10 or so, which leaves a smallest value of that many reads.
_MOST_READS_IN_SMALLEST = 30
# Rounding hides whether larger multiples of the smallest value are whole.
_TELLING_MULTIPLES, _ROUNDING = 10, 0.05
# Where reads cannot be recovered, the smallest value is a detection limit, not a single read.
_READS_AT_LIMIT = 10
_N_THINNINGS = 4


@dataclass(frozen=True)
class Reads:
    """`least` is the usual smallest count, and `grain` the reads in a count of 1."""

    counts: sparse.csc_array
    depths: np.ndarray
    least: float
    grain: int

    @classmethod
    def of(cls, table: CountTable) -> Self:
        one_read, is_exact = _one_read(table)
        counts = (sparse.diags_array(1 / one_read) @ table.counts).tocsc()
        # A few stray singletons do not mean that small counts were kept.
        small = np.rint(counts.data[counts.data <= _MOST_READS_IN_SMALLEST]).astype(int)
        tallies = np.bincount(small, minlength=2)[1:]
        least = 1 + int((tallies >= tallies.max() / 4).argmax())
        return cls(counts, table.totals / one_read, least, 1 if is_exact else _READS_AT_LIMIT)

    def take_taxa(self, columns: np.ndarray) -> Self:
        return replace(self, counts=self.counts[:, columns])

    def most_prevalent(self, n_taxa: int) -> np.ndarray:
        return np.argsort(-np.diff(self.counts.indptr), kind="stable")[:n_taxa]

    def logs(self, kept: np.ndarray | None = None) -> tuple[sparse.csc_array, np.ndarray]:
        """log2(reads + pseudocount), with zeros kept zero, and how far each taxon follows a shift.

        An abundant taxon follows in full, and one that is mostly zero hardly at all. With `kept`,
        each sample keeps that share of its reads, and counts that become too small are removed.
        """
        draws = [self.counts.data]
        if kept is not None:
            rng, whole = np.random.default_rng(0), np.rint(draws[0] * self.grain).astype(np.int64)
            chances = kept[self.counts.indices]
            draws = [rng.binomial(whole, chances) / self.grain for _ in range(_N_THINNINGS)]
        least = 1 if kept is None else self.least
        logs, losses = self.counts.copy(), self.counts.copy()
        logs.data, losses.data = np.zeros((2, logs.nnz))
        for counts in draws:
            logged = _log(counts, least)
            logs.data += logged / len(draws)
            # Losing a small share of all reads takes one with a chance in proportion to the count.
            losses.data += counts * (logged - _log(counts - 1, self.least)) * np.log(2) / len(draws)
        return logs, losses.mean(axis=0)


def _log(counts: np.ndarray, least: float) -> np.ndarray:
    return np.log2(1 + counts * (counts > least - _ROUNDING) / _PSEUDOCOUNT)


def depths_of(table: CountTable) -> np.ndarray:
    """Each sample's reads. In proportions, the smallest values show how many there were."""
    return table.totals / _one_read(table)[0]


def _one_read(table: CountTable) -> tuple[np.ndarray, bool]:
    """The value of one read in each sample, and whether all values are multiples of it."""
    counts, one_read = table.counts, np.ones(table.counts.shape[0])
    if table.scale == "reads":
        return one_read, True
    sizes = np.diff(counts.indptr)
    one_read[sizes > 0] = np.minimum.reduceat(counts.data, counts.indptr[:-1][sizes > 0])
    multiples = counts.data / np.repeat(one_read, sizes)
    telling = multiples < _TELLING_MULTIPLES
    multiples, sample = multiples[telling], np.repeat(np.arange(len(sizes)), sizes)[telling]
    n_reads = np.zeros(len(sizes))
    for guess in range(_MOST_READS_IN_SMALLEST, 0, -1):
        is_broken = np.abs(guess * multiples - np.rint(guess * multiples)) > _ROUNDING / 2
        n_reads[np.bincount(sample, is_broken, len(sizes)) == 0] = guess
    if (n_reads > 0).mean() < 0.9:
        return one_read, False
    return one_read / np.where(n_reads > 0, n_reads, np.median(n_reads)), True
