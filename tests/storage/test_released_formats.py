"""A workspace of simulated data, as each released format stored it. Never regenerate one."""

import zipfile
from pathlib import Path

import pandas as pd
import pytest
from kedro.framework.project import configure_project
from kedro.framework.session import KedroSession

from taxasift.answer import load_model
from taxasift.storage.records import FORMAT_VERSION, MANIFEST
from tests.workspaces import Workspace


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name(f"format_{request.param}.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def test_every_stored_dataset_opens_and_its_models_predict_as_they_did(stored):
    configure_project("taxasift")
    with KedroSession.create(stored) as session:
        catalog = session.load_context().catalog
    loaded = {}
    for manifest in stored.glob(f"data/**/{MANIFEST}"):
        *names, version, _ = manifest.parent.relative_to(stored).parts[2:]
        name = ".".join(names).removeprefix("all.pairs.")
        loaded[name] = catalog.load(name, version=version)
    assert len(loaded) == 22
    assert len(loaded["lakes.ph.trials"].predictions) == 40

    counts = pd.read_csv(stored / "data/01_raw/counts.csv", index_col=0)
    for target in ("ph", "status"):
        then = loaded[f"lakes.{target}.new_samples"].predictions
        now = load_model(stored / f"data/06_models/lakes/{target}/model").predict(counts)
        pd.testing.assert_frame_equal(now[then.columns], then, check_dtype=False, atol=1e-3)


def test_its_configuration_still_runs(stored):
    assert "Recommended" in Workspace(stored).run("--namespaces", "lakes.ph")
