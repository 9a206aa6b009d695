"""What can be predicted without the community, and what the community adds to covariates."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from taxasift.data.pair import Pair
from taxasift.evaluation.covariates import covariate_columns
from taxasift.evaluation.fixed_ridge import (
    community_kernel,
    leave_unit_out,
    ridge_inverse,
    view_distances,
)
from taxasift.evaluation.held_out import HeldOut
from taxasift.evaluation.resampling import Jackknife, bundle
from taxasift.models import ForestClassifier, ForestRegressor
from taxasift.validation.folds import Split

_N_TREES = 50
_LEAF_SIZE = 5
_MOST_TRAINING_SAMPLES = 1500


def control_scores(
    pair: Pair, splits_by_repeat: list[list[Split]], community: HeldOut, seed: int
) -> pd.DataFrame:
    """Score the controls on the records of `community`, with 95% intervals.

    The rows are `baseline` (the training mean or majority), `depth` (unless the table holds
    proportions) and, with covariates, `covariates`, `covariates_and_community` and the
    difference of those two, `added_by_community`.
    """
    by_control: defaultdict[str, np.ndarray] = defaultdict(lambda: np.empty(len(community.row)))
    rng = np.random.default_rng(seed)
    covariates = covariate_columns(pair)
    for records, splits in zip(community.records_by_repeat(), splits_by_repeat, strict=True):
        record_of = np.empty(len(pair.y), dtype=np.intp)
        record_of[community.row[records]] = records
        for train, test in splits:
            for control, predicted in _predictions(pair, covariates, train, test, rng).items():
                by_control[control][record_of[test]] = predicted

    controls = list(by_control)
    held_out = replace(community, predicted=np.array(list(by_control.values())), probabilities=None)
    jackknife = Jackknife.of(held_out, bundle(held_out.unit, seed))
    rows = list(
        zip(
            controls,
            jackknife.scores,
            *jackknife.intervals(pair.task, jackknife.scores),
            strict=True,
        )
    )
    if "covariates" in controls:
        gains = jackknife.minus(controls.index("covariates"))
        gain, margin = gains.scores[-1], gains.t_quantile() * gains.standard_errors()[-1]
        rows.append(("added_by_community", gain, gain - margin, gain + margin))
    frame = pd.DataFrame(rows, columns=["control", "score", "low", "high"])
    frame.insert(1, "metric", held_out.metric)
    return frame


def _predictions(
    pair: Pair,
    covariates: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
    rng: np.random.Generator,
) -> dict[str, np.ndarray]:
    y = pair.y[train]
    baseline = y.mean() if pair.task == "regression" else np.bincount(y).argmax()
    predictions = {"baseline": np.full(len(test), baseline)}

    train = rng.permutation(train)[:_MOST_TRAINING_SAMPLES]
    rows = np.concatenate([train, test])
    inputs = {}
    if pair.scale != "proportions":
        inputs["depth"] = pair.totals[rows, None]
    if covariates.size:
        inputs["covariates"] = covariates[rows]
        opinion = _community_opinion(pair, train, test)
        inputs["covariates_and_community"] = np.column_stack([covariates[rows], opinion])

    forest = ForestRegressor if pair.task == "regression" else ForestClassifier
    settings: dict[str, Any] = {
        "n_estimators": _N_TREES,
        "min_samples_leaf": int(np.clip(len(train) // 20, 1, _LEAF_SIZE)),
        "max_features": 1.0,
        "random_state": int(rng.integers(2**31)),
    }
    for control, X in inputs.items():
        model = forest(**settings).fit(X[: len(train)], pair.learned_y()[train])
        predicted = model.predict(X[len(train) :])
        predictions[control] = np.exp(predicted) if pair.log_target else predicted
    return predictions


def _community_opinion(pair: Pair, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Kernel ridge predictions for the training samples and then the test samples.

    None has seen its own unit, so the forest learns how far to trust them on new units.
    """
    rows, n_train = np.concatenate([train, test]), len(train)
    distances = view_distances(pair.table.counts[rows], pair.totals[rows])
    kernel = community_kernel(distances, np.arange(n_train))[:, :n_train]
    inverse = ridge_inverse(kernel[:n_train])
    units = np.unique(pair.units()[train], return_inverse=True)[1]
    y = pair.learned_y()[train, None]
    targets = y if pair.task == "regression" else y == np.unique(y)
    targets = targets - targets.mean(axis=0)
    inside = leave_unit_out(inverse, units) @ targets
    return np.vstack([inside, kernel[n_train:] @ (inverse @ targets)])
