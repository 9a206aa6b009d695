"""mothur's .tax.summary, which counts each read at every level. Its rankID gives the parent."""

from dataclasses import replace

from taxasift.data.lineages import RANK_BY_PLACE
from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.page import Page, described

_ABOUT_TAXA = ("taxlevel", "rankid", "taxon", "daughterlevels", "total")


def read(page: Page) -> RawTable | None:
    if not (columns := page.under(*_ABOUT_TAXA)):
        return None
    levels = columns.counts(["taxlevel"], columns.texts("taxon")).toarray().ravel()
    if not (is_level := (levels >= 0) & (levels < 100)).all():
        raise InputError(
            f"{page.file}: row {columns.body.lines[is_level.argmin()]} has no taxlevel."
        )
    levels = levels.astype(int)
    # The rows follow the tree, and a spreadsheet may have read the rankID 0.10 as 0.1.
    lineages: list[str] = []
    path: list[str] = []
    places = columns.texts("rankid").tolist()
    name_of = dict(zip(places, columns.texts("taxon"), strict=True))
    for place, level, name in zip(places, levels, columns.texts("taxon"), strict=True):
        path = [*path[: max(level - 1, 0)], name]
        if len(name_of) == len(places) and place.count(".") == level > 0:
            parts = place.split(".")
            path = [name_of.get(".".join(parts[: at + 2]), "") for at in range(level)]
        lineages.append(";".join(path))
    # With more than seven levels, as PR2 has, their numbers do not tell their ranks.
    is_usual = levels.max(initial=0) <= 7
    ranks = [
        "" if not level else RANK_BY_PLACE[level - 1] if is_usual else str(level)
        for level in levels
    ]
    taxa = described(lineages, rank=ranks, lineage=lineages)
    is_sample = [key not in (*_ABOUT_TAXA, "") for key in columns.keys]
    samples = {at: name for at, name in enumerate(columns.names) if is_sample[at]}
    table = columns.table(samples, taxa) if samples else columns.report("total", taxa)
    return replace(table, is_stacked=True)
