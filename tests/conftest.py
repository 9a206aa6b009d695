import os

import pytest

# Tests run side by side, and none may report anything to Kedro's makers.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["KEDRO_DISABLE_TELEMETRY"] = "true"


@pytest.fixture(scope="session")
def _finished_once(tmp_path_factory):
    from tests.workspaces import small_study

    workspace = small_study(tmp_path_factory.mktemp("finished") / "study")
    workspace.run()
    return workspace


@pytest.fixture
def finished(_finished_once, tmp_path):
    """A workspace after a whole run, moved to a path with spaces."""
    return _finished_once.copy(tmp_path / "my study")


@pytest.fixture
def fresh(tmp_path):
    """The same study before any run."""
    from tests.workspaces import small_study

    return small_study(tmp_path / "fresh")
