"""Matrices, data frames and phyloseq objects from .rds and .RData files."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.parser import RObject, RObjectType
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.cells import Cells, cells_from_columns
from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import choose_part
from taxasift.io.identifiers import as_ids, refuse_duplicates
from taxasift.io.r_objects import attributes, classes, column, parse_objects, strings
from taxasift.spec.sources import SourceFile


def read_r_counts(
    data: bytes, file: SourceFile, remarks: Remarks
) -> Cells | tuple[RawTable, bool | None]:
    """A data frame's cells; or a matrix as stored, and whether it says its rows are samples."""
    node = _chosen(data, file)
    slots = attributes(node) if "phyloseq" in classes(node) else {}
    matrix = slots.get("otu_table", node)
    if "dim" not in attributes(matrix) or not isinstance(matrix.value, np.ndarray):
        return cells_from_columns(file, _columns(matrix, file))
    rows, columns = _dimension_names(matrix, file)
    values = np.ma.getdata(matrix.value)
    is_missing = np.ma.getmaskarray(matrix.value) | (values != values)
    if is_missing.any():
        remarks.notes.append(f"{is_missing.sum():,} empty count cells were read as zero.")
    stored = np.flatnonzero((values != 0) & ~is_missing)
    places = np.divmod(stored, len(rows))[::-1]
    counts = sparse.csr_array((values[stored].astype(float), places), (len(rows), len(columns)))

    flag = attributes(matrix).get("taxa_are_rows")
    in_rows = None if flag is None else not flag.value[0]
    sides = ("sam_data", "tax_table") if in_rows else ("tax_table", "sam_data")
    about_rows = _described(rows, slots.get(sides[0]), file)
    return RawTable(counts, about_rows, _described(columns, slots.get(sides[1]), file)), in_rows


def read_r_cells(data: bytes, file: SourceFile, slot: str) -> Cells:
    """A data frame or matrix, or that `slot` of a phyloseq object."""
    node = _chosen(data, file)
    return cells_from_columns(file, _columns(attributes(node).get(slot, node), file))


def _is_table(node: RObject) -> bool:
    return bool({"dim", "row.names", "otu_table"} & attributes(node).keys())


def _chosen(data: bytes, file: SourceFile) -> RObject:
    objects = parse_objects(data)
    tables = {name: node for name, node in objects.items() if _is_table(node)}
    if not tables:
        kinds = sorted({kind for node in objects.values() for kind in classes(node)})
        raise InputError(
            f"{file} holds no matrix, data frame or phyloseq object, but "
            f"{', '.join(kinds) or 'a list or vector'}. Save the table itself with saveRDS()."
        )
    if file.member is None:
        tables = {name: n for name, n in tables.items() if "phyloseq" in classes(n)} or tables
    return tables[choose_part(file, "member", list(tables))]


def _dimension_names(matrix: RObject, file: SourceFile) -> tuple[pd.Index, pd.Index]:
    found = attributes(matrix).get("dimnames")
    names = [as_ids(strings(side)) for side in found.value] if found else []
    if len(names) != 2 or not all(map(len, names)):
        raise InputError(f"{file}: the matrix lacks row or column names. Set both in R.")
    return names[0], names[1]


def _columns(node: RObject, file: SourceFile) -> Iterator[tuple[str, Any]]:
    about = attributes(node)
    if "dim" in about:
        rows, names = _dimension_names(node, file)
        values = column(node)
        yield "", pa.array(rows.tolist())
        yield from (
            (name, values.slice(at * len(rows), len(rows))) for at, name in enumerate(names)
        )
        return
    if "row.names" not in about:
        raise InputError(f"{file} does not hold this table. Give the file that does.")
    row_names = about["row.names"]
    # R stores automatic row numbers as the pair (NA, -n).
    if row_names.info.type is RObjectType.STR or not np.ma.is_masked(row_names.value):
        yield "", column(row_names)
    yield from zip(strings(about["names"]), map(column, node.value), strict=True)


def _described(ids: pd.Index, slot: RObject | None, file: SourceFile) -> pd.DataFrame:
    """A phyloseq slot's text, joined to the counts by name."""
    if slot is None or not _is_table(slot):
        return pd.DataFrame(index=ids)
    text = cells_from_columns(file, _columns(slot, file)).text()
    frame = pd.DataFrame(text[1:, 1:], as_ids(text[1:, 0]), text[0, 1:], dtype=object)
    refuse_duplicates(frame.index, "row", file, "Make them unique in R.")
    return frame.reindex(ids, fill_value="")
