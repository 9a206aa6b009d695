"""Models, as scikit-learn estimators that take arrays, data frames and sparse matrices."""

from sklearn.naive_bayes import GaussianNB

from taxasift.models.adaboost import AdaBoostClassifier, AdaBoostRegressor
from taxasift.models.blend import BlendClassifier, BlendRegressor
from taxasift.models.forest import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    ForestClassifier,
    ForestRegressor,
)
from taxasift.models.gradient_boosting import GradientBoostingClassifier, GradientBoostingRegressor
from taxasift.models.kernel_ridge import KernelRidgeClassifier, KernelRidgeRegressor
from taxasift.models.lasso import LassoClassifier, LassoRegressor
from taxasift.models.linear import LinearClassifier, LinearRegressor
from taxasift.models.mlp import MLPClassifier, MLPRegressor
from taxasift.models.svm import SVMClassifier, SVMRegressor
from taxasift.tasks.names import TaskName


def _both(regressor: type, classifier: type) -> dict[TaskName, type]:
    return {"regression": regressor, "classification": classifier}


MODELS: dict[str, dict[TaskName, type]] = {
    "random_forest": _both(ForestRegressor, ForestClassifier),
    "extra_trees": _both(ExtraTreesRegressor, ExtraTreesClassifier),
    "gradient_boosting": _both(GradientBoostingRegressor, GradientBoostingClassifier),
    "adaboost": _both(AdaBoostRegressor, AdaBoostClassifier),
    "lasso": _both(LassoRegressor, LassoClassifier),
    "linear": _both(LinearRegressor, LinearClassifier),
    "svm": _both(SVMRegressor, SVMClassifier),
    "mlp": _both(MLPRegressor, MLPClassifier),
    "naive_bayes": {"classification": GaussianNB},
    "kernel_ridge": _both(KernelRidgeRegressor, KernelRidgeClassifier),
    "blend": _both(BlendRegressor, BlendClassifier),
}

__all__ = ["MODELS", *(model.__name__ for both in MODELS.values() for model in both.values())]
