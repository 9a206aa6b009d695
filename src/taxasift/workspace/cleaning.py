"""Finding what a workspace can spare: cached fits, superseded versions and interrupted saves."""

from pathlib import Path

from taxasift.storage.atomic import PARTIAL
from taxasift.storage.records import MANIFEST, is_whole
from taxasift.storage.versions import CURRENT, current_version, stored_versions

_STAGE_FOLDERS = "0[2-7]_*"


def spare_paths(root: Path) -> dict[str, list[Path]]:
    """Never raw data, the plain results, or the newest or last reported version of a dataset."""
    data = root / "data"
    manifests = data.glob(f"{_STAGE_FOLDERS}/**/{MANIFEST}")
    old = []
    for dataset in {manifest.parents[2] for manifest in manifests}:
        versions = stored_versions(dataset)
        if (dataset / CURRENT).exists() and current_version(dataset) is None:
            continue  # any of them may be the one that was reported
        kept = [next(filter(is_whole, reversed(versions)), None), current_version(dataset)]
        old += [stored.parent for stored in versions if stored not in kept]
    return {
        "cached fits": sorted(data.glob("cells/[0-9a-f][0-9a-f]")),
        "old versions": old,
        "interrupted saves": sorted(data.glob(f"0[2-8]_*/**/{PARTIAL}*")),
    }


def size_of(path: Path) -> int:
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file())
