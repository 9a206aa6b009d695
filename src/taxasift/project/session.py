"""The session, which runs one study at a time in a workspace and skips what is up to date."""

from collections.abc import Iterable
from typing import Any

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.runner import SequentialRunner

from taxasift.errors import InputError, suggest
from taxasift.workspace.locking import workspace_lock


class StudySession(KedroSession):
    def run(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        runner = options.get("runner")
        if runner is not None and (type(runner) is not SequentialRunner or runner._is_async):
            raise InputError(
                f"{type(runner).__name__} and --async are not supported: taxasift already runs "
                "the fits inside each node side by side. Drop the option; compute.workers or "
                "compute.scheduler sets how many run at once."
            )
        pairs = self._get_config_loader().resolved.pairs  # type: ignore[attr-defined]
        namespaces = [*pairs, *(name.partition(".")[0] for name in pairs)]
        _check_names("pipeline", options.get("pipeline_names"), list(pipelines))
        _check_names("namespace", options.get("namespaces"), namespaces)

        # Loading the study has loaded the BLAS libraries, which the limit needs. With one BLAS
        # thread for each worker, results do not depend on the number of cores.
        from threadpoolctl import threadpool_limits

        with workspace_lock(self._project_path), threadpool_limits(1):
            # A stored output only counts as existing while its key matches, so skipping is safe.
            return super().run(*arguments, **options | {"only_missing_outputs": True})


def _check_names(kind: str, given: Iterable[str] | None, known: list[str]) -> None:
    for name in given or ():
        if name not in known:
            raise InputError(f"There is no {kind} {name!r}. {suggest(name, known)}")
