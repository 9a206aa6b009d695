"""Whether the community predicts the target better than chance."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from taxasift.data.pair import Pair
from taxasift.inference import shuffles
from taxasift.inference.fixed_ridge import (
    community_kernel,
    leave_unit_out,
    ridge_inverse,
    view_distances,
)
from taxasift.inference.permuted_scores import best_taxon_scores, ridge_scores
from taxasift.matrices.kernels import view_of
from taxasift.validation.schemes import Splits
from taxasift.validation.split import Split
from taxasift.validation.units import rows_by_unit

N_PERMUTATIONS = 999

_MOST_SAMPLES = 1000
_MOST_TAXA = 1000

_ROUNDING = 0.01


@dataclass(frozen=True)
class PermutationTest:
    """The outcome of the test.

    Attributes
    ----------
    statistic : float
        By how many standard deviations the true labels outscore permuted ones.
    scheme : str
        What was permuted, in words.
    """

    statistic: float
    p_value: float
    scheme: str


@dataclass(frozen=True)
class _Study:
    """The samples under test. `targets` holds ranks, or one indicator per class, in its rows."""

    kernel: np.ndarray
    taxa: np.ndarray
    targets: np.ndarray
    units: np.ndarray
    times: np.ndarray | None


def permutation_test(
    pair: Pair, splits: Splits, n_permutations: int = N_PERMUTATIONS
) -> PermutationTest:
    """Test a statistic that is fixed in advance, refitting it for every permutation.

    The statistic is the highest of a few standardised scores: a cross-validated kernel ridge, for
    signal spread over the community, and the best single taxon, for signal that the kernel would
    dilute; each between units and within them, as far as the target varies there.

    Units are left out one at a time, since folds stratified on the true labels would favour them.
    `splits` is followed only where validation runs forward in time.
    """
    rng = np.random.default_rng(splits.seed)
    units, kind = _units(pair)
    rows = _subsample(units, rng)
    study = _study(pair, rows, np.unique(units[rows], return_inverse=True)[1])
    unit_of = np.full(len(units), -1)
    unit_of[rows] = study.units
    unit_splits = [_unit_split(unit_of, split) for split in splits.first_repeat]

    between = _between_units(study, unit_splits, n_permutations, rng)
    within = _within_units(study, n_permutations, rng)
    words = []
    if between:
        words.append(kind if pair.design.times is None else f"blocks of consecutive {kind}")
    if within:
        words.append(f"samples within {kind}")
    if not words:
        return PermutationTest(0.0, 1.0, "nothing to permute")
    statistics = np.max(between + within, axis=0)
    p_value = np.mean(statistics >= statistics[0] - _ROUNDING)
    return PermutationTest(float(statistics[0]), float(p_value), "permuting " + " and ".join(words))


def _units(pair: Pair) -> tuple[np.ndarray, str]:
    if pair.design.groups is not None:
        return pair.design.units(), "groups"
    if pair.design.times is not None:
        return np.unique(pair.design.times, return_inverse=True)[1], "sampling times"
    return pair.design.units(), "samples"


def _subsample(units: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Rows in random order, taken two to a unit in turn, so that paired samples stay together."""
    turn = np.empty(len(units), dtype=np.intp)
    for rows in rows_by_unit(units):
        turn[rows] = rng.permutation(len(rows)) if len(rows) > 1 else 0
    place = rng.permutation(units.max() + 1)[units]
    return np.lexsort((turn, place, turn // 2))[:_MOST_SAMPLES]


def _study(pair: Pair, rows: np.ndarray, units: np.ndarray) -> _Study:
    counts, totals, y = pair.table.counts[rows], pair.table.totals[rows], pair.y[rows]
    kernel = community_kernel(view_distances(counts, totals), np.arange(len(rows)))
    prevalence = np.bincount(counts.indices, minlength=counts.shape[1])
    common = np.argsort(-prevalence, kind="stable")[:_MOST_TAXA]
    taxa = view_of(counts[:, common], totals, "log").toarray()
    times = None if pair.design.times is None else pair.design.times[rows]
    return _Study(kernel, taxa, pair.task.contrasts(y, ranked=True).T, units, times)


def _unit_split(unit_of: np.ndarray, split: Split) -> Split:
    train, test = (np.setdiff1d(unit_of[rows], [-1]) for rows in split)
    return Split(train, np.setdiff1d(test, train))


def _averaging(members: list[np.ndarray], n_samples: int) -> sparse.csr_array:
    """The matrix that takes the mean over each list of rows."""
    sizes = np.array([len(rows) for rows in members])
    parts = (np.repeat(1 / sizes, sizes), np.concatenate(members), np.append(0, sizes.cumsum()))
    return sparse.csr_array(parts, shape=(len(members), n_samples))


def _between_units(
    study: _Study, splits: list[Split], n_permutations: int, rng: np.random.Generator
) -> list[np.ndarray]:
    members = rows_by_unit(study.units)
    mean = _averaging(members, len(study.units))
    if np.ptp(study.targets @ mean.T, axis=1).max() < 1e-9:
        return []
    # Means of equally many samples are exchangeable; those of small and large units are not.
    fewest = min(len(rows) for rows in members)
    targets = study.targets @ _averaging([rows[:fewest] for rows in members], mean.shape[1]).T
    targets -= targets.mean(axis=1, keepdims=True)
    kernel = mean @ (mean @ study.kernel).T
    if study.times is not None:
        times = mean @ study.times
        orders = shuffles.of_blocks(times, n_permutations, rng)
        return [ridge_scores(*_forward(kernel, splits, times), targets, orders)]
    orders = shuffles.within([np.arange(len(members))], n_permutations, rng)
    hat = leave_unit_out(ridge_inverse(_centred(kernel)), np.arange(len(members)))
    taxa = mean @ study.taxa
    return [
        ridge_scores(hat, [], targets, orders),
        best_taxon_scores(taxa - taxa.mean(axis=0), targets, orders),
    ]


def _within_units(study: _Study, n_permutations: int, rng: np.random.Generator) -> list[np.ndarray]:
    members = rows_by_unit(study.units)
    mean = _averaging(members, len(study.units))

    def deviations(values: np.ndarray) -> np.ndarray:
        return values - (mean @ values)[study.units]

    targets = deviations(study.targets.T).T
    if np.abs(targets).max() < 1e-9:
        return []
    if study.times is None:
        orders = shuffles.within(members, n_permutations, rng)
    else:
        series = [rows[np.argsort(study.times[rows], kind="stable")] for rows in members]
        orders = shuffles.rotations(series, n_permutations, rng)
    hat = leave_unit_out(ridge_inverse(deviations(deviations(study.kernel).T)), study.units)
    return [
        ridge_scores(hat, [], targets, orders),
        best_taxon_scores(deviations(study.taxa), targets, orders),
    ]


def _centred(kernel: np.ndarray) -> np.ndarray:
    means = kernel.mean(axis=0)
    return kernel - means - means[:, None] + means.mean()


def _forward(
    kernel: np.ndarray, splits: list[Split], times: np.ndarray
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The matrix of predictions from the past, and the spans of time in which they are judged.

    Each half of a fold is judged about its own mean, as unrelated slow drifts often agree.
    """
    hat, spans = np.zeros_like(kernel), []
    for train, test in splits:
        if not len(train) or len(test) < 2:
            continue
        inverse = ridge_inverse(kernel[np.ix_(train, train)])
        for span in np.array_split(test[np.argsort(times[test])], 2 if len(test) >= 6 else 1):
            weights = kernel[np.ix_(span, train)] @ inverse
            weights -= weights.mean(axis=1, keepdims=True)
            hat[np.ix_(span, train)] = weights - weights.mean(axis=0)
            spans.append(span)
    return hat, spans
