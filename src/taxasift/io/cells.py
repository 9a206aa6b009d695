"""A sheet of text that takes no room for its zeros."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from taxasift.io.identifiers import composed
from taxasift.io.limits import check_limit


@dataclass(frozen=True)
class Cells:
    """Every cell stays text until its role is known, so an ID is never read as a number.

    Attributes
    ----------
    codes : csr_array
        Each cell's position in `texts`. The sheet's usual spelling of zero comes first.
    texts : pyarrow array of str
        Trimmed. A question about cells is asked once of each text, and answered by a mask.
    lines, lengths : ndarray
        Each row's number in the file, and how many cells it had before it was padded.
    separator : str
        Empty unless the sheet was delimited text.
    """

    codes: sparse.csr_array
    texts: pa.Array
    lines: np.ndarray
    lengths: np.ndarray
    separator: str = ""

    def rows(self, rows: Any) -> Self:
        codes = _row_range(self.codes, rows) if isinstance(rows, slice) else self.codes[rows]
        return replace(self, codes=codes, lines=self.lines[rows], lengths=self.lengths[rows])

    def columns(self, columns: Any) -> Self:
        return replace(self, codes=self.codes[:, columns])

    def with_first_rows(self, rows: np.ndarray) -> Self:
        codes = np.arange(rows.size, dtype=np.int32).reshape(rows.shape) + len(self.texts)
        return replace(
            self,
            codes=sparse.vstack([sparse.csr_array(codes), self.codes], format="csr"),
            texts=pa.concat_arrays([self.texts, pa.array(rows.ravel(), pa.large_string())]),
            lines=np.append(self.lines[0] + np.arange(-len(rows), 0), self.lines),
            lengths=np.append([rows.shape[1]] * len(rows), self.lengths),
        )

    def filled(self) -> np.ndarray:
        """The mask of the texts that are not empty."""
        return pc.binary_length(self.texts).to_numpy() > 0

    def count(self, mask: np.ndarray, axis: int) -> np.ndarray:
        """How many cells of each column (axis 0) or row (axis 1) have a text in the mask."""
        if mask[0]:
            return self.codes.shape[axis] - self.count(~mask, axis)
        hits = mask[self.codes.data]
        if axis == 0:
            return np.bincount(self.codes.indices[hits], minlength=self.codes.shape[1])
        return np.diff(np.searchsorted(np.flatnonzero(hits), self.codes.indptr))

    def text(self) -> np.ndarray:
        """All cells, as a dense array of str."""
        codes = self.codes.toarray()
        texts = self.texts.take(codes.ravel()).to_numpy(zero_copy_only=False)
        return texts.reshape(codes.shape)

    def column(self, position: int) -> pa.Array:
        return self.texts.take(self.codes[:, [position]].toarray().ravel())


def _row_range(codes: sparse.csr_array, rows: slice) -> sparse.csr_array:
    """A view, where SciPy would copy the whole sheet to cut off its header."""
    start, stop, _ = rows.indices(codes.shape[0])
    starts = codes.indptr[start : stop + 1]
    cells = slice(starts[0], starts[-1])
    parts = (codes.data[cells], codes.indices[cells], starts - starts[0])
    return sparse.csr_array(parts, (stop - start, codes.shape[1]))


def trimmed(texts: pa.Array) -> pa.Array:
    """Without spaces, zero-width marks and NULs at either end, and with accents composed."""
    texts = pc.utf8_trim(texts, " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff")
    is_foreign = pc.invert(pc.string_is_ascii(texts))
    foreign = [composed(text) for text in texts.filter(is_foreign).to_pylist()]
    return (
        pc.replace_with_mask(texts, is_foreign, pa.array(foreign, texts.type)) if foreign else texts
    )


def cells_from_columns(file: object, columns: Iterable[tuple[str, Any]]) -> Cells:
    """A sheet from the named, typed columns of a Parquet file or an R data frame."""
    names, rows, texts = [], [], []
    n_rows = n_stored = 0
    for name, column in columns:
        values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        n_rows = len(values)
        stored = np.arange(n_rows)
        if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
            stored = np.flatnonzero(values.to_numpy(zero_copy_only=False))
            values = values.take(stored)
        elif pa.types.is_nested(values.type):
            values = pa.array(["; ".join(map(str, parts or ())) for parts in values.to_pylist()])
        check_limit(file, n_stored := n_stored + len(stored), "cells other than zero")
        names.append(name)
        rows.append(stored.astype(np.int32) + 1)
        texts.append(values.cast(pa.large_string()))
    check_limit(file, n_rows, "rows")
    width = len(names)
    every = pa.concat_arrays([pa.array(["0", *names], pa.large_string()), *texts])
    encoded = every.fill_null("").dictionary_encode()
    row = np.concatenate([np.zeros(width, np.int32), *rows])
    column = np.concatenate([np.arange(width), np.repeat(np.arange(width), list(map(len, rows)))])
    codes = sparse.csr_array((encoded.indices.to_numpy()[1:], (row, column)), (n_rows + 1, width))
    lines = np.arange(1, n_rows + 2)
    return Cells(codes, trimmed(encoded.dictionary), lines, np.full(n_rows + 1, width))
