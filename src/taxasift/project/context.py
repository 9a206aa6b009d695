"""The context, whose catalog only gives results that match the current files and settings."""

from typing import TYPE_CHECKING, Any

from kedro.framework.context import KedroContext

if TYPE_CHECKING:
    from taxasift.project.lineage import Lineage


class StudyContext(KedroContext):
    @property
    def catalog(self) -> Any:
        """For notebooks and `kedro viz`, which runs no hooks."""
        return self.lineage_of(super().catalog).catalog

    def lineage_of(self, catalog: Any) -> "Lineage":
        # Imported here so that commands such as `kedro --help` do not wait for scikit-learn.
        from taxasift.project.lineage import Lineage

        return Lineage(catalog, self.config_loader.resolved, self.project_path)  # type: ignore
