import numpy as np
import pytest
from sklearn import ensemble
from sklearn.metrics import r2_score, roc_auc_score

from taxasift import models
from taxasift.matrices.entries import dense
from taxasift.validation.folds import k_fold
from tests.published_studies import load_pair
from tests.real_data import needs_real_data


def tie_free(n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6)) * (rng.random((400, 6)) < 0.7)
    y = X[:, 0] - X[:, 1] * X[:, 2] + rng.normal(size=400) / 2
    if n_classes:
        y = np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))
    return X[:300], y[:300], rng.uniform(0.5, 2, 300), X[300:]


@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_gradient_boosting_equals_scikit_learn(n_classes):
    X, y, weights, new = tie_free(n_classes)
    name = "GradientBoosting" + ("Classifier" if n_classes else "Regressor")
    ours, oracle = (
        getattr(source, name)(n_estimators=15, min_samples_leaf=15, random_state=0).fit(
            X, y, weights
        )
        for source in (models, ensemble)
    )
    output = "predict_proba" if n_classes else "predict"
    np.testing.assert_allclose(getattr(ours, output)(new), getattr(oracle, output)(new), atol=1e-9)
    np.testing.assert_allclose(ours.feature_importances_, oracle.feature_importances_, atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_adaboost_classifier_equals_scikit_learn(n_classes):
    X, y, weights, new = tie_free(n_classes)
    ours, oracle = (
        source.AdaBoostClassifier(n_estimators=20, learning_rate=0.7).fit(X, y, weights)
        for source in (models, ensemble)
    )
    np.testing.assert_allclose(ours.tree_weights_, oracle.estimator_weights_)
    np.testing.assert_allclose(ours.predict_proba(new), oracle.predict_proba(new))
    np.testing.assert_allclose(ours.feature_importances_, oracle.feature_importances_)


def test_adaboost_stops_at_a_perfect_tree():
    model = models.AdaBoostClassifier().fit([[0], [1], [5], [6]], list("aabb"))
    assert model.tree_weights_.tolist() == [1]
    assert model.predict([[2], [4]]).tolist() == ["a", "b"]


@pytest.mark.parametrize("name", ["Forest", "ExtraTrees", "GradientBoosting"])
def test_class_weights_set_the_prior(name):
    X, y = np.zeros((100, 1)), np.repeat(["common", "rare"], [90, 10])
    for class_weight, rare in [(None, 0.1), ("balanced", 0.5), ({"rare": 27}, 0.75)]:
        model = getattr(models, name + "Classifier")(class_weight=class_weight, random_state=0)
        assert model.fit(X, y).predict_proba(X[:1])[0, 1] == pytest.approx(rare, abs=0.02)


@pytest.mark.parametrize("name", ["Forest", "ExtraTrees", "GradientBoosting", "AdaBoost"])
def test_samples_without_weight_teach_nothing(name):
    X, y, weights, new = tie_free(0)
    weights[:50] = 0
    model = getattr(models, name + "Regressor")(n_estimators=10, random_state=0)
    before = model.fit(X, y, weights).predict(new)
    y[:50] = 1000
    np.testing.assert_allclose(model.fit(X, y, weights).predict(new), before)


@needs_real_data
@pytest.mark.parametrize("name", ["Forest", "ExtraTrees", "GradientBoosting", "AdaBoost"])
@pytest.mark.parametrize(
    ("dataset", "target"), [("mlrepo_ravel", "ph"), ("mlrepo_kostic", "status")]
)
def test_scores_match_scikit_learn_within_seed_noise(dataset, target, name):
    pair = load_pair(dataset, target)
    classifies = pair.task.name == "classification"
    prevalent = np.argsort(-pair.table.counts.count_nonzero(axis=0), kind="stable")[:150]
    X, y = dense(pair.table.counts[:, prevalent]), pair.y
    splits = k_fold(y, None, n_folds=3, stratify=classifies, seed=0)
    name += "Classifier" if classifies else "Regressor"

    def score(model):
        held_out = np.empty(len(y))
        for train, test in splits:
            model.fit(X[train], y[train])
            held_out[test] = (
                model.predict_proba(X[test])[:, 1] if classifies else model.predict(X[test])
            )
        return (roc_auc_score if classifies else r2_score)(y, held_out)

    oracle = getattr(ensemble, name.replace("Forest", "RandomForest"))
    ours = [score(getattr(models, name)(n_estimators=30, random_state=seed)) for seed in range(20)]
    theirs = [score(oracle(n_estimators=30, random_state=seed)) for seed in range(4)]
    standard_error = np.std(ours, ddof=1) * np.sqrt(1 / 20 + 1 / 4)
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=3.5 * standard_error + 1e-3)
