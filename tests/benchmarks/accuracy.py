"""Each model's error on real tasks, relative to a forest on counts, over shared repeated folds.

Name other models, or one set of tasks, with --models and --tasks.
"""

from argparse import ArgumentParser

import numpy as np
from scipy.stats import gmean

from taxasift.curation import curate
from taxasift.estimators.fitting import apply_estimator, fit_estimator
from taxasift.matrices.entries import varying_columns
from taxasift.models import MODELS
from taxasift.selectors.rfe import RFE
from taxasift.spec.targets import Curation, Target
from taxasift.validation.folds import k_fold
from tests.benchmarks.timing import print_header, print_row
from tests.published_studies import load_community, load_pair

TASKS = {
    "design": [
        "boso_fish.site",
        "soils88.ph",
        "tara_oceans.depth",
        "zeller_crc_16s.status",
        "boso_fish.temperature",
        "hill_burns_pd.status",
        "atl_ocean_transect.depth",
        "mlrepo_kostic.status",
        "mlrepo_ravel.ph",
        "bog_lakes.temperature",
    ],
    # These datasets must inform no choice in the design of a model.
    "held_back": [
        "ports.salinity",
        "ports.region",
        "amazon_houses.acculturation",
        "wallen_pd_dataset2.status",
        "schubert_cdi_mothur.status",
        "mlrepo_hmp.sex",
        "mlrepo_hmp.plaque",
        "metaphlan2_metaml.colorectal_cancer",
        "metaphlan2_metaml.cirrhosis",
        "metaphlan2_metaml.diabetes",
        "metaphlan2_metaml.bowel_disease",
    ],
}
# Further small clinical cohorts in metaphlan2_metaml: the study, and the labels of its cases.
COHORTS = {
    "cirrhosis": ("Quin_gut_liver_cirrhosis", ["cirrhosis"]),
    "diabetes": ("WT2D", ["t2d"]),
    "bowel_disease": ("metahit", ["ibd_crohn_disease", "ibd_ulcerative_colitis"]),
}
FOREST, FOREST_AFTER_RFE = "random_forest", "rfe + random_forest"


def load_task(name):
    dataset, target = name.split(".")
    if target not in COHORTS:
        return load_pair(dataset, target)
    study, cases = COHORTS[target]
    settings = Target(
        column="disease",
        task="classification",
        group="subjectID",
        keep={"dataset_name": study, "disease": [*cases, "n"]},
        merge={"case": cases},
    )
    return curate(load_community(dataset), Curation(dataset=dataset, name=target, target=settings))[
        0
    ]


def predict_fold(name, pair, train, test, seed):
    X, y = pair.table.counts, pair.y[train]
    groups = None if pair.design.groups is None else pair.design.groups[train]
    X = X[:, varying_columns(X[train])]
    if name == FOREST_AFTER_RFE:
        X = X[:, RFE(task=pair.task.name, random_state=seed).fit(X[train], y).get_support()]
        name = FOREST
    model = MODELS[name][pair.task.name](random_state=seed)
    fit_estimator(model, X[train], y, groups=groups, totals=pair.table.totals[train])
    return apply_estimator(model, "predict", X[test], totals=pair.table.totals[test])


def error(name, pair, repeats):
    """1 - R2 or 1 - macro F1, pooled over five folds and averaged over the repeats."""
    errors = []
    for seed in range(repeats):
        predicted = np.empty_like(pair.y)
        stratify = pair.task.name == "classification"
        for train, test in k_fold(
            pair.y, pair.design.groups, n_folds=5, stratify=stratify, seed=seed
        ):
            predicted[test] = predict_fold(name, pair, train, test, seed)
        errors.append(1 - pair.task.score(pair.y, predicted)[pair.task.metric])
    return np.mean(errors)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=[FOREST_AFTER_RFE, "kernel_ridge", "blend"])
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    for tasks in options.tasks:
        print_header(f"Task ({tasks})", "Samples", FOREST, *options.models)
        ratios = []
        for task in TASKS[tasks]:
            pair = load_task(task)
            forest, *others = (error(m, pair, options.repeats) for m in [FOREST, *options.models])
            ratios.append(np.divide(others, forest))
            cells = [f"{other:.3f} ({other / forest:.2f})" for other in others]
            print_row(task, len(pair.y), f"{forest:.3f}", *cells)
        for label, summary in [("Geometric mean", gmean), ("Worst", np.max)]:
            print_row(f"**{label}**", "", "", *(f"**{r:.2f}**" for r in summary(ratios, axis=0)))


if __name__ == "__main__":
    main()
