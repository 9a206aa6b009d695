"""Turning the cells that hold counts into numbers."""

import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from taxasift.errors import InputError, quote_some
from taxasift.io.cells import Cells
from taxasift.io.community import Remarks
from taxasift.io.names import is_empty, matching
from taxasift.io.numbers import NUMBER, find_decimal, is_number, to_numbers
from taxasift.spec.sources import SourceFile


def is_count(texts: pa.Array) -> np.ndarray:
    """Which texts are numbers or percentages."""
    is_plain = is_number(texts)
    return is_plain | matching(texts, rf"^(?:{NUMBER})\s?%$", among=~is_plain)


def to_counts(
    cells: Cells, rows: pd.Index, columns: pd.Index, file: SourceFile, remarks: Remarks
) -> sparse.csr_array:
    """Empty cells become zero. Any other text is refused with its place."""
    empty = is_empty(cells.texts)
    is_used = np.zeros(len(cells.texts), dtype=bool)
    is_used[cells.codes.data] = True
    used = np.flatnonzero(is_used & ~empty)
    texts = _without_percent_signs(cells.texts.take(used))
    decimal = file.decimal or find_decimal(texts, file, doubtful=_doubtful_marks(texts, cells))
    value_of = np.zeros(len(cells.texts))
    value_of[used] = to_numbers(texts, decimal)

    codes = cells.codes
    counts = sparse.csr_array((value_of[codes.data], codes.indices, codes.indptr), codes.shape)
    if (is_text := np.isnan(counts.data)).any():
        at = int(is_text.argmax())
        row = np.searchsorted(codes.indptr, at, side="right") - 1
        raise InputError(
            f"{file}: {quote_some([cells.texts[codes.data[at]].as_py()])} in row "
            f"{cells.lines[row]} ({quote_some([rows[row]])}), column "
            f"{quote_some([columns[codes.indices[at]]])}, is not a count. Correct the cell, or "
            "list a variable that is no taxon under `metadata_columns`."
        )
    if n_empty := cells.count(empty, axis=0).sum():
        remarks.notes.append(f"{n_empty:,} empty count cells were read as zero.")
    return counts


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
    whole = texts.filter(pc.ascii_is_decimal(texts))
    among_reads = matching(whole, "[1-9]").any() and not matching(whole, r"\d{4}").any()
    marks = "" if cells.separator == "," and among_reads else ","
    return marks + "." if among_reads else marks
