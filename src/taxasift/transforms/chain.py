"""Transforms applied one after another."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import Tags

from taxasift.data.table import Scale
from taxasift.errors import InputError
from taxasift.estimators.fitting import check_settings
from taxasift.matrices.entries import Matrix
from taxasift.transforms.aggregate import Aggregate
from taxasift.transforms.base import SupervisedTransform, TableTransform
from taxasift.transforms.foreign import Foreign
from taxasift.transforms.pools import input_taxonomy


class TransformChain(SupervisedTransform):
    """Apply `steps` in turn, handing each the totals and taxonomy that match its input.

    Parameters
    ----------
    steps : list of transformers
        Ours, or any of scikit-learn's kind. The `taxonomy` of a step describes
        the columns that enter the chain.

    Attributes
    ----------
    steps_ : list of TableTransform
        Fitted copies of the steps.
    """

    needs_abundances = False
    valid_settings: ClassVar[dict[str, Any]] = {"steps": [list, tuple]}

    def __init__(self, steps: Sequence[Any] = ()) -> None:
        self.steps = steps

    def _flat_steps(self) -> list[TableTransform]:
        flat = []
        for step in self.steps:
            if isinstance(step, TransformChain):
                flat += step._flat_steps()
            else:
                flat.append(step if isinstance(step, TableTransform) else Foreign(step))
        return flat

    @property
    def needs_reads(self) -> bool:  # type: ignore[override]
        return any(step.needs_reads for step in self._flat_steps())

    @property
    def keeps_counts(self) -> bool:  # type: ignore[override]
        return all(step.keeps_counts for step in self._flat_steps())

    @property
    def gives_counts(self) -> bool:
        return all(step.gives_counts for step in self._flat_steps())

    @property
    def needs_totals(self) -> bool:  # type: ignore[override]
        return any(step.needs_totals for step in self._flat_steps())

    @property
    def may_be_negative(self) -> bool:  # type: ignore[override]
        return any(step.may_be_negative for step in self._flat_steps())

    @property
    def reduces(self) -> bool:  # type: ignore[override]
        return any(step.reduces for step in self._flat_steps())

    @property
    def overlaps(self) -> bool:  # type: ignore[override]
        return any(step.overlaps for step in self._flat_steps())

    def check_parts(self) -> None:
        for step in self._flat_steps():
            check_settings(step)
        self._check_order()

    def unsuitable(self, scale: Scale, ranks: list[str], *, has_tree: bool = False) -> str | None:
        """Why the chain cannot take a table of this scale and these taxonomic ranks, if so."""
        if self.needs_reads and scale != "reads":
            return f"rarefied needs whole read counts, but the table holds {scale}."
        if not has_tree and (names := [s.name for s in self._flat_steps() if s.needs_tree]):
            return f"{names[0]} needs a `tree`, but none is given."
        try:
            self._check_order()
            for step in self._flat_steps():
                if isinstance(step, Aggregate):
                    ranks = step.ranks_kept(ranks)
        except InputError as error:
            return str(error)
        return None

    def _check_order(self) -> None:
        steps = self._flat_steps()
        for position, step in enumerate(steps):
            for earlier in steps[:position]:
                if reason := _conflict(earlier, step):
                    raise InputError(f"{step.name} cannot follow {earlier.name}: {reason}.")

    def _fit_transformed(
        self, X: Matrix, y: Any, totals: np.ndarray, groups: Any
    ) -> tuple[Matrix, np.ndarray]:
        self.steps_: list[TableTransform] = []
        for step in map(clone, self._flat_steps()):
            if hasattr(step, "taxonomy"):
                step.taxonomy = self.taxonomy_after(input_taxonomy(self, step.taxonomy))
            X, totals = step.fit_transform_with_totals(X, y, totals, groups)
            self.steps_.append(step)
        return X, totals

    def _transformed(self, X: Matrix, totals: np.ndarray) -> tuple[Matrix, np.ndarray]:
        for step in self.steps_:
            X, totals = step.transform_with_totals(X, totals)
        return X, totals

    def _names_after(self, names: np.ndarray) -> np.ndarray:
        for step in self.steps_:
            names = step.get_feature_names_out(names)
        return names

    def taxonomy_after(self, taxonomy: pd.DataFrame) -> pd.DataFrame:
        for step in self.steps_:
            taxonomy = step.taxonomy_after(taxonomy)
        return taxonomy

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = any(s.needs_abundances for s in self._flat_steps()[:1])
        return tags


def _conflict(earlier: TableTransform, step: TableTransform) -> str | None:
    if step.needs_abundances and earlier.reduces:
        return "it needs taxa, not components"
    if hasattr(step, "taxonomy") and earlier.overlaps:
        return "it needs taxa that do not contain each other"
    if step.needs_tree and isinstance(earlier, Aggregate):
        return "it needs the taxa of the tree"
    if isinstance(earlier, Foreign):
        # Only its output can tell, and the step checks that.
        return None
    if step.needs_abundances and earlier.may_be_negative:
        return "it needs abundances, which are never negative"
    if step.needs_reads and not earlier.gives_counts:
        return "it needs whole read counts"
    return None
