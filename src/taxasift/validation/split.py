"""One division of samples into those that train and those that test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from taxasift.storage.digests import seed_from


@dataclass(frozen=True)
class Split:
    """It unpacks as `train, test`, so a list of splits serves as `cv` in scikit-learn.

    Attributes
    ----------
    train, test : ndarray of int
        Rising row numbers.
    seed : int
        What the seeds of all methods that learn from this split derive from.
    inner_fold : ndarray of shape (len(train),), optional
        The inner split in which each training sample is tested.
    """

    train: np.ndarray
    test: np.ndarray
    repeat: int = 0
    fold: int = 0
    seed: int = 0
    inner_fold: np.ndarray | None = None

    def __iter__(self) -> Iterator[np.ndarray]:
        return iter((self.train, self.test))

    def inner(self) -> list["Split"]:
        """The splits of the training samples; none where they are all one group."""
        if self.inner_fold is None or not self.inner_fold.any():
            return []
        splits = []
        for k in range(self.inner_fold.max() + 1):
            out, seed = self.inner_fold == k, seed_from(self.seed, k)
            rest = np.unique(self.inner_fold[~out], return_inverse=True)[1]
            splits.append(
                Split(self.train[~out], self.train[out], self.repeat, self.fold, seed, rest)
            )
        return splits
