"""One sample's profile in the format of the CAMI challenge, an option of MetaPhlAn and mOTUs."""

from dataclasses import replace

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described
from taxasift.io.names import rank_named


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("@@taxid", "rank", "taxpath", "percentage")):
        return None
    page.file.refuse(["id_column"])
    taxids = columns.texts("@@taxid")
    if any(text.startswith("@") for text in taxids):
        raise InputError(f"{page.file} holds several profiles. Give one file for each sample.")
    paths = columns.texts("taxpathsn" if "taxpathsn" in columns.keys else "@@taxid")
    names = [path.rpartition("|")[2] or taxid for path, taxid in zip(paths, taxids, strict=True)]
    taxa = described(names, taxid=taxids, rank=list(map(rank_named, columns.texts("rank"))))
    return replace(columns.report("percentage", taxa.assign(lineage=paths)), is_stacked=True)
