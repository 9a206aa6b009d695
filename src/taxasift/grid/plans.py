"""The recipes of one pair's grid, divided by the stage that needs them."""

from collections.abc import Sequence

from pydantic import BaseModel, ConfigDict

from taxasift.errors import InputError
from taxasift.grid.definitions import recipe_for
from taxasift.grid.recipes import ENSEMBLES, KEEP_ALL, Kind, Recipe
from taxasift.spec.grid import Grid, Methods
from taxasift.tasks.names import TaskName

MAX_WORKFLOWS = 5000

# A task that is left to be inferred is only known once the data are read, so plans hold both.
Recipes = dict[TaskName, dict[str, Recipe]]


class SelectionPlan(BaseModel):
    model_config = ConfigDict(frozen=True)

    transforms: Recipes
    selectors: Recipes


class ModelPlan(BaseModel):
    model_config = ConfigDict(frozen=True)

    models: Recipes


def plan_grid(
    grid: Grid, methods: Methods, tasks: Sequence[TaskName]
) -> tuple[SelectionPlan, ModelPlan]:
    n_selectors = len(set(grid.selectors)) * max(len(set(grid.sizes)), 1)
    n_workflows = len(set(grid.transforms)) * n_selectors * len(set(grid.models))
    if n_workflows > MAX_WORKFLOWS:
        raise InputError(
            f"grid: {n_workflows:,} workflows are more than the limit of {MAX_WORKFLOWS:,}. "
            "List fewer transforms, selectors, sizes or models."
        )

    def recipes(kind: Kind) -> Recipes:
        names = getattr(grid, kind)
        return {task: {n: recipe_for(kind, n, methods, task) for n in names} for task in tasks}

    selectors = {task: _swept(named, grid) for task, named in recipes("selectors").items()}
    selection = SelectionPlan(transforms=recipes("transforms"), selectors=selectors)
    return selection, ModelPlan(models=recipes("models"))


def _swept(selectors: dict[str, Recipe], grid: Grid) -> dict[str, Recipe]:
    """Each ranking selector once per size, named like `mrmr@20`."""
    swept = {}
    for name, recipe in selectors.items():
        if not grid.sizes or recipe.use in (KEEP_ALL, *ENSEMBLES):
            swept[name] = recipe
        else:
            swept |= {f"{name}@{size}": recipe.sized(size) for size in grid.sizes}
    return swept
