"""Matrices, data frames, trees, and the objects of phyloseq and Bioconductor, from R's files."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from taxasift.data.phylogeny import Phylogeny
from taxasift.errors import InputError
from taxasift.io.community import RawTable, Remarks
from taxasift.io.files import choose_assay, choose_part, in_memory
from taxasift.io.formats import r_objects as r
from taxasift.io.formats.r_objects import RObject, attributes, classes, items, strings
from taxasift.io.formats.trees import walked
from taxasift.io.identifiers import as_ids, refuse_duplicates
from taxasift.io.limits import check_limit
from taxasift.io.sheets.cells import Cells, cells_from_columns
from taxasift.spec.sources import SourceFile

_PHYLOSEQ_SLOTS = {"metadata": "sam_data", "taxonomy": "tax_table", "tree": "phy_tree"}


def read_r(
    stream: IO[bytes], file: SourceFile, role: str, remarks: Remarks
) -> Cells | RawTable | Phylogeny:
    node = _chosen(r.parse_objects(in_memory(stream, file).getvalue()), file, role)
    if "assays" in (slots := attributes(node)):
        return _experiment(slots, file, remarks)
    file.refuse(["assay"])
    if "otu_table" in slots and role == "counts":
        return _phyloseq(slots, file)
    if "otu_table" in slots and (node := slots.get(_PHYLOSEQ_SLOTS[role])) is None:  # type: ignore[assignment]
        raise InputError(f"{file} holds no {role}. Give the file that does.")
    if "phylo" in classes(node):
        return _tree(node)
    if "Dim" in slots or (role == "counts" and isinstance(node.value, np.ndarray)):
        return _table(node, file)
    return cells_from_columns(file, _columns(node, file))


def _chosen(objects: dict[str, RObject], file: SourceFile, role: str) -> RObject:
    def having(*slots: str) -> dict[str, RObject]:
        return {name: n for name, n in objects.items() if attributes(n).keys() & set(slots)}

    studies = having("otu_table", "assays")
    trees = {name: node for name, node in objects.items() if "phylo" in classes(node)}
    parts = trees if role == "tree" else having("dim", "Dim", "row.names", "nrows")
    if not (fitting := studies | parts):
        kinds = sorted({kind for node in objects.values() for kind in classes(node)})
        wanted = "tree" if role == "tree" else "matrix, data frame"
        raise InputError(
            f"{file} holds no {wanted}, phyloseq object or SummarizedExperiment, but "
            f"{', '.join(kinds) or 'a list or vector'}. Save that part itself with saveRDS()."
        )
    if file.member is None:
        fitting = (trees if role == "tree" else {}) or studies or fitting
    # In a zip, `member` has already named the file.
    if file.path.lower().endswith(".zip") and len(fitting) == 1:
        return next(iter(fitting.values()))
    return fitting[choose_part(file, "member", list(fitting))]


def _phyloseq(slots: dict[str, RObject], file: SourceFile) -> RawTable:
    table = _table(slots["otu_table"], file)
    samples = _described(table.samples.index, slots.get("sam_data"), file)
    taxa = _described(table.taxa.index, slots.get("tax_table"), file)
    tree = _tree(slots["phy_tree"]) if "phy_tree" in slots else None
    return replace(table, samples=samples, taxa=taxa, tree=tree)


def _experiment(slots: dict[str, RObject], file: SourceFile, remarks: Remarks) -> RawTable:
    """A SummarizedExperiment or one of its heirs. Its parts are tied together by position."""
    if "data" not in (holder := attributes(slots["assays"])):
        raise InputError(f"{file} is from an old Bioconductor. Save it after updateObject().")
    assays = items(attributes(holder["data"])["listData"])
    matrix = assays[choose_assay(file, list(assays), remarks)]
    counts, names = _matrix(matrix, file)
    # With genomic ranges, which a TreeSummarizedExperiment always has, they describe the rows.
    rows = attributes(slots["rowRanges"]) if "rowRanges" in slots else slots
    named = (
        attributes(rows.get("partitioning") or rows["ranges"]) if "rowRanges" in slots else slots
    )
    taxa = strings(named["NAMES"]) if "NAMES" in named else names[0]
    about_samples = attributes(slots["colData"])
    samples = strings(about_samples["rownames"]) if "rownames" in about_samples else names[1]
    _check_names([taxa, samples], file)

    trees = list(items(slots["rowTree"]).values()) if "rowTree" in slots else []
    tree = None
    if len(trees) > 1:
        remarks.notes.append(f"{file.name} holds several trees, so none of them was read.")
    elif trees:
        # A row may have another name than its tip, as after merging taxa.
        nodes = items(attributes(slots["rowLinks"])["listData"])["nodeNum"].value
        tree = _tree(trees[0], dict(zip(nodes.tolist(), taxa, strict=True)))
    about_taxa = _labelled(_frame(rows.get("elementMetadata"), file), taxa)
    described = _labelled(_frame(slots["colData"], file), samples)
    return RawTable(counts.T, described, about_taxa, samples_in_rows=True, tree=tree)


def _table(node: RObject, file: SourceFile) -> RawTable:
    counts, names = _matrix(node, file)
    _check_names(names, file)
    rows, columns = (pd.DataFrame(index=as_ids(side)) for side in names)
    table = RawTable(counts, rows, columns)
    if (flag := attributes(node).get("taxa_are_rows")) is None:
        return table
    return replace(table.transposed() if flag.value[0] else table, samples_in_rows=True)


def _matrix(node: RObject, file: SourceFile) -> tuple[Any, list[list[str]]]:
    """A plain matrix or one of the Matrix package, with NaN for NA, and the names of its sides."""
    about = attributes(node)
    if "dim" in about and isinstance(node.value, np.ndarray):
        shape, values = about["dim"].value.tolist(), node.value
    elif "data.frame" in classes(node) and all(map(_is_numbers, node.value)):
        shape = [len(node.value[0].value), len(node.value)]
        values = np.ma.concatenate([part.value for part in node.value])
    elif classes(node)[:1] in (["dgCMatrix"], ["dgRMatrix"], ["dgTMatrix"], ["dgeMatrix"]):
        shape, values = about["Dim"].value.tolist(), about["x"].value
    else:
        raise InputError(
            f"{file}: the counts are stored as {', '.join(classes(node)) or 'text'}, which is not "
            "read. Convert them with as.matrix()."
        )
    check_limit(file, max(shape), "rows")
    index = {key: np.asarray(about[key].value) for key in "ijp" if key in about}
    if not index:
        stored = np.flatnonzero(np.ma.filled(values, 1))
        index["j"], index["i"] = np.divmod(stored, max(shape[0], 1))
        values = values[stored]
    if "p" in index:
        lines = np.repeat(np.arange(len(index["p"]) - 1), np.diff(index["p"]))
        index["j" if "i" in index else "i"] = lines
    check_limit(file, len(values), "cells other than zero")
    entries = (np.ma.filled(values.astype(float), np.nan), (index["i"], index["j"]))
    return sparse.csr_array(entries, tuple(shape)), _side_names(about)


def _is_numbers(node: RObject) -> bool:
    return isinstance(node.value, np.ndarray) and not classes(node)


def _side_names(about: dict[str, RObject]) -> list[list[str]]:
    found = about.get("dimnames") or about.get("Dimnames")
    return [strings(side) for side in found.value] if found else [[], []]


def _check_names(names: list[list[str]], file: SourceFile) -> None:
    if len(names) != 2 or not all(names):
        raise InputError(f"{file}: the matrix lacks row or column names. Set both in R.")


def _columns(node: RObject, file: SourceFile) -> Iterator[tuple[str, Any]]:
    """The row names, if there are any, and then the columns of a matrix or data frame."""
    about = attributes(node)
    if "dim" in about:
        _check_names(names := _side_names(about), file)
        values, n_rows = r.column(node), len(names[0])
        yield "", pa.array(names[0])
        yield from ((name, values.slice(at * n_rows, n_rows)) for at, name in enumerate(names[1]))
        return
    row_names = about.get("row.names") or about.get("rownames")
    # R stores automatic row numbers as the pair (NA, -n).
    if row_names and not np.ma.is_masked(row_names.value):
        yield "", r.column(row_names)
    listed = about.get("listData", node)
    labels = strings(attributes(listed)["names"]) if listed.value else []
    yield from (
        (name, r.column(part))
        for name, part in zip(labels, listed.value or [], strict=True)
        if r.is_vector(part)
    )


def _frame(node: RObject | None, file: SourceFile) -> pd.DataFrame:
    """A table's text, indexed by its row names if it has any."""
    if node is None or not (columns := list(_columns(node, file))):
        return pd.DataFrame()
    cells = cells_from_columns(file, columns)
    frame = cells.rows(slice(1, None)).frame(cells.rows([0]).text()[0])
    return frame if columns[0][0] else frame.iloc[:, 1:].set_axis(as_ids(frame.iloc[:, 0]))


