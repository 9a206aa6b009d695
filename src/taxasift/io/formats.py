"""Choosing the reader for a file's format."""

import re
from typing import IO

import pandas as pd

from taxasift.errors import InputError
from taxasift.io import frames
from taxasift.io.biom_tables import from_biom, read_biom
from taxasift.io.cells import Cells
from taxasift.io.community import RawTable, Remarks
from taxasift.io.count_sheet import table_from_sheet
from taxasift.io.delimited import read_delimited
from taxasift.io.dialects import plain_sheet
from taxasift.io.files import in_memory, opened
from taxasift.io.header import split_header
from taxasift.io.limits import check_limit
from taxasift.io.orientation import Clues, samples_are_rows
from taxasift.io.spreadsheets import read_parquet, read_workbook
from taxasift.spec.sources import SourceFile, Sources


def read_counts(file: SourceFile, sources: Sources, clues: Clues, remarks: Remarks) -> RawTable:
    found: Cells | tuple[RawTable, bool | None]
    if hasattr(type(file.data), "matrix_data"):
        found = from_biom(file.data), True
    elif not hasattr(file.data, "iloc") and hasattr(file.data, "obs"):
        found = frames.read_anndata(file.data, file), True
    elif file.data is not None:
        frame = frames.as_frame(file, one_row=True)
        with_index = not frames.is_numbered(frame) or frames.lacks_ids(frame)
        sheet = plain_sheet(
            frames.count_sheet(frame, with_index=with_index), file, sources.rank, remarks
        )
        file = file.model_copy(update={"decimal": file.decimal or "."})
        return table_from_sheet(sheet, file, sources, clues, remarks)
    else:
        with opened(file, remarks) as (stream, kind):
            if kind == "BIOM":
                found = read_biom(stream, file), True
            elif kind == "R":
                from taxasift.io.r_tables import read_r_counts

                found = read_r_counts(in_memory(stream, file).getvalue(), file, remarks)
            else:
                found = _read_cells(stream, kind, file, "otu_table", remarks)
    if isinstance(found, Cells):
        sheet = plain_sheet(split_header(found, file), file, sources.rank, remarks)
        del found
        return table_from_sheet(sheet, file, sources, clues, remarks)
    table, hint = found
    if 0 in table.counts.shape:
        raise InputError(f"{file} holds an empty table. Check the step that made it.")
    in_rows = samples_are_rows(table.samples.index, table.taxa.index, file, clues, hint)
    return table if in_rows else table.transposed()


def read_text(file: SourceFile, phyloseq_slot: str, remarks: Remarks) -> tuple[pd.DataFrame, str]:
    """A metadata or taxonomy table as text, and the separator of its file."""
    if file.data is not None:
        frame = frames.as_frame(file)
        with_index = not frames.is_numbered(frame) or phyloseq_slot == "tax_table"
        return frames.text_frame(frame, with_index=with_index), ""
    with opened(file, remarks) as (stream, kind):
        if kind == "BIOM":
            raise InputError(
                f"{file} is a count table. Give it as `counts`; any metadata and taxonomy "
                "inside it are then read too."
            )
        if kind == "R":
            from taxasift.io.r_tables import read_r_cells

            cells = read_r_cells(in_memory(stream, file).getvalue(), file, phyloseq_slot)
        else:
            cells = _read_cells(stream, kind, file, phyloseq_slot, remarks)
    n_rows, n_columns = cells.codes.shape
    check_limit(file, n_rows * n_columns, "cells in a workbook or metadata sheet")
    sheet = split_header(cells, file)
    return pd.DataFrame(sheet.body.text(), columns=sheet.names, dtype=object), cells.separator


def _read_cells(
    stream: IO[bytes], kind: str, file: SourceFile, phyloseq_slot: str, remarks: Remarks
) -> Cells:
    if kind == "Excel":
        return read_workbook(in_memory(stream, file), file, phyloseq_slot, remarks)
    if kind == "Parquet":
        return read_parquet(in_memory(stream, file), file)
    cells = read_delimited(stream, file)
    if re.search(rb"\\x[89a-f][0-9a-f]", cells.texts.buffers()[2]):
        remarks.notes.append(
            f"{file.name} has bytes that are not UTF-8, shown as codes such as \\xe9. Its "
            "`encoding` setting (cp1252 for Western Windows) shows them as letters."
        )
    return cells
