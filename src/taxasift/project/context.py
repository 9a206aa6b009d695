"""The context, whose catalog only gives results that match the current files and settings."""

from typing import Any

from kedro.framework.context import KedroContext
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline


def all_nodes() -> Pipeline:
    return pipelines["__default__"] + pipelines["prediction"]


class StudyContext(KedroContext):
    def _get_catalog(self, *arguments: Any, **options: Any) -> Any:
        """The hook for a new catalog would do, but `kedro viz` runs no hooks."""
        # Imported here so that commands such as `kedro --help` do not wait for scikit-learn.
        from taxasift.project.lineage import Lineage

        catalog = super()._get_catalog(*arguments, **options)
        self.study = self.config_loader.resolved  # type: ignore[attr-defined]
        self.all_nodes = all_nodes()
        self.lineage = Lineage(catalog, self.all_nodes, self.study, self.project_path)
        return catalog
