"""A study from data frames, in one call."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import taxasift
from tests.grids import without_timings
from tests.report.studies import HOSTILE, Page
from tests.workspaces import SMALL_GRID, SMALL_SIMULATION

TABLE, METADATA = SMALL_SIMULATION.table, SMALL_SIMULATION.metadata
COUNTS = pd.DataFrame(TABLE.counts.astype(int).toarray(), TABLE.samples, TABLE.taxa)
SETTINGS = {"group": "subject", "grid": SMALL_GRID, "validation": {"folds": 3, "repeats": 1}}


@pytest.fixture(scope="module")
def both():
    return taxasift.run_study(COUNTS, METADATA, target=["ph", "status"], name="lakes", **SETTINGS)


def test_it_writes_what_kedro_writes(both, finished, tmp_path):
    both.write(folder := tmp_path / "written")
    published = finished.root / "data/08_reporting"
    names = {path.relative_to(published) for path in published.rglob("*")}
    assert {path.relative_to(folder) for path in folder.rglob("*")} == names
    for name in (name for name in names if name.suffix == ".csv" and "runtime" not in name.name):
        ours, theirs = (without_timings(pd.read_csv(root / name)) for root in (folder, published))
        pd.testing.assert_frame_equal(ours, theirs, obj=str(name))


def test_each_file_is_a_data_frame_of_its_name(both, finished):
    for name in ("summary", "leaderboard", "controls", "selections"):
        table, file = without_timings(getattr(both, name)), without_timings(finished.table(name))
        assert list(table) == list(file)
        pd.testing.assert_frame_equal(
            table.select_dtypes(float), file[list(table.select_dtypes(float))], check_dtype=False
        )
    assert "taxa" in dir(both)
    with pytest.raises(AttributeError, match="Did you mean 'summary'"):
        _ = both.sumary


def test_its_models_are_the_workspaces_and_can_be_stored(both, finished, tmp_path):
    stored = taxasift.load_model(finished.root / "data/06_models/lakes/ph/model")
    both.models["ph"].save(tmp_path / "model")
    for model in (both.models["ph"], taxasift.load_model(tmp_path / "model")):
        pd.testing.assert_frame_equal(model.predict(COUNTS + 1), stored.predict(COUNTS + 1))
    with pytest.raises(taxasift.InputError, match="holds other files"):
        both.models["ph"].save(finished.root)
    with pytest.raises(taxasift.InputError, match="Use `models`"):
        _ = both.model


def test_a_figure_can_be_restyled_and_shows_itself(both):
    figure = both.figure("roc", "status")
    figure.axes[0].set_title("mine")
    assert isinstance(figure, Figure) and figure._repr_png_().startswith(b"\x89PNG")
    assert both.figure("roc", "status").axes[0].get_title() == ""
    with pytest.raises(taxasift.InputError, match="no figure 'roc' of lakes"):
        both.figure("roc", "ph")
    with pytest.raises(taxasift.InputError, match="give target="):
        both.figure("roc")


def test_ordinary_dtypes_and_any_order_give_the_same_answer(both):
    metadata = METADATA.astype({"status": "category"}).assign(
        subject=pd.factorize(METADATA["subject"])[0] + 10
    )
    counts = COUNTS.astype(pd.SparseDtype(int, 0)).iloc[::-1, ::-1]
    results = taxasift.run_study(counts, metadata, target="ph", task="regression", **SETTINGS)
    assert results.summary.at[0, "estimate"] == both.summary.at[0, "estimate"]
    assert results.model.verdict == both.models["ph"].verdict


def test_the_answer_displays_itself_with_users_text_as_text():
    labels = np.where(METADATA["status"] == "state_1", HOSTILE[0], HOSTILE[5])
    counts = COUNTS.add_prefix("<b>")
    results = taxasift.run_study(
        counts, METADATA.assign(status=labels), target="status", **SETTINGS
    )
    page = Page(results._repr_html_())
    assert "The community predicts status." in page.text and "<b>taxon" in page.text
    assert {tag for tag, _ in page.elements} == {"div", "h3", "p", "b"}
    assert repr(results).startswith("The community predicts status.")


def test_a_cache_spares_the_fits_of_a_second_call(tmp_path, capsys):
    for expected in (True, False):
        taxasift.run_study(COUNTS, METADATA, target="ph", cache=tmp_path, **SETTINGS)
        assert ("fitting models" in capsys.readouterr().out) == expected


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "Name the column to predict"),
        ({"target": "ph", "groups": "subject"}, "Did you mean 'group'"),
        ({"target": "pj", "group": "none"}, "has no column 'pj'"),
        ({"target": METADATA["ph"]}, "name of a metadata column"),
        ({"target": "ph", "grid": {"models": "blnd"}}, "Did you mean 'blend'"),
        (
            {
                "target": "ph",
                "group": "subject",
                "grid": {"selectors": "none", "models": "tests.own_methods.Broken"},
            },
            "on purpose",
        ),
    ],
)
def test_a_bad_call_is_refused_with_its_cause(settings, words):
    with pytest.raises(taxasift.InputError, match=words):
        taxasift.run_study(COUNTS, METADATA, **settings)


def test_it_needs_no_kedro_and_leaves_no_file(tmp_path):
    program = """
import sys, pandas as pd, taxasift
from taxasift.simulation import simulate
study = simulate(40, 60, effect=2)
counts = pd.DataFrame(study.table.counts.toarray(), study.table.samples, study.table.taxa)
taxasift.run_study(counts, study.metadata, target="ph", grid={"selectors": "none", "models": "mlp"})
assert "kedro" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (0, b"", [])
