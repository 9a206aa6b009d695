"""One pipeline for each stage of a study. Kedro fixes this module's name."""

from pathlib import Path

from kedro.framework.project import settings
from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from taxasift.project.loader import StudyLoader
from taxasift.project.nodes import study_nodes
from taxasift.study.steps import STEPS


def register_pipelines() -> dict[str, Pipeline]:
    loader = StudyLoader.newest
    if loader is None:  # `kedro registry list` opens no session
        root = find_kedro_project(Path.cwd()) or Path.cwd()
        loader = StudyLoader(root / settings.CONF_SOURCE, **settings.CONFIG_LOADER_ARGS)
    nodes = list(study_nodes(loader.resolved))
    stages = dict.fromkeys(step.stage for step in STEPS)
    return {
        "__default__": Pipeline([node for node in nodes if "prediction" not in node.tags]),
        **{stage: Pipeline([node for node in nodes if stage in node.tags]) for stage in stages},
    }
