"""Profiles of mOTUs 2 to 4, of one sample or merged."""

from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described

# The columns that are no samples. The first that a file has names its taxa.
_ABOUT_TAXA = ("motu", "motus2clade", "consensustaxonomy", "taxonomy", "ncbitaxid")


def read(page: Page) -> RawTable | None:
    columns = page.under("consensustaxonomy|motus2clade") or page.under("motu", "taxonomy")
    # In metabarcoding, MOTU is another word for OTU, and its tables have any columns.
    if not columns or not (columns.names[0].startswith("#") or columns.names[0] == "mOTU"):
        return None
    samples = {at: name for at, name in enumerate(columns.names) if name}
    samples = {at: name for at, name in samples.items() if columns.keys[at] not in _ABOUT_TAXA}
    if not samples or page.file.id_column:
        return None
    ids, *others = (key for key in _ABOUT_TAXA[:-1] if key in columns.keys)
    lineages = {"lineage": columns.texts(others[0])} if others else {}
    if lineages and not any("__" in text for text in lineages["lineage"][:10]):
        lineages = {"species": lineages["lineage"]}
    taxa = described(columns.texts(ids), **lineages)
    if len(samples) > 1:
        return columns.table(samples, taxa)
    ((at, name),) = samples.items()
    return columns.report(at, taxa, "" if name == "unnamed sample" else name)
