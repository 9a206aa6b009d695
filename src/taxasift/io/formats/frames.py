"""Tables in memory, as the cells and tables that their files would give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import choose_assay
from taxasift.io.formats.biom_tables import from_biom
from taxasift.io.identifiers import as_ids
from taxasift.io.names import ANY_ID, is_named
from taxasift.io.sheets.cells import Cells, Texts, trimmed
from taxasift.spec.sources import SourceFile


def from_memory(file: SourceFile, role: str, remarks: Remarks) -> Cells | RawTable:
    given = file.data
    if isinstance(given, pd.Series):
        given = given.to_frame().T if role == "counts" else given.to_frame()
    if isinstance(given, pd.DataFrame):
        if given.empty:
            raise InputError(f"{file} has no rows of data, or no columns.")
        needs_numbers = role == "taxonomy" or (role == "counts" and lacks_ids(given))
        with_index = needs_numbers or not is_numbered(given)
        return _cells(given, _are_numbers(given) & (role == "counts"), with_index=with_index)
    if hasattr(given, "matrix_data"):
        return from_biom(given)
    if hasattr(given, "obs"):
        matrices = {"X": given.X, **getattr(given, "layers", {})}
        names = [name for name, matrix in matrices.items() if name and matrix is not None]
        return annotated_table(matrices[choose_assay(file, names, remarks)], given.obs, given.var)
    raise InputError(
        f"{file} has no IDs to match by name. Give a pandas data frame, with samples in its "
        "rows and a name for each column."
    )


def annotated_table(matrix: Any, samples: pd.DataFrame, taxa: pd.DataFrame) -> RawTable:
    # Slicing loads a matrix that is still on disk.
    counts = sparse.csr_array(matrix[:], dtype=np.float64, copy=True)
    counts.sum_duplicates()
    return RawTable(counts, _as_text(samples), _as_text(taxa), samples_in_rows=True)


def is_numbered(frame: pd.DataFrame) -> bool:
    """Whether the index is only the default one, 0, 1, 2 and so on."""
    index = frame.index
    is_plain = index.name is None and types.is_integer_dtype(index.dtype)
    return is_plain and index.equals(pd.RangeIndex(len(frame)))


def lacks_ids(frame: pd.DataFrame) -> bool:
    """Whether nothing but the default index tells the rows of some counts apart."""
    if not is_numbered(frame) or is_named(_labels(frame.columns), ANY_ID).any():
        return False
    words = (frame.iloc[:, at] for at in np.flatnonzero(~_are_numbers(frame)))
    numbers = ("integer", "floating", "mixed-integer-float")
    return not any(types.infer_dtype(word) not in numbers and word.is_unique for word in words)


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    ids = as_ids(frame.index)
    if frame.empty:
        return pd.DataFrame(index=ids)
    cells = _cells(frame, np.zeros(frame.shape[1], dtype=bool), with_index=False)
    return cells.rows(slice(1, None)).frame(_labels(frame.columns)).set_axis(ids)


def _cells(frame: pd.DataFrame, is_count: np.ndarray, *, with_index: bool) -> Cells:
    """The zeros in columns of counts are never stored. Others are spelled as `to_csv` does."""
    levels = range(frame.index.nlevels if with_index else 0)
    names = [str(frame.index.names[level] or "") for level in levels] + _labels(frame.columns)
    words = [_labels(frame.index.get_level_values(level)) for level in levels]
    word_columns = np.append(np.arange(len(levels)), np.flatnonzero(~is_count) + len(levels))
    is_id = is_named([names[at] for at in word_columns[len(levels) :]], ANY_ID)
    for at, holds_ids in zip(np.flatnonzero(~is_count), is_id, strict=True):
        words.append(
            _labels(pd.Index(frame.iloc[:, at])) if holds_ids else _texts(frame.iloc[:, at])
        )
    every = pa.array(["0", *names, *(text for texts in words for text in texts)], pa.large_string())

    rows, columns, numbers = map(np.concatenate, zip(*_entries(frame, is_count), strict=True))
    encoded = pa.array(numbers, from_pandas=True).dictionary_encode(null_encoding="encode")
    texts = pa.concat_arrays([every, encoded.dictionary.cast(pa.large_string()).fill_null("")])
    n_rows, width = len(frame), len(names)
    codes = np.append(np.arange(1, len(every)), encoded.indices.to_numpy() + len(every))
    rows = np.concatenate([np.full(width, -1), np.tile(np.arange(n_rows), len(words)), rows]) + 1
    columns = np.concatenate([range(width), np.repeat(word_columns, n_rows), columns + len(levels)])
    sheet = sparse.csr_array((codes.astype(np.int32), (rows, columns)), (n_rows + 1, width))
    kinds = zip(names[len(levels) :], frame.dtypes, strict=True)
    categorical = tuple(name for name, kind in kinds if isinstance(kind, pd.CategoricalDtype))
    lines, lengths = np.arange(n_rows + 1), np.full(n_rows + 1, width)
    return Cells(
        sheet, Texts(texts), lines, lengths, has_header=True, is_typed=True, categorical=categorical
    )


def _are_numbers(frame: pd.DataFrame) -> np.ndarray:
    is_number = {dtype: types.is_numeric_dtype(dtype) for dtype in set(frame.dtypes)}
    return np.array([is_number[dtype] for dtype in frame.dtypes])


def _entries(frame: pd.DataFrame, is_count: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """The rows, columns and values of the counts other than zero, a few columns at a time."""
    yield np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    # What a sparse column leaves out is zero, or NaN that stands for it.
    is_sparse = is_count & [
        isinstance(kind, pd.SparseDtype) and (pd.isna(kind.fill_value) or not kind.fill_value)
        for kind in frame.dtypes
    ]
    for at, (_, column) in enumerate(frame.items() if is_sparse.any() else ()):
        if is_sparse[at]:
            stored = np.flatnonzero(column.array.sp_values)
            values = column.array.sp_values[stored].astype(float)
            yield column.array.sp_index.indices[stored], np.full(len(stored), at), values
    dense = np.flatnonzero(is_count & ~is_sparse)
    step = max(1, 2**22 // len(frame))
    for columns in (dense[start : start + step] for start in range(0, len(dense), step)):
        block = frame.iloc[:, columns].to_numpy(dtype=float, na_value=np.nan)
        rows, places = np.nonzero(block)
        yield rows, columns[places], block[rows, places]


def _labels(index: pd.Index) -> list[str]:
    """IDs as text. A gap among whole numbers makes pandas hold 7 as 7.0."""
    if isinstance(index, pd.MultiIndex):
        return [";".join(map(str, parts)) for parts in index]
    texts = _texts(pd.Series(index))
    is_float = types.is_float_dtype(index.dtype)
    return [text.removesuffix(".0") for text in texts] if is_float else texts


def _texts(column: pd.Series) -> list[str]:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    spelled = [
        "" if is_gap else "; ".join(map(str, value)) if types.is_list_like(value) else text
        for value, text, is_gap in zip(
            column.tolist(), column.astype(str).tolist(), column.isna().tolist(), strict=True
        )
    ]
    return trimmed(pa.array(spelled, pa.large_string())).to_pylist()
