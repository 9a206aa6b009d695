"""Splitting lines of text into cells with Arrow's CSV reader, without spending time on zeros."""

from typing import Any, NamedTuple, NoReturn

import numpy as np
import pyarrow as pa
from pyarrow import csv

from taxasift.errors import InputError

_BREAK = ord("\n")


class Rows(NamedTuple):
    """The cells that were not skipped and their columns; each row's number of them, and of all."""

    cells: Any
    columns: np.ndarray
    n_stored: np.ndarray
    lengths: np.ndarray


def split_rows(lines: str, separator: str, zero: str | None, file: object) -> Rows | None:
    """Cells that read `zero` may be skipped. None if the lines end inside quotes."""
    whole, unit = np.frombuffer(lines.encode(), np.uint8), f"{zero}{separator}".encode()
    places = np.arange(len(whole)) if zero is None else _beside_zeros(whole, unit)
    kept = whole.take(places)
    marks = np.flatnonzero((kept == ord(separator)) | (kept == _BREAK))
    n_skipped = (places.take(marks) - marks).astype(np.int32) // len(unit)
    signs = kept.take(marks)

    # Arrow takes neither rows of unequal length nor, in reasonable time, 300,000 columns. So it
    # is given one column, with each cell on a line of its own.
    kept[marks] = _BREAK
    cells = csv.read_csv(
        pa.BufferReader(kept),
        csv.ReadOptions(column_names=["cell"], use_threads=False, block_size=len(kept) + 1),
        csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(column_types={"cell": pa.string()}, check_utf8=False),
    )["cell"].combine_chunks()

    if '"' in lines:
        _, offsets, data = cells.buffers()
        starts = np.frombuffer(offsets, np.int32, len(cells) + 1)
        text = np.frombuffer(data, np.uint8, starts[-1]).copy()
        found = np.flatnonzero(text == _BREAK)
        quoted = np.searchsorted(starts, found, side="right") - 1 + np.arange(len(found))
        if len(cells) + len(quoted) > len(marks):
            return None
        if (n_skipped[quoted] != n_skipped[quoted + 1]).any():
            return split_rows(lines, separator, None, file)
        _refuse_hidden_rows(signs, n_skipped, quoted, lines, file)
        text[found] = signs[quoted]
        cells = pa.StringArray.from_buffers(len(cells), offsets, pa.py_buffer(text))
        signs, n_skipped = np.delete(signs, quoted), np.delete(n_skipped, quoted)

    numbers, last = (
        np.arange(len(cells), dtype=np.int32) + n_skipped,
        np.flatnonzero(signs == _BREAK),
    )
    n_stored, lengths = np.diff(last, prepend=-1), np.diff(numbers[last], prepend=-1)
    first = (numbers[last] + 1 - lengths).astype(np.int32)
    return Rows(cells, numbers - np.repeat(first, n_stored), n_stored, lengths)


def _beside_zeros(text: np.ndarray, unit: bytes) -> np.ndarray:
    """The places of all bytes but those of a `unit`, a zero and its separator, after a cell."""
    n_places = max(len(text) - len(unit), 0)
    is_before = text[:n_places] == unit[-1]
    for at, byte in enumerate(unit, 1):
        is_before &= text[at : at + n_places] == byte
    is_zero = np.zeros(len(text), dtype=bool)
    for at in range(1, len(unit) + 1):
        is_zero[at : at + n_places] |= is_before
    return np.flatnonzero(~is_zero)


def _refuse_hidden_rows(
    signs: np.ndarray, n_skipped: np.ndarray, quoted: np.ndarray, lines: str, file: object
) -> None:
    """A stray quote swallows the rows below it, which shows in their separators."""
    breaks = np.flatnonzero(signs == _BREAK)
    if not (is_inside := np.isin(breaks, quoted)).any() or (signs == ord(" ")).any():
        return
    n_cells = np.diff(breaks + n_skipped[breaks], prepend=-1)
    rows: np.ndarray = np.cumsum(~is_inside) - ~is_inside
    in_quotes = np.diff(np.searchsorted(quoted, breaks, side="right"), prepend=0)
    width = np.bincount(rows, n_cells - in_quotes).max()
    n_full, n_lines = np.bincount(rows, n_cells >= width), np.bincount(rows)
    if (is_hiding := n_full > np.maximum(n_lines / 2, 1)).any():
        refuse_quote(lines.split("\n")[np.searchsorted(rows, is_hiding.argmax())], file)


def refuse_quote(text: str, file: object) -> NoReturn:
    cell = text.rpartition('"')[2][:30]
    raise InputError(
        f"{file}: the quote that opens {cell!r} is closed only in a later row, or never, "
        "which would hide the rows between. Remove it."
    )
