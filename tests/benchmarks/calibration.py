"""Whether the statistics keep their promises, on simulated studies whose truth is known.

python -m tests.benchmarks.calibration [STUDIES_PER_ROW] [PART OF A DESIGN'S NAME ...]
"""

import sys
import zlib

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax
from scipy.stats import pearsonr, rankdata
from threadpoolctl import threadpool_limits

from taxasift.answer.leaderboard import Leaderboard
from taxasift.answer.verdict import PREDICTS, SEE_CONTROLS, UNCERTAIN, judge
from taxasift.engine.engine import Engine
from taxasift.errors import InputError
from taxasift.inference.association import FALSE_DISCOVERY_RATE, associate
from taxasift.inference.controls import score_controls
from taxasift.inference.false_discoveries import q_values
from taxasift.inference.permutation import N_PERMUTATIONS, SIGNIFICANCE, permutation_test
from taxasift.inference.recommendation import recommend
from taxasift.matrices.kernels import view_of
from taxasift.models import ForestRegressor
from taxasift.plan.workflows import WORKFLOW
from taxasift.spec.study import Compute
from taxasift.validation.schemes import make_splits
from tests.benchmarks.timing import print_header, print_row
from tests.inference.designs import WITH_SIGNAL, WITHOUT_SIGNAL
from tests.inference.studies import (
    DESIGNS,
    TASKS,
    draw_study,
    predictions_in,
    records_of,
    splits_of,
)

SIGNALS = {
    "none": {},
    "weak": {"effect": 0.5},
    "strong": {"effect": 1.0},
    "bloom": {"effect": 1.0, "bloom": True},
}
SIZES = (5, 15, 50, 200)
N_FEATURES = np.repeat(SIZES, 5)
# The more strongly penalised ridge on the most taxa.
DEFAULT = 16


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
    return (
        values if task == "regression" else softmax(4 * np.stack([1 - values, values], -1), axis=-1)
    )


def score_of(pair, observed, said, workflow=0):
    predicted, stated = predictions_in(said)
    stated = None if stated is None else stated[workflow]
    return pair.task.score(observed, predicted[workflow], stated)[pair.task.metric]


def judge_estimate(study, seed, default):
    """The recommendation, beside the score that its workflow reaches on fresh samples."""
    pair, fresh = study.pair, study.fresh
    X, X_fresh = (view_of(p.table.counts, p.table.totals, "log").toarray() for p in (pair, fresh))
    held_out = records_of(
        pair,
        splits_of(pair, seed),
        lambda train, test: grid_predictions(X[train], pair.y[train], X[test], pair.task.name),
    )
    pick = recommend(held_out, N_FEATURES, seed, default)
    truth = score_of(pair, fresh.y, grid_predictions(X, pair.y, X_fresh, pair.task.name), pick.best)
    return {
        "true score": truth,
        "naive bias": pick.workflows["score"].max() - truth,
        "corrected bias": pick.estimate - truth,
        "covered": pick.low <= truth <= pick.high,
    }


def false_share(confirmed, planted):
    false = ~np.isin(np.flatnonzero(confirmed), planted)
    return false.sum() / max(len(false), 1)


def judge_tests(study, n_permutations=N_PERMUTATIONS):
    """The test against chance, and confirmed taxa beside those of a plain rank test."""
    pair, planted = study.pair, study.planted
    test = permutation_test(pair, n_permutations)
    confirmed = associate(pair, test.p_adjusted)["confirmed"].to_numpy()
    shares = pair.table.counts.toarray() / pair.table.totals[:, None]
    seen = shares.any(axis=0)
    plain = np.full(len(seen), np.nan)
    plain[seen] = pearsonr(rankdata(shares[:, seen], axis=0), rankdata(pair.y)[:, None]).pvalue
    return {
        "significant": test.p_value <= SIGNIFICANCE,
        "false discoveries": false_share(confirmed, planted),
        "false by rank test": false_share(q_values(plain) <= FALSE_DISCOVERY_RATE, planted),
        "taxa found": confirmed[planted].mean() if len(planted) else np.nan,
    }


def outcomes(design, signal, seeds, default=DEFAULT):
    """One row per study."""
    rows = []
    for seed in seeds:
        task = TASKS[seed % 2]
        study = draw_study(design, task, seed, n_fresh=1500, **SIGNALS[signal])
        judged = judge_tests(study) | judge_estimate(study, seed, default)
        rows.append({"design": design, "signal": signal, "task": task} | judged)
    return pd.DataFrame(rows)


