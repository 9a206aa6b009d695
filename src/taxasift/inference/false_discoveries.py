"""Correction for many tests."""

import numpy as np
from statsmodels.stats.multitest import fdrcorrection


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini-Hochberg q-values. A missing p-value stays missing and counts as no test."""
    corrected = np.full(len(p_values), np.nan)
    tested = ~np.isnan(p_values)
    corrected[tested] = fdrcorrection(p_values[tested])[1]
    return corrected
