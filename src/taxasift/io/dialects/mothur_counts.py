"""mothur's .count_table. Its compressed form has a cell such as 3,25 for 25 reads in group 3."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described
from taxasift.io.names import matching


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("representativesequence", "total")):
        return None
    first = columns.position("total") + 1
    ids, totals = columns.texts("representativesequence"), first - 1
    samples = {at: name for at, name in enumerate(columns.names) if at >= first}
    if not samples:
        return columns.report(totals, described(ids))
    cells = columns.body.columns(slice(first, None))
    is_pair = matching(cells.texts.strings, r"^\d{1,9},\d{1,15}$")
    if not cells.count(is_pair, axis=1).all():
        return columns.table(samples, described(ids))

    page.file.refuse(["count_column", "id_column"])
    entries = cells.codes.tocoo()
    rows, codes = (part[is_pair[entries.data]] for part in (entries.row, entries.data))
    pairs = pc.split_pattern(cells.texts.strings.take(codes), ",").flatten().cast("int64")
    groups, reads = pairs.to_numpy().reshape(-1, 2).T
    # The groups' numbers are listed above the header, and have gaps once some were removed.
    above = page.cells.rows(np.flatnonzero(matching(page.cells.column(0), r"^#\d+,"))).text()
    number_of = dict(text.lstrip("#").split(",", 1)[::-1] for text in above.ravel() if "," in text)
    numbers = [int(number_of.get(name, at + 1)) for at, name in enumerate(samples.values())]
    positions = pd.Index(numbers).get_indexer(groups)
    is_wrong = np.bincount(rows, reads * (positions >= 0), len(ids))
    is_wrong = is_wrong != columns.counts([totals], ids).toarray().ravel()
    if is_wrong.any():
        raise InputError(
            f"{page.file}: the groups in row {cells.lines[is_wrong.argmax()]} do not add up to "
            "its total. Export the table again, with count.seqs(compress=f)."
        )
    counts = sparse.csr_array((reads.astype(float), (positions, rows)), (len(samples), len(ids)))
    return RawTable(counts, described(list(samples.values())), described(ids))
