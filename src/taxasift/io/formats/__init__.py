"""One reader for each format. It gives cells still to be understood, a table or a tree."""

from importlib import import_module

import pandas as pd

from taxasift.data.phylogeny import Phylogeny
from taxasift.errors import InputError
from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import opened
from taxasift.io.formats.frames import from_memory
from taxasift.io.limits import check_limit
from taxasift.io.sheets.cells import Cells
from taxasift.io.sheets.header import split_header
from taxasift.spec.sources import SourceFile

# By format: the module, which is imported on first use, its reader, and the settings of its own.
_READERS = {
    "text": ("delimited", "read_delimited", {"encoding", "separator"}),
    "Excel": ("spreadsheets", "read_workbook", {"sheet"}),
    "Parquet": ("spreadsheets", "read_parquet", set()),
    "BIOM": ("biom_tables", "read_biom", set()),
    "AnnData": ("anndata_tables", "read_h5ad", {"assay"}),
    "R": ("r_tables", "read_r", {"member", "assay"}),
    "Newick": ("trees", "read_newick", {"encoding"}),
}
_OWN_SETTINGS = {setting for *_, own in _READERS.values() for setting in own}


def load(file: SourceFile, role: str, remarks: Remarks) -> Cells | RawTable | Phylogeny:
    """What a file holds for its role: counts, metadata, taxonomy or tree."""
    if file.data is not None:
        file.refuse(_OWN_SETTINGS - {"assay"} if hasattr(file.data, "layers") else _OWN_SETTINGS)
        return from_memory(file, role, remarks)
    with opened(file, remarks, "Newick" if role == "tree" else "text") as (stream, kind):
        module, reader, own = _READERS[kind]
        is_archive = file.path.lower().endswith(".zip")
        file.refuse(_OWN_SETTINGS - own - ({"member"} if is_archive else set()))
        return getattr(import_module(f"{__name__}.{module}"), reader)(stream, file, role, remarks)


def read_text(file: SourceFile, role: str, remarks: Remarks) -> tuple[pd.DataFrame, str]:
    """Metadata or taxonomy as text or as categories of text, and the separator of its file."""
    found = load(file, role, remarks)
    if isinstance(found, Cells):
        n_rows, n_columns = found.codes.shape
        check_limit(file, n_rows * n_columns, "cells in a workbook or metadata sheet")
        sheet = split_header(found, file)
        return sheet.body.frame(sheet.names), found.separator
    if isinstance(found, RawTable):
        frame = found.samples if role == "metadata" else found.taxa
        if len(frame.columns):
            return frame.rename_axis("").reset_index(allow_duplicates=True), ""
    kind = "count table" if isinstance(found, RawTable) else "tree"
    raise InputError(f"{file} is a {kind}, and holds no {role}. Give the file that does.")


def read_tree(file: SourceFile, remarks: Remarks) -> Phylogeny:
    file.refuse(["columns", "count_column", "decimal", "id_column", "rename", "samples_in"])
    found = load(file, "tree", remarks)
    tree = found.tree if isinstance(found, RawTable) else found
    if not isinstance(tree, Phylogeny):
        raise InputError(f"{file} holds no tree. Give a Newick file, or a QIIME 2 phylogeny.")
    return tree