def _labelled(frame: pd.DataFrame, ids: list[str]) -> pd.DataFrame:
    return frame.set_axis(as_ids(ids)) if len(frame) else pd.DataFrame(index=as_ids(ids))


def _described(ids: pd.Index, slot: RObject | None, file: SourceFile) -> pd.DataFrame:
    """A phyloseq slot's text, joined to the counts by name."""
    frame = _frame(slot, file)
    refuse_duplicates(frame.index, "row", file, "Make them unique in R.")
    return frame.reindex(ids)


def _tree(node: RObject, names: dict[int, str] | None = None) -> Phylogeny:
    """A tree of the ape package, whose tips are the nodes from 1 onward."""
    parts = items(node)
    names = names or dict(enumerate(strings(parts["tip.label"]), 1))
    parents, nodes = np.asarray(parts["edge"].value, dtype=int).reshape(2, -1).tolist()
    given = parts["edge.length"].value if "edge.length" in parts else None
    lengths = {} if given is None else dict(zip(nodes, given.tolist(), strict=True))
    children = defaultdict(list)
    for parent, child in zip(parents, nodes, strict=True):
        children[parent].append(child)
    if len(roots := set(parents) - set(nodes)) != 1 or len(set(nodes)) < len(nodes):
        raise ValueError("its phylogeny is not one tree")
    return walked(roots.pop(), lambda at: (children.get(at, ()), lengths.get(at), names.get(at)))
