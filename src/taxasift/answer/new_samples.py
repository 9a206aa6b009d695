"""Predicting a new cohort, and scoring the predictions where its metadata hold the target."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from taxasift.answer.final_model import FinalModel
from taxasift.curation import observed_values
from taxasift.data.pair import Pair
from taxasift.evaluation.metrics import score
from taxasift.grid.trials import probability_columns
from taxasift.io import Community
from taxasift.spec.targets import Target

_NOTABLE_COVERAGE = 0.8


@dataclass(frozen=True)
class NewSamples:
    """One pair's predictions for a new table.

    Attributes
    ----------
    predictions : DataFrame
        As from `FinalModel.predict`, with `observed` where it is known.
    scores : dict
        `samples` scored, each metric, and for numbers the `coverage` of the intervals.
    refusal : str
        Why there are no predictions, or "".
    notes : list of str
    """

    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: dict[str, float] = field(default_factory=dict)
    refusal: str = ""
    notes: list[str] = field(default_factory=list)


def predict_community(model: FinalModel, community: Community, target: Target) -> NewSamples:
    predictions, pair = model.predict(community.table), model.fitted.pair
    notes = []
    if n_unknown := int(predictions["predicted"].isna().sum()):
        notes.append(f"{n_unknown} sample(s) have too few reads of known taxa to predict.")
    if (covered := predictions["covered_share"].iloc[0]) < _NOTABLE_COVERAGE:
        notes.append(
            f"The table's taxa hold {covered:.0%} of the training reads. The others count as "
            "absent, which is wrong if the table was filtered."
        )
    if n_seen := int(predictions["in_training"].sum()):
        notes.append(f"{n_seen} sample(s) were in the training data, and count toward no score.")
    if community.metadata.columns.empty:
        return NewSamples(predictions, notes=notes)
    try:
        observed = observed_values(community, target, pair.classes)
    except ValueError as error:
        return NewSamples(predictions, notes=[*notes, f"Not scored: {error}"])
    predictions.insert(1, "observed", observed.reindex(community.table.samples).to_numpy())
    scored = predictions[~predictions["in_training"]].dropna(subset=["observed", "predicted"])
    if scored.empty:
        notes.append(f"Not scored: no new sample has a usable {target.column!r}.")
    return NewSamples(predictions, _scores(pair, scored) if len(scored) else {}, notes=notes)


def _scores(pair: Pair, scored: pd.DataFrame) -> dict[str, float]:
    scores: dict[str, float] = {"samples": len(scored)}
    if not pair.classes:
        observed = scored["observed"].astype(float)
        scores |= score(pair.task, observed.to_numpy(), scored["predicted"].to_numpy())
        return scores | {"coverage": float(observed.between(scored["low"], scored["high"]).mean())}
    codes = [pd.Index(pair.classes).get_indexer(scored[name]) for name in ("observed", "predicted")]
    probabilities = scored.reindex(columns=probability_columns(pair), fill_value=np.nan).to_numpy()
    return scores | score(pair.task, codes[0], codes[1], probabilities, len(pair.classes))
