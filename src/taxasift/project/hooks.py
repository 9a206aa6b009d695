"""What happens around a run, under any of Kedro's sessions."""

import logging
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.pipeline import Node, Pipeline

from taxasift.project.context import StudyContext
from taxasift.workspace.locking import workspace_lock


class StudyHooks:
    """Runs take turns, skip what is up to date, and end by publishing.

    Imports wait until a hook runs, since Kedro loads the settings for every command.
    """

    def __init__(self) -> None:
        self._held = ExitStack()

    @hook_impl
    def after_context_created(self, context: StudyContext) -> None:
        self._context = context

    @hook_impl
    def before_pipeline_run(
        self, run_params: dict[str, Any], pipeline: Pipeline, catalog: Any
    ) -> None:
        from threadpoolctl import threadpool_limits

        from taxasift.project.preflight import begin_run, check_runner

        # Kedro finds conf/logging.yml only from the top of a workspace.
        if "KEDRO_LOGGING_CONFIG" not in os.environ and not Path("conf/logging.yml").exists():
            logging.getLogger("kedro").setLevel(logging.CRITICAL)
        check_runner(run_params["runner"])
        self._held.close()
        with ExitStack() as held:
            held.enter_context(workspace_lock(self._context.project_path))
            # With one BLAS thread for each worker, results do not depend on the number of cores.
            held.enter_context(threadpool_limits(1))
            self._lineage = self._context.lineage_of(catalog)
            begin_run(self._lineage, pipeline)
            self._held = held.pop_all()

    @hook_impl
    def before_dataset_loaded(self, dataset_name: str, node: Node) -> None:
        self._lineage.is_skipping = self._lineage.is_up_to_date(node)

    @hook_impl
    def before_node_run(self, inputs: dict[str, Any]) -> dict[str, Any] | None:
        from taxasift.project.nodes import UP_TO_DATE

        return dict.fromkeys(inputs, UP_TO_DATE) if self._lineage.is_skipping else None

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline) -> None:
        from taxasift.project.ending import end_run

        with self._held:
            end_run(self._lineage, pipeline)

    @hook_impl
    def on_pipeline_error(self) -> None:
        self._held.close()
