"""The recommended workflow as its settings, seed and training table, refitted when first used."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from taxasift.answer.verdict import Verdict
from taxasift.errors import InputError, quote_some
from taxasift.grid.fitted_model import FittedModel
from taxasift.grid.folds import take_columns
from taxasift.grid.splits import Part
from taxasift.grid.trials import probability_columns
from taxasift.grid.workflows import Workflow
from taxasift.pair import Pair
from taxasift.storage.records import load_record
from taxasift.storage.versions import current_version
from taxasift.table import CountTable

INTERVAL_LEVEL = 0.9
_LEAST_KNOWN_SHARE = 0.05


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

    @property
    def known_taxa(self) -> pd.Index:
        pair = self.fitted.pair
        return pd.Index([*pair.taxon_names, *pair.constant_taxa], dtype=object)

    def describe(self) -> pd.DataFrame:
        return pd.DataFrame([vars(self.verdict)])

    def predict(self, table: CountTable | pd.DataFrame) -> pd.DataFrame:
        """Predict the samples of a table, or of a data frame with one column per taxon.

        Returns
        -------
        DataFrame
            `sample`, `predicted` and `known_share` (of the sample's reads), with `low` and `high`
            for numbers or `p_<class>` for classes. A sample with no known read is not predicted.
        """
        table = _as_table(table) if isinstance(table, pd.DataFrame) else table
        pair, known = self.fitted.pair, self._known_counts(table)
        # Totals cover the known taxa only, so that further taxa cannot shift a prediction.
        totals = known.sum(axis=1)
        share = totals / np.maximum(table.totals(), np.finfo(float).tiny)
        if not share.any() or np.median(share[table.totals() > 0]) < _LEAST_KNOWN_SHARE:
            raise InputError(
                f"the model knows only {np.median(share):.1%} of the reads of a typical new "
                f"sample. Its taxa are named like {quote_some(pair.table.taxa, 2)}, the new ones "
                f"like {quote_some(table.taxa, 2)}. Process both tables in the same way."
            )
        usable = np.flatnonzero(totals > 0)
        factors = self._factors_to_training_scale(table, totals[usable])
        counts = sparse.csr_array(known[usable][:, : len(pair.table.taxa)] * factors[:, None])
        predicted, probabilities = self._apply(counts, totals[usable] * factors)

        results = pd.DataFrame({"predicted": pair.labels(predicted)}, index=usable)
        if probabilities is not None:
            results[probability_columns(pair)] = probabilities
        elif pair.log_target:
            results[["low", "high"]] = np.outer(predicted, np.exp([-self.margin, self.margin]))
        elif not pair.classes:
            results[["low", "high"]] = np.add.outer(predicted, [-self.margin, self.margin])
        return pd.DataFrame({"sample": table.samples}).join(results).assign(known_share=share)

    def _known_counts(self, table: CountTable) -> sparse.csr_array:
        known, cells = self.known_taxa, table.counts.tocoo()
        column = known.get_indexer(table.taxa)[cells.col]
        entries = (cells.data[column >= 0], (cells.row[column >= 0], column[column >= 0]))
        return sparse.csr_array(entries, shape=(len(table.samples), len(known)))

    def _apply(
        self, counts: sparse.csr_array, totals: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        model = self.fitted
        X = take_columns(model.fold.preparation.apply(counts, totals), model.columns)
        return model.predict(X, totals), model.probabilities(X, totals)

    def _factors_to_training_scale(self, table: CountTable, totals: np.ndarray) -> np.ndarray:
        """What to multiply each sample by, so that the model meets the depths that it knows."""
        pair, scale = self.fitted.pair, table.scale()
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
            power = int(pair.totals.max() > 1.5) - int(table.totals().max() > 1.5)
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


def _as_table(frame: pd.DataFrame) -> CountTable:
    samples, taxa = frame.index.astype(str), frame.columns.astype(str).str.strip()
    if taxa.has_duplicates:
        raise InputError(f"the table repeats the taxa {quote_some(taxa[taxa.duplicated()])}.")
    try:
        counts = sparse.csr_array(frame.astype(float).fillna(0).to_numpy())
    except ValueError as error:
        raise InputError(f"the table must hold numbers only: {error}.") from None
    if not ((counts.data > 0) & np.isfinite(counts.data)).all():
        raise InputError("the table holds negative or infinite values.")
    return CountTable(counts, samples, taxa, pd.DataFrame(index=taxa))
