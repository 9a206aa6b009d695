"""One column per rank, from lineages or from columns of ranks."""

import numpy as np
import pandas as pd

from taxasift.data.lineages import LINEAGE_ID, RANKS, bare_names, split_lineages
from taxasift.errors import InputError, quote_some
from taxasift.io import names as known
from taxasift.io.community import Remarks
from taxasift.io.identifiers import find_name, match_ids, refuse_duplicates
from taxasift.io.names import is_named, looks_like
from taxasift.spec.sources import SourceFile


def taxonomy_of(taxa: pd.DataFrame) -> pd.DataFrame:
    """The ranks found in the text that describes taxa, or else in their IDs."""
    taxa = taxa.loc[:, ~taxa.columns.duplicated()].astype(object).fillna("")
    names = pd.Index([str(name).strip().lower() for name in taxa.columns], dtype=str)
    ranks = {rank: taxa.iloc[:, names.tolist().index(rank)] for rank in RANKS if rank in names}
    lineages = np.flatnonzero(is_named(names, known.LINEAGE))
    numbered = np.flatnonzero(is_named(names, known.NUMBERED_RANK))
    if len(ranks) > (1 if len(lineages) else 0):
        columns = {rank: bare_names(values) for rank, values in ranks.items()}
        return pd.DataFrame(columns, index=taxa.index, dtype=str)
    if len(lineages):
        return split_lineages(taxa.iloc[:, lineages[0]].tolist(), taxa.index)
    if len(numbered):
        return split_lineages(list(map(";".join, taxa.iloc[:, numbered].to_numpy())), taxa.index)
    if looks_like(taxa.index, LINEAGE_ID).mean() > 0.5:
        return split_lineages(taxa.index.tolist(), taxa.index)
    return pd.DataFrame(index=taxa.index)


def joined_taxonomy(
    taxa: pd.Index, sheet: pd.DataFrame, file: SourceFile, remarks: Remarks
) -> pd.DataFrame:
    """A taxonomy file's ranks for the table's taxa, joined by ID."""
    file.refuse(["count_column", "samples_in", "join_on"])
    text, names = sheet.to_numpy(dtype=object), sheet.columns.tolist()
    if file.columns or names[0] in taxa or looks_like(names[1:2], LINEAGE_ID).any():
        # After the strand, SINTAX repeats the lineage as far as it passes the cutoff.
        is_sintax = len(names) == 4 and names[2] in ("+", "-")
        usual = ["id", "", "", "taxonomy"] if is_sintax else ["id", "taxonomy"]
        text, names = np.vstack([np.array(names, dtype=object), text]), file.columns or usual
        names = (names + [""] * text.shape[1])[: text.shape[1]]
    candidates = [names.index(find_name(name, names, file)) for name in file.id_column]
    wanted = set(taxa.tolist())
    best = max(
        candidates or range(len(names)), key=lambda at: len(wanted.intersection(text[:, at]))
    )
    ids = pd.Index(text[:, best], dtype=str)
    positions = match_ids(taxa.tolist(), ids.tolist())
    if (positions < 0).all():
        raise InputError(
            f"{file} describes none of the table's taxa. It has {quote_some(ids, 3)}, and the "
            f"table has {quote_some(taxa, 3)}. Give both the same IDs, or leave `taxonomy` out."
        )
    refuse_duplicates(ids[ids.isin(ids[positions[positions >= 0]])], "taxon", file, "Keep one row.")
    if n_missing := int((positions < 0).sum()):
        remarks.notes.append(f"{n_missing:,} taxa are not in {file.name}, so have no lineage.")
    rows = np.where(positions[:, None] >= 0, text[positions], "")
    new_names = {find_name(old, names, file): new for old, new in file.rename.items()}
    renamed = [new_names.get(name, name) for name in names]
    ranks = taxonomy_of(pd.DataFrame(rows, taxa, renamed, dtype=object))
    if ranks.columns.empty:
        raise InputError(
            f"{file} has no column of lineages or ranks, only {quote_some(names)}. Call one "
            "'taxonomy' or 'genus', in the file or with `rename`."
        )
    return ranks
