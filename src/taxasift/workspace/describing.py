"""The first dataset of a new workspace, as YAML."""

from pathlib import Path

import yaml

from taxasift.spec.study import safe_name


def describe_dataset(
    root: Path, files: dict[str, Path], column: str, group: str | None
) -> tuple[str, str]:
    """Check that the files give a pair; return its YAML and a sentence about it."""
    # Imported here so that making an empty workspace does not wait for pandas and scikit-learn.
    from taxasift.curation import curate
    from taxasift.io import read_community
    from taxasift.spec.sources import Sources
    from taxasift.spec.targets import Curation, Target

    paths = {role: _from(root.resolve(), path.resolve()) for role, path in files.items()}
    sources = Sources.model_validate({role: str(path.resolve()) for role, path in files.items()})
    dataset, name = safe_name(files["counts"].name.partition(".")[0]), safe_name(column)
    community = read_community(sources, root)
    pair, _ = curate(
        community, Curation(dataset=dataset, name=name, target=Target(column=column, group=group))
    )

    block = {**paths, **({"group": group} if group else {})}
    targets = {name: {"column": column, "task": pair.task.name}}
    text = yaml.safe_dump(
        {"datasets": {dataset: block | {"targets": targets}}}, sort_keys=False, allow_unicode=True
    )
    kind = f"classification into {len(pair.classes)} classes" if pair.classes else "regression"
    size = f"{len(pair.y):,} samples and {len(pair.table.taxa):,} taxa"
    # Kedro would read "${" as the start of an interpolation.
    return text.replace("${", "\\${"), f"Inferred the task for {column!r}: {kind}, with {size}."


def _from(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix() if path.is_relative_to(root) else str(path)
