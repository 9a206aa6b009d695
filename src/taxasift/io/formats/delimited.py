"""CSV and TSV text as cells, a block of lines at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.community import Remarks
from taxasift.io.files import as_text
from taxasift.io.limits import LIMITS, check_limit
from taxasift.io.sheets.cells import Cells, Texts
from taxasift.spec.sources import SourceFile

BLOCK = 2**19
_ZERO = re.compile(r' ?("?)(0([.,]0*)?([eE]\+0+)?|NA)?\1')
_ROWS = pa.list_(pa.string())

# Of some rows: the cells other than zero, their places among all cells, and where each row starts.
Piece: TypeAlias = tuple[Any, np.ndarray, np.ndarray]


def read_delimited(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> Cells:
    endings = [True]
    blocks = _blocks(as_text(stream, file, remarks), endings, file)
    # A DADA2 header alone can fill a block.
    first = list(islice(blocks, 8)) or ["\n"]
    lines = _first_lines("".join(first))
    separator = file.separator or _separator(lines)
    zero = _usual_zero(lines, separator)

    texts = [pa.array([zero, ""], pa.string())]
    codes, columns, n_stored, lengths = [], [], [], []
    n_texts, n_rows, n_cells, n_bytes, recur = 2, 0, 0, 0, True
    for stored, places, starts in _pieces(chain(first, blocks), separator, zero, file):
        code = np.arange(len(places), dtype=np.int32)
        # Reads recur, and are then kept once. Looking for repeats among decimals is wasted time.
        if recur:
            stored, code = (found := stored.dictionary_encode()).dictionary, found.indices
            recur = n_cells == 0 or 2 * len(stored) < len(code) or len(code) < 1000
        texts.append(stored)
        codes.append(np.asarray(code) + n_texts)
        n_stored.append(np.diff(np.searchsorted(places, starts)))
        columns.append(places - np.repeat(starts[:-1], n_stored[-1]))
        lengths.append(np.diff(starts))
        n_texts += len(stored)
        check_limit(file, int(lengths[-1].max()), "columns")
        check_limit(file, n_rows := n_rows + len(starts) - 1, "rows")
        check_limit(file, n_cells := n_cells + len(places), "cells other than zero")
        check_limit(file, n_bytes := n_bytes + stored.nbytes, "bytes in cells other than zero")

    length = np.concatenate(lengths)
    if not endings[-1] and n_rows > 2 and 1 < length[-1] < length[-6:-1][1:].min():
        raise InputError(
            f"{file} ends in the middle of row {n_rows}, after {length[-1]} of {length[-2]} "
            "cells. It was probably cut short: copy or export it again."
        )
    starts = np.concatenate([[0], *n_stored]).cumsum().astype(np.int32)
    shape = (n_rows, int(length.max()))
    sheet = sparse.csr_array((np.concatenate(codes), np.concatenate(columns), starts), shape)
    del codes, columns
    strings = Texts(pa.concat_arrays(texts).cast(pa.large_string()))
    return Cells(_padded(sheet, length, file), strings, np.arange(n_rows) + 1, length, separator)


def _blocks(text: IO[str], endings: list[bool], file: SourceFile) -> Iterator[str]:
    """Pieces of the text that end where a line ends. `endings` notes whether each has a break."""
    size = 0
    while block := text.read(BLOCK):
        if size == 0 and block.count("\0", 0, 1000) > 3:
            raise InputError(
                f"{file} is not {file.encoding} text. Set its `encoding`, such as utf-16-le, or "
                "give it the extension of its real format."
            )
        block += text.readline(LIMITS["characters in one line"] + 1)
        check_limit(file, len(block) - block.rfind("\n", 0, -1) - 1, "characters in one line")
        check_limit(file, size := size + len(block), "bytes of text")
        endings.append(block.endswith("\n"))
        yield block.removeprefix("\ufeff")


def _first_lines(text: str) -> list[str]:
    """Lines that show the layout. Of the comments, only the last can be a header."""
    start = re.match(r"(?:\s*#.*\n(?=\s*#))*+", text).end()  # type: ignore[union-attr]
    return [line[:100_000] for line in text[start:].split("\n", 200)[:200] if line.strip()]


def _separator(lines: list[str]) -> str:
    """The mark that splits the lines most evenly. Lineages and decimals hold marks too."""
    bare = [re.sub(r'"[^"]*"', "q", line) if '"' in line else line for line in lines]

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
    cells = Counter(cell for line in lines[-20:] for cell in line.split(separator, 100)[1:100])
    usual = next((cell for cell, _ in cells.most_common(3) if _ZERO.fullmatch(cell)), "0")
    return usual.strip(' "') if '"' in usual else usual


def _pieces(blocks: Iterator[str], separator: str, zero: str, file: SourceFile) -> Iterator[Piece]:
    for block in blocks:
        data, n_dropped = _fewer_zeros(
            block.removesuffix("\n").encode(), (zero + separator).encode()
        )
        lines = pc.split_pattern(pa.array([data], pa.binary()).view(pa.string()), "\n").flatten()
        rows = pc.split_pattern(lines, separator)
        cells = rows.flatten()
        if (plain := _unquoted(cells) if '"' in block else cells) is None:
            for rows in _quoted_rows(chain([block], blocks), separator, file):
                yield _stored(rows.flatten(), rows, zero)
            return
        stored, places, starts = _stored(plain, rows, zero)
        if n_dropped is not None:
            ends = np.frombuffer(cells.buffers()[1], np.int32)[1:]
            places, last = (at + n_dropped[(ends[at] + at) // 8] for at in (places, starts[1:] - 1))
            starts = np.append(np.int32(0), last + 1)
        yield stored, places, starts


def _stored(cells: Any, rows: Any, zero: str) -> Piece:
    places = np.flatnonzero(pc.not_equal(cells, zero).to_numpy(zero_copy_only=False))
    return cells.take(places), places.astype(np.int32), rows.offsets.to_numpy()


def _fewer_zeros(data: bytes, unit: bytes) -> tuple[bytes, np.ndarray | None]:
    """Drop each 8 bytes that only continue a run of zeros, which most of a sparse table does.

    Also gives, for each 8 bytes that remain, how many cells were dropped before them.
    """
    if 8 % len(unit) or len(data) < 16:
        return data, None
    words = np.frombuffer(data, np.uint64, len(data) // 8)
    earlier = np.frombuffer(data, np.uint64, len(words) - 1, 8 - len(unit))
    runs = np.frombuffer(b"".join((unit * 9)[at : at + 8] for at in range(len(unit))), np.uint64)
    is_run = (words[1:] == earlier) & np.isin(words[1:], runs)
    if is_run.mean() < 0.2:
        return data, None
    kept = np.flatnonzero(np.concatenate([[True], ~is_run, [True]])).astype(np.int32)
    n_dropped = (kept - np.arange(len(kept), dtype=np.int32)) * (8 // len(unit))
    return words[kept[:-1]].tobytes() + data[words.nbytes :], n_dropped


def _unquoted(cells: Any) -> Any:
    """Without the quotes around cells, or None if a split fell inside quotes."""
    is_quoted = pc.or_(pc.starts_with(cells, '"'), pc.starts_with(cells, ' "'))
    quoted = pc.ascii_trim(cells.filter(is_quoted), " ")
    if (pc.count_substring(quoted, '"').to_numpy() % 2).any():
        return None
    inner = pc.replace_substring(pc.utf8_slice_codeunits(quoted, 1, -1), '""', '"')
    plain = pc.if_else(pc.ends_with(quoted, '"'), inner, quoted)
    return pc.replace_with_mask(cells, is_quoted, plain)


def _quoted_rows(blocks: Iterable[str], separator: str, file: SourceFile) -> Iterator[Any]:
    """The slower way, for cells that hold the separator or a line break."""
    blocks = chain([first := next(iter(blocks))], blocks)
    lines = (line for block in blocks for line in io.StringIO(block))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=f'{separator} "' in first)
    rows, n_cells, width, n_lines = [], 0, 0, 0
    for row in reader:
        if reader.line_num > n_lines + 1:
            _refuse_hidden_rows(row, width, separator, file)
        rows.append(row or [""])
        n_cells, width, n_lines = n_cells + len(row), max(width, len(row)), reader.line_num
        if n_cells > BLOCK // 4:
            yield pa.array(rows, _ROWS)
            rows, n_cells = [], 0
    if rows:
        yield pa.array(rows, _ROWS)


def _refuse_hidden_rows(row: list[str], width: int, separator: str, file: SourceFile) -> None:
    """A stray quote swallows the rows below it, which shows in their separators."""
    lines = [line for line in separator.join(row).split("\n") if line]
    n_full = sum(line.count(separator) >= width - 1 for line in lines)
    if separator != " " and n_full > max(len(lines) / 2, 1):
        cell = next(cell for cell in row if "\n" in cell)
        raise InputError(
            f"{file}: the quote that opens {cell[:30]!r} is closed only in a later row, or never, "
            "which would hide the rows between. Remove it."
        )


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
