"""Turning a dataset's settings into files that exist."""

from pathlib import Path

from taxasift.errors import InputError, suggest
from taxasift.io.download import fetch
from taxasift.io.published import PUBLISHED, PinnedFile
from taxasift.spec.sources import FILE_ROLES, SourceFile, Sources
from taxasift.spec.values import as_list


def source_files(sources: Sources, root: Path) -> dict[str, list[Path]]:
    """The files that reading will open, by setting. Published ones are downloaded if need be."""
    return paths_of(located(sources, root))


def paths_of(found: Sources) -> dict[str, list[Path]]:
    paths = {
        role: [Path(file.path) for file in as_list(getattr(found, role)) if file.data is None]
        for role in FILE_ROLES
    }
    return {role: list(dict.fromkeys(listed)) for role, listed in paths.items() if listed}


def located(sources: Sources, root: Path) -> Sources:
    """The same settings with whole paths, and with a published dataset's files filled in."""
    counts = sources.counts and [_existing(file, root, "counts") for file in sources.counts]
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

        counts = [fetched(recipe.counts)]
        metadata = [*map(fetched, recipe.metadata), *metadata]
        taxonomy = taxonomy or (fetched(recipe.taxonomy) if recipe.taxonomy else None)
    return sources.model_copy(update={"counts": counts, "metadata": metadata, "taxonomy": taxonomy})


def _existing(file: SourceFile, root: Path, role: str) -> SourceFile:
    if file.data is not None:
        return file.model_copy(update={"path": f"the {role} {file.path}"})
    path = root / Path(file.path).expanduser()
    if path.is_dir():
        raise InputError(f"`{role}` is the folder {path}. Name a file in it.")
    if not path.exists():
        fix = f"Relative paths start at {root}."
        if path.parent.is_dir() and (names := sorted(p.name for p in path.parent.iterdir())):
            fix = suggest(path.name, names)
        raise InputError(f"The `{role}` file {path} does not exist. {fix}")
    return file.model_copy(update={"path": str(path)})
