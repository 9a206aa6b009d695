"""A sheet of text that takes no room for its zeros."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from taxasift.io.identifiers import composed
from taxasift.io.limits import check_limit
from taxasift.io.names import is_empty, matching
from taxasift.io.numbers import NUMBER, plain_numbers


class Texts:
    """What the cells of a sheet say. Each question is asked once, and answered by a mask.

    Attributes
    ----------
    strings : pyarrow array of str
        Trimmed.
    plain : ndarray
        The value of each text that is only digits and a point, and NaN for the others.
    indents : ndarray
        How many spaces each text started with.
    """

    def __init__(self, strings: pa.Array) -> None:
        self.plain = plain_numbers(strings)
        self.indents = np.zeros(len(strings), np.int16)
        is_other = np.isnan(self.plain)
        given = strings.filter(is_other)
        if not (others := trimmed(given)).equals(given):
            strings = pc.replace_with_mask(strings, is_other, others)
            self.plain[is_other] = plain_numbers(others)
            lengths = map(pc.binary_length, (given, pc.ascii_ltrim(given, " ")))
            self.indents[is_other] = pc.subtract(*lengths)
        self.strings, self.is_other = strings, np.isnan(self.plain)
        self._others = strings.filter(self.is_other)

    def _of_others(self, mask: np.ndarray) -> np.ndarray:
        whole = np.zeros(len(self.strings), dtype=bool)
        whole[self.is_other] = mask
        return whole

    @cached_property
    def is_filled(self) -> np.ndarray:
        return pc.binary_length(self.strings).to_numpy() > 0

    @cached_property
    def is_gap(self) -> np.ndarray:
        """Empty, or a way of saying that there is no count."""
        return self._of_others(is_empty(self._others))

    @cached_property
    def is_number(self) -> np.ndarray:
        """Numbers in any spelling, and percentages."""
        return ~self.is_other | self._of_others(matching(self._others, rf"^(?:{NUMBER})\s?%?$"))

    @cached_property
    def is_word(self) -> np.ndarray:
        return ~self.is_number & ~self.is_gap


@dataclass(frozen=True)
class Cells:
    """Every cell stays text until its role is known, so an ID is never read as a number.

    Attributes
    ----------
    codes : csr_array
        Each cell's position in `texts`. The sheet's usual spelling of zero comes first.
    lines, lengths : ndarray
        Each row's number in the file, and how many cells it had before it was padded.
    separator : str
        Empty unless the sheet was delimited text.
    has_header : bool
        Whether the first row is known to hold the names of the columns.
    is_typed : bool
        Whether numbers came as numbers, so that a point in them is a decimal point.
    categorical : tuple of str
        The columns that are declared to hold categories.
    """

    codes: sparse.csr_array
    texts: Texts
    lines: np.ndarray
    lengths: np.ndarray
    separator: str = ""
    has_header: bool = False
    is_typed: bool = False
    categorical: tuple[str, ...] = ()

    def rows(self, rows: Any) -> Self:
        codes = _row_range(self.codes, rows) if isinstance(rows, slice) else self.codes[rows]
        return replace(self, codes=codes, lines=self.lines[rows], lengths=self.lengths[rows])

    def columns(self, columns: Any) -> Self:
        if not isinstance(columns, slice) and len(columns) and (np.diff(columns) == 1).all():
            columns = slice(columns[0], columns[-1] + 1)
        return replace(self, codes=self.codes[:, columns])

    def with_first(self, texts: list[str], axis: int) -> Self:
        """With a new first row (axis 0) or column (axis 1)."""
        strings = self.texts.strings
        added = np.expand_dims(np.arange(len(texts), dtype=np.int32) + len(strings), axis)
        stack = sparse.hstack if axis else sparse.vstack
        return replace(
            self,
            codes=stack([sparse.csr_array(added), self.codes], format="csr"),
            texts=Texts(pa.concat_arrays([strings, pa.array(texts, strings.type)])),
            lines=self.lines if axis else np.append(self.lines[0] - 1, self.lines),
            lengths=self.lengths + 1 if axis else np.append(len(texts), self.lengths),
        )

    def count(self, mask: np.ndarray, axis: int) -> np.ndarray:
        """How many cells of each column (axis 0) or row (axis 1) have a text in the mask."""
        if mask[0]:
            return self.codes.shape[axis] - self.count(~mask, axis)
        hits = np.flatnonzero(mask.take(self.codes.data))
        if axis == 0:
            return np.bincount(self.codes.indices[hits], minlength=self.codes.shape[1])
        return np.diff(np.searchsorted(hits, self.codes.indptr))

    def text(self) -> np.ndarray:
        """All cells, as a dense array of str."""
        codes = self.codes.toarray()
        texts = self.texts.strings.take(codes.ravel()).to_numpy(zero_copy_only=False)
        return texts.reshape(codes.shape)

    def frame(self, names: Any) -> pd.DataFrame:
        """The cells under the given names, as text or as categories of text."""
        frame = pd.DataFrame(self.text(), dtype=object)
        declared = [at for at, name in enumerate(names) if name in self.categorical]
        frame = frame.astype(dict.fromkeys(declared, "category")) if declared else frame
        return frame.set_axis(pd.Index(names, dtype=str), axis=1)

    def column_codes(self, position: int) -> np.ndarray:
        codes = np.zeros(len(self.lines), np.int32)
        places = np.flatnonzero(self.codes.indices == position)
        codes[np.searchsorted(self.codes.indptr, places, side="right") - 1] = self.codes.data[
            places
        ]
        return codes

    def column(self, position: int) -> pa.Array:
        return self.texts.strings.take(self.column_codes(position))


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
    names, rows, texts, categorical = [], [], [], []
    n_rows = n_stored = 0
    for name, column in columns:
        values = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        n_rows = len(values)
        stored = np.arange(n_rows)
        if pa.types.is_integer(values.type) or pa.types.is_floating(values.type):
            stored = np.flatnonzero(values.to_numpy(zero_copy_only=False))
            values = values.take(stored)
        elif pa.types.is_dictionary(values.type):
            categorical.append(name.strip())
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
    lines, lengths = np.arange(1, n_rows + 2), np.full(n_rows + 1, width)
    strings = Texts(encoded.dictionary)
    return Cells(codes, strings, lines, lengths, is_typed=True, categorical=tuple(categorical))
