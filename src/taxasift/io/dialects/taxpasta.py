"""taxpasta's wide tables. They hold whole clades or only each taxon's own reads, as the profiler
did, so the counts must show whether their ranks are stacked.
"""

import numpy as np

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described

_ABOUT_TAXA = ("taxonomy_id", "name", "rank", "lineage", "id_lineage", "rank_lineage")


def read(page: Page) -> RawTable | None:
    columns = page.under("taxonomyid", "name|rank|(id|rank)?lineage")
    if not columns or "taxonomy_id" not in columns.names or page.file.id_column:
        return None
    samples = {at: name for at, name in enumerate(columns.names) if name not in (*_ABOUT_TAXA, "")}
    n_words = columns.body.count(columns.body.texts.is_word, axis=0)
    if not samples or (2 * n_words[list(samples)] > len(columns.body.lines)).any():
        return None
    about = {
        name: columns.texts(columns.names.index(name))
        for name in _ABOUT_TAXA
        if name in columns.names
    }
    taxids = about.pop("taxonomy_id")
    names = about.get("name", taxids)
    taxa = described(np.where(names == "", taxids, names), taxid=taxids, **about)
    if list(samples.values()) == ["count"]:
        return columns.report("count", taxa)
    return columns.table(samples, taxa)
