"""Which combinations of a grid can run on a pair, and why the others are left out."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.utils import get_tags

from taxasift.data.pair import Pair
from taxasift.errors import InputError, suggest
from taxasift.grid.plans import ModelPlan, SelectionPlan
from taxasift.grid.recipes import ENSEMBLES, KEEP_ALL, Recipe, build, count_steps
from taxasift.transforms import TransformChain

WORKFLOW = ["transform", "selector", "model"]
ANY = "any"


@dataclass(frozen=True)
class Selection:
    """A selector after a transform."""

    transform: Recipe
    selector: Recipe


@dataclass(frozen=True)
class Workflow:
    """`transform` is what the model sees: for one that takes counts, only the pooling steps."""

    transform: Recipe
    model: Recipe


def runnable_selections(
    pair: Pair, plan: SelectionPlan
) -> tuple[dict[tuple[str, str], Selection], list[tuple[str, ...]]]:
    """The selections by name, and rows of transform, selector, model and reason for the rest."""
    selections = {}
    left_out: list[tuple[str, ...]] = []
    for transform_name, transform in plan.transforms[pair.task].items():
        chain = build(transform)
        if reason := chain.unsuitable(pair.scale, list(pair.table.taxonomy.columns)):
            left_out.append((transform_name, ANY, ANY, reason.rstrip(".")))
            continue
        for name, selector in plan.selectors[pair.task].items():
            selector = _with_suitable_members(selector, chain)
            if reason := _selector_objection(selector, chain):
                whatever_the_transform = _selector_objection(selector, TransformChain())
                left_out.append(
                    (ANY if whatever_the_transform else transform_name, name, ANY, reason)
                )
            else:
                selections[transform_name, name] = Selection(transform, selector)
    return selections, left_out


def runnable_workflows(
    pair: Pair, selection_plan: SelectionPlan, model_plan: ModelPlan
) -> tuple[dict[tuple[str, str, str], Workflow], pd.DataFrame]:
    """The workflows by name, and a table of what is left out. Refuses a grid with none."""
    selections, left_out = runnable_selections(pair, selection_plan)
    _check_class_weights(pair, selection_plan.selectors[pair.task] | model_plan.models[pair.task])
    workflows = {}
    first_with_counts: dict[tuple[str, ...], str] = {}
    for (transform_name, selector_name), selection in selections.items():
        transform, chain = selection.transform, build(selection.transform)
        for name, recipe in model_plan.models[pair.task].items():
            model, seen, reason = build(recipe), transform, None
            if model is None or get_tags(model).estimator_type == _OTHER_TYPE[pair.task]:
                left_out.append((ANY, ANY, name, f"{name} cannot do {pair.task}"))
                continue
            if not getattr(model, "takes_counts", False):
                reason = _needs_positive(model, chain, name)
            elif chain.reduces:
                reason = f"{name} needs taxa, not components"
            else:
                seen = count_steps(transform)
                key = (seen.model_dump_json(), selector_name, name)
                first = first_with_counts.setdefault(key, transform_name)
                if first != transform_name:
                    reason = f"{name} makes its own views of the counts, and ran under {first}"
            if reason:
                left_out.append((transform_name, ANY, name, reason))
            else:
                workflows[transform_name, selector_name, name] = Workflow(seen, recipe)

    table = pd.DataFrame(dict.fromkeys(left_out).keys(), columns=[*WORKFLOW, "reason"], dtype=str)
    if not workflows:
        reasons = "; ".join(table["reason"].unique())
        raise InputError(
            f"{pair.name}: no workflow of the grid can run ({reasons}). Change `grid`."
        )
    return workflows, table


_OTHER_TYPE = {"regression": "classifier", "classification": "regressor"}


def _check_class_weights(pair: Pair, recipes: dict[str, Recipe]) -> None:
    for method, recipe in recipes.items():
        for name in (name for part in recipe.walk() for name in part.class_weights()):
            if name not in pair.classes:
                raise InputError(
                    f"{pair.name}: the class_weight of {method} names {name!r}, which is not one "
                    f"of its classes. {suggest(name, pair.classes)}"
                )


def _needs_positive(estimator: Any, chain: Any, name: str) -> str | None:
    if chain.may_be_negative and get_tags(estimator).input_tags.positive_only:
        return f"{name} cannot take negative values"
    return None


def _selector_objection(recipe: Recipe, chain: Any) -> str | None:
    if recipe.use == KEEP_ALL:
        return None
    if recipe.use in ENSEMBLES:
        return next(filter(None, (_selector_objection(m, chain) for m in recipe.steps)), None)
    selector = build(recipe)
    if recipe.task not in selector.tasks:
        return f"{recipe.use} cannot do {recipe.task}"
    return _needs_positive(selector, chain, recipe.use)


def _with_suitable_members(recipe: Recipe, chain: Any) -> Recipe:
    """In an ensemble, f_test stands in for chi2 wherever chi2 cannot run."""
    if recipe.use not in ENSEMBLES:
        return recipe
    members = [
        member.model_copy(update={"use": "f_test"})
        if member.use == "chi2" and _selector_objection(member, chain)
        else member
        for member in recipe.steps
    ]
    return recipe.model_copy(update={"steps": members})
