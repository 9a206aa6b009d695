"""What a failed, partial or killed run leaves of the results before it."""

from pathlib import Path

import pytest

from taxasift import InputError, load_model
from taxasift.storage.publishing import Publication
from tests.workspace.test_commands import taxasift

MODEL = "data/06_models/lakes/ph/model"


def outside_unfinished(workspace):
    return {
        path: text for path, text in workspace.published().items() if "unfinished" not in path.parts
    }


@pytest.mark.parametrize("place", ["grid", "datasets.lakes.targets.ph.grid"])
def test_a_failed_run_leaves_the_last_report_and_model_until_the_cause_is_gone(finished, place):
    (cause := finished.root / "cause").touch()
    broken = {"use": "tests.own_methods.Broken", "while_exists": str(cause)}
    finished.edit(lambda study: study.update(methods={"models": {"flaky": broken}}))
    if place == "grid":
        finished.edit(lambda study: study["datasets"]["lakes"]["targets"].pop("status"))
    before, arguments = finished.published(), ("--params", f"{place}.models=flaky")
    result = finished.attempt(*arguments)
    assert result.exit_code == 1 and "lakes.ph: no workflow ran in every fold" in result.output
    assert outside_unfinished(finished) == before
    assert finished.table("unfinished/scores")["status"].str.contains("on purpose").sum() == 6
    taxasift("clean", finished.root, "--yes")
    assert load_model(finished.root / MODEL).verdict.best[2] == "random_forest"

    cause.unlink()
    finished.run(*arguments)
    assert (finished.table("scores")["status"] == "ok").all()
    assert not (finished.root / "data/08_reporting/unfinished").exists()


def test_a_run_that_stops_short_of_any_answer_leaves_the_last_ones(finished):
    before = finished.published()
    output = finished.run("--pipelines", "data_curation", "--params", "validation.folds=2")
    assert "unfinished" in output and outside_unfinished(finished) == before
    assert len(finished.table("unfinished/curation")) == 2


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00garbage", b"../../other"])
def test_a_damaged_marker_is_named_and_repaired_and_costs_no_version(finished, content):
    finished.run("--namespaces", "lakes.ph", "--params", "validation.seed=1")
    (finished.root / MODEL / "current.txt").write_bytes(content)
    with pytest.raises(InputError, match=r"current\.txt does not name a stored model"):
        load_model(finished.root / MODEL)
    taxasift("clean", finished.root, "--yes")
    assert len(finished.versions("lakes/ph/model")) == 2
    finished.run("--namespaces", "lakes.ph")
    assert load_model(finished.root / MODEL).verdict.recommended


def test_at_no_moment_of_publishing_do_old_and_new_files_stand_together(tmp_path, monkeypatch):
    publication, seen = Publication(tmp_path, ".listing"), []
    publication.replace(dict.fromkeys(["page", "a", "gone/b"], b"old"))

    def watched(step):
        def run(path, *arguments, **options):
            step(path, *arguments, **options)
            files = [file for file in tmp_path.rglob("[!.]*") if file.is_file()]
            seen.append({file.name: file.read_bytes() for file in files})

        return run

    monkeypatch.setattr(Path, "replace", watched(Path.replace))
    monkeypatch.setattr(Path, "unlink", watched(Path.unlink))
    publication.replace(dict.fromkeys(["page", "a", "more/c"], b"new"))
    assert all(len(set(state.values())) <= 1 for state in seen)
    assert all(len(state) == 3 for state in seen if "page" in state)
    assert (
        seen[-1] == dict.fromkeys(["page", "a", "c"], b"new") and not (tmp_path / "gone").exists()
    )
