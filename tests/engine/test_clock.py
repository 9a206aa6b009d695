from itertools import count

from numba.core.compiler_lock import global_compiler_lock

from taxasift.engine import clock


def test_time_spent_compiling_is_left_out(monkeypatch):
    monkeypatch.setattr(clock._compiling, "thread", type(clock._compiling.thread)())
    ticks = count()
    monkeypatch.setattr(clock.time, "thread_time", lambda: next(ticks))
    started = clock.cpu_seconds()
    with global_compiler_lock, global_compiler_lock:
        for _ in range(100):
            next(ticks)
    assert clock.cpu_seconds() - started == 2
