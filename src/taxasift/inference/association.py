"""Which taxa are associated with the target, at a controlled false discovery rate."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.inference.clustered_regression import ClusteredRegression
from taxasift.inference.covariates import covariate_columns
from taxasift.inference.false_discoveries import q_values
from taxasift.validation.units import independent_units, unit_sums

FALSE_DISCOVERY_RATE = 0.1

_PSEUDOCOUNT = 0.5
_FEWEST_SAMPLES, _ENOUGH_SAMPLES = 4, 20
_LEAST_PREVALENCE = 0.1
_FEWEST_REFERENCE_TAXA, _MOST_REFERENCE_TAXA = 10, 200
_REFERENCE_ROUNDS = 4
_SAMPLES_FOR_CURVE = 40
_BLOCK_VALUES = 1_000_000


def associate(pair: Pair) -> pd.DataFrame:
    """Regress each taxon's log abundance, less the common shift, on target, covariates and depth.

    Returns
    -------
    DataFrame with one row per taxon of `pair.table`
        `effect` is a log2 fold change: per standard deviation of a numeric target, of the
        positive class over the other, or of `top_class` over the rest. `top_class` is the class
        in which the taxon is most enriched. `q_value` is NaN for taxa too rare to test.
    """
    reads, depths = _reads(pair.table)
    logs, sensitivity = _log_reads(reads)
    units = independent_units(pair.design)
    # A rare taxon's log count follows depth on a curve, since it cannot fall below zero.
    n_terms = 4 if len(depths) >= _SAMPLES_FOR_CURVE else 2
    curve = np.vander(np.log(depths / np.median(depths)).round(6), n_terms)
    nuisance = np.column_stack([covariate_columns(pair.design), curve])
    model = ClusteredRegression(pair.task.contrasts(pair.y), nuisance, units)

    def shift_of(reference: np.ndarray) -> np.ndarray:
        return logs[:, reference].sum(axis=1)[:, None] / sensitivity[reference].sum()

    def test(taxa: np.ndarray, shift: np.ndarray) -> np.ndarray:
        """Bonferroni's p-value for any class differing from the rest."""
        p_values = model.p_values(logs[:, taxa].toarray() - shift * sensitivity[taxa])
        return np.minimum(np.fmin.reduce(p_values) * len(p_values), 1)

    # The reference sheds the taxa that change, until it shows only the shift that all share.
    tested = _testable(logs, units, len(pair.classes))
    n_common = np.clip(len(tested), _FEWEST_REFERENCE_TAXA, _MOST_REFERENCE_TAXA)
    common = np.argsort(-np.diff(logs.indptr), kind="stable")[:n_common]
    shift = shift_of(common)
    for _ in range(_REFERENCE_ROUNDS):
        p_values = np.nan_to_num(test(common, shift), nan=1.0)
        shift = shift_of(common[p_values >= min(0.05, np.median(p_values))])

    p_values = np.full(logs.shape[1], np.nan)
    step = max(_BLOCK_VALUES // len(units), 1)
    for start in range(0, len(tested), step):
        block = tested[start : start + step]
        p_values[block] = test(block, shift)
    effects = model.effects(logs) - model.effects(shift) * sensitivity
    effect, top_class = _leading_effects(effects, pair.classes)
    q = q_values(p_values)
    return pd.DataFrame(
        {
            "effect": effect,
            "top_class": top_class,
            "q_value": q,
            "confirmed": q <= FALSE_DISCOVERY_RATE,
        }
    )


def _reads(table: CountTable) -> tuple[sparse.csc_array, np.ndarray]:
    """Reads and depths. Off that scale, a sample's smallest value stands in for one read."""
    counts = table.counts
    one_read = np.ones(counts.shape[0])
    if table.scale != "reads":
        filled = np.diff(counts.indptr) > 0
        one_read[filled] = np.minimum.reduceat(counts.data, counts.indptr[:-1][filled])
    return (sparse.diags_array(1 / one_read) @ counts).tocsc(), table.totals / one_read


def _log_reads(reads: sparse.csc_array) -> tuple[sparse.csc_array, np.ndarray]:
    """log2(reads + pseudocount), with zeros kept zero, and how far each taxon's follows a shift.

    An abundant taxon follows in full, and one that is mostly zero hardly at all. Losing a small
    share of all reads takes one from a taxon with a chance in proportion to its count.
    """
    logs, losses = reads.copy(), reads.copy()
    logs.data = np.log2(1 + reads.data / _PSEUDOCOUNT)
    losses.data *= -np.log1p(-1 / (reads.data + _PSEUDOCOUNT))
    return logs, losses.mean(axis=0)


def _testable(logs: sparse.csc_array, units: np.ndarray, n_classes: int) -> np.ndarray:
    """The taxa that are common enough to be confirmed. The rest would only dilute the tests."""
    # A taxon that is confined to one of many classes is rare overall.
    wanted = _LEAST_PREVALENCE * len(units) / max(n_classes / 2, 1)
    in_samples = np.diff(logs.indptr) >= np.clip(wanted, _FEWEST_SAMPLES, _ENOUGH_SAMPLES)
    by_unit = (unit_sums(units) @ logs).tocsc()
    in_units = np.diff(by_unit.indptr) >= min(_FEWEST_SAMPLES, by_unit.shape[0] / 2)
    return np.flatnonzero(in_samples & in_units)


def _leading_effects(effects: np.ndarray, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    if not classes:
        return effects[0], np.full(effects.shape[1], "")
    if len(classes) == 2:
        effect, top = effects[0], (effects[0] > 0).astype(int)
    else:
        effect, top = np.fmax.reduce(effects), np.nan_to_num(effects, nan=-np.inf).argmax(axis=0)
    return effect, np.where(np.isnan(effect), "", np.array(classes, dtype=object)[top])
