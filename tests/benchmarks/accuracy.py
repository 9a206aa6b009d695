"""The blend and the recommended model against a forest of 500 trees on proportions.

Usage: python -m tests.benchmarks.accuracy [cohorts] [transfer] [numbers] [metaml] [--half HALF]
"""

import io
from argparse import ArgumentParser
from contextlib import chdir, redirect_stdout

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import r2_score, roc_auc_score

import taxasift
from taxasift.estimators.fitting import with_short_indices
from taxasift.grid.fitted_model import predict_held_out
from taxasift.matrices.entries import varying_columns
from taxasift.models import ForestRegressor
from taxasift.plan.definitions import recipe_for
from taxasift.spec.grid import Methods
from taxasift.validation.folds import k_fold
from tests.benchmarks.accuracy_tasks import COHORTS, METAML, NUMBERS, load_task
from tests.benchmarks.timing import print_header, print_row
from tests.real_data import DATA

# Pasolli et al. 2016, PLoS Comput Biol 12:e1004977.
PUBLISHED = dict(zip(METAML, [0.945, 0.873, 0.890, 0.655, 0.744, 0.762], strict=True))


def proportions(table):
    return with_short_indices(sparse.csr_array(table.counts / table.totals[:, None]))


def forest(pair, train, new):
    """For numbers, scikit-learn would take hours, and our own forest scores the same."""
    X = proportions(pair.table)[train]
    X, new = (each[:, varying_columns(X)] for each in (X, new))
    if not pair.classes:
        return ForestRegressor(500, random_state=0).fit(X, pair.y[train]).predict(new)
    model = RandomForestClassifier(500, random_state=0).fit(X.toarray(), pair.y[train])
    return model.predict_proba(new.toarray())[:, 1]


def forest_in(pair, split):
    return forest(pair, split.train, proportions(pair.table)[split.test])


def blend_in(pair, split):
    methods = (("transforms", "counts"), ("models", "blend"))
    recipes = (recipe_for(kind, name, Methods(), pair.task.name) for kind, name in methods)
    made = predict_held_out(pair.for_fits, split, *recipes, None)
    return made.probabilities[:, 1] if pair.classes else made.predicted


def folds(pair, n_folds, seed):
    stratify = bool(pair.classes)
    return k_fold(pair.y, pair.design.groups, n_folds=n_folds, stratify=stratify, seed=seed)


def pooled(model, pair, score, n_repeats):
    scores = []
    for seed in range(n_repeats):
        predicted = np.empty(len(pair.y))
        for split in folds(pair, 5, seed):
            predicted[split.test] = model(pair, split)
        scores.append(score(pair.y, predicted))
    return np.mean(scores)


def summarise(gains):
    ahead = f"ahead in {np.sum(np.array(gains) > 0)} of {len(gains)}"
    print(f"\nMean gain {np.mean(gains):+.3f}, {ahead}.")


def cohorts(half):
    print_header(f"Cohort ({half})", "Samples", "Forest", "Blend")
    gains = []
    for name in COHORTS[half]:
        pair = load_task(name)
        theirs, ours = (pooled(model, pair, roc_auc_score, 2) for model in (forest_in, blend_in))
        gains.append(ours - theirs)
        print_row(name, len(pair.y), theirs, ours)
    summarise(gains)


def transfer(half):
    print_header(f"Trained on ({half})", "Collection", "Recommended", "Forest", "Ours")
    tasks, gains = {name: task for name, task in COHORTS[half].items() if task.collection}, []
    for name, task in tasks.items():
        with chdir(DATA), redirect_stdout(io.StringIO()):
            model = taxasift.run_study(targets={"y": task.target}, **task.sources).model
        if not model.verdict.recommended:
            print_row(name, task.collection, "none", "", "")
            continue
        others = [
            each for each in tasks if each != name and tasks[each].collection == task.collection
        ]
        theirs, ours = _in_other_cohorts(load_task(name), model, list(map(load_task, others)))
        gains.append(ours - theirs)
        print_row(name, task.collection, " / ".join(model.verdict.best), theirs, ours)
    summarise(gains)


def _in_other_cohorts(pair, model, others):
    def known_taxa(table):
        X = sparse.hstack([proportions(table), sparse.csr_array((len(table.samples), 1))], "csr")
        return X[:, table.taxa.get_indexer(pair.table.taxa)]

    new = sparse.vstack([known_taxa(other.table) for other in others], "csr")
    ends = np.cumsum([len(other.y) for other in others])
    by_forest = np.split(forest(pair, np.arange(len(pair.y)), new), ends[:-1])
    scores = []
    for other, theirs in zip(others, by_forest, strict=True):
        ours = model.predict(other.table)[pair.task.probability_columns[1]].fillna(0.5)
        scores.append([roc_auc_score(other.y, each) for each in (theirs, ours)])
    return np.mean(scores, axis=0)


def numbers(half):
    print_header(f"Target ({half})", "Samples", "Forest's 1 - R2", "Blend's", "Ratio")
    ratios = []
    for name in NUMBERS[half]:
        pair = load_task(name)
        theirs, ours = (1 - pooled(model, pair, r2_score, 1) for model in (forest_in, blend_in))
        ratios.append(ours / theirs)
        print_row(name, len(pair.y), theirs, ours, ours / theirs)
    print(f"\nMean ratio {np.mean(ratios):.2f}, worst {max(ratios):.2f}.")


def metaml(half):
    """Its published protocol: the mean AUROC of ten folds, in twenty runs."""
    names = [name for name in METAML if name in COHORTS[half]]
    if names:
        print_header("Task", "Published", "Blend")
    for name in names:
        pair = load_task(name)
        splits = [split for seed in range(20) for split in folds(pair, 10, seed)]
        areas = [roc_auc_score(pair.y[split.test], blend_in(pair, split)) for split in splits]
        print_row(name, PUBLISHED[name], np.mean(areas))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tests", nargs="*")
    parser.add_argument("--half", choices=COHORTS)
    options = parser.parse_args()
    for test in (cohorts, transfer, numbers, metaml):
        if test.__name__ in options.tests or not options.tests:
            for half in [options.half] if options.half else COHORTS:
                test(half)


if __name__ == "__main__":
    main()
