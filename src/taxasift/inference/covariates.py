"""Covariates as numbers."""

import numpy as np
import pandas as pd

from taxasift.data.design import Design


def covariate_columns(design: Design) -> np.ndarray:
    """One column per number and per level of text, of shape (n_samples, n_columns).

    A missing number becomes zero and gets an indicator, so no sample is lost and no sample's
    value is borrowed for another. The columns may be collinear.
    """
    columns = [np.empty((len(design.samples), 0))]
    for _, values in design.covariates.items():
        if pd.api.types.is_numeric_dtype(values):
            numbers = values.to_numpy(float)
            missing = ~np.isfinite(numbers)
            columns.append(np.where(missing, 0, numbers))
            if missing.any():
                columns.append(missing)
        else:
            columns.append(pd.get_dummies(values).to_numpy())
    return np.column_stack(columns)
