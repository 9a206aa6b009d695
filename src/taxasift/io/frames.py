"""Data frames and AnnData objects, as the sheets and tables that their files would give."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.cells import Cells, trimmed
from taxasift.io.community import RawTable
from taxasift.io.header import Sheet
from taxasift.io.identifiers import as_ids
from taxasift.io.names import ANY_ID, is_named
from taxasift.spec.sources import SourceFile


def as_frame(file: SourceFile, *, one_row: bool = False) -> pd.DataFrame:
    """The file's data frame. A Series is one sample of counts, or else one column."""
    given = file.data
    if isinstance(given, pd.Series):
        given = given.to_frame().T if one_row else given.to_frame()
    if not isinstance(given, pd.DataFrame):
        raise InputError(
            f"{file} has no IDs to match by name. Give a pandas data frame, with samples in its "
            "rows and a name for each column."
        )
    if given.empty:
        raise InputError(f"{file} has no rows of data, or no columns.")
    return given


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
    return not any(column.is_unique and not _holds_numbers(column) for column in words)


def count_sheet(frame: pd.DataFrame, *, with_index: bool) -> Sheet:
    """A frame of counts, whose zeros are never visited or stored."""
    index = _index_columns(frame) if with_index else []
    is_number = _are_numbers(frame)
    words = [texts for _, texts in index]
    words += [_texts(frame.iloc[:, at]) for at in np.flatnonzero(~is_number)]
    rows, columns, numbers = map(np.concatenate, zip(*_entries(frame, is_number), strict=True))
    encoded = pa.array(numbers, from_pandas=True).dictionary_encode(null_encoding="encode")
    spelled = encoded.dictionary.cast(pa.large_string()).fill_null("")

    n_rows = len(frame)
    word_columns = np.append(np.arange(len(index)), np.flatnonzero(~is_number) + len(index))
    every = pa.array(["0", *(text for texts in words for text in texts)], pa.large_string())
    codes = np.append(np.arange(1, len(every)), encoded.indices.to_numpy() + len(every))
    rows = np.append(np.tile(np.arange(n_rows), len(words)), rows)
    columns = np.append(np.repeat(word_columns, n_rows), columns + len(index))
    names = np.array([name for name, _ in index] + _labels(frame.columns), dtype=object)
    sheet = sparse.csr_array((codes.astype(np.int32), (rows, columns)), (n_rows, len(names)))
    texts = pa.concat_arrays([trimmed(every), spelled])
    return Sheet(names, Cells(sheet, texts, np.arange(n_rows) + 1, np.full(n_rows, len(names))))


def text_frame(frame: pd.DataFrame, *, with_index: bool) -> pd.DataFrame:
    """Metadata or taxonomy, spelled as `to_csv` spells it. Categories stay categories."""
    names = _labels(frame.columns)
    columns = _index_columns(frame) if with_index else []
    for name, is_id, (_, values) in zip(names, is_named(names, ANY_ID), frame.items(), strict=True):
        columns.append((name, _labels(pd.Index(values)) if is_id else _texts(values)))
    text = pd.DataFrame({at: texts for at, (_, texts) in enumerate(columns)}, dtype=object)
    first = len(columns) - len(names)
    is_category = [isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes]
    text = text.astype(dict.fromkeys(np.flatnonzero(is_category) + first, "category"))
    return text.set_axis([name for name, _ in columns], axis=1)


def read_anndata(data: Any, file: SourceFile) -> RawTable:
    if (matrix := data.X) is None:
        raise InputError(f"{file} has nothing in `X`. Put the counts there.")
    # A matrix that is still on disk is loaded by slicing it.
    counts = sparse.csr_array(matrix[:], dtype=np.float64, copy=True)
    counts.sum_duplicates()
    counts.data[np.isnan(counts.data)] = 0
    samples, taxa = (
        text_frame(side, with_index=False).set_axis(as_ids(side.index))
        if len(side.columns)
        else pd.DataFrame(index=as_ids(side.index))
        for side in (data.obs, data.var)
    )
    return RawTable(counts, samples, taxa)


def _are_numbers(frame: pd.DataFrame) -> np.ndarray:
    is_number = {dtype: types.is_numeric_dtype(dtype) for dtype in set(frame.dtypes)}
    return np.array([is_number[dtype] for dtype in frame.dtypes])


def _holds_numbers(column: pd.Series) -> bool:
    return types.infer_dtype(column) in ("integer", "floating", "mixed-integer-float")


def _entries(frame: pd.DataFrame, is_number: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
    """The rows, columns and values of the numbers other than zero, a few columns at a time."""
    yield np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0)
    is_sparse = np.array([isinstance(dtype, pd.SparseDtype) for dtype in frame.dtypes])
    if is_sparse.any():
        for at, (_, column) in enumerate(frame.items()):
            if is_sparse[at] and is_number[at]:
                values = column.array
                # pandas leaves out zeros, or NaN that stands for them.
                if not pd.isna(values.fill_value) and values.fill_value:
                    is_sparse[at] = False
                    continue
                stored = np.flatnonzero(values.sp_values)
                rows = values.sp_index.indices[stored]
                yield rows, np.full(len(rows), at), values.sp_values[stored].astype(float)
    dense = np.flatnonzero(is_number & ~is_sparse)
    step = max(1, 2**22 // len(frame))
    for columns in (dense[start : start + step] for start in range(0, len(dense), step)):
        block = frame.iloc[:, columns].to_numpy(dtype=float, na_value=np.nan)
        rows, places = np.nonzero(block)
        yield rows, columns[places], block[rows, places]


def _index_columns(frame: pd.DataFrame) -> list[tuple[str, list[str]]]:
    return [
        ("" if name is None else str(name).strip(), _labels(frame.index.get_level_values(level)))
        for level, name in enumerate(frame.index.names)
    ]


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
        for value, text, is_gap in zip(column, column.astype(str), column.isna(), strict=True)
    ]
    return trimmed(pa.array(spelled, pa.large_string())).to_pylist()
