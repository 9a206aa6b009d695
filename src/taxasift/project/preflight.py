"""What is said and checked before any node runs."""

from typing import Any

from kedro.pipeline import Pipeline

from taxasift.datasets import CommunityDataset, StageDataset
from taxasift.engine.terminal import say
from taxasift.errors import InputError
from taxasift.grid.cluster import connect
from taxasift.project.context import StudyContext
from taxasift.workspace.creating import LOCAL_PARAMETERS

# These work with whichever pairs have run.
_LENIENT_STAGES = {"reporting", "prediction"}


def announce(context: StudyContext) -> None:
    if not context.study.pairs:
        raise InputError("No dataset has a target. Add one under `targets`.")
    if context.study.is_demo:
        say("No dataset is configured, so this is a demo on SIMULATED data.", "bold yellow")
        say(f"To use your own, describe it in {context.project_path / LOCAL_PARAMETERS}.\n")


def check_inputs(context: StudyContext, selected: Pipeline, catalog: Any) -> None:
    """Refuse to start unless every file exists and every node will have its inputs."""
    for name in context.study.sources:
        catalog[f"{name}.community"].state()
    if "new_table" in selected.inputs():
        catalog["new_table"].load()
    strict = Pipeline([node for node in selected.nodes if not node.tags & _LENIENT_STAGES])
    needed = strict.inputs()
    for name in sorted(selected.datasets()):
        dataset = catalog.get(name)
        if not isinstance(dataset, StageDataset):
            continue
        if dataset.is_pinned and dataset.stored_folder() is None:
            raise InputError(f"{dataset.why_missing()} Its versions are in {dataset.folder}.")
        is_needed = name in needed and not isinstance(dataset, CommunityDataset)
        if is_needed and dataset.stored_folder() is None:
            raise InputError(f"{dataset.why_missing()} {_remedy(name, context.all_nodes, catalog)}")
    answers = [f"{name}.answer" for name in context.study.pairs]
    only_reports = all("reporting" in node.tags for node in selected.nodes)
    if only_reports and not any(catalog[name].stored_folder() for name in answers):
        raise InputError(
            "No pair has results for the current files, settings and taxasift, so the last report "
            f"stays as it is. {_remedy(answers[0], context.all_nodes, catalog)}"
        )
    scheduler = context.study.study.compute.scheduler
    if scheduler and "cells" in selected.inputs():
        connect(scheduler)


def _remedy(name: str, all_nodes: Pipeline, catalog: Any) -> str:
    nodes = all_nodes.to_outputs(name).nodes
    stale = [node for node in nodes if not all(map(catalog.exists, node.outputs))]
    stages = ",".join(dict.fromkeys(tag for node in stale for tag in node.tags))
    return f"Run `kedro run --pipelines {stages}` first, or `kedro run` for all stages."
