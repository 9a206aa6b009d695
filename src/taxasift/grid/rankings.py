"""The fits that rank a split's taxa, and that choose how many to keep on its inner splits."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from taxasift.data.pair import Pair
from taxasift.engine.clock import cpu_seconds
from taxasift.grid.boundary import judge, prepare
from taxasift.grid.fitted_model import predict_held_out
from taxasift.grid.tuning import Said, tuned
from taxasift.plan.recipes import Recipe, build, class_of
from taxasift.storage.digests import seed_from
from taxasift.validation.split import Split

AUTO_SIZES = (10, 25, 50, 100, 200)
_SIZE = "n_features"


@dataclass(frozen=True)
class RankedTaxa:
    """The leading features out of `n_available`, best first."""

    features: list[str]
    scores: list[float]
    n_available: int
    seconds: float
    tuned: dict[str, str]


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
    recipe, chosen = _tuned(pair, split, transform, recipe, sizes)
    if sizes:
        unsized = {name: value for name, value in recipe.settings.items() if name != _SIZE}
        recipe = recipe.model_copy(update={"settings": unsized})
        recipe = recipe.sized(min(sizes) if _eliminates(recipe) else max(sizes))
    seed = seed_from(split.seed, recipe.identity())
    selector = build(recipe, seed, classes=pair.task.classes_among(y))
    selector.fit(matrices.train, pair.task.encode(y), pair.design.groups_of(split.train))
    order = selector.order_[: max(sizes) if sizes else selector.n_selected_]
    features, scores = matrices.features[order].tolist(), selector.scores_[order].tolist()
    return RankedTaxa(features, scores, len(matrices.features), cpu_seconds() - started, chosen)


def _tuned(
    pair: Pair, split: Split, transform: Recipe, recipe: Recipe, sizes: list[int]
) -> tuple[Recipe, dict[str, str]]:
    transform = prepare(pair, split, transform).transform
    return tuned(pair, split, recipe, partial(_judge, pair, transform, sizes), _SIZE)


def _judge(
    pair: Pair, transform: Recipe, sizes: list[int], split: Split, family: list[Recipe]
) -> list[Said]:
    """Candidates that differ only in their size share one ranking."""
    wanted = [each.settings.get(_SIZE) for each in family]
    shared = sizes or [size for size in wanted if isinstance(size, int)]
    if len(shared) == len(family) or sizes:
        rankings = [rank_taxa(pair, split, transform, family[0], shared)] * len(family)
    else:
        rankings = [rank_taxa(pair, split, transform, each, []) for each in family]
    matrices = prepare(pair, split, transform)
    kept = [ranked.features[:size] for ranked, size in zip(rankings, wanted, strict=True)]
    return [judge(pair, split, matrices, features) for features in kept]


def choose_size(
    pair: Pair, split: Split, transform: Recipe, recipe: Recipe, sizes: list[int]
) -> ChosenSize:
    """The smallest size within one standard error of the best."""
    started = cpu_seconds()
    recipe = _tuned(pair, split, transform, recipe, sizes)[0]
    transform, skills = prepare(pair, split, transform).transform, []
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
    made = predict_held_out(pair, inner, transform, forest, features)
    scores = task.score(pair.y[inner.test], made.predicted, made.probabilities)
    return np.nan_to_num(task.gain(scores, pair.y[np.r_[inner.train, inner.test]]) - task.chance)


def _eliminates(recipe: Recipe) -> bool:
    if recipe.steps:
        return _eliminates(recipe.steps[-1])
    return getattr(class_of(recipe.kind, recipe.use, recipe.task), "eliminates", False)
