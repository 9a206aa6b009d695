"""Which taxa are associated with the target, at a controlled false discovery rate."""

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.evaluation.clustered_regression import ClusteredRegression
from taxasift.evaluation.covariates import covariate_columns
from taxasift.evaluation.false_discoveries import q_values
from taxasift.evaluation.units import independent_units
from taxasift.pair import Pair

FALSE_DISCOVERY_RATE = 0.1

_PSEUDOCOUNT = 0.5
_FEWEST_SAMPLES = 4
_LEAST_PREVALENCE = 0.1
_MOST_REFERENCE_TAXA = 200
_REFERENCE_ROUNDS = 4
_BLOCK_VALUES = 1_000_000


def associate(pair: Pair) -> pd.DataFrame:
    """Regress each taxon's log abundance on the target, the covariates and the common shift.

    Returns
    -------
    DataFrame with one row per taxon of `pair.table`
        `effect` is a log2 fold change: per standard deviation of a numeric target, of the
        positive class over the other, or of `top_class` over the rest. `top_class` is the class
        in which the taxon is most enriched. `q_value` is NaN for taxa too rare to test.
    """
    logs = _log_reads(pair)
    regressors, covariates = _regressors(pair), covariate_columns(pair)
    units = independent_units(pair)

    def regression(reference: np.ndarray) -> ClusteredRegression:
        shift = logs[:, reference].sum(axis=1)
        return ClusteredRegression(regressors, np.column_stack([covariates, shift]), units)

    n_samples, n_taxa = logs.shape
    prevalence = np.diff(logs.indptr)
    # A taxon that is confined to one of many classes is rare overall.
    floor = max(_FEWEST_SAMPLES, _LEAST_PREVALENCE * n_samples / max(len(pair.classes) / 2, 1))
    tested = np.flatnonzero(prevalence >= floor)
    common = np.argsort(-prevalence, kind="stable")[:_MOST_REFERENCE_TAXA]
    common = common[: max(len(tested), 10)]

    # The reference sheds the taxa that change, until it shows only what all taxa share: depth,
    # and the room that changes in abundant taxa leave to the rest.
    model, candidates = regression(common), logs[:, common].toarray()
    for _ in range(_REFERENCE_ROUNDS):
        p_values = np.nan_to_num(_any_regressor(model.p_values(candidates)), nan=1.0)
        model = regression(common[p_values >= min(0.05, np.median(p_values))])

    p_values = np.full(n_taxa, np.nan)
    step = max(_BLOCK_VALUES // n_samples, 1)
    for start in range(0, len(tested), step):
        block = tested[start : start + step]
        p_values[block] = _any_regressor(model.p_values(logs[:, block].toarray(order="C")))
    effect, top_class = _leading_effects(model.effects(logs), pair.classes)
    q = q_values(p_values)
    return pd.DataFrame(
        {
            "effect": effect,
            "top_class": top_class,
            "q_value": q,
            "confirmed": q <= FALSE_DISCOVERY_RATE,
        }
    )


def _log_reads(pair: Pair) -> sparse.csc_array:
    """log2(reads + pseudocount), less the constant that keeps zeros zero."""
    counts = pair.table.counts
    reads = counts.data
    if pair.scale != "reads":
        # A sample's smallest value is its limit of detection, and stands in for one read.
        sizes = np.diff(counts.indptr)
        smallest = np.minimum.reduceat(reads, counts.indptr[:-1][sizes > 0])
        reads = reads / np.repeat(smallest, sizes[sizes > 0])
    logs = np.log2(1 + reads / _PSEUDOCOUNT)
    return sparse.csr_array((logs, counts.indices, counts.indptr), shape=counts.shape).tocsc()


def _regressors(pair: Pair) -> np.ndarray:
    if pair.task == "regression":
        y = pair.learned_y()
        return ((y - y.mean()) / (y.std() or 1.0))[:, None]
    n_classes = len(pair.classes)
    return (pair.y[:, None] == np.arange(int(n_classes == 2), n_classes)).astype(float)


def _any_regressor(p_values: np.ndarray) -> np.ndarray:
    """Bonferroni's p-value for any class differing from the rest."""
    return np.minimum(np.fmin.reduce(p_values) * len(p_values), 1)


def _leading_effects(effects: np.ndarray, classes: list[str]) -> tuple[np.ndarray, np.ndarray]:
    if not classes:
        return effects[0], np.full(effects.shape[1], "")
    if len(classes) == 2:
        effect, top = effects[0], (effects[0] > 0).astype(int)
    else:
        effect, top = np.fmax.reduce(effects), np.nan_to_num(effects, nan=-np.inf).argmax(axis=0)
    return effect, np.where(np.isnan(effect), "", np.array(classes, dtype=object)[top])
