"""A taxon and its count on each row, as MetaPhlAn 2 and Kraken's --use-mpa-style write them.

With `count_column`, any profiler's table of one sample is read this way.
"""

import re

import numpy as np

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Columns, Page, described, key_of
from taxasift.io.identifiers import find_name
from taxasift.io.names import ANY_ID, COUNT, TAXON_LIKE, TAXONOMY, looks_like

# What heads the counts where it is not the sample's name.
_UNNAMED = rf"{COUNT}|metaphlan\d?analysis|"


def read(page: Page) -> RawTable | None:
    if page.file.count_column:
        return _chosen_column(page, page.file.count_column)
    if any(any(texts[2:]) for texts in page.head.values()) or page.file.id_column:
        return None
    cells = page.cells
    rows = np.flatnonzero(page.data_rows(cells))
    is_wider = cells.columns(slice(2, None)).count(cells.texts.is_filled, axis=1).any()
    if is_wider or not len(rows) or page.file.samples_in == "rows":
        return None
    first, second = (cells.column(at).to_pylist() for at in (0, 1))
    has_count = cells.texts.is_number[cells.column_codes(1)[rows[0]]]
    if not has_count or re.fullmatch(f"{ANY_ID}|", key_of(first[rows[0]])):
        heading, rows = second[rows[0]], rows[1:]
    else:
        heading = second[rows[0] - 1] if rows[0] else ""
        # R leaves out the corner, which makes its header a single cell.
        if rows[0] and not heading and not first[rows[0] - 1].startswith("#"):
            heading = first[rows[0] - 1]
    ids = [first[row] for row in rows]
    stated = "" if re.fullmatch(_UNNAMED, key_of(heading)) else heading
    are_taxa = looks_like(ids, f"{TAXON_LIKE}|[dk]_").any() or page.clues.known_taxa(ids)
    if not page.is_one_of_many and (stated or not (heading or are_taxa)):
        return None
    columns = Columns(["taxon", heading or "count"], cells.rows(rows), page.file)
    return columns.report(1, described(ids), stated)


def _chosen_column(page: Page, name: str) -> RawTable | None:
    if not (columns := page.under(re.escape(key_of(name)))):
        return None
    wanted = page.file.id_column or columns.names[:1]
    parts = [columns.names.index(find_name(part, columns.names, page.file)) for part in wanted]
    ranks = [at for at, key in enumerate(columns.keys) if re.fullmatch(f"{TAXONOMY}|rank", key)]
    about = {columns.names[at]: columns.texts(at) for at in ranks}
    return columns.report(0, described(columns.joined(parts), **about))
