"""Splitting CSV and TSV text into cells, a block at a time, without visiting its zeros."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from webencodings import Encoding, iter_decode

from taxasift.errors import InputError
from taxasift.io.cells import Cells, trimmed
from taxasift.io.limits import LIMITS, check_limit
from taxasift.spec.sources import SourceFile

BLOCK = 2**20
_ZERO = re.compile(r' ?("?)(0([.,]0*)?([eE]\+0+)?|NA)?\1')


def read_delimited(stream: IO[bytes], file: SourceFile) -> Cells:
    # A byte-order mark, as in Excel's "Unicode Text", outranks the setting.
    encoding = Encoding(file.encoding, codecs.lookup(file.encoding))
    pieces, _ = iter_decode(iter(partial(stream.read, BLOCK), b""), encoding, "backslashreplace")
    return _cells(_blocks(pieces, file), file)


def _cells(blocks: Iterator[str], file: SourceFile) -> Cells:
    # A DADA2 header alone can fill a block.
    first = "".join(islice(blocks, 4)) or "\n"
    lines = [line for line in first.split("\n", 200)[:200] if line.strip()]
    # Of the comments, only the last can be a header.
    n_comments = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    lines = [line[:100_000] for line in lines[max(n_comments - 1, 0) :]]
    separator = _separator(lines)
    zero = _usual_zero(lines, separator)

    texts = [pa.array([zero, ""], pa.large_string())]
    codes, columns, n_stored, lengths = [], [], [], []
    n_texts, n_rows, n_cells, n_bytes = 2, 0, 0, 0
    for block in chain([first], blocks):
        data = (block if block.endswith("\n") else block + "\n").encode()
        cells, column, stored, length = _split(data, separator, zero.encode(), file)
        encoded = cells.dictionary_encode()
        texts.append(encoded.dictionary)
        codes.append(encoded.indices.to_numpy() + n_texts)
        columns.append(column)
        n_stored.append(stored)
        lengths.append(length)
        n_texts += len(encoded.dictionary)
        check_limit(file, n_rows := n_rows + len(length), "rows")
        check_limit(file, n_cells := n_cells + len(column), "cells other than zero")
        check_limit(file, n_bytes := n_bytes + texts[-1].nbytes, "bytes in cells other than zero")

    length = np.concatenate(lengths)
    if not block.endswith("\n") and n_rows > 2 and 1 < length[-1] < length[-6:-1][1:].min():
        raise InputError(
            f"{file} ends in the middle of row {n_rows}, after {length[-1]} of {length[-2]} "
            "cells. It was probably cut short: copy or export it again."
        )
    starts = np.concatenate([[0], *n_stored]).cumsum().astype(np.int32)
    shape = (n_rows, int(length.max()))
    sheet = sparse.csr_array((np.concatenate(codes), np.concatenate(columns), starts), shape)
    del codes, columns
    unquoted = _unquoted(pa.concat_arrays(texts))
    return Cells(_padded(sheet, length, file), unquoted, np.arange(n_rows) + 1, length, separator)


def _blocks(pieces: Iterator[str], file: SourceFile) -> Iterator[str]:
    """The same text in pieces that end where a row ends."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    held, size = "", 0
    for piece in map(newlines.decode, pieces):
        if size == 0 and piece.count("\0", 0, 1000) > 3:
            raise InputError(
                f"{file} is not {file.encoding} text. Set its `encoding`, such as utf-16-le, or "
                "give it the extension of its real format."
            )
        check_limit(file, size := size + len(piece), "bytes of text")
        held += piece
        if "\n" in piece and (end := _last_row_end(held)):
            yield held[:end]
            held = held[end:]
        check_limit(file, len(held), "characters in one line")
    if held := held + newlines.decode("", final=True):
        yield held


def _last_row_end(text: str) -> int:
    """Where the last whole row ends. A quoted cell may hold up to 100 line breaks."""
    end = start = text.rfind("\n") + 1
    if '"' in text and text.count('"', 0, end) % 2:
        for _ in range(100):
            stop, start = start, text.rfind("\n", 0, start - 1) + 1
            if text.count('"', start, stop) % 2:
                return start
    return end


def _separator(lines: list[str]) -> str:
    """The mark that splits the lines most evenly. Lineages and decimals hold marks too."""
    bare = [re.sub(r'"[^"]*"', "q", line) for line in lines]

    def evenness(mark: str) -> int:
        counts = Counter(line.count(mark) for line in bare if mark in line)
        return max(counts.values(), default=0)

    usual = [mark for mark in "\t;," if 2 * sum(mark in line for line in bare) >= len(bare)]
    if "\t" in usual:
        return "\t"
    if usual:
        return max(usual, key=lambda mark: (evenness(mark), sum(mark in line for line in bare)))
    best = max("\t;,", key=evenness)
    return best if evenness(best) > 1 or 2 * evenness(" ") <= len(bare) else " "


