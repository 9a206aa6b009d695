"""Compiled loops run whether or not their machine code can be kept."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import taxasift

LOOP = """
from taxasift.matrices.compiling import compiled

@compiled()
def double(x):
    return 2 * x

print(double(21))
"""


@pytest.mark.parametrize("writable", [True, False])
def test_a_loop_runs_and_is_kept_where_it_can_be(tmp_path, writable):
    (tmp_path / "loop.py").write_text(LOOP)
    if not writable:
        # A file in the place of the folder stops even the superuser.
        (tmp_path / "__pycache__").touch()
    home = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "loop.py"))
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | home
    command = [sys.executable, tmp_path / "loop.py"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (run.stdout, run.stderr) == ("42\n", "")
    assert any(tmp_path.rglob("*.nbi")) == writable


def test_no_other_file_asks_numba_to_cache():
    files = Path(taxasift.__file__).parent.rglob("*.py")
    asking = [file.name for file in files if re.search(r"jit\(.*cache=", file.read_text("utf-8"))]
    assert asking == ["compiling.py"]
