"""Keeping apart taxa that share a name, as many do that are called "uncultured"."""

import numpy as np
import pandas as pd

from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.community import RawTable, Remarks
from taxasift.io.identifiers import refuse_duplicates
from taxasift.io.names import is_named, looks_like
from taxasift.io.orientation import Clues


def with_distinct_taxa(table: RawTable, file: object, clues: Clues, remarks: Remarks) -> RawTable:
    """Add the taxonomy ID to a name that repeats, or else a number."""
    ids = table.taxa.index
    has_taxid = is_named(table.taxa.columns.astype(str), known.TAXID)
    if ids.is_unique and not (has_taxid.any() and clues.taxa):
        return table
    is_shared = ids.duplicated(keep=False)
    # An ID such as ASV_7, or a trained taxon, is one taxon, so its second row is a mistake.
    is_one = looks_like(ids, rf"{known.UNIT}|\d+$") | ids.isin(clues.known_taxa(ids))
    if has_taxid.any():
        marks = table.taxa.iloc[:, has_taxid.argmax()].astype(str).tolist()
    else:
        refuse_duplicates(ids[is_one], "taxon", file, "Make them unique, or set `id_column`.")
        _refuse_copies(table.take_taxa(np.flatnonzero(is_shared)), file)
        marks = (pd.Series(0, ids).groupby(level=0).cumcount() + 1).tolist()
    marked = pd.Index([f"{name} ({mark})" for name, mark in zip(ids, marks, strict=True)])
    if is_shared.any():
        remarks.notes.append(
            f"{is_shared.sum():,} taxa share their name with another, and were kept apart, as "
            f"{quote_some(marked[is_shared], 2)}."
        )
    # A new table may hold only one of the namesakes that a model was trained on.
    return table.with_taxon_ids(
        ids.where(~is_shared & ~marked.isin(clues.known_taxa(marked)), marked)
    )


def _refuse_copies(namesakes: RawTable, file: object) -> None:
    """Namesakes have different counts, unless they are rare. Equal ones were pasted twice."""
    counts = namesakes.counts
    weights = np.random.default_rng(0).random(counts.shape[0])
    rows = pd.MultiIndex.from_arrays([namesakes.taxa.index, weights @ counts])
    if (is_copy := rows.duplicated() & ((counts != 0).sum(axis=0) > 1)).any():
        raise InputError(
            f"{file} lists {quote_some(namesakes.taxa.index[is_copy].unique())} twice with the "
            "same counts. Keep one copy."
        )
