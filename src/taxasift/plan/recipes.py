"""A method as plain data, which can be hashed, stored and sent to a worker, and then built."""

from collections.abc import Sequence
from inspect import signature
from itertools import product
from typing import Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from taxasift.models import MODELS
from taxasift.plan.own_code import import_method
from taxasift.selectors import SELECTORS, Chain, TaxonSelector
from taxasift.tasks.names import TaskName
from taxasift.transforms import TRANSFORMS, TransformChain

Kind: TypeAlias = Literal["transforms", "selectors", "models"]

KEEP_ALL = "none"
CHAIN = "chain"
ENSEMBLES = ("union", "consensus_2", "consensus_3", "weighted_vote")
BUILT_IN: dict[Kind, dict[str, Any]] = {
    "transforms": TRANSFORMS,
    "selectors": {**SELECTORS, **dict.fromkeys([KEEP_ALL, *ENSEMBLES])},
    "models": MODELS,
}


class Recipe(BaseModel):
    """One method for one task.

    Attributes
    ----------
    use : str
        A built-in name, "chain", or an import path.
    parts : dict
        Settings whose values are methods themselves.
    steps : list
        The steps of a chain, or the members of an ensemble.
    tune : dict
        Settings to choose on inner folds, each with its candidates.
    counts_only : bool
        Tune this transform whole, as for its selector, and then apply only its `count_steps`.
    size : int, "auto" or None
        How many taxa a selector keeps; None leaves it to the selector's own rule.
    code : str
        For an import path, a hash of the code there, so that editing it reruns its fits.
    """

    model_config = ConfigDict(frozen=True)

    kind: Kind
    use: str
    task: TaskName
    settings: dict[str, Any] = {}
    parts: dict[str, "Recipe"] = {}
    steps: list["Recipe"] = []
    size: int | Literal["auto"] | None = None
    code: str = ""
    tune: dict[str, list[Any]] = {}
    counts_only: bool = False

    @property
    def is_foreign(self) -> bool:
        """Whether building it imports code from outside taxasift."""
        return self.use != CHAIN and self.use not in BUILT_IN[self.kind]

    @property
    def takes_counts(self) -> bool:
        """Whether it, or a model within it, makes its own views of untransformed counts."""
        classes = (class_of(part.kind, part.use, part.task) for part in self.walk())
        return any(getattr(each, "takes_counts", False) for each in classes)

    def class_weights(self) -> dict[str, float]:
        given = self.settings.get("class_weight")
        return (
            {str(name): value for name, value in given.items()} if isinstance(given, dict) else {}
        )

    def sized(self, size: int | Literal["auto"] | None) -> "Recipe":
        return self.model_copy(update={"size": size})

    def walk(self) -> list["Recipe"]:
        """This recipe and all those within it."""
        inner = [*self.steps, *self.parts.values()]
        return [self, *(recipe for part in inner for recipe in part.walk())]

    def candidates(self) -> list[tuple[dict[str, Any], "Recipe"]]:
        """Each combination of the values to tune, here and within, and the recipe that has it."""
        names, inner = list(self.tune), [*self.steps, *self.parts.values()]
        found = []
        for values in product(*self.tune.values()):
            for within in product(*(each.candidates() for each in inner)):
                own, recipes = dict(zip(names, values, strict=True)), [each for _, each in within]
                changes: dict[str, Any] = {
                    "tune": {},
                    "settings": self.settings | own,
                    "steps": recipes[: len(self.steps)],
                    "parts": dict(zip(self.parts, recipes[len(self.steps) :], strict=True)),
                }
                chosen = {f"{self.use}.{name}": value for name, value in own.items()}
                for more, _ in within:
                    chosen |= {name + "'" * (name in chosen): v for name, v in more.items()}
                found.append((chosen, self.model_copy(update=changes)))
        return found

    def identity(self) -> list[str]:
        """What a seed derives from: never a size, so that all sizes share one ranking."""
        return [recipe.use for recipe in self.walk()]


def class_of(kind: Kind, use: str, task: TaskName) -> Any:
    """The class behind a name or an import path; None for a model that cannot do the task."""
    if use == CHAIN:
        return TransformChain if kind == "transforms" else Chain
    if use in BUILT_IN[kind]:
        return MODELS[use].get(task) if kind == "models" else BUILT_IN[kind][use]
    return import_method(use)


def build(recipe: Recipe, seed: int = 0, classes: Sequence[str] = (), **relations: Any) -> Any:
    """A new estimator, with the task, the seed and `relations` filled in where it takes them.

    `relations` are the `taxonomy` and `tree` of the input columns. Estimators see classes as
    positions in `classes`, so weights by name are renumbered.
    """
    make = class_of(recipe.kind, recipe.use, recipe.task)
    if not isinstance(make, type):
        return make  # a function, as the value of a setting
    # What a wrapper hands to its parts may be other columns, so they get no relations.
    settings = {name: build(part, seed, classes) for name, part in recipe.parts.items()}
    if recipe.use == CHAIN:
        settings["steps"] = [build(step, seed, classes, **relations) for step in recipe.steps]
    if isinstance(recipe.size, int):
        settings["n_features"] = recipe.size
    if by_name := recipe.class_weights():
        settings["class_weight"] = {at: by_name.get(name, 1) for at, name in enumerate(classes)}
    context: dict[str, Any] = {"random_state": seed, **relations}
    if hasattr(make, "split") and "shuffle" in signature(make).parameters:
        context = context if recipe.settings.get("shuffle") else {}  # KFold refuses an idle seed
    if issubclass(make, TaxonSelector):
        context["task"] = recipe.task
    taken = {name: value for name, value in context.items() if name in signature(make).parameters}
    return make(**taken | recipe.settings | settings)


def count_steps(transform: Recipe) -> tuple[Recipe, tuple[str, ...]]:
    """The steps of a transform that leave counts as counts, and the names of the others.

    A model that takes counts makes proportions of them, so `relative` is as good as applied.
    """
    steps = [step for step in transform.steps if step.use not in ("counts", "relative")]
    applied = [step for step in steps if getattr(build(step), "gives_counts", False)]
    skipped = tuple(step.use for step in steps if step not in applied)
    return transform.model_copy(update={"steps": applied}), skipped
