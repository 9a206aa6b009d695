"""The table of KrakenTools' combine_kreports.py.

Comments pair each sample's name with its file. Unless names were given they are S1, S2, ... in
the order of the arguments, and some versions head the columns 1, 2, ... whatever the names are.
"""

import re
from dataclasses import replace

from taxasift.errors import InputError
from taxasift.io.community import RawTable
from taxasift.io.dialects.kraken import clades
from taxasift.io.dialects.page import Page
from taxasift.io.sample_names import named_by_files

_NAME_AND_FILE = re.compile(r"#([^\t]+)\t+([^\t]+)\t*")


def read(page: Page) -> RawTable | None:
    if not (columns := page.under("totall", "lvltype|rank", "taxid", "name")):
        return None
    samples = {
        at: name[:-4]
        for at, name in enumerate(columns.names)
        if name.lower().endswith(("_all", " all")) and columns.keys[at] != "totall"
    }
    if not samples:
        raise InputError(f"{page.file} holds only the sum of its samples. Omit --only-combined.")
    numbers = [name.upper().removeprefix("S") for name in samples.values()]
    if set(numbers) == {str(at + 1) for at in range(len(samples))}:
        ids = _listed_samples(page, len(samples))
        samples = {at: ids[int(number) - 1] for at, number in zip(samples, numbers, strict=True)}
    taxa = clades(columns, "lvltype" if "lvltype" in columns.keys else "rank", "taxid", "name")
    return replace(columns.table(samples, taxa), is_stacked=True)


def _listed_samples(page: Page, n_samples: int) -> list[str]:
    listed = [found.groups() for found in map(_NAME_AND_FILE.fullmatch, page.comments()) if found]
    if len(listed) != n_samples:
        raise InputError(
            f"{page.file} only numbers its {n_samples} samples, and its comments name "
            f"{len(listed)} files. Give the reports themselves as `counts`."
        )
    ids, paths = map(list, zip(*listed, strict=True))
    if ids != [f"S{at + 1}" for at in range(n_samples)]:
        return ids
    ids = named_by_files(paths, page.clues)
    page.remarks.notes.append(
        f"{page.file.name} only numbers its samples, so they were named after the files in its "
        f"comments: column S1 is {ids[0]!r}."
    )
    return ids
