"""The project's pipelines, with one namespaced instance for each dataset-target pair."""

from pathlib import Path

from kedro.framework.project import settings
from kedro.pipeline import Pipeline
from kedro.utils import find_kedro_project

from taxasift.pipelines import data_curation, feature_selection, modelling, prediction, reporting
from taxasift.project.loader import StudyLoader


def register_pipelines() -> dict[str, Pipeline]:
    loader = StudyLoader.newest
    if loader is None:  # `kedro registry list` opens no session
        root = find_kedro_project(Path.cwd()) or Path.cwd()
        loader = StudyLoader(root / settings.CONF_SOURCE, **settings.CONFIG_LOADER_ARGS)
    stages = {
        "data_curation": data_curation,
        "feature_selection": feature_selection,
        "modelling": modelling,
        "reporting": reporting,
        "prediction": prediction,
    }
    pairs = loader.resolved.pairs
    pipelines = {name: stage.create_pipeline(pairs).tag(name) for name, stage in stages.items()}
    default = Pipeline([pipeline for name, pipeline in pipelines.items() if name != "prediction"])
    return {"__default__": default, **pipelines}