def ridge_predictions(pair, train, new):
    """Of a ridge on the logarithms of all taxa, as one workflow."""
    X, outputs = log_view(pair.table.counts[train]), pair.task.outputs(pair.y[train])
    X, new = X - X.mean(axis=0), log_view(new) - X.mean(axis=0)
    values = new @ np.linalg.solve(X.T @ X + X.shape[1] * np.eye(X.shape[1]), X.T @ outputs)
    values += outputs.mean(axis=0)
    if not pair.classes:
        return values.T
    stated = np.zeros((len(values), len(pair.classes)))
    stated[:, np.unique(pair.y[train])] = softmax(4 * values, axis=1)
    return stated[None]


def log_view(counts):
    counts = sparse.csr_array(counts, dtype=float)
    return view_of(counts, counts.sum(axis=1), "log").toarray()


def answer_for(pair, splits, test):
    """The verdict and the controls of a run with that ridge."""
    counts = pair.table.counts
    records = records_of(
        pair, splits, lambda train, new: ridge_predictions(pair, train, counts[new])
    )
    pick = recommend(records, np.ones(1), splits.seed)
    table = pd.DataFrame([["log", "none", "ridge"]], columns=WORKFLOW).assign(recommended=True)
    board = Leaderboard(table, pick, np.nan, [], pd.DataFrame())
    controls = score_controls(pair, splits, Engine(Compute(workers=1)))
    return judge(pair, board, test, controls), controls


def judge_case(case, seed):
    """A claim is a confirmed taxon, or a recommendation that does not point to the controls."""
    try:
        pair, validation = case.curated(seed)
        splits = make_splits(pair, validation)
    except InputError:
        return {"stopped": True, "see controls": False, "claims": False, "predicts": False}
    test, standing, score_covered = permutation_test(pair), "no recommendation", np.nan
    if test.p_value <= SIGNIFICANCE or case.fresh:
        verdict, controls = answer_for(pair, splits, test)
        standing = verdict.standing(controls)
    columns = pair.table.taxa.astype(int)
    if case.fresh:
        counts, y = case.fresh
        said = ridge_predictions(pair, np.arange(len(pair.y)), counts[:, columns])
        score_covered = verdict.low <= score_of(pair, y, said) <= verdict.high
    taxa = associate(pair, test.p_adjusted).set_axis(columns)
    confirmed, truth = taxa.index[taxa["confirmed"]], pd.Series(case.effects, dtype=float)
    planted = taxa.loc[truth.index]
    return {
        "stopped": False,
        "see controls": standing == SEE_CONTROLS,
        "claims": standing in (PREDICTS, UNCERTAIN) or len(confirmed) > 0,
        "predicts": standing == PREDICTS,
        "confirmed": len(confirmed),
        "false": len(confirmed.difference(truth.index)),
        "taxa found": planted["confirmed"].mean(),
        "effects covered": truth.between(planted["effect_low"], planted["effect_high"]).mean(),
        "score covered": score_covered,
    }


def case_outcomes(name, n_studies):
    design, salt = (WITHOUT_SIGNAL | WITH_SIGNAL)[name], zlib.crc32(name.encode())
    cases = (design(np.random.default_rng([salt, seed])) for seed in range(n_studies))
    return pd.DataFrame(judge_case(case, seed) for seed, case in enumerate(cases)).astype(float)


def print_means(name, studies, columns):
    means = studies.mean()
    if "false taxa" in columns:
        means["false taxa"] = means["false"] / means["confirmed"]
    print_row(name, *means.reindex(columns).round(3))


def main(n_studies=100, *wanted):
    def chosen(names):
        return [name for name in names if any(part in name for part in wanted or [""])]

    n_studies = int(n_studies)
    found = ["predicts", "taxa found", "false taxa", "effects covered", "score covered"]
    with threadpool_limits(1):
        for designs, columns in (
            (WITHOUT_SIGNAL, ["stopped", "see controls", "claims"]),
            (WITH_SIGNAL, ["stopped", *found]),
        ):
            print_header("design", *columns)
            for name in chosen(designs):
                print_means(name, case_outcomes(name, n_studies), columns)
        # These studies fit a grid, so there are fewer of each kind.
        settings = [(design, signal) for design in DESIGNS for signal in SIGNALS]
        n_each = -(-n_studies * 2 // 5)
        tables = [
            outcomes(design, signal, range(k * n_each, (k + 1) * n_each))
            for k, (design, signal) in enumerate(settings)
            if chosen([f"grid, {design}, {signal}"])
        ]
    if not tables:
        return
    studies = pd.concat(tables)
    studies["validation"] = np.where(studies["design"] == "time series", "forward", "5-fold")
    for keys in (["design", "signal"], ["validation", "signal"], ["design"]):
        groups = studies.groupby(keys, sort=False)
        means = groups.mean(numeric_only=True).round(3).assign(studies=groups.size()).reset_index()
        print_header(*means.columns)
        for row in means.itertuples(index=False):
            print_row(*row)


if __name__ == "__main__":
    main(*sys.argv[1:])
