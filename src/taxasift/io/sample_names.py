"""Naming samples after their files."""

import re
from pathlib import PurePosixPath

from taxasift.errors import InputError
from taxasift.io.orientation import Clues

_PACKING = re.compile(r"\.(gz|bz2|xz|zip)$", re.IGNORECASE)
# What profilers and pipelines add to a sample's name.
_ENDINGS = re.compile(
    r"(?<=.)(\.(txt|tsv|csv|out|f(ast)?q|f(ast)?a|gz|paired|sylsp)|[._-]("
    r"k?2?report2?|kraken2?|(k|b)reports?|bracken(_(species|genus(es)?))?|metaphlan\d?|motus"
    r"|(metaphlan_)?bugs_list|profiled?|(\d_)?(genefamilies|pathabundance|pathcoverage|reactions)"
    r"))+$",
    re.IGNORECASE,
)


def named_by_files(paths: list[str], clues: Clues, stated: list[str] | None = None) -> list[str]:
    """The IDs that the files state, their names or their folders: whichever the metadata knows.

    Without metadata, it is the first of these that tells the samples apart.
    """
    files = [PurePosixPath(path.replace("\\", "/")) for path in paths]
    names = [_bare(file.name) for file in files]
    usual = [names, [file.parent.name for file in files], [f.parent.parent.name for f in files]]
    if stated and all(stated):
        usual.insert(0, stated)
    # A sheet or an `id_pattern` may also go by the whole name of the file.
    options = [*usual, [file.stem for file in files], [file.name for file in files]]
    options.append([re.sub(r"[._]R?1(_001)?$", "", name) for name in names])
    known = [clues.known_samples(ids) for ids in options]
    for own, name, path in zip(stated or (), names, paths, strict=False):
        if own != name and own in known[0] and name in known[1] and own in names:
            raise InputError(
                f"{path} says that it holds the sample {own!r}, but is named after {name!r}. "
                "Correct one of them."
            )
    if any(known):
        return max(zip(options, known, strict=True), key=lambda pair: len(pair[1]))[0]
    return next((ids for ids in usual if all(ids) and len(set(ids)) == len(ids)), names)


def _bare(name: str) -> str:
    name = _PACKING.sub("", name)
    return _ENDINGS.sub("", re.sub(r"(?<=.)\.[a-z][a-z_]*2?$", "", name))
