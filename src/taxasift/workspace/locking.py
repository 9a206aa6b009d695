"""One writer at a time in a workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from taxasift.engine.terminal import say


@contextmanager
def workspace_lock(root: Path) -> Iterator[None]:
    """Wait for any other run. The system releases the lock even when its holder is killed."""
    (root / "data").mkdir(exist_ok=True)
    lock = FileLock(root / "data" / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        say("Another run is using this workspace. Waiting for it to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
