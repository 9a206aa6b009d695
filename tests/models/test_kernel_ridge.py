import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

from taxasift.models import KernelRidgeRegressor, ridge_solver
from taxasift.models.kernel_members import CommunityRidge, FocusedRidge
from taxasift.models.members import Lesson, Samples
from taxasift.models.ridge_solver import fit_ridges
from taxasift.simulation import simulate
from taxasift.validation.folds import k_fold

PAIR = simulate(140, 200, depth=2000, plant_in_top=40).pair("regression")
X, Y = PAIR.table.counts.toarray(), PAIR.y


def lesson_of(X, y):
    splits = k_fold(y, None, n_folds=5, stratify=False, seed=0)
    return Lesson(Samples.of(X, None, "test"), y, y[:, None], splits, np.random.default_rng(0))


def test_the_last_part_holds_the_reads_of_all_other_taxa():
    samples = Samples.of(np.array([[1, 0], [0, 0], [3, 1]]), [16, 0, 4], "test")
    expected = [[0.5, 0, (15 / 16) ** 0.25], [0, 0, 0], [0.75**0.25, 0.25**0.25, 0]]
    assert_allclose(samples.fourth_roots().toarray(), expected)


def test_the_community_ridge_equals_scikit_learns_on_a_kernel_from_the_definition():
    member = CommunityRidge()
    member.learn(lesson_of(X[:100], Y[:100]))

    shares, distances = X / X.sum(axis=1, keepdims=True), 0
    for view in (shares**0.25, np.log1p(1e4 * shares)):
        distances += cdist(view, view[:100], "cosine") / pdist(view[:100], "cosine").mean() / 2
    kernel, mean = 4 * np.exp(-distances / 4), Y[:100].mean()
    oracle = KernelRidge(member.penalty, kernel="precomputed").fit(kernel[:100], Y[:100] - mean)
    predicted = member.predict(Samples.of(X[100:], None, "test"))[:, 0]
    assert_allclose(predicted, oracle.predict(kernel[100:]) + mean)


def test_landmarks_give_scikit_learns_nystroem_ridge():
    points = np.random.default_rng(0).normal(size=(80, 6))
    y, train = np.sin(points[:, :1]), np.arange(60)
    nystroem = Nystroem(gamma=0.2, n_components=20, random_state=0).fit(points)
    landmarks, features = nystroem.component_indices_, nystroem.transform(points)
    kernel = np.exp(-0.2 * cdist(points, points[landmarks], "sqeuclidean"))
    [ridge] = fit_ridges(kernel, landmarks, y, train, (0.5,))
    oracle = Ridge(0.5, fit_intercept=False).fit(features[train], y[train, 0] - y[train].mean())
    expected = oracle.predict(features) + y[train].mean()
    assert_allclose(ridge.predict(kernel)[:, 0], expected, atol=2e-3)


def test_a_held_out_prediction_of_the_focused_ridge_ignores_the_targets_of_its_fold():
    lesson, community = lesson_of(X, Y), CommunityRidge()
    community.learn(lesson)
    test = lesson.splits[0].test
    changed = Y.copy()
    changed[test] = -Y[test]
    before, after = (FocusedRidge(community).learn(lesson_of(X, y)) for y in (Y, changed))
    assert_allclose(before[test], after[test])
    assert not np.allclose(before, after)


def test_the_focus_falls_on_the_taxon_behind_the_target():
    taxon = np.argsort(X.sum(axis=0))[-5]
    model = KernelRidgeRegressor(random_state=0).fit(X, (X[:, taxon] / X.sum(axis=1)) ** 0.25)
    focused = model.members_["focused"]
    assert focused.columns[focused.stretch.argmax()] == taxon
    assert model.weights_["focused"] > 5 * model.weights_["community"]


def test_noise_is_penalised_more_than_signal():
    noise = np.random.default_rng(0).permutation(Y)
    fits = [KernelRidgeRegressor(random_state=0).fit(X, y) for y in (Y, noise)]
    assert fits[0].members_["community"].penalty < fits[1].members_["community"].penalty


@pytest.mark.parametrize("factor", [lambda sums: 1 / sums, lambda sums: 100 / sums])
def test_reads_proportions_and_percentages_agree(factor):
    scaled = X * factor(X.sum(axis=1, keepdims=True))
    on_reads, on_scaled = (
        KernelRidgeRegressor(random_state=0).fit(table[:100], Y[:100]).predict(table[100:])
        for table in (X, scaled)
    )
    assert_allclose(on_scaled, on_reads, rtol=1e-6)


def test_totals_give_meaning_to_a_single_taxon():
    rng = np.random.default_rng(0)
    share, totals = rng.uniform(0.01, 0.5, 120), rng.uniform(100, 10_000, 120)
    reads = (share * totals)[:, None]
    model = KernelRidgeRegressor(random_state=0).fit(reads[:80], share[:80], totals=totals[:80])
    assert_allclose(model.predict(reads[80:], totals[80:]), share[80:], atol=0.02)


def test_many_samples_are_compared_with_landmarks_alone_at_little_loss(monkeypatch):
    pair = simulate(500, 60, depth=2000, plant_in_top=30).pair("regression")
    table = sparse.csr_array(pair.table.counts)

    def fit():
        model = KernelRidgeRegressor(random_state=0).fit(table[:300], pair.y[:300])
        return model, model.score(table[300:], pair.y[300:])

    exact_score = fit()[1]
    monkeypatch.setattr(ridge_solver, "MOST_EXACT", 200)
    monkeypatch.setattr(ridge_solver, "N_LANDMARKS", 100)
    model, approximate_score = fit()
    assert [len(member.ridge.weights) for member in model.members_.values()] == [100, 100]
    assert approximate_score > exact_score - 0.02 > 0.6
