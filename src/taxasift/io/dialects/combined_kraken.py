"""The table of KrakenTools' combine_kreports.py.

Comments pair each sample's name with its file. Unless names were given they are S1, S2, ... in
the order of the arguments, and some versions head the columns 1, 2, ... whatever the names are.
"""

from dataclasses import replace

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.kraken import clades
from taxasift.io.dialects.page import Page
from taxasift.io.sample_names import named_by_files


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("totall", "lvltype|rank", "taxid", "name")):
        return None
    samples = {
        at: name.removesuffix("_all")
        for at, name in enumerate(columns.names)
        if name.endswith("_all") and name != "tot_all"
    }
    if not samples:
        raise InputError(f"{page.file} holds only the sum of its samples. Omit --only-combined.")
    listed = [(name[1:], path) for name, path in page.comments() if path and path != "tot_all"]
    ids, numbers = list(samples.values()), [str(at + 1) for at in range(len(samples))]
    defaults = [f"S{number}" for number in numbers]
    if ids in (numbers, defaults) and listed:
        if len(listed) != len(ids):
            raise InputError(
                f"{page.file} numbers {len(ids)} samples, but its comments name {len(listed)} "
                "files. Give the reports themselves as `counts`."
            )
        ids, paths = map(list, zip(*listed, strict=True))
        if ids == defaults:
            ids = named_by_files(paths, page.clues)
            page.remarks.notes.append(
                f"{page.file.name} only numbers its samples, so they were named after the files "
                f"in its comments: column S1 is {ids[0]!r}."
            )
    taxa = clades(columns, "lvltype" if "lvltype" in columns.keys else "rank", "taxid", "name")
    return replace(columns.table(dict(zip(samples, ids, strict=True)), taxa), is_stacked=True)
