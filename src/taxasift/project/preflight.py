"""What is said and checked before any node runs."""

from pathlib import Path
from typing import Any

from kedro.pipeline import Pipeline

from taxasift.datasets import CommunityDataset, StageDataset
from taxasift.errors import InputError
from taxasift.project.pairs import ResolvedStudy
from taxasift.terminal import say


def announce(study: ResolvedStudy, root: Path) -> None:
    if not study.pairs:
        raise InputError("No dataset has a target. Add one under `targets`.")
    if study.is_demo:
        say("No dataset is configured, so this is a demo on SIMULATED data.", "bold yellow")
        say(f"To use your own, describe it in {root / 'conf' / 'local' / 'parameters.yml'}.\n")


def check_inputs(
    study: ResolvedStudy, strict: Pipeline, selected: Pipeline, everything: Pipeline, catalog: Any
) -> None:
    """Refuse to start unless every file exists and the `strict` nodes will have their inputs."""
    for name in study.sources:
        catalog[f"{name}.community"].state()
    if "new_table" in selected.inputs():
        catalog["new_table"].load()
    pinned = [
        name for name in selected.datasets() if getattr(catalog.get(name), "is_pinned", False)
    ]
    for name in sorted({*strict.inputs(), *pinned}):
        dataset = catalog.get(name)
        is_stage = isinstance(dataset, StageDataset) and not isinstance(dataset, CommunityDataset)
        if is_stage and dataset.stored_folder() is None:
            remedy = (
                f"List {dataset.folder}." if name in pinned else _remedy(name, everything, catalog)
            )
            raise InputError(f"{dataset.why_missing()} {remedy}")
    if study.study.compute.scheduler and "cells" in selected.inputs():
        from taxasift.grid.cluster import connect  # Dask is an optional extra

        connect(study.study.compute.scheduler)


def _remedy(name: str, everything: Pipeline, catalog: Any) -> str:
    nodes = everything.to_outputs(name).nodes
    stale = [node for node in nodes if not all(map(catalog.exists, node.outputs))]
    stages = dict.fromkeys(tag for node in stale for tag in node.tags)
    first = f"`kedro run --pipelines {','.join(stages)}` first, or " if stages else ""
    return f"Run {first}`kedro run` for all stages."
