"""The fits that rank a split's taxa, and that choose how many to keep on its inner splits."""

from dataclasses import dataclass

import numpy as np

from taxasift.data.pair import Pair
from taxasift.engine.clock import cpu_seconds
from taxasift.grid.boundary import prepare
from taxasift.grid.fitted_model import predict_held_out
from taxasift.plan.recipes import Recipe, build, class_of
from taxasift.storage.digests import seed_from
from taxasift.validation.split import Split

AUTO_SIZES = (10, 25, 50, 100, 200)


@dataclass(frozen=True)
class RankedTaxa:
    """The leading features out of `n_available`, best first."""

    features: list[str]
    scores: list[float]
    n_available: int
    seconds: float


@dataclass(frozen=True)
class ChosenSize:
    """Where to cut a ranking, and the score above chance that gave on the inner splits."""

    size: int | None
    skill: float = 0.0
    seconds: float = 0.0


def rank_taxa(
    pair: Pair, split: Split, transform: Recipe, recipe: Recipe, sizes: list[int]
) -> RankedTaxa:
    """Enough features for all `sizes`, or without any those that the selector keeps."""
    matrices, y = prepare(pair, split, transform), pair.y[split.train]
    started = cpu_seconds()
    if sizes:
        recipe = recipe.sized(min(sizes) if _eliminates(recipe) else max(sizes))
    seed = seed_from(split.seed, recipe.identity())
    selector = build(recipe, seed, classes=pair.task.classes_among(y))
    selector.fit(matrices.train, pair.task.encode(y), pair.design.groups_of(split.train))
    order = selector.order_[: max(sizes) if sizes else selector.n_selected_]
    features, scores = matrices.features[order].tolist(), selector.scores_[order].tolist()
    return RankedTaxa(features, scores, len(matrices.features), cpu_seconds() - started)


def choose_size(
    pair: Pair, split: Split, transform: Recipe, recipe: Recipe, sizes: list[int]
) -> ChosenSize:
    """The smallest size within one standard error of the best."""
    started = cpu_seconds()
    skills = []
    for inner in split.inner():
        features = rank_taxa(pair, inner, transform, recipe, sizes).features
        by_size = {
            size: _skill(pair, inner, transform, features[:size])
            for size in {min(size, len(features)) for size in sizes}
        }
        skills.append([by_size[min(size, len(features))] for size in sizes])
    if not skills:
        raise ValueError("the training samples are one group, so there are no inner folds")
    return ChosenSize(*within_one_standard_error(sizes, np.array(skills)), cpu_seconds() - started)


def within_one_standard_error(sizes: list[int], skills: np.ndarray) -> tuple[int, float]:
    """Pick from rising `sizes`, given skills of shape (n_folds, n_sizes)."""
    means = skills.mean(axis=0)
    best = means.argmax()
    error = skills[:, best].std(ddof=1) / np.sqrt(len(skills))
    chosen = np.argmax(means >= means[best] - error)
    return sizes[chosen], float(means[chosen])


def _skill(pair: Pair, inner: Split, transform: Recipe, features: list[str]) -> float:
    """A forest's score above chance."""
    if not features:
        return 0.0
    task = pair.task
    forest = Recipe(kind="models", use="random_forest", task=task.name)
    predicted = predict_held_out(pair, inner, transform, forest, features).predicted
    scores = task.score(pair.y[inner.test], predicted)
    return task.gain(scores, pair.y[np.r_[inner.train, inner.test]]) - task.chance


def _eliminates(recipe: Recipe) -> bool:
    if recipe.steps:
        return _eliminates(recipe.steps[-1])
    return getattr(class_of(recipe.kind, recipe.use, recipe.task), "eliminates", False)
