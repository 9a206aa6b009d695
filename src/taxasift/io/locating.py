"""Turning a dataset's settings into files that exist."""

from pathlib import Path

from taxasift.errors import InputError, suggest
from taxasift.io.download import fetch
from taxasift.io.published import PUBLISHED, PinnedFile
from taxasift.spec.sources import SourceFile, Sources


def source_files(sources: Sources, root: Path) -> list[Path]:
    """Every file that reading will open. Published ones are downloaded if need be."""
    found = located(sources, root)
    files = [found.counts, *found.metadata, found.taxonomy]
    return list(dict.fromkeys(Path(file.path) for file in files if file is not None))


def located(sources: Sources, root: Path) -> Sources:
    """The same settings with whole paths, and with a published dataset's files filled in."""
    counts = sources.counts and _existing(sources.counts, root, "counts")
    taxonomy = sources.taxonomy and _existing(sources.taxonomy, root, "taxonomy")
    metadata = [_existing(file, root, "metadata") for file in sources.metadata]
    if (counts is None) == (sources.published is None):
        raise InputError(
            "A dataset needs either `counts`, the path of its count table, or `published`, "
            f"one of {', '.join(PUBLISHED)}."
        )
    if (name := sources.published) is not None:
        if name not in PUBLISHED:
            raise InputError(f"There is no published dataset {name!r}. {suggest(name, PUBLISHED)}")
        recipe = PUBLISHED[name]

        def fetched(pinned: PinnedFile) -> SourceFile:
            return SourceFile(path=str(fetch(pinned, recipe.citation)), **pinned.settings)

        counts = fetched(recipe.counts)
        metadata = [*map(fetched, recipe.metadata), *metadata]
        taxonomy = taxonomy or (fetched(recipe.taxonomy) if recipe.taxonomy else None)
    return sources.model_copy(update={"counts": counts, "metadata": metadata, "taxonomy": taxonomy})


def _existing(file: SourceFile, root: Path, role: str) -> SourceFile:
    path = root / Path(file.path).expanduser()
    if path.is_dir():
        raise InputError(f"`{role}` is the folder {path}. Name a file in it.")
    if not path.exists():
        fix = f"Relative paths start at {root}."
        if path.parent.is_dir() and (names := sorted(p.name for p in path.parent.iterdir())):
            fix = suggest(path.name, names)
        raise InputError(f"The `{role}` file {path} does not exist. {fix}")
    return file.model_copy(update={"path": str(path)})
