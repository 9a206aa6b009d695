"""The recommended workflow as its settings, seed and training table, refitted when first used."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift import __version__
from taxasift.answer.alignment import Aligned, known_taxa
from taxasift.answer.verdict import Verdict
from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.errors import InputError, quote_some
from taxasift.grid.boundary import take_columns
from taxasift.grid.fitted_model import FittedModel
from taxasift.io import read_table
from taxasift.plan.recipes import Recipe
from taxasift.storage.records import MANIFEST, load_record, read_manifest, save_record
from taxasift.storage.versions import CURRENT, current_version, stored_versions
from taxasift.validation.split import Split


@dataclass(frozen=True)
class FinalModel:
    """Predicts new samples. It holds only `verdict` where nothing is recommended.

    Attributes
    ----------
    features : list of str, optional
        What the selector kept on all samples; None for everything.
    margin : float
        Half the width of a 90% conformal interval, on the scale that the model learned.
    """

    verdict: Verdict
    pair: Pair | None = None
    split: Split | None = None
    transform: Recipe | None = None
    model: Recipe | None = None
    features: list[str] | None = None
    margin: float = np.nan
    is_provisional: bool = False
    inner_features: list[list[str] | None] = field(default_factory=list)

    @property
    def training(self) -> Pair:
        if self.pair is None:
            raise InputError(f"there is no model, because {self.verdict.objection}.")
        return self.pair

    @cached_property
    def fitted(self) -> FittedModel:
        pair = self.training
        assert self.split and self.transform and self.model
        methods = (self.transform, self.model, self.features, self.inner_features)
        return FittedModel.fit(pair, self.split, *methods)

    def __repr__(self) -> str:
        return f"FinalModel({self.verdict.objection or ' / '.join(self.verdict.best)})"

    def predict(self, counts: Any) -> pd.DataFrame:
        """Predict a data frame of samples x taxa, or whatever else `counts` may be in a study.

        Returns
        -------
        DataFrame
            `sample` and `predicted`, with `low` and `high` for numbers or `p_<class>` for classes;
            `known_share`, `covered_share` (see `Aligned`) and `in_training`. A sample with too
            few known reads is not predicted.
        """
        pair = self.training
        table = (
            counts if isinstance(counts, CountTable) else read_table(counts, known_taxa(pair.table))
        )
        new = Aligned.of(table, pair.table)
        usable = np.flatnonzero(new.has_enough_reads())
        if not len(usable):
            raise InputError(
                f"the deepest new sample has {new.totals.max():,.0f} reads of known taxa, where a "
                f"typical training sample had {np.median(pair.table.totals):,.0f}. That is too few."
            )
        factors = self._factors_to_training_scale(new.table, new.totals[usable])
        counts = sparse.csr_array(new.counts[usable] * factors[:, None])
        predicted, probabilities = self._apply(counts, new.totals[usable] * factors)

        columns = pair.task.prediction_columns(predicted, probabilities, self.margin)
        results = pd.DataFrame(columns).set_axis(usable)
        return (
            pd.DataFrame({"sample": new.table.samples})
            .join(results)
            .assign(
                known_share=new.known_share,
                covered_share=new.covered_share,
                in_training=new.was_trained_on(),
            )
        )

    def save(self, folder: str | Path) -> None:
        """Store the model, with its training table, as a folder that `load_model` opens."""
        folder = Path(folder).expanduser()
        own = {MANIFEST, *read_manifest(folder).get("files", ())}
        if folder.is_file() or {path.name for path in folder.glob("*")} - own:
            raise InputError(f"{folder} holds other files than a model. Name a new folder.")
        save_record(self, folder)

    def _apply(
        self, counts: sparse.csr_array, totals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        X, totals = self.fitted.matrices.preparation.apply(counts, totals)
        return self.fitted.predict(take_columns(X, self.fitted.columns), totals)

    def _factors_to_training_scale(self, table: CountTable, totals: np.ndarray) -> np.ndarray:
        """What to multiply each sample by, so that the model meets the depths that it knows."""
        pair, scale = self.training, table.scale
        is_rarefied = self.fitted.matrices.preparation.chain.needs_reads
        if not is_rarefied and self._ignores_scale():
            return np.ones(len(totals))
        if scale != pair.table.scale:
            raise InputError(
                f"{' / '.join(self.verdict.best)} needs {pair.table.scale}, but the table holds "
                f"{scale}. Use the same kind of table, or rerun the study with the transform "
                "`relative`."
            )
        if scale == "proportions":
            # One table may hold percentages and the other fractions.
            power = int(pair.table.totals.max() > 1.5) - int(table.totals.max() > 1.5)
            return np.full(len(totals), 100.0**power)
        is_familiar = (totals >= pair.table.totals.min()) & (totals <= pair.table.totals.max())
        return np.where(is_familiar | is_rarefied, 1.0, np.median(pair.table.totals) / totals)

    def _ignores_scale(self) -> bool:
        """Found by trial, which also serves for users' own methods."""
        pair = self.training
        rows = np.arange(len(pair.y))[:: len(pair.y) // 30 + 1]
        counts, totals = pair.table.counts[rows], pair.table.totals[rows]
        outputs = [self._apply(counts * k, totals * k) for k in (1, 2.0**-14, 2.0**14)]
        first, *others = (values if shares is None else shares for values, shares in outputs)
        return all(np.allclose(first, other, rtol=1e-6, atol=0) for other in others)


def load_model(folder: str | Path, trust: Iterable[str] = ()) -> FinalModel:
    """Load a stored model: the last reported one in a pair's `model` folder, or one version.

    Loading runs no code. A model that uses a method from outside taxasift is refused unless
    `trust` lists that method's import path.
    """
    folder = Path(folder)
    if (stored := current_version(folder)) is None and (versions := stored_versions(folder)):
        raise InputError(
            f"{folder / CURRENT} does not name a stored model. Use `kedro run`, which repairs it, "
            f"or name a version, such as {versions[-1]}."
        )
    model = load_record(FinalModel, stored or folder)
    recipes = [part for each in (model.transform, model.model) if each for part in each.walk()]
    if foreign := {recipe.use for recipe in recipes if recipe.is_foreign} - set(trust):
        raise InputError(
            f"The model in {folder} would import {quote_some(sorted(foreign))}. If you trust "
            "that code, list it in `trust`."
        )
    if (manifest := read_manifest(stored or folder))["taxasift"] != __version__:
        logging.getLogger(__name__).warning(
            "This model was stored by taxasift %s and is refitted by %s, so its predictions may "
            "differ from those that it gave then.",
            *(manifest["taxasift"], __version__),
        )
    return model
