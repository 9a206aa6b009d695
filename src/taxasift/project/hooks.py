"""What happens around a run: checks before it, and publishing and a summary after it."""

from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline
from kedro.runner import SequentialRunner

from taxasift.errors import InputError
from taxasift.project.context import StudyContext


class StudyHooks:
    """Imports wait until a hook runs, since Kedro loads the settings for every command."""

    @hook_impl
    def after_context_created(self, context: StudyContext) -> None:
        self._context = context

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        from taxasift.project.preflight import announce, check_inputs

        announce(self._context)
        check_inputs(self._context, pipeline, catalog)
        # From here on, a pair that has not run loads as None, and the report names it.
        for name in self._context.all_nodes.all_outputs():
            if hasattr(dataset := catalog.get(name), "may_be_missing"):
                dataset.may_be_missing = True

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        """Publish after any run, so that the plain files never lag behind the stored results."""
        from taxasift.project.closing import show_predictions, show_results

        study, root = self._context.study, self._context.project_path
        stages = {tag for node in pipeline.nodes for tag in node.tags}
        models = [self._context.lineage.state(f"{name}.model") for name in study.pairs]
        if stages != {"prediction"}:
            if "report" not in pipeline.all_outputs():
                SequentialRunner().run(pipelines["reporting"], catalog, only_missing_outputs=True)
            if "prediction" not in stages:
                catalog["predicted"].withdraw_unless(models)
            self._context.lineage.mark_current()
            show_results(study, catalog, root)
        if "prediction" in stages:
            if "predicted" not in pipeline.all_outputs():
                publishing = pipelines["prediction"].only_nodes_with_outputs("predicted")
                SequentialRunner().run(publishing, catalog)
            catalog["predicted"].stamp(models)
            show_predictions(study, catalog, root)
        if "modelling" in stages:
            ran = [name for name in study.pairs if f"{name}.trials" in pipeline.datasets()]
            _fail_where_nothing_ran(ran, catalog)


def _fail_where_nothing_ran(pairs: list[str], catalog: Any) -> None:
    for name in pairs:
        trials = catalog.load(f"{name}.trials")
        if trials.predictions.empty:
            reason = trials.scores["status"].mode()[0]
            raise InputError(f"{name}: no cell succeeded ({reason}). See scores.csv.")
