"""Bad input stops a run before any work, with one message, and spoils nothing."""

import pytest

LAKES = "datasets.lakes"


@pytest.mark.parametrize(
    ("parameter", "words"),
    [
        ("validaton.folds=3", ["'validaton'", "Did you mean 'validation'"]),
        (f"{LAKES}.targets.ph.colum=x", [f"{LAKES}.targets.ph", "Did you mean 'column'"]),
        ("validation.folds=1", ["validation.folds", "1 is not valid", "leave_one_group_out"]),
        ("validation.holdout=20", ["validation.holdout", "less than 1"]),
        ("grid.selectors=mrmrr", ["grid.selectors", "Did you mean 'mrmr'"]),
        ("methods.models.svm.C=-1", ["methods.models.svm", "'C'", "-1"]),
        (f"{LAKES}.counts=data/01_raw/count.csv", ["count.csv", "Did you mean 'counts.csv'"]),
        (f"{LAKES}.targets.status.column=Statos", ["'Statos'", "Did you mean 'status'"]),
        (f"{LAKES}.targets.ph.grid.models=naive_bayes", ["lakes.ph", "cannot do regression"]),
        ("datasets.other.counts=x.csv", ["datasets.other.targets is missing"]),
    ],
)
def test_a_bad_parameter(finished, parameter, words):
    cells = set(finished.root.glob("data/cells/*/*"))
    message = finished.refusal("--params", f"{parameter},validation.seed=5")
    assert [word for word in words if word not in message] == [], message
    assert set(finished.root.glob("data/cells/*/*")) == cells


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--namespaces", "lakes.statos"], "Did you mean 'lakes.status'"),
        (["--pipelines", "modeling"], "Did you mean 'modelling'"),
        (["--env", "nowhere"], "nowhere"),
        (["--runner", "ParallelRunner"], "compute.workers"),
        (["--pipelines", "prediction"], "prediction.counts=FILE"),
        (["--load-versions", "lakes.ph.splits:1999"], "no undamaged version '1999'"),
        (["--tags", "prediction"], "--pipelines prediction --params prediction.counts=FILE"),
        (["--tags", "modeling"], "Did you mean 'modelling'"),
        (["--nodes", "lakes.ph.fitt"], "lakes.ph.fit"),
    ],
)
def test_a_bad_option(finished, arguments, words):
    assert words in finished.refusal(*arguments)


@pytest.mark.parametrize("name", ["../outside", "a.b", "{x}", "LAKES"])
def test_a_name_cannot_leave_the_workspace_or_collide(finished, name):
    finished.edit(lambda study: study["datasets"].update({name: study["datasets"]["lakes"]}))
    assert repr(name) in finished.refusal()


def test_broken_yaml(finished):
    (finished.root / "conf/local/parameters.yml").write_text("grid:\n  models: [svm\nvalidation: 3")
    assert "parameters.yml" in finished.refusal()


def test_text_in_a_count_cell(finished):
    path = finished.root / "data/01_raw/counts.csv"
    lines = path.read_text().splitlines()
    lines[3] = lines[3].rpartition(",")[0] + ",many"
    path.write_text("\n".join(lines))
    message = finished.refusal()
    assert "counts.csv" in message and "'many'" in message


def test_no_shared_sample_ids(finished):
    path = finished.root / "data/01_raw/metadata.csv"
    path.write_text(path.read_text().replace("sample_", "run"))
    message = finished.refusal()
    assert "'sample_01'" in message and "'run01'" in message
