"""Bracken's table of one sample, and that of combine_bracken_outputs.py."""

from dataclasses import replace

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described
from taxasift.io.names import rank_named


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("name", "taxonomyid", "taxonomylvl", "newestreads|.*num")):
        return None
    page.file.refuse(["id_column"])
    ranks = [rank_named(level) or level for level in columns.texts("taxonomylvl")]
    taxa = described(columns.texts("name"), taxid=columns.texts("taxonomyid"), rank=ranks)
    if "newestreads" in columns.keys:
        table = columns.report("newestreads", taxa)
    else:
        samples = {at: name[:-4] for at, name in enumerate(columns.names) if name.endswith("_num")}
        if not samples:
            return None
        table = columns.table(samples, taxa)
    return replace(table, is_stacked=True, layout=", ".join(sorted(set(ranks))))
