"""The session, which runs one study at a time in a workspace and skips what is up to date."""

import logging
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from kedro.framework.project import pipelines
from kedro.framework.session import KedroSession
from kedro.pipeline import Pipeline
from kedro.runner import SequentialRunner

from taxasift.errors import InputError, suggest
from taxasift.project.context import all_nodes
from taxasift.workspace.locking import workspace_lock

_NODE_FILTERS = ("node_names", "from_nodes", "to_nodes")


class StudySession(KedroSession):
    def run(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        # Kedro finds conf/logging.yml only from the top of a workspace.
        if "KEDRO_LOGGING_CONFIG" not in os.environ and not Path("conf/logging.yml").exists():
            logging.getLogger("kedro").setLevel(logging.CRITICAL)
        runner = options.get("runner")
        if runner is not None and (type(runner) is not SequentialRunner or runner._is_async):
            raise InputError(
                f"{type(runner).__name__} and --async are not supported: taxasift already runs "
                "the fits inside each node side by side. Drop the option; compute.workers or "
                "compute.scheduler sets how many run at once."
            )
        self._get_config_loader()  # it tells the registry which pairs there are
        _check_selection(options)

        # Loading the study has loaded the BLAS libraries, which the limit needs. With one BLAS
        # thread for each worker, results do not depend on the number of cores.
        from threadpoolctl import threadpool_limits

        with workspace_lock(self._project_path), threadpool_limits(1):
            # A stored output only counts as existing while its key matches, so skipping is safe.
            options["only_missing_outputs"] = True
            return super().run(*arguments, **options)


def _check_selection(options: dict[str, Any]) -> None:
    """Refuse a mistyped name with its nearest spelling, where Kedro would give a traceback."""
    everything = all_nodes()
    nodes = [node.name for node in everything.nodes]
    namespaces = {prefix for node in everything.nodes for prefix in node.namespace_prefixes}
    _check_names("pipeline", options.get("pipeline_names"), pipelines)
    _check_names("namespace", options.get("namespaces"), sorted(namespaces))
    _check_names("dataset", options.get("load_versions"), sorted(everything.datasets()))
    for option in _NODE_FILTERS:
        _check_names("node", options.get(option), nodes)

    selected = sum(
        [pipelines[name] for name in options.get("pipeline_names") or ["__default__"]], Pipeline([])
    )
    filters = {
        name: options.get(name) for name in (*_NODE_FILTERS, "tags", "from_inputs", "to_outputs")
    }
    try:
        selected.filter(node_namespaces=options.get("namespaces"), **filters)
    except ValueError as error:
        raise InputError(str(error)) from None


def _check_names(kind: str, given: Iterable[str] | None, known: Collection[str]) -> None:
    for name in given or ():
        if name not in known:
            raise InputError(f"There is no {kind} {name!r}. {suggest(name, known)}")
