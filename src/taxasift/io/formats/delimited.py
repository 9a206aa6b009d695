"""CSV and TSV text as cells, a block of lines at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO

import numpy as np
import pyarrow as pa
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.community import Remarks
from taxasift.io.files import as_text
from taxasift.io.formats.splitting import Rows, refuse_quote, split_rows
from taxasift.io.limits import LIMITS, check_limit
from taxasift.io.sheets.cells import Cells, Texts
from taxasift.spec.sources import SourceFile

BLOCK = 2**19
_ZERO = re.compile(r' ?("?)(0([.,]0*)?([eE]\+0+)?|NA)?\1')


def read_delimited(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> Cells:
    endings = [True]
    blocks = _blocks(as_text(stream, file, remarks), endings, file)
    # A DADA2 header alone can fill a block.
    first = list(islice(blocks, 8)) or ["\n"]
    lines = _first_lines("".join(first))
    separator = file.separator or _separator(lines)
    zero = _usual_zero(lines, separator)

    texts = [pa.array([zero.strip('"'), ""], pa.string())]
    codes, columns, n_stored, lengths = [], [], [], []
    n_texts, n_rows, n_cells, n_bytes, recur = 2, 0, 0, 0, True
    for stored, column, n_in_row, length in _rows(chain(first, blocks), separator, zero, file):
        code = np.arange(len(stored), dtype=np.int32)
        # Reads recur, and are then kept once. Looking for repeats among decimals is wasted time.
        if recur:
            stored, code = (found := stored.dictionary_encode()).dictionary, found.indices
            recur = n_cells == 0 or 2 * len(stored) < len(code) or len(code) < 1000
        texts.append(stored)
        codes.append(np.asarray(code) + n_texts)
        columns.append(column)
        n_stored.append(n_in_row)
        lengths.append(length)
        n_texts += len(stored)
        check_limit(file, int(length.max()), "columns")
        check_limit(file, n_rows := n_rows + len(length), "rows")
        check_limit(file, n_cells := n_cells + len(column), "cells other than zero")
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
        yield block.removeprefix("\ufeff") + "\n" * (not endings[-1])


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
    return usual.strip() if '"' in usual else usual


def _rows(blocks: Iterator[str], separator: str, zero: str, file: SourceFile) -> Iterator[Rows]:
    for block in blocks:
        # A block that ends inside quotes needs those that follow.
        while (rows := split_rows(_tight(block, separator), separator, zero, file)) is None:
            if not (more := "".join(islice(blocks, len(block) // BLOCK + 1))):
                refuse_quote(block, file)
            block += more
        yield rows


def _tight(lines: str, separator: str) -> str:
    """Without the space that people type between a comma and a quote."""
    if separator in ",;" and '"' in lines:
        return re.sub(f'{separator} "(?!"[^,;\\n])', f'{separator}"', lines)
    return lines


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
