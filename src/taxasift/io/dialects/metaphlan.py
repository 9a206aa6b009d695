"""One sample's profile from MetaPhlAn 3 or later, and from sylph-tax, which copies its layout."""

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("cladename", "relativeabundance")):
        return None
    page.file.refuse(["id_column"])
    return columns.report("relativeabundance", described(columns.texts("cladename")))
