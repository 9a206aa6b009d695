"""Resolving a study's YAML into the complete settings of each dataset-target pair."""

from dataclasses import dataclass
from operator import add
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from taxasift.errors import InputError, quote_some
from taxasift.grid.definitions import TASKS, recipe_for
from taxasift.grid.plans import ModelPlan, SelectionPlan, plan_grid
from taxasift.io.published import PUBLISHED
from taxasift.spec.sources import Sources
from taxasift.spec.study import DatasetBlock, Study, describe_fault, parse_study
from taxasift.spec.targets import SampleRules, Target
from taxasift.spec.validation import Validation

DEMO = "demo"
_DEMO_BLOCK = {
    "group": "subject",
    "targets": {
        "ph": {"column": "ph", "task": "regression"},
        "status": {"column": "status", "task": "classification"},
    },
}
# A class needs as many samples as there are folds, but leave-one-out should not demand hundreds.
_MOST_SAMPLES_ASKED_OF_A_CLASS = 5


class Curation(BaseModel):
    """What curating a pair depends on."""

    model_config = ConfigDict(frozen=True)

    dataset: str
    name: str
    target: Target
    folds: int
    time: str | None


class PairSettings(BaseModel):
    """Divided by stage, so that changing a model leaves the earlier stages valid."""

    model_config = ConfigDict(frozen=True)

    curation: Curation
    validation: Validation
    selection: SelectionPlan
    modelling: ModelPlan
    select_then_split: bool


@dataclass(frozen=True)
class ResolvedStudy:
    """`sources` is by dataset, with None for the simulated demo; `pairs` is by "dataset.target"."""

    study: Study
    sources: dict[str, Sources | None]
    pairs: dict[str, PairSettings]

    @property
    def is_demo(self) -> bool:
        return not self.study.datasets

    def parameters(self) -> dict[str, Any]:
        """The parameters as Kedro's nodes see them: the study's own, and `pairs` beside them."""
        nested: dict[str, dict[str, Any]] = {}
        for pair in self.pairs.values():
            nested.setdefault(pair.curation.dataset, {})[pair.curation.name] = pair
        # Kedro would only give types to the parameters of the pipelines that were asked for.
        typed = {"pairs": nested, "compute": self.study.compute, "report": self.study.report}
        return self.study.model_dump(mode="json", exclude_unset=True) | typed


def resolve_study(parameters: dict[str, Any]) -> ResolvedStudy:
    study = parse_study(parameters)
    for kind, named in study.methods:
        for name in named:
            for task in TASKS:
                recipe_for(kind, name, study.methods, task)  # type: ignore[arg-type]
    blocks = study.datasets or {DEMO: DatasetBlock.model_validate(_DEMO_BLOCK)}
    sources = {
        name: _sources(name, block) if study.datasets else None for name, block in blocks.items()
    }
    pairs = {
        f"{dataset}.{name}": _pair(study, dataset, block, name)
        for dataset, block in blocks.items()
        for name in block.targets
    }
    return ResolvedStudy(study, sources, pairs)


def _set_keys(block: BaseModel, section: type[BaseModel]) -> dict[str, Any]:
    return block.model_dump(include=set(section.model_fields), exclude_unset=True)


def _sources(name: str, block: DatasetBlock) -> Sources:
    given = _set_keys(block, Sources)
    if block.counts is None and name in PUBLISHED:
        given = {"published": name} | given
    return Sources(**given)


def _pair(study: Study, dataset: str, block: DatasetBlock, name: str) -> PairSettings:
    own = block.targets[name]
    inherited, given = _set_keys(block, SampleRules), _set_keys(own, Target)
    try:
        target = Target(**inherited | given | _narrowed_filters(inherited, given))
    except ValidationError as error:
        raise InputError(f"datasets.{dataset}.targets.{name}: {describe_fault(error)}") from None
    except InputError as error:
        raise InputError(f"datasets.{dataset}.targets.{name}: {error}") from None
    validation = study.validation.overridden_by(block.validation).overridden_by(own.validation)
    grid = study.grid.overridden_by(block.grid).overridden_by(own.grid)
    selection, modelling = plan_grid(grid, study.methods, [target.task] if target.task else TASKS)
    folds = validation.folds if isinstance(validation.folds, int) else 2
    curation = Curation(
        dataset=dataset,
        name=name,
        target=target,
        folds=min(folds, _MOST_SAMPLES_ASKED_OF_A_CLASS),
        time=validation.time,
    )
    return PairSettings(
        curation=curation,
        validation=validation,
        selection=selection,
        modelling=modelling,
        select_then_split=grid.select_then_split,
    )


def _narrowed_filters(wide: dict[str, Any], narrow: dict[str, Any]) -> dict[str, Any]:
    """A target's filters narrow its dataset's, so that excluded controls cannot slip back in."""

    def both(key: str, empty: Any) -> tuple[Any, Any]:
        return wide.get(key, empty), narrow.get(key, empty)

    def shared(first: list[str], second: list[str]) -> list[str]:
        allowed = {value.casefold() for value in first}
        if outside := [value for value in second if first and value.casefold() not in allowed]:
            raise InputError(f"it keeps {quote_some(outside)}, which its dataset does not keep.")
        return second or first

    def by_column(key: str, join: Any) -> dict[str, list[str]]:
        first, second = both(key, {})
        return {name: join(first.get(name, []), second.get(name, [])) for name in first | second}

    return {
        "keep": by_column("keep", shared),
        "drop": by_column("drop", add),
        "keep_samples": shared(*both("keep_samples", [])),
        "drop_samples": add(*both("drop_samples", [])),
    }
