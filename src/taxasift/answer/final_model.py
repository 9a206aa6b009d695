"""The recommended workflow as its settings, seed and training table, refitted when first used."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.answer.alignment import Aligned
from taxasift.answer.verdict import Verdict
from taxasift.data.pair import Pair
from taxasift.data.table import CountTable
from taxasift.errors import InputError, quote_some
from taxasift.grid.fitted_model import FittedModel
from taxasift.grid.folds import take_columns
from taxasift.grid.splits import Part
from taxasift.grid.trials import probability_columns
from taxasift.grid.workflows import Workflow
from taxasift.storage.records import load_record
from taxasift.storage.versions import current_version

INTERVAL_LEVEL = 0.9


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
    part: Part | None = None
    workflow: Workflow | None = None
    features: list[str] | None = None
    margin: float = np.nan

    @cached_property
    def fitted(self) -> FittedModel:
        if self.pair is None or self.part is None or self.workflow is None:
            raise InputError(f"there is no model, because {self.verdict.objection}.")
        return FittedModel.fit(self.pair, self.part, self.workflow, self.features)

    def describe(self) -> pd.DataFrame:
        return pd.DataFrame([vars(self.verdict)])

    def predict(self, table: CountTable | pd.DataFrame) -> pd.DataFrame:
        """Predict the samples of a table, or of a data frame with one column per taxon.

        Returns
        -------
        DataFrame
            `sample` and `predicted`, with `low` and `high` for numbers or `p_<class>` for classes;
            `known_share`, `covered_share` (see `Aligned`) and `in_training`. A sample with too
            few known reads is not predicted.
        """
        pair = self.fitted.pair
        new = Aligned.of(table, pair)
        usable = np.flatnonzero(new.has_enough_reads())
        if not len(usable):
            raise InputError(
                f"the deepest new sample has {new.totals.max():,.0f} reads of known taxa, where a "
                f"typical training sample had {np.median(pair.totals):,.0f}. That is too few."
            )
        factors = self._factors_to_training_scale(new.table, new.totals[usable])
        counts = sparse.csr_array(new.counts[usable] * factors[:, None])
        predicted, probabilities = self._apply(counts, new.totals[usable] * factors)

        results = pd.DataFrame({"predicted": pair.labels(predicted)}, index=usable)
        if probabilities is not None:
            results[probability_columns(pair)] = probabilities
        elif pair.log_target:
            results[["low", "high"]] = np.outer(predicted, np.exp([-self.margin, self.margin]))
        elif not pair.classes:
            results[["low", "high"]] = np.add.outer(predicted, [-self.margin, self.margin])
        if pair.is_date:
            results["predicted_date"] = pd.to_datetime(predicted, unit="D").strftime("%Y-%m-%d")
        return (
            pd.DataFrame({"sample": new.table.samples})
            .join(results)
            .assign(
                known_share=new.known_share,
                covered_share=new.covered_share,
                in_training=new.was_trained_on(),
            )
        )

    def _apply(
        self, counts: sparse.csr_array, totals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        model = self.fitted
        X = take_columns(model.fold.preparation.apply(counts, totals), model.columns)
        return model.predict(X, totals), model.probabilities(X, totals)

    def _factors_to_training_scale(self, table: CountTable, totals: np.ndarray) -> np.ndarray:
        """What to multiply each sample by, so that the model meets the depths that it knows."""
        pair, scale = self.fitted.pair, table.scale
        is_rarefied = self.fitted.fold.preparation.chain.needs_reads
        if not is_rarefied and self._ignores_scale():
            return np.ones(len(totals))
        if scale != pair.scale:
            raise InputError(
                f"{' / '.join(self.verdict.best)} needs {pair.scale}, but the table holds {scale}. "
                "Use the same kind of table, or rerun the study with the transform `relative`."
            )
        if scale == "proportions":
            # One table may hold percentages and the other fractions.
            power = int(pair.totals.max() > 1.5) - int(table.totals.max() > 1.5)
            return np.full(len(totals), 100.0**power)
        is_familiar = (totals >= pair.totals.min()) & (totals <= pair.totals.max())
        return np.where(is_familiar | is_rarefied, 1.0, np.median(pair.totals) / totals)

    def _ignores_scale(self) -> bool:
        """Found by trial, which also serves for users' own methods."""
        pair = self.fitted.pair
        rows = np.arange(len(pair.y))[:: len(pair.y) // 30 + 1]
        counts, totals = pair.table.counts[rows], pair.totals[rows]
        outputs = [self._apply(counts * k, totals * k) for k in (1, 2.0**-14, 2.0**14)]
        first, *others = (values if shares is None else shares for values, shares in outputs)
        return all(np.allclose(first, other, rtol=1e-6, atol=0) for other in others)


def load_model(folder: str | Path, trust: Iterable[str] = ()) -> FinalModel:
    """Load a stored model: the last reported one in a pair's `model` folder, or one version.

    Loading runs no code. A model that uses a method from outside taxasift is refused unless
    `trust` lists that method's import path.
    """
    model = load_record(FinalModel, current_version(Path(folder)) or Path(folder))
    if model.workflow is not None:
        recipes = [*model.workflow.transform.walk(), *model.workflow.model.walk()]
        if foreign := {recipe.use for recipe in recipes if recipe.is_foreign} - set(trust):
            raise InputError(
                f"The model in {folder} would import {quote_some(sorted(foreign))}. If you trust "
                "that code, list it in `trust`."
            )
    return model
