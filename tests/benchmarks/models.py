"""The penalised models beside scikit-learn pipelines that do the same job, on one core.

Each peer standardises and searches as many penalties on three inner folds.
"""

import warnings

import numpy as np
from sklearn import linear_model, neural_network, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from taxasift.matrices.entries import varying_columns
from taxasift.models import MODELS
from taxasift.transforms import Relative
from taxasift.validation.folds import k_fold
from tests.benchmarks.timing import print_header, print_row
from tests.benchmarks.trees import measure
from tests.published_studies import load_pair

TASKS = [("mlrepo_ravel", "ph"), ("soils88", "ph"), ("schubert_cdi_mothur", "status")]
BALANCED = {"class_weight": "balanced"}
SVM_C = {"C": [0.3, 1, 3, 10, 30, 100]}
MLP = {"hidden_layer_sizes": (32,), "solver": "lbfgs", "max_iter": 100, "random_state": 0}


def searched(model, grid):
    return GridSearchCV(model, grid, cv=3)


def on_scaled_target(model):
    return TransformedTargetRegressor(model, transformer=StandardScaler())


def peers(task):
    alphas = {"alpha": [30, 3, 0.3, 0.03]}
    if task == "regression":
        return {
            "lasso": linear_model.LassoCV(alphas=16, eps=0.01, tol=2e-3, cv=3),
            "linear": linear_model.RidgeCV(np.geomspace(1, 1e5, 11), cv=3),
            "svm": on_scaled_target(searched(svm.SVR(), SVM_C)),
            "mlp": on_scaled_target(searched(neural_network.MLPRegressor(**MLP), alphas)),
        }
    l1 = linear_model.LogisticRegression(l1_ratio=1, solver="liblinear", tol=2e-3, **BALANCED)
    return {
        "lasso": searched(OneVsRestClassifier(l1), {"estimator__C": np.geomspace(0.02, 2, 7)}),
        "linear": linear_model.LogisticRegressionCV(Cs=np.geomspace(1e-5, 1, 8), cv=3, **BALANCED),
        "svm": searched(
            CalibratedClassifierCV(svm.SVC(**BALANCED), cv=3, ensemble=False),
            {"estimator__C": SVM_C["C"]},
        ),
        "mlp": searched(neural_network.MLPClassifier(**MLP), alphas),
    }


def main():
    warnings.simplefilter("ignore")
    print_header("Data", "Taxa", "Model", "Seconds", "Score", "scikit-learn")
    for dataset, target in TASKS:
        pair = load_pair(dataset, target)
        train, test = k_fold(pair.y, None, n_folds=5, stratify=bool(pair.classes), seed=0)[0]
        whole = Relative().fit_transform(pair.table.counts)
        whole = whole[:, np.flatnonzero(varying_columns(whole[train]))]
        for X in (whole[:, np.sort(np.argsort(-whole.count_nonzero(axis=0))[:100])], whole):
            data = (pair.y, pair.task.name, train, test)
            for name, peer in peers(pair.task.name).items():
                seconds, ours = measure(MODELS[name][pair.task.name](random_state=0), [X], *data)
                took, theirs = measure(make_pipeline(StandardScaler(), peer), [X.toarray()], *data)
                ratio = f"{took / seconds:.1f}x ({theirs:.2f})"
                print_row(dataset, X.shape[1], name, seconds, f"{ours:.2f}", ratio)


if __name__ == "__main__":
    main()
