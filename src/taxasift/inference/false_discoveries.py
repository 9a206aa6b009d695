"""Correction for many tests."""

import numpy as np
from scipy.stats import rankdata
from statsmodels.stats.multitest import fdrcorrection


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg q-values. A missing p-value stays missing and counts as no test."""
    corrected = np.full(len(p_values), np.nan)
    tested = ~np.isnan(p_values)
    corrected[tested] = fdrcorrection(p_values[tested])[1]
    return corrected


def cautious_q_values(p_values: np.ndarray) -> np.ndarray:
    """`q_values`, but stricter with the second and third finding, and hardly with later ones.

    One certain finding otherwise lets a false one in beside it in a fifth of all studies.
    """
    ranks = rankdata(p_values, "ordinal", nan_policy="omit")
    return q_values(np.minimum(p_values * ranks / np.maximum(ranks - 2 / ranks, 1), 1))