def _usual_zero(lines: list[str], separator: str) -> str:
    cells = Counter(cell for line in lines[-20:] for cell in line.split(separator, 500)[1:500])
    return next((cell for cell, _ in cells.most_common(3) if _ZERO.fullmatch(cell)), "0")


def _split(
    data: bytes, separator: str, zero: bytes, file: SourceFile
) -> tuple[pa.Array, np.ndarray, np.ndarray, np.ndarray]:
    """The cells that are not `zero`, their columns, their number in each row, and row lengths."""
    if len(data) > LIMITS["columns"]:
        check_limit(file, data.count(separator.encode()) // data.count(b"\n"), "columns")
    chars = np.frombuffer(data, np.uint8)
    is_end = (chars == ord(separator)) | (chars == ord("\n"))
    for start, stop in _quoted_spans(data, separator, file):
        is_end[start:stop] = False
    is_start = np.concatenate([[True], is_end[:-1]])

    # The last cell of a row is always stored, and so marks where the row ends.
    n = max(len(chars) - len(zero), 0)
    is_zero = is_start[:n] & (chars[len(zero) :] == ord(separator))
    for offset, char in enumerate(zero):
        is_zero &= chars[offset : offset + n] == char
    is_start[:n] &= ~is_zero
    is_end[len(zero) :] &= ~is_zero
    starts, ends = np.flatnonzero(is_start), np.flatnonzero(is_end)

    # Only zeros lie between two stored cells, so the gap says how many there are.
    gaps = starts - np.concatenate([[0], ends[:-1] + 1])
    position = np.cumsum(gaps // (len(zero) + 1) + 1)
    last = np.flatnonzero(chars[ends] == ord("\n"))
    n_stored, lengths = np.diff(last, prepend=-1), np.diff(position[last], prepend=0)
    check_limit(file, int(lengths.max()), "columns")
    columns = position - np.repeat(position[last] - lengths, n_stored) - 1

    bounds = np.column_stack([starts, ends]).astype(np.int64).ravel()
    pieces = pa.LargeStringArray.from_buffers(
        len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data)
    )
    return pieces.take(np.arange(0, len(bounds), 2)), columns.astype(np.int32), n_stored, lengths


def _quoted_spans(data: bytes, separator: str, file: SourceFile) -> Iterator[tuple[int, int]]:
    """Quoted cells that hold a separator or line break. A quote inside a cell is just text."""
    if b'"' not in data:
        return
    end = separator + r"\n"
    opens_cell = rf'(?:(?<![^{end}]")|(?<=[{end}] "))'
    plain_run = rf'[^"{end}]*+"(?:[{end}]"[^"{end}]*+"(?=[{end}]))*+(?=[{end}])'
    pattern = rf'"{opens_cell}(?:{plain_run}|((?:[^"]++|"")*+)"(?= *[{end}]))'
    for match in re.finditer(pattern.encode(), data):
        if not (inside := match[1]):
            continue
        if b"\n" in inside:
            line_start = data.rfind(b"\n", 0, match.start()) + 1
            row_rest = data[match.end() : data.find(b"\n", match.end())]
            around = (data[line_start : match.start()] + row_rest).count(separator.encode())
            n_inside = inside.count(separator.encode())
            if around and n_inside == around * inside.count(b"\n") and separator != " ":
                raise InputError(
                    f"{file}: the quote that opens {inside[:30].decode(errors='replace')!r} is "
                    "closed only in a later row, which would hide the rows between. Remove it."
                )
        yield match.span(1)


def _unquoted(texts: pa.Array) -> pa.Array:
    texts = trimmed(texts)
    is_quoted = pc.and_(pc.starts_with(texts, '"'), pc.ends_with(texts, '"'))
    if not pc.any(is_quoted).as_py():
        return texts
    inner = pc.replace_substring(pc.utf8_slice_codeunits(texts, 1, -1), '""', '"')
    return pc.if_else(is_quoted, trimmed(inner), texts)


def _padded(sheet: sparse.csr_array, lengths: np.ndarray, file: SourceFile) -> sparse.csr_array:
    """Fill short rows with empty cells, which would otherwise pass for zeros."""
    missing = sheet.shape[1] - lengths
    if not missing.any():
        return sheet
    check_limit(file, sheet.nnz + int(missing.sum()), "cells other than zero")
    starts = np.concatenate([[0], missing.cumsum()])
    columns = np.arange(starts[-1]) - np.repeat(starts[:-1] - lengths, missing)
    parts = (np.ones(len(columns), np.int32), columns.astype(np.int32), starts.astype(np.int32))
    return sheet + sparse.csr_array(parts, sheet.shape)
