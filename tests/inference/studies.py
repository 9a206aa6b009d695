"""Simulated studies of several designs, with a known answer and fresh samples to score on."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import sparse
from scipy.signal import lfilter

from taxasift.data.design import Design
from taxasift.data.pair import Pair
from taxasift.simulation import simulate
from taxasift.spec.validation import Validation
from taxasift.tasks.classification import Classification
from taxasift.tasks.regression import Regression
from taxasift.validation.held_out import HeldOut
from taxasift.validation.schemes import make_splits
from tests.pairs import changed

# Samples per subject, and the share of the target's variance that lies between subjects.
DESIGNS = {
    "independent": (1, 1.0),
    "repeated": (6, 1.0),
    "paired": (2, 0.0),
    "mixed": (6, 0.6),
    "time series": (1, 1.0),
}
TASKS = ("regression", "classification")
POOL_SAMPLES, N_TAXA, AUTOCORRELATION = 1800, 400, 0.8


@dataclass(frozen=True)
class Study:
    pair: Pair
    fresh: Pair
    planted: np.ndarray


@cache
def _pool(samples_per_subject):
    """Deeply sequenced subjects with no signal, from which studies draw."""
    table = simulate(
        POOL_SAMPLES, N_TAXA, effect=0, samples_per_subject=samples_per_subject, depth=200_000
    ).table
    return table, table.counts.toarray()


def draw_study(
    design, task, seed, *, effect=0.0, n_planted=10, bloom=False, n_samples=100, n_fresh=0
):
    """Plant signal in a null community, and sequence it again.

    Planted taxa change by `effect` in log abundance per standard deviation of the target. In a
    `bloom` they are the most abundant taxa and all rise, so that every other share falls.
    Groups of more than two samples lose some at random, which makes their sizes unequal.
    """
    rng = np.random.default_rng(seed)
    size, between = DESIGNS[design]
    table, pool = _pool(size)
    subjects = rng.permutation(POOL_SAMPLES // size)
    rows = (subjects[:, None] * size + np.arange(size)).ravel()
    rows = rows[rng.random(len(rows)) < rng.uniform(0.1, 1, len(pool))[rows // size] + (size <= 2)]
    rows = rows[: n_samples + n_fresh]
    subject = rows // size

    log_change = np.zeros((len(rows), N_TAXA))
    if design == "time series":
        driver, log_change = _drift(rng, len(rows), 1)[:, 0], _drift(rng, len(rows), N_TAXA)
    elif design == "paired" and task == "classification":
        driver = (rows + rng.integers(2, size=len(pool))[subject]) % 2 - 0.5
    else:
        driver = np.sqrt(between) * rng.normal(size=len(pool))[subject]
        driver += np.sqrt(1 - between) * rng.normal(size=len(rows))
    y = driver if task == "regression" else (driver > 0).astype(int)

    by_abundance = np.argsort(-pool.mean(axis=0))
    planted = by_abundance[:n_planted] if bloom else rng.choice(by_abundance[:80], n_planted, False)
    signs = np.ones(n_planted) if bloom else np.resize([1.0, -1.0], n_planted)
    log_change[:, planted] += effect * np.outer(y if task == "regression" else 2 * y - 1, signs)
    abundance = pool[rows] * np.exp(log_change)
    depths = (3000 * rng.lognormal(sigma=0.5, size=len(rows))).astype(int)
    counts = rng.multinomial(depths, abundance / abundance.sum(axis=1, keepdims=True))
    table = replace(
        table.take_samples(rows), counts=sparse.csr_array(counts, dtype=float), totals=None
    )

    def pair_of(kept):
        part = table.take_samples(kept)
        kind = Classification(["control", "case"]) if task == "classification" else Regression()
        groups = subject[kept].astype(str) if size > 1 else None
        times = kept.astype(float) if design == "time series" else None
        return Pair(
            design,
            task,
            part,
            y[kept],
            kind,
            Design(part.samples, groups, times, is_forward=times is not None),
        )

    fresh = np.flatnonzero(~np.isin(subject, subject[:n_samples]))
    return Study(pair_of(np.arange(n_samples)), pair_of(fresh), planted if effect else planted[:0])


def with_counts(pair, counts, **changes):
    return changed(pair, counts=counts, **changes)


def as_proportions(pair):
    return with_counts(pair, pair.table.counts / pair.table.totals[:, None], scale="proportions")


def _drift(rng, n_times, n_series):
    shocks = rng.normal(size=(n_times + 50, n_series)) * np.sqrt(1 - AUTOCORRELATION**2)
    return lfilter([1], [1, -AUTOCORRELATION], shocks, axis=0)[50:]


def splits_of(pair, seed=0, **validation):
    return make_splits(pair, Validation(seed=seed, **{"repeats": 1} | validation))


def records_of(pair, splits, predict):
    """The held-out records of `predict(train, test)`, which gives one row per workflow."""
    said = np.hstack([predict(*split) for split in splits.outer])
    return HeldOut.of(pair, splits.outer, *predictions_in(said))


def predictions_in(said):
    """Values or calls, and probabilities. With an axis for classes, `said` holds the latter."""
    return (said, None) if said.ndim == 2 else (said.argmax(axis=2), said)
