"""The cells that rank a fold's taxa, and that choose how many to keep on its inner folds."""

import numpy as np

from taxasift.data.pair import Pair
from taxasift.evaluation.metrics import score
from taxasift.grid.cells import Outcome
from taxasift.grid.clock import cpu_seconds
from taxasift.grid.fitted_model import FittedModel
from taxasift.grid.folds import prepare_fold, take_columns
from taxasift.grid.recipes import Recipe, build, class_of
from taxasift.grid.splits import Part
from taxasift.grid.workflows import Selection, Workflow
from taxasift.storage.digests import seed_from

AUTO_SIZES = (10, 25, 50, 100, 200)


def rank_taxa(pair: Pair, part: Part, selection: Selection, sizes: list[int]) -> Outcome:
    """Features and scores, best first: enough for all `sizes`, or those that the selector keeps."""
    fold, recipe = prepare_fold(pair, part, selection.transform), selection.selector
    started = cpu_seconds()
    if sizes:
        recipe = recipe.sized(min(sizes) if _eliminates(recipe) else max(sizes))
    selector = build(
        recipe, seed_from(part.seed, recipe.identity()), classes=pair.classes_among(part.train)
    )
    selector.fit(fold.train, pair.learned_y()[part.train], pair.groups_of(part.train))
    order = selector.order_[: max(sizes) if sizes else selector.n_selected_]
    return {
        "features": fold.features[order].tolist(),
        "n_available": len(fold.features),
        "scores": selector.scores_[order].tolist(),
        "seconds": cpu_seconds() - started,
    }


def choose_size(pair: Pair, part: Part, selection: Selection, sizes: list[int]) -> Outcome:
    """The smallest size within one standard error of the best, and its skill on the inner folds."""
    started = cpu_seconds()
    forest = Recipe(kind="models", use="random_forest", task=pair.task)
    workflow = Workflow(selection.transform, forest)
    skills = []
    for inner in part.inner():
        features = rank_taxa(pair, inner, selection, sizes)["features"]
        by_size = {
            size: _skill(pair, inner, workflow, features[:size])
            for size in {min(size, len(features)) for size in sizes}
        }
        skills.append([by_size[min(size, len(features))] for size in sizes])
    if not skills:
        raise ValueError("the training samples are one group, so there are no inner folds")
    size, skill = within_one_standard_error(sizes, np.array(skills))
    return {"size": size, "skill": skill, "seconds": cpu_seconds() - started}


def within_one_standard_error(sizes: list[int], skills: np.ndarray) -> tuple[int, float]:
    """Pick from rising `sizes`, given skills of shape (n_folds, n_sizes)."""
    means = skills.mean(axis=0)
    best = means.argmax()
    error = skills[:, best].std(ddof=1) / np.sqrt(len(skills))
    chosen = np.argmax(means >= means[best] - error)
    return sizes[chosen], float(means[chosen])


def _skill(pair: Pair, inner: Part, workflow: Workflow, features: list[str]) -> float:
    """A score that is 0 at chance and, unlike a fold's own R2, stays sound for one group."""
    if not features:
        return 0.0
    model = FittedModel.fit(pair, inner, workflow, features)
    X, observed = take_columns(model.fold.test, model.columns), pair.y[inner.test]
    scores = score(
        pair.task, observed, model.predict(X, pair.totals[inner.test]), None, len(pair.classes)
    )
    if pair.classes:
        return scores["f1"] - 1 / len(pair.classes)
    return 1 - scores["mse"] / (np.r_[pair.y[inner.train], observed].var() or 1.0)


def _eliminates(recipe: Recipe) -> bool:
    if recipe.steps:
        return _eliminates(recipe.steps[-1])
    return getattr(class_of(recipe.kind, recipe.use, recipe.task), "eliminates", False)
