"""Turning the names in a grid, and the `methods` block, into checked recipes."""

import inspect
from math import prod
from typing import Any

from pydantic import TypeAdapter, ValidationError

from taxasift.errors import InputError, suggest
from taxasift.estimators.fitting import check_settings
from taxasift.models.penalised import PENALTIES
from taxasift.plan.own_code import current_code
from taxasift.plan.recipes import (
    BUILT_IN,
    CHAIN,
    ENSEMBLES,
    KEEP_ALL,
    Kind,
    Recipe,
    build,
    class_of,
)
from taxasift.selectors import TaxonSelector
from taxasift.spec.grid import Methods, Size
from taxasift.tasks.names import TASK_NAMES, TaskName

# chi2 gives way to f_test wherever it cannot run.
DEFAULT_MEMBERS = ("forest_importance", "chi2", "mutual_info", "mrmr", "fcbf", "multisurf")
MAX_CANDIDATES = 500
# Given a list of penalties, these share a kernel or a solution between them.
_SEARCH_PENALTIES = ("lasso", "linear", "svm")
_FILLED_IN = ("task", "taxonomy", "tree")
_NEEDED_METHOD = {"transforms": "transform", "selectors": "get_support", "models": "predict"}


def recipe_for(kind: Kind, name: str, methods: Methods, task: TaskName) -> Recipe:
    """The recipe behind a name. A transform is always a flat chain."""
    place = f"methods.{kind}.{name}" if name in getattr(methods, kind) else f"grid.{kind}"
    try:
        recipe = _resolve(kind, name, methods, task, ())
        if kind == "transforms":
            recipe = Recipe(kind=kind, use=CHAIN, task=task, steps=_leaves(recipe))
        elif kind == "selectors":
            recipe = _with_size(recipe, None)
        n_candidates = prod(len(values) for part in recipe.walk() for values in part.tune.values())
        if n_candidates > MAX_CANDIDATES:
            raise InputError(
                f"`tune` gives {n_candidates:,} combinations, past the limit of {MAX_CANDIDATES}."
            )
        for _, candidate in recipe.candidates():
            _check(candidate)
    except (ValueError, TypeError) as error:
        raise InputError(f"{place}: {error}") from None
    return recipe


def _resolve(
    kind: Kind, given: Any, methods: Methods, task: TaskName, seen: tuple[str, ...]
) -> Recipe:
    settings = _for_task({"use": given} if isinstance(given, str) else given, task)
    use = settings.pop("use", CHAIN if "steps" in settings else None)
    defined = getattr(methods, kind)
    while isinstance(use, str) and use in defined and use not in seen:
        seen += (use,)
        wider = _for_task(defined[use], task)
        if isinstance(wider.get("tune"), dict):
            wider["tune"] = {k: values for k, values in wider["tune"].items() if k not in settings}
        settings = wider | settings
        use = settings.pop("use", CHAIN if "steps" in settings else use)
    if not isinstance(use, str) or not (use in (*BUILT_IN[kind], CHAIN) or "." in use):
        if use is None or use in seen:
            raise InputError("say what it is, with `use: NAME`, `use: an.import.Path` or `steps`.")
        raise InputError(f"unknown name {use!r}. {suggest(use, [*BUILT_IN[kind], *defined])}")

    code = current_code(use) if "." in use else ""
    listed = "members" if use in ENSEMBLES else "steps" if use == CHAIN else ""
    steps = settings.pop(listed, DEFAULT_MEMBERS if use in ENSEMBLES else [])
    if not isinstance(steps, list | tuple) or (listed and not steps):
        raise InputError(f"{listed!r} must list one or more methods, not {steps!r}.")
    tune = _known_settings(kind, use, task, _to_tune(settings.pop("tune", {})))
    if kind == "models" and use in _SEARCH_PENALTIES:
        settings |= {name: tune.pop(name) for name in PENALTIES if name in tune}
    parts = {
        key: _resolve("models", settings.pop(key), methods, task, seen if kind == "models" else ())
        for key, value in list(settings.items())
        if (isinstance(value, dict) and "use" in value) or (key == "estimator" and value)
    }
    return Recipe(
        kind=kind,
        use=use,
        task=task,
        settings=_known_settings(kind, use, task, settings),
        parts=parts,
        steps=[_resolve(kind, step, methods, task, seen) for step in steps],
        code=code,
        tune=tune,
    )


