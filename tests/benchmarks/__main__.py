"""Every benchmark in turn, each in a process of its own: python -m tests.benchmarks [NAME ...]"""

import subprocess
import sys
from pathlib import Path

SCRIPTS = [
    path.stem
    for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    if "\ndef main(" in path.read_text("utf-8")
]

for name in sys.argv[1:] or SCRIPTS:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"{__package__}.{name}"], check=True)
