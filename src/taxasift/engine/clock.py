"""The clock behind the runtimes of methods."""

import threading
import time

from numba.core import event


class _Compiling(event.Listener):
    """Adds up the time that each thread spends compiling kernels or loading compiled ones."""

    def __init__(self) -> None:
        self.thread = threading.local()

    def on_start(self, _: event.Event) -> None:
        self._cross(+1)

    def on_end(self, _: event.Event) -> None:
        self._cross(-1)

    def _cross(self, step: int) -> None:
        depth = getattr(self.thread, "depth", 0)
        self.thread.depth = depth + step
        if 0 in (depth, depth + step):  # the lock is re-entrant, and only its outermost use counts
            self.thread.seconds = self.seconds() - step * time.thread_time()

    def seconds(self) -> float:
        return getattr(self.thread, "seconds", 0.0)


_compiling = _Compiling()
event.register("numba:compiler_lock", _compiling)


def cpu_seconds() -> float:
    """This thread's CPU time, which neither other workers nor being first to a kernel inflate."""
    return time.thread_time() - _compiling.seconds()
