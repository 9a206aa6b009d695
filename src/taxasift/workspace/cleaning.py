"""Finding what a workspace can spare: cached cells, superseded versions and interrupted saves."""

from pathlib import Path

from taxasift.storage.atomic import PARTIAL
from taxasift.storage.records import MANIFEST, is_whole

_STAGE_FOLDERS = "0[2-7]_*"


def spare_paths(root: Path) -> dict[str, list[Path]]:
    """Never raw data, the plain results, or the newest or last used version of a dataset."""
    data = root / "data"
    versions: dict[Path, list[Path]] = {}
    for manifest in sorted(data.glob(f"{_STAGE_FOLDERS}/**/{MANIFEST}")):
        stored, dataset = manifest.parent, manifest.parents[2]
        if stored.name == dataset.name:
            versions.setdefault(dataset, []).append(stored)
    old = []
    for folders in versions.values():
        whole = [folder for folder in folders if is_whole(folder)]
        kept = [*whole[-1:], max(whole, key=lambda folder: folder.stat().st_mtime, default=None)]
        old += [folder.parent for folder in folders if folder not in kept]
    return {
        "cached cells": sorted(data.glob("cells/[0-9a-f][0-9a-f]")),
        "old versions": old,
        "interrupted saves": sorted(data.glob(f"0[2-8]_*/**/{PARTIAL}*")),
    }


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
