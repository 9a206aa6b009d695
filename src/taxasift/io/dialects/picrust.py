"""PICRUSt2's functions by contributing sequence, as a long or a wide table.

They are added up to the community's functions, unless `rank` asks for the strata.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described
from taxasift.io.stacked_ranks import STRATA


def read(page: Page) -> RawTable | None:
    long = page.under("sample", "function", "taxon", "taxonfunctionabun")
    if not (columns := long or page.under("function|pathway", "sequence")):
        return None
    page.file.refuse(["id_column"])
    function = "function" if "function" in columns.keys else "pathway"
    ids = columns.texts(function)
    strata = ids + "|" + columns.texts("taxon" if long else "sequence")
    if page.rank == STRATA or page.clues.known_taxa(strata):
        ids = strata
    else:
        page.remarks.notes.append("Each function's contributing sequences were added up.")
    if long:
        return columns.pivoted("taxonfunctionabun", columns.texts("sample"), ids)
    about = (function, "sequence", "description", "")
    samples = {at: columns.names[at] for at, key in enumerate(columns.keys) if key not in about}
    table = columns.table(samples, described(ids))
    codes, distinct = pd.factorize(ids)
    members = sparse.eye_array(len(distinct), format="csr")[codes]
    table.counts.data[np.isnan(table.counts.data)] = 0
    return replace(table, counts=table.counts @ members, taxa=described(distinct))
