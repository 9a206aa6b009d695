import numpy as np
import pytest

from taxasift.evaluation.held_out import HeldOut, pooled_scores

ROW, REPEAT = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])


def test_scores_are_pooled_over_folds_and_averaged_over_repeats():
    predicted = np.array([[0.0, 2, 1, 1], [0, 2, 0, 2]])
    scores = pooled_scores(HeldOut("regression", 0, ROW, REPEAT, ROW, ROW, 2.0 * ROW, predicted))
    assert scores.to_dict("list") == {"r2": [0.5, 1], "mae": [0.5, 0], "mse": [0.5, 0]}


def test_a_model_without_probabilities_has_no_auroc():
    probabilities = np.array([np.eye(2)[ROW], np.full((4, 2), np.nan)])
    predicted = np.array([ROW, ROW], dtype=float)
    held_out = HeldOut("classification", 2, ROW, REPEAT, ROW, ROW, ROW, predicted, probabilities)
    assert pooled_scores(held_out)["auroc"].tolist() == pytest.approx([1, np.nan], nan_ok=True)
