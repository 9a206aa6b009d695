"""Where tests and benchmarks find the published datasets."""

import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("TAXASIFT_DATA", "")).resolve()

needs_real_data = pytest.mark.skipif(
    not (DATA / "SOURCES.json").exists(),
    reason="set TAXASIFT_DATA to the folder of published datasets",
)
