"""AnnData files, after the on-disk format that the anndata package documents."""

from typing import IO, Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import choose_assay, in_memory
from taxasift.io.formats.frames import annotated_table
from taxasift.io.limits import check_limit
from taxasift.spec.sources import SourceFile


def read_h5ad(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> RawTable:
    with h5py.File(in_memory(stream, file)) as stored:
        if not all(isinstance(stored.get(side), h5py.Group) for side in ("obs", "var")):
            raise InputError(f"{file} is not as anndata 0.7 or later writes it. Save it again.")
        matrices = {"X": stored.get("X"), **stored.get("layers", {})}
        # anndata writes an empty entry for a missing matrix.
        names = [name for name, found in matrices.items() if _has_values(found)]
        matrix = _matrix(matrices[choose_assay(file, names, remarks)], file)
        return annotated_table(matrix, _frame(stored["obs"], file), _frame(stored["var"], file))


def _has_values(stored: Any) -> bool:
    return isinstance(stored, h5py.Group) or bool(getattr(stored, "shape", None))


def _matrix(stored: Any, file: SourceFile) -> Any:
    is_dense = isinstance(stored, h5py.Dataset)
    shape = tuple(stored.shape if is_dense else stored.attrs["shape"])
    check_limit(file, shape[0], "rows")
    check_limit(file, shape[1], "columns")
    if is_dense:
        check_limit(file, stored.size * stored.dtype.itemsize, "bytes when unpacked")
        return stored
    check_limit(file, stored["data"].size, "cells other than zero")
    layout = sparse.csr_array if stored.attrs["encoding-type"] == "csr_matrix" else sparse.csc_array
    matrix = layout(tuple(stored[part][()] for part in ("data", "indices", "indptr")), shape)
    matrix.check_format()
    return matrix


def _frame(stored: Any, file: SourceFile) -> pd.DataFrame:
    ids = _column(stored[stored.attrs["_index"]], file)
    columns = {name: _column(stored[name], file) for name in stored.attrs["column-order"]}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(ids))).set_axis(ids)


def _column(stored: Any, file: SourceFile) -> Any:
    if isinstance(stored, h5py.Group) and "codes" in stored:
        return pd.Categorical.from_codes(
            *(_column(stored[k], file) for k in ("codes", "categories"))
        )
    if isinstance(stored, h5py.Group):
        values = _column(stored["values"], file).astype(object)
        return np.where(_column(stored["mask"], file), None, values)
    check_limit(file, stored.size, "rows")
    values = stored.asstr()[()] if h5py.check_string_dtype(stored.dtype) else stored[()]
    # anndata 0.7 keeps the names of categories elsewhere.
    if categories := stored.attrs.get("categories"):
        return pd.Categorical.from_codes(values, _column(stored.file[categories], file))
    return values
