"""Turning the cells that hold counts into numbers."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from taxasift.errors import InputError, quote_some
from taxasift.io.names import matching
from taxasift.io.numbers import evident_decimals, find_decimal, is_number, to_numbers
from taxasift.io.sheets.cells import Cells
from taxasift.spec.sources import SourceFile


def to_counts(
    cells: Cells, rows: Sequence[str], columns: Sequence[str], file: SourceFile
) -> sparse.csr_array:
    """Empty cells become NaN. Any other text is refused with its place."""
    texts, codes = cells.texts, cells.codes
    is_used = np.zeros(len(texts.strings), dtype=bool)
    is_used[codes.data] = True
    is_used &= ~texts.is_gap
    value_of = texts.plain.copy()
    # Plain numbers are already read, so the first few suffice to show what their point means.
    first = np.flatnonzero(is_used & (value_of > np.floor(value_of)))[:1000]
    if (
        len(first) == 1000
        and file.decimal != ","
        and "." in evident_decimals(texts.strings.take(first))
    ):
        is_used[first[-1] + 1 :] &= texts.is_other[first[-1] + 1 :]
    if len(used := np.flatnonzero(is_used)) and (file.decimal == "," or _has_marks(cells, used)):
        spelled = _without_percent_signs(texts.strings.take(used))
        doubtful = _doubtful_marks(spelled, cells)
        decimal = file.decimal or find_decimal(spelled, file, doubtful=doubtful)
        value_of[used] = to_numbers(spelled, decimal)

    if (is_text := is_used & np.isnan(value_of)).any():
        at = int(is_text[codes.data].argmax())
        row = int(np.searchsorted(codes.indptr, at, side="right")) - 1
        raise InputError(
            f"{file}: {quote_some([texts.strings[codes.data[at]].as_py()])} in row "
            f"{cells.lines[row]} ({quote_some([rows[row]])}), column "
            f"{quote_some([columns[codes.indices[at]]])}, is not a count. Correct the cell, or "
            "list a variable that is no taxon under `metadata_columns`."
        )
    return sparse.csr_array((value_of.take(codes.data), codes.indices, codes.indptr), codes.shape)


def _has_marks(cells: Cells, used: np.ndarray) -> bool:
    return not pc.all(pc.ascii_is_decimal(cells.texts.strings.take(used))).as_py()


def _without_percent_signs(texts: pa.Array) -> pa.Array:
    """Spreadsheets show shares as 12%, and East Asian keyboards type wide digits."""
    if is_number(texts).all():
        return texts
    plain = [unicodedata.normalize("NFKC", text) for text in texts.to_pylist()]
    if all(text.endswith("%") or not text.strip("0.,") for text in plain):
        plain = [text.removesuffix("%").rstrip() for text in plain]
    return pa.array(plain, pa.large_string())


def _doubtful_marks(texts: pa.Array, cells: Cells) -> str:
    """1.234 among whole numbers under 1000 may be reads; so is 1,234 in a comma-separated file."""
    if cells.is_typed:
        return ","
    whole = texts.filter(pc.ascii_is_decimal(texts))
    among_reads = matching(whole, "[1-9]").any() and not matching(whole, r"\d{4}").any()
    marks = "" if cells.separator == "," and among_reads else ","
    return marks + "." if among_reads else marks
