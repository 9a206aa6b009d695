"""A table whose rows keep their groups and totals when a meta-estimator takes some of them.

Routing has gaps: no scorer and no search hands metadata to `predict`, and stacking hands none
to its splitter. The table itself reaches all of those.
"""

from typing import Any

import numpy as np
from scipy import sparse

from taxasift.matrices.entries import Matrix


class _Labelled:
    # A table computed from this one has none, since its scale may differ.
    labels: dict[str, np.ndarray] | None = None

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)  # type: ignore[misc]
        rows = key[0] if isinstance(key, tuple) else key
        if (
            self.labels
            and isinstance(part, _Labelled)
            and getattr(part, "ndim", 0) == 2
            and rows is not None
        ):
            part.labels = {name: values[rows].ravel() for name, values in self.labels.items()}
        return part


class _LabelledSparse(_Labelled, sparse.csr_array):
    pass


class _LabelledArray(_Labelled, np.ndarray):
    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if array.ndim == 0 else np.asarray(array)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return labelled, (np.asarray(self), self.labels)


def labelled(X: Matrix, labels: dict[str, np.ndarray] | None) -> Matrix:
    table = _LabelledSparse(X) if sparse.issparse(X) else np.asarray(X).view(_LabelledArray)
    table.labels = labels
    return table


def label_of(X: Matrix, name: str, given: Any = None) -> Any:
    """The `given` values, or else those that the rows of `X` bring, if any."""
    return X.labels.get(name) if given is None and isinstance(X, _Labelled) and X.labels else given
