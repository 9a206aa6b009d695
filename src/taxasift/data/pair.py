"""A dataset-target pair: the unit that is benchmarked."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from taxasift.data.table import CountTable, Scale
from taxasift.storage.digests import digest
from taxasift.tasks.names import TaskName


@dataclass(frozen=True)
class Pair:
    """A curated table and one target. Every array has one row per sample of `table`.

    Attributes
    ----------
    totals : ndarray
        Each sample's total before any taxon was removed.
    y : ndarray
        Values on their original scale (float), or positions in `classes` (int).
    classes : list of str
        Empty for regression. Of two classes, the positive one comes last.
    groups : ndarray of str, optional
        Samples of one group never straddle a split.
    times : ndarray of float, optional
        Sampling times, where validation runs forward in time.
    covariates : DataFrame
        Float columns (NaN where missing) and text columns ("" where missing).
    log_target : bool
        Whether methods learn from the logarithm of `y`. Scores stay on the original scale.
    constant_taxa : list of str
        Taxa dropped for having one non-zero value everywhere. They count toward `totals`.
    is_date : bool
        Whether `y` counts days since 1970.
    """

    dataset: str
    target: str
    task: TaskName
    table: CountTable
    totals: np.ndarray
    scale: Scale
    y: np.ndarray
    classes: list[str] = field(default_factory=list)
    groups: np.ndarray | None = None
    times: np.ndarray | None = None
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    log_target: bool = False
    constant_taxa: list[str] = field(default_factory=list)
    is_date: bool = False

    @property
    def name(self) -> str:
        return f"{self.dataset}.{self.target}"

    @cached_property
    def fingerprint(self) -> str:
        """A hash of all that a fit can depend on."""
        return digest(
            self.task, self.table, self.totals, self.y, self.classes, self.groups, self.log_target
        )

    @cached_property
    def taxon_names(self) -> np.ndarray:
        """One set of Python strings for all folds to share, since IDs can be whole sequences."""
        return self.table.taxa.to_numpy(dtype=object)

    def describe(self) -> pd.DataFrame:
        """One row per sample."""
        columns = {"sample": self.table.samples, self.target: self.labels(self.y)}
        return pd.DataFrame(columns | {"group": self.groups, "total": self.totals})

    def groups_of(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.groups is None else self.groups[rows]

    def classes_among(self, rows: np.ndarray) -> list[str]:
        return [self.classes[code] for code in np.unique(self.y[rows])] if self.classes else []

    def labels(self, values: np.ndarray) -> np.ndarray:
        """Class numbers as names; numeric values as they are."""
        return np.array(self.classes, dtype=object)[values.astype(int)] if self.classes else values

    def units(self) -> np.ndarray:
        """Each sample's independent unit as a number from 0: its group, or else itself."""
        if self.groups is None:
            return np.arange(len(self.y))
        return np.unique(self.groups, return_inverse=True)[1]

    def learned_y(self) -> np.ndarray:
        """The target as methods see it."""
        return np.log(self.y) if self.log_target else self.y
