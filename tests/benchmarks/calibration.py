"""Whether the statistics keep their promises, on simulated studies whose truth is known.

python -m tests.benchmarks.calibration [STUDIES_PER_ROW]
"""

import sys

import numpy as np
import pandas as pd
from scipy.stats import pearsonr, rankdata
from threadpoolctl import threadpool_limits

from taxasift.inference.association import FALSE_DISCOVERY_RATE, associate
from taxasift.inference.false_discoveries import q_values
from taxasift.inference.permutation import permutation_test
from taxasift.inference.recommendation import recommend
from taxasift.matrices.kernels import view_of
from taxasift.models import ForestRegressor
from tests.benchmarks.timing import print_header, print_row
from tests.inference.studies import DESIGNS, TASKS, draw_study, records_of, splits_of

SIGNALS = {
    "none": {},
    "weak": {"effect": 0.5},
    "strong": {"effect": 1.0},
    "bloom": {"effect": 1.0, "bloom": True},
}
SIZES = (5, 15, 50, 200)
N_FEATURES = np.repeat(SIZES, 5)


def grid_predictions(X, y, X_new, task):
    """Twenty workflows: two ridges, two nearest-neighbour models and a forest on the top taxa."""
    centre, spread = X.mean(axis=0), X.std(axis=0) + 1e-9
    X, X_new, target = (X - centre) / spread, (X_new - centre) / spread, y - y.mean()
    ranking = np.argsort(-np.abs(target @ X))
    predictions = []
    for size in SIZES:
        train, new = X[:, ranking[:size]], X_new[:, ranking[:size]]
        gram, across = train @ train.T, new @ train.T
        for penalty in (size, 10 * size):
            predictions.append(across @ np.linalg.solve(gram + penalty * np.eye(len(y)), target))
        nearest = np.argsort(np.diag(gram) - 2 * across, axis=1)
        predictions += [target[nearest[:, :k]].mean(axis=1) for k in (5, 15)]
        forest = ForestRegressor(n_estimators=15, max_features="sqrt", random_state=0)
        predictions.append(forest.fit(train, target).predict(new))
    values = np.array(predictions) + y.mean()
    return values if task == "regression" else (values > 0.5).astype(float)


def judge_estimate(study, seed):
    """The recommendation, beside the score that its workflow reaches on fresh samples."""
    pair, fresh = study.pair, study.fresh
    X, X_fresh = (view_of(p.table.counts, p.table.totals, "log").toarray() for p in (pair, fresh))
    held_out = records_of(
        pair,
        splits_of(pair, seed),
        lambda train, test: grid_predictions(X[train], pair.y[train], X[test], pair.task.name),
    )
    pick = recommend(held_out, N_FEATURES, seed)
    predicted = grid_predictions(X, pair.y, X_fresh, pair.task.name)[pick.best]
    truth = pair.task.score(fresh.y, predicted)[pick.metric]
    return {
        "true score": truth,
        "naive bias": pick.naive - truth,
        "corrected bias": pick.estimate - truth,
        "covered": pick.low <= truth <= pick.high,
    }


def judge_significance(study, seed):
    test = permutation_test(study.pair, splits_of(study.pair, seed))
    return {"significant": test.p_value <= 0.05}


def false_share(confirmed, planted):
    false = ~np.isin(np.flatnonzero(confirmed), planted)
    return false.sum() / max(len(false), 1)


def judge_taxa(study):
    """Confirmed taxa, beside those of a plain rank test on proportions."""
    pair, planted = study.pair, study.planted
    confirmed = associate(pair)["confirmed"].to_numpy()
    shares = pair.table.counts.toarray() / pair.table.totals[:, None]
    seen = shares.any(axis=0)
    plain = np.full(len(seen), np.nan)
    plain[seen] = pearsonr(rankdata(shares[:, seen], axis=0), rankdata(pair.y)[:, None]).pvalue
    return {
        "false discoveries": false_share(confirmed, planted),
        "false by rank test": false_share(q_values(plain) <= FALSE_DISCOVERY_RATE, planted),
        "taxa found": confirmed[planted].mean() if len(planted) else np.nan,
    }


def outcomes(design, signal, seeds):
    """One row per study."""
    rows = []
    for seed in seeds:
        task = TASKS[seed % 2]
        study = draw_study(design, task, seed, n_fresh=1500, **SIGNALS[signal])
        judged = judge_significance(study, seed) | judge_estimate(study, seed) | judge_taxa(study)
        rows.append({"design": design, "signal": signal, "task": task} | judged)
    return pd.DataFrame(rows)


def main(n_studies=40):
    settings = [(design, signal) for design in DESIGNS for signal in SIGNALS]
    with threadpool_limits(1):
        studies = pd.concat(
            outcomes(design, signal, range(k * n_studies, (k + 1) * n_studies))
            for k, (design, signal) in enumerate(settings)
        )
    studies["validation"] = np.where(studies["design"] == "time series", "forward", "5-fold")
    for keys in (["design", "signal"], ["validation", "signal"], ["validation", "task"]):
        groups = studies.groupby(keys, sort=False)
        means = groups.mean(numeric_only=True).round(3).assign(studies=groups.size()).reset_index()
        print_header(*means.columns)
        for row in means.itertuples(index=False):
            print_row(*row)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
