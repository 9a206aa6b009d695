"""The versions of a dataset, which lie at `<dataset>/<version>/<dataset's name>/`."""

from pathlib import Path

from taxasift.storage.atomic import replacing

CURRENT = "current.txt"


def stored_versions(dataset: Path) -> list[Path]:
    """Oldest first."""
    return sorted(dataset.glob(f"*/{dataset.name}"))


def mark_current(stored: Path) -> None:
    if current_version(stored.parents[1]) != stored:
        with replacing(stored.parents[1] / CURRENT) as partial:
            partial.write_text(stored.parent.name, encoding="utf-8")


def current_version(dataset: Path) -> Path | None:
    """The version that a run last reported, which need not be the newest."""
    marker = dataset / CURRENT
    name = marker.read_text("utf-8-sig", "replace").strip() if marker.is_file() else None
    return next((path for path in stored_versions(dataset) if path.parent.name == name), None)
