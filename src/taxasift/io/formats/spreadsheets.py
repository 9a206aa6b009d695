"""Excel, OpenDocument and Parquet files as cells."""

import datetime
import io
import re
import zipfile
from typing import IO

import numpy as np
import pyarrow as pa
from scipy import sparse

from taxasift.io.community import Remarks
from taxasift.io.files import choose_part, in_memory
from taxasift.io.limits import check_limit
from taxasift.io.sheets.cells import Cells, Texts, cells_from_columns
from taxasift.spec.sources import SourceFile

# How sheets are named, by their roles. The first that fits counts.
_SHEET_ROLES = {
    "remarks": r"read ?me|legend|notes?\b|dictionary|codebook|instruction|^(about|key)$",
    "metadata": r"meta ?data|^meta$|mapping|^env|^samples?[ _]?(data|info|sheet|df)?$",
    "taxonomy": r"taxonom|^tax([ _]?(table|mat))?$",
    "counts": r"otu|asv|count|abundance|feature|seqtab",
}


def read_workbook(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> Cells:
    from python_calamine import CalamineWorkbook

    _check_workbook_size(data := in_memory(stream, file), file)
    data.seek(0)
    workbook = CalamineWorkbook.from_filelike(data)
    names = workbook.sheet_names
    if file.sheet is None:
        # An empty sheet, or one column of remarks, is no rival.
        widths = [workbook.get_sheet_by_name(name, load_merged_cells=False).width for name in names]
        names = [name for name, width in zip(names, widths, strict=True) if width > 1] or names[:1]
        if len(names) > 1 and len(fitting := _sheets_for(role, names)) == 1:
            remarks.notes.append(f"Of the sheets in {file.name}, {fitting[0]!r} was read.")
            names = fitting
    can_merge = not file.path.lower().endswith(".ods")
    name = choose_part(file, "sheet", names)
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=can_merge)
    rows = sheet.to_python(preserve_errors=True) or [[""]]
    top, left = sheet.start or (0, 0)
    code_of = {"0": 0}
    codes = np.array(
        [[code_of.setdefault(_as_text(cell), len(code_of)) for cell in row] for row in rows],
        dtype=np.int32,
    )
    # A cell merged down over several rows, as for the samples of one site, belongs to each.
    for (first, column), (last, _) in sheet.merged_cell_ranges if can_merge else ():
        if top <= first < top + len(rows) and left <= column < left + codes.shape[1]:
            codes[first - top : last - top + 1, column - left] = codes[first - top, column - left]
    texts = Texts(pa.array(list(code_of), pa.large_string()))
    lines = np.arange(len(rows)) + 1 + top
    return Cells(sparse.csr_array(codes), texts, lines, np.full(len(rows), codes.shape[1]))


def _sheets_for(role: str, names: list[str]) -> list[str]:
    """Those named for the role, or else those not named for another."""
    role_of = {
        name: next((key for key, words in _SHEET_ROLES.items() if re.search(words, name, re.I)), "")
        for name in names
    }
    named = [name for name in names if role_of[name] == role]
    return named or [name for name in names if not role_of[name]]


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(cell).upper() if isinstance(cell, bool) else str(cell)


def _check_workbook_size(data: io.BytesIO, file: SourceFile) -> None:
    """A sheet is loaded as a rectangle, so one stray cell far away can make it enormous."""
    if not zipfile.is_zipfile(data):
        return
    with zipfile.ZipFile(data) as archive:
        check_limit(file, sum(info.file_size for info in archive.infolist()), "bytes when unpacked")
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
            if corner:
                width = sum(26**place * (c - 64) for place, c in enumerate(corner[1][::-1]))
                check_limit(file, width * int(corner[2]), "cells in a workbook or metadata sheet")


def read_parquet(stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks) -> Cells:
    from pyarrow import parquet

    stored = parquet.ParquetFile(in_memory(stream, file))
    check_limit(file, stored.metadata.num_rows, "rows")
    schema = stored.schema_arrow
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    # pandas stores its index last, or only as a range where it counts up evenly.
    names = sorted(schema.names, key=lambda name: name not in index)
    ranges = [
        (part["name"], pa.array(np.arange(part["start"], part["stop"], part["step"])))
        for part in index
        if isinstance(part, dict) and part["name"]
    ]
    step = max(1, 2**22 // max(stored.metadata.num_rows, 1))
    batches = (stored.read(names[start : start + step]) for start in range(0, len(names), step))
    columns = (
        ("" if name.startswith("__index_level_") else name, column)
        for batch in batches
        for name, column in zip(batch.column_names, batch.columns, strict=True)
    )
    return cells_from_columns(file, (column for part in (ranges, columns) for column in part))
