"""The ways in which stock versioning gives a wrong answer with exit code 0."""

import shutil

import pandas as pd
import pytest

from taxasift.answer import load_model
from taxasift.io import inputs
from taxasift.storage import code

ONLY_PH = ("--namespaces", "lakes.ph")


def drop_ten_samples(workspace):
    path = workspace.root / "data/01_raw/counts.csv"
    pd.read_csv(path, index_col=0).iloc[10:].to_csv(path)


def test_only_missing_outputs_notices_a_changed_parameter(finished):
    finished.run("--only-missing-outputs", "--params", "validation.folds=2", *ONLY_PH)
    assert finished.table("scores")[["target", "fold"]].drop_duplicates().to_numpy().tolist() == [
        ["ph", 0],
        ["ph", 1],
    ]


def test_only_missing_outputs_notices_a_changed_file(finished):
    drop_ten_samples(finished)
    finished.run("--only-missing-outputs", *ONLY_PH)
    assert finished.table("predictions")["sample"].nunique() == 50


def test_a_truncated_version_is_never_loaded(finished):
    expected = finished.results()
    for dataset in ("lakes/community", "lakes/ph/selections"):
        path = next(finished.versions(dataset)[-1].rglob("*.parquet"))
        path.write_bytes(path.read_bytes()[:200])
    assert "feature_selection" in finished.refusal("--pipelines", "modelling")
    finished.run()
    assert finished.results() == expected


def test_modelling_refuses_an_old_selection_for_new_data(finished):
    drop_ten_samples(finished)
    finished.run("--pipelines", "data_curation")
    assert finished.table("unfinished/scores").empty
    assert "`kedro run --pipelines feature_selection` first" in finished.refusal(
        "--pipelines", "modelling"
    )


def test_two_runs_at_once_each_report_their_own_results(fresh):
    runs = {
        model: fresh.start(*ONLY_PH, "--params", f"grid.models={model}")
        for model in ("svm", "adaboost")
    }
    outputs = {model: process.communicate()[0] for model, process in runs.items()}
    assert [process.returncode for process in runs.values()] == [0, 0], outputs
    assert "adaboost" not in outputs["svm"] and "svm" not in outputs["adaboost"]
    tables = ("scores", "predictions", "summary")
    assert len({model for name in tables for model in fresh.table(name)["model"]}) == 1


def test_a_report_names_the_pairs_that_have_not_run(fresh):
    fresh.run(*ONLY_PH)
    assert "No results yet for the current data and settings: lakes.status" in fresh.run(
        "--pipelines", "reporting"
    )
    assert fresh.table("summary")["target"].tolist() == ["ph"]


def test_a_removed_pair_leaves_every_output_but_the_users_own_files_stay(finished):
    (notes := finished.root / "data/08_reporting/notes.txt").write_text("status")
    finished.edit(lambda study: study["datasets"]["lakes"]["targets"].pop("status"))
    finished.run()
    published = finished.published()
    assert published.pop(notes) == b"status"
    assert not [
        p for p, text in published.items() if b"state_1" in text or "status" in p.parent.name
    ]


@pytest.fixture
def edit_module(monkeypatch):
    """Make one of our modules look as if its text had changed."""
    source = code._source

    def edit(module):
        monkeypatch.setattr(
            code,
            "_source",
            lambda name: ("new" * (name == module) + source(name)[0], source(name)[1]),
        )
        code.code_version.cache_clear()

    yield edit
    code.code_version.cache_clear()


def test_an_upgrade_of_a_reader_that_reads_the_same_recomputes_nothing_else(finished, edit_module):
    edit_module("taxasift.io.reading")
    assert "fits" not in finished.run()
    assert len(finished.versions("lakes/community")) == 2
    assert len(finished.versions("lakes/ph/trials")) == 1


def test_an_edit_to_the_report_only_redraws(finished, edit_module):
    edit_module("taxasift.report.charts.marks")
    assert "fits" not in finished.run()
    assert len(finished.versions("lakes/ph/figures")) == 2
    assert len(finished.versions("lakes/ph/answer")) == 1


def test_an_edit_to_the_trees_refits(finished, edit_module):
    edit_module("taxasift.trees.scanning")
    assert "feature_selection" in finished.refusal("--pipelines", "modelling")
    assert "fitting models (6 fits" in finished.run(*ONLY_PH)


def test_a_new_covariate_changes_the_controls_and_refits_no_model(finished):
    output = finished.run(*ONLY_PH, "--params", "datasets.lakes.covariates=status")
    assert "fitting models" not in output and "selecting" not in output
    assert "added_by_community" in set(finished.table("controls")["control"])


def test_a_file_that_changes_after_the_run_began_gives_no_result_under_its_old_key(
    fresh, finished, monkeypatch
):
    path = fresh.root / "data/01_raw/counts.csv"
    original, read = path.read_bytes(), inputs.read_community
    with monkeypatch.context() as patch:
        patch.setattr(
            inputs, "read_community", lambda *given: drop_ten_samples(fresh) or read(*given)
        )
        assert "changed after the run began" in fresh.refusal()
    path.write_bytes(original)
    fresh.run()
    assert fresh.results() == finished.results()


def test_a_pinned_version_decides_what_lies_downstream(finished):
    three_folds = finished.versions("lakes/ph/splits")[0].name
    arguments = (*ONLY_PH, "--params", "validation.folds=2")
    finished.run(*arguments, "--load-versions", f"lakes.ph.splits:{three_folds}")
    assert finished.table("scores")["fold"].max() == 2
    assert "has not been computed" in finished.refusal(*arguments, "--pipelines", "modelling")


def test_pinning_old_data_once_leaves_later_runs_right(finished):
    old = finished.versions("lakes/community")[0].name
    drop_ten_samples(finished)
    curating = ("--pipelines", "data_curation")
    finished.run(*curating, "--load-versions", f"lakes.community:{old}")
    assert finished.table("curation")["samples"].tolist() == [60, 60]
    finished.run(*curating)
    assert finished.table("unfinished/curation")["samples"].tolist() == [50, 50]


def test_reporting_with_nothing_to_report_keeps_the_last_report(finished):
    assert "stays as it is" in finished.refusal(
        "--pipelines", "reporting", "--params", "validation.seed=9"
    )


def test_load_model_gives_the_reported_model_after_a_setting_is_reverted(finished):
    finished.run(*ONLY_PH, "--params", "grid.models=svm")
    finished.run()
    assert (
        load_model(finished.root / "data/06_models/lakes/ph/model").verdict.best[2]
        == "random_forest"
    )


def test_a_selection_pinned_from_other_splits_is_refused(finished):
    pin = f"lakes.ph.selections:{finished.versions('lakes/ph/selections')[0].name}"
    message = finished.refusal(*ONLY_PH, "--params", "validation.seed=1", "--load-versions", pin)
    assert "made from another lakes.ph.splits" in message


def test_deleting_one_of_a_nodes_outputs_does_no_harm(finished):
    expected = finished.results()
    shutil.rmtree(finished.versions("lakes/ph/model")[0])
    finished.run()
    assert finished.results() == expected and finished.versions("lakes/ph/model")
