"""BIOM 1 (JSON) and BIOM 2 (HDF5) tables."""

import json
from typing import IO, Any

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import in_memory
from taxasift.io.identifiers import as_ids
from taxasift.io.limits import check_limit
from taxasift.spec.sources import SourceFile


def read_biom(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> RawTable:
    import biom
    import h5py

    # Repeated IDs are refused later, by name.
    with biom.err.errstate(obsdup="ignore", sampdup="ignore"):
        if stream.read(4) == b"\x89HDF":
            with h5py.File(in_memory(stream, file)) as stored:
                check_limit(file, stored["observation/ids"].size, "rows")
                check_limit(file, stored["sample/ids"].size, "columns")
                check_limit(file, stored["sample/matrix/data"].size, "cells other than zero")
                table = biom.Table.from_hdf5(stored)
        else:
            table = biom.Table.from_json(json.load(in_memory(stream, file, "bytes of JSON")))
    return from_biom(table)


def from_biom(table: Any) -> RawTable:
    counts = sparse.csr_array(table.matrix_data.T, dtype=np.float64, copy=True)
    samples, taxa = _described(table, "sample"), _described(table, "observation")
    return RawTable(counts, samples, taxa, samples_in_rows=True)


def _described(table: Any, axis: str) -> pd.DataFrame:
    ids = as_ids(table.ids(axis))
    if (entries := table.metadata(axis=axis)) is None:
        return pd.DataFrame(index=ids)
    records = [{key: _as_text(value) for key, value in (entry or {}).items()} for entry in entries]
    return pd.DataFrame(records, index=ids, dtype=object).fillna("")


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ";".join(map(_as_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    return "" if value is None else str(value).strip()
