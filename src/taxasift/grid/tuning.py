"""Choosing among a method's candidate settings, on the inner splits of its training samples."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import numpy as np

from taxasift.data.pair import Pair
from taxasift.plan.recipes import Recipe
from taxasift.storage.digests import digest
from taxasift.tasks.task import Outcome
from taxasift.validation.split import Split

# A model's predicted values and probabilities for the test samples of a split.
Said = tuple[np.ndarray, np.ndarray | None]


def tuned(
    pair: Pair,
    split: Split,
    recipe: Recipe,
    predict: Callable[[Split, list[Recipe]], Iterable[Said]],
    nested: str = "",
) -> tuple[Recipe, dict[str, str]]:
    """The candidate with the best pooled lead score, and the values that it was given.

    `predict` is handed together the candidates that differ only in the setting `nested`, so that
    it can share their work. Of equally good candidates, the first listed wins.
    """
    if not any(part.tune for part in recipe.walk()):
        return recipe, {}
    candidates = recipe.candidates()
    if not (inner := split.inner()):
        raise ValueError(
            "the training samples are one group, so there are no inner folds to tune on"
        )
    observed = pair.y[np.concatenate([part.test for part in inner])]
    fold = np.repeat(range(len(inner)), [len(part.test) for part in inner])
    scores = np.full(len(candidates), np.nan)
    for family in _families([each for _, each in candidates], nested):
        # If no candidate can be fitted, the fit of the first one says why.
        with suppress(ValueError):
            made = [predict(part, [candidates[at][1] for at in family]) for part in inner]
            for at, *by_part in zip(family, *made, strict=True):
                predicted, stated = zip(*by_part, strict=True)
                pooled = None if stated[0] is None else np.vstack(stated)
                outcome = Outcome(observed, np.concatenate(predicted), pooled, fold)
                scores[at] = pair.task.lead_score(outcome)
    best = np.nan_to_num(scores, nan=-np.inf).argmax()
    return candidates[best][1], {name: str(value) for name, value in candidates[best][0].items()}


def _families(candidates: list[Recipe], nested: str) -> Iterator[list[int]]:
    families = defaultdict(list)
    for at, each in enumerate(candidates):
        rest = {name: value for name, value in each.settings.items() if name != nested}
        families[digest(each.model_copy(update={"settings": rest}))].append(at)
    return iter(families.values())
