"""Joining a tree's tips to the table's taxa."""

from dataclasses import replace

import numpy as np
import pandas as pd

from taxasift.data.phylogeny import Phylogeny
from taxasift.errors import InputError, quote_some
from taxasift.io.community import Remarks
from taxasift.io.identifiers import match_ids, refuse_duplicates
from taxasift.spec.sources import SourceFile


def tree_of(
    table_taxa: pd.Index, tree: Phylogeny, file: SourceFile | None, remarks: Remarks
) -> Phylogeny | None:
    """The tree of the table's taxa. Without `file` it came inside the table, and may be useless."""
    # Newick writes a space as an underscore, and some programs keep the quotes around a name.
    tips, taxa = (ids.str.strip("'\"").str.replace(" ", "_") for ids in (tree.taxa, table_taxa))
    if not taxa.is_unique:
        tips, taxa = tree.taxa, table_taxa
    positions = match_ids(taxa.tolist(), tips.tolist())
    is_found = positions >= 0
    if not is_found.any():
        sides = f"Its tips are {quote_some(tree.taxa, 3)}, and the taxa {quote_some(table_taxa, 3)}"
        if file is not None:
            raise InputError(f"{file} has none of the table's taxa. {sides}. Name them alike.")
        remarks.notes.append(f"The tree has none of the table's taxa, so was left out. {sides}.")
        return None
    is_used = tips.isin(tips[positions[is_found]])
    refuse_duplicates(tips[is_used], "tip", file or "The tree", "Keep one tip for each taxon.")
    if not is_found.all():
        remarks.notes.append(
            f"The tree lacks {(~is_found).sum():,} of the {len(taxa):,} taxa, such as "
            f"{quote_some(table_taxa[~is_found], 3)}."
        )
    names = np.full(len(tips), "", dtype=object)
    names[positions[is_found]] = table_taxa[is_found]
    return replace(tree, taxa=pd.Index(names, dtype=str)).pruned(table_taxa)