def _for_task(block: Any, task: TaskName) -> dict[str, Any]:
    """A block's settings, with those under `regression:` or `classification:` on top."""
    if not isinstance(block, dict) or not isinstance(block.get(task, {}), dict):
        raise InputError(f"expected a name or a block of settings, not {block!r}.")
    settings = {key: value for key, value in block.items() if key not in TASK_NAMES} | block.get(
        task, {}
    )
    # YAML reads Python's spelling of null as text.
    return {key: None if value == "None" else value for key, value in settings.items()}


def _to_tune(block: Any) -> dict[str, Any]:
    if not isinstance(block, dict):
        raise InputError(f"`tune` lists values for settings, as in {{C: [1, 10]}}, not {block!r}.")
    for name, values in block.items():
        if not isinstance(values, list) or not values:
            raise InputError(f"`tune` needs a list of values for {name!r}, not {values!r}.")
        if name == "estimator" or any(isinstance(v, dict) and "use" in v for v in values):
            raise InputError(f"to compare methods as {name!r}, give each its own name in the grid.")
    return {name: [None if v == "None" else v for v in values] for name, values in block.items()}


def _known_settings(
    kind: Kind, use: str, task: TaskName, settings: dict[str, Any]
) -> dict[str, Any]:
    """Refuse unknown settings, and drop those that only the other task's model has."""
    classes = {each: class_of(kind, use, each) for each in TASK_NAMES}
    takes = {each: inspect.signature(c).parameters if c else {} for each, c in classes.items()}
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes[task].values()):
        return settings
    known = [name for names in takes.values() for name in names if name not in _FILLED_IN]
    for key in settings:
        if key not in known:
            raise InputError(f"{use} has no setting {key!r}. {suggest(key, known)}")
    return {key: value for key, value in settings.items() if key in takes[task]}


def _leaves(recipe: Recipe) -> list[Recipe]:
    return [leaf for step in recipe.steps for leaf in _leaves(step)] or [recipe]


def _with_size(recipe: Recipe, default: Any) -> Recipe:
    """Move `n_features` out of a selector's settings, so that all its sizes share one fit."""
    if recipe.use in ENSEMBLES:
        if any(member.use in (*ENSEMBLES, KEEP_ALL) for member in recipe.steps):
            raise InputError("the members of an ensemble cannot be ensembles or 'none'.")
        if any("n_features" in member.tune for member in recipe.steps):
            raise InputError("an ensemble sizes its members itself, so do not tune `n_features`.")
        members = [_with_size(member, "auto") for member in recipe.steps]
        return recipe.model_copy(update={"steps": members})
    if recipe.use == KEEP_ALL:
        return recipe
    selector = class_of("selectors", recipe.use, recipe.task)
    if not (isinstance(selector, type) and issubclass(selector, TaxonSelector)):
        # A chain of one step gives any selector our interface.
        chain = Recipe(kind="selectors", use=CHAIN, task=recipe.task, steps=[recipe])
        return chain.sized(default)
    if "n_features" in recipe.tune:
        return recipe
    settings = dict(recipe.settings)
    own = inspect.signature(selector).parameters["n_features"].default
    size = settings.pop("n_features", default or own)
    try:
        size = TypeAdapter(Size | None).validate_python(size)
    except ValidationError:
        raise InputError(f"n_features must be a number above 0 or 'auto', not {size!r}.") from None
    if size is None and own is not None:
        settings["n_features"] = None
    return recipe.model_copy(update={"settings": settings, "size": size})


def _check(recipe: Recipe) -> None:
    if recipe.use in ENSEMBLES:
        for member in recipe.steps:
            _check(member)
        return
    if recipe.use == CHAIN and any(step.use in (*ENSEMBLES, KEEP_ALL) for step in recipe.steps):
        raise InputError("the steps of a chain cannot be ensembles or 'none'.")
    for part in [recipe, *recipe.steps]:
        estimator = build(part)
        if estimator is None:
            continue
        for needed in ("fit", "get_params", _NEEDED_METHOD[recipe.kind]):
            if not hasattr(estimator, needed):
                raise InputError(
                    f"{part.use} has no `{needed}`, so it cannot join the {part.kind}."
                )
        check_settings(estimator)
