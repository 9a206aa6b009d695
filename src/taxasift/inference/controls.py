"""What can be predicted without the community, and what the community adds to covariates."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from taxasift.data.pair import Pair
from taxasift.engine.engine import Engine
from taxasift.inference.covariates import covariate_columns
from taxasift.inference.fixed_ridge import (
    community_kernel,
    leave_unit_out,
    ridge_inverse,
    view_distances,
)
from taxasift.inference.resampling import Jackknife, bundle
from taxasift.models import MODELS
from taxasift.validation.held_out import HeldOut
from taxasift.validation.schemes import Splits
from taxasift.validation.split import Split

_N_TREES = 50
_LEAF_SIZE = 5
_MOST_TRAINING_SAMPLES = 1500


def score_controls(pair: Pair, splits: Splits, engine: Engine) -> pd.DataFrame:
    """Score what can be predicted without the community, with 95% intervals.

    The rows are `baseline` (the training mean or majority), `depth` (unless the table holds
    proportions) and, with covariates, `covariates`, `covariates_and_community` and the
    difference of those two, `added_by_community`.
    """
    rng, covariates = np.random.default_rng(splits.seed), covariate_columns(pair.design)
    jobs = {}
    for at, split in enumerate(splits.outer):
        thinned = rng.permutation(split.train)[:_MOST_TRAINING_SAMPLES]
        jobs[at] = partial(_predictions, pair, covariates, split, thinned, int(rng.integers(2**31)))
    done = dict(engine.side_by_side(jobs))
    controls = list(done[0])
    predicted = np.array([np.concatenate([done[at][name] for at in jobs]) for name in controls])
    held_out = HeldOut.of(pair, splits.outer, predicted)
    jackknife = Jackknife.of(held_out, bundle(held_out.unit, splits.seed))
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
    frame.insert(1, "metric", pair.task.metric)
    return frame


def _predictions(
    pair: Pair, covariates: np.ndarray, split: Split, train: np.ndarray, seed: int
) -> dict[str, np.ndarray]:
    task, test = pair.task, split.test
    predictions = {"baseline": np.full(len(test), task.baseline(pair.y[split.train]))}
    rows = np.concatenate([train, test])
    inputs = {}
    if pair.table.scale != "proportions":
        inputs["depth"] = pair.table.totals[rows, None]
    if covariates.size:
        inputs["covariates"] = covariates[rows]
        opinion = _community_opinion(pair, train, test)
        inputs["covariates_and_community"] = np.column_stack([covariates[rows], opinion])

    forest = MODELS["random_forest"][task.name]
    settings: dict[str, Any] = {
        "n_estimators": _N_TREES,
        "min_samples_leaf": int(np.clip(len(train) // 20, 1, _LEAF_SIZE)),
        "max_features": 1.0,
        "random_state": seed,
    }
    for control, X in inputs.items():
        model = forest(**settings).fit(X[: len(train)], task.encode(pair.y[train]))
        predictions[control] = task.decode(model.predict(X[len(train) :]), pair.y[train])
    return predictions


def _community_opinion(pair: Pair, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Kernel ridge predictions for the training samples and then the test samples.

    None has seen its own unit, so the forest learns how far to trust them on new units.
    """
    rows, n_train = np.concatenate([train, test]), len(train)
    distances = view_distances(pair.table.counts[rows], pair.table.totals[rows])
    kernel = community_kernel(distances, np.arange(n_train))[:, :n_train]
    inverse = ridge_inverse(kernel[:n_train])
    units = np.unique(pair.design.units()[train], return_inverse=True)[1]
    targets = pair.task.outputs(pair.y[train])
    targets = targets - targets.mean(axis=0)
    inside = leave_unit_out(inverse, units) @ targets
    return np.vstack([inside, kernel[n_train:] @ (inverse @ targets)])
