"""Methods of the kind that users bring by import path."""

import os
import time
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin


class Broken(RegressorMixin, BaseEstimator):
    """Fails with `error`, or only while the file `while_exists` does."""

    def __init__(self, error="ValueError", while_exists=None):
        self.error = error
        self.while_exists = while_exists

    def fit(self, X, y):
        if self.while_exists is None or Path(self.while_exists).exists():
            raise {"ValueError": ValueError, "MemoryError": MemoryError}[self.error]("on purpose")
        self.mean_ = np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


class Stalling(Broken):
    """Leaves its process ID in `folder`, and waits while that folder holds a file `stall`."""

    def __init__(self, folder=None):
        self.folder = folder

    def fit(self, X, y):
        (Path(self.folder) / f"{os.getpid()}.pid").touch()
        deadline = time.monotonic() + 60
        while (Path(self.folder) / "stall").exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        self.mean_ = np.mean(y)
        return self


def stalled_process(folder):
    """Wait until a `Stalling` fit has begun, and return its process ID."""
    deadline = time.monotonic() + 120
    while not (found := list(folder.glob("*.pid"))):
        assert time.monotonic() < deadline, "no fit began"
        time.sleep(0.02)
    return int(found[0].stem)
