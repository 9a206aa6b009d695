"""The config loader, which checks the whole study once and tells the registry about it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from kedro.config import OmegaConfigLoader
from kedro.framework.project import pipelines

from taxasift.errors import InputError

if TYPE_CHECKING:
    from taxasift.project.pairs import ResolvedStudy


class StudyLoader(OmegaConfigLoader):
    """The newest loader decides which pairs the pipelines hold.

    A registry that read the files itself would miss `--env`, `--params` and `--conf-source`,
    and a hook would not run under `kedro viz`.
    """

    newest: ClassVar["StudyLoader | None"] = None

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        StudyLoader.newest = self
        pipelines.configure("taxasift.pipeline_registry")

    @cached_property
    def resolved(self) -> "ResolvedStudy":
        # Imported here so that commands such as `kedro --help` do not wait for scikit-learn.
        from taxasift.project.pairs import resolve_study

        return resolve_study(self._read("parameters"))

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key == "parameters":
            return self.resolved.parameters()
        return self._read(key) if key == "catalog" else super().__getitem__(key)

    def _read(self, key: str) -> dict[str, Any]:
        try:
            return super().__getitem__(key)
        except Exception as error:  # Kedro, OmegaConf and PyYAML share no narrower class
            cause = getattr(error.__cause__, "problem", None)
            reason = " ".join(str(error).split()) + (f" ({cause})" if cause else "")
            raise InputError(f"Cannot read the {key} in {self.conf_source}: {reason}") from None
