"""One sample's gene families, reactions or pathways from HUMAnN. Joined tables need no dialect."""

import re
from dataclasses import replace

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described


def read(page: Page) -> RawTable | None:
    columns = page.under("(genefamily|pathway|reaction)(humann.*)?")
    if not columns or len(columns.names) != 2 or not columns.names[0].startswith("#"):
        return None
    page.file.refuse(["id_column"])
    sample, *unit = re.split(r"_(?=Abundance|Coverage)", columns.names[1])
    table = columns.report(1, described(columns.texts(0)), sample)
    return replace(table, layout=" ".join([columns.names[0].lstrip("# "), *unit]))
