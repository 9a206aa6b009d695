"""What happens around a run: checks before it, and publishing and a summary after it."""

from typing import Any

from kedro.framework.hooks import hook_impl
from kedro.framework.project import pipelines
from kedro.pipeline import Pipeline
from kedro.runner import SequentialRunner

from taxasift.errors import InputError

_LENIENT_STAGES = {"reporting", "prediction"}


class StudyHooks:
    """Imports wait until a hook runs, since Kedro loads the settings for every command."""

    @hook_impl
    def after_context_created(self, context: Any) -> None:
        self._context = context

    @hook_impl
    def after_catalog_created(self, catalog: Any) -> None:
        from taxasift.project.lineage import Lineage

        self._study = self._context.config_loader.resolved
        self._everything = pipelines["__default__"] + pipelines["prediction"]
        self._lineage = Lineage(catalog, self._everything, self._study, self._context.project_path)

    @hook_impl
    def before_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        from taxasift.project.preflight import announce, check_inputs

        announce(self._study, self._context.project_path)
        strict = Pipeline([node for node in pipeline.nodes if not node.tags & _LENIENT_STAGES])
        check_inputs(self._study, strict, pipeline, self._everything, catalog)
        # From here on, a pair that has not run loads as None, and the report names it.
        for name in self._everything.all_outputs():
            if hasattr(dataset := catalog.get(name), "may_be_missing"):
                dataset.may_be_missing = True

    @hook_impl
    def after_pipeline_run(self, pipeline: Pipeline, catalog: Any) -> None:
        """Publish after any run, so that the plain files never lag behind the stored results."""
        from taxasift.project.closing import show_predictions, show_results

        stages = {tag for node in pipeline.nodes for tag in node.tags}
        models = [self._lineage.state(f"{name}.model") for name in self._study.pairs]
        if stages != {"prediction"}:
            self._ensure_published("report", "reporting", pipeline, catalog)
            if "prediction" not in stages:
                catalog["predicted"].withdraw_unless(models)
            show_results(self._study, catalog, self._context.project_path)
        if "prediction" in stages:
            self._ensure_published("predicted", "prediction", pipeline, catalog)
            catalog["predicted"].stamp(models)
            show_predictions(self._study, catalog, self._context.project_path)
        if "modelling" in stages:
            self._fail_where_nothing_ran(catalog)

    def _ensure_published(self, files: str, stage: str, ran: Pipeline, catalog: Any) -> None:
        if files not in ran.all_outputs():
            rest = (
                pipelines[stage].only_nodes_with_outputs(files)
                if stage == "prediction"
                else pipelines[stage]
            )
            SequentialRunner().run(rest, catalog, only_missing_outputs=True)

    def _fail_where_nothing_ran(self, catalog: Any) -> None:
        for name in self._study.pairs:
            trials = catalog.load(f"{name}.trials")
            if trials is not None and trials.predictions.empty:
                reason = trials.scores["status"].mode()[0]
                raise InputError(f"{name}: no cell succeeded ({reason}). See scores.csv.")
