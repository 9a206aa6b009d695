"""Fitting the settings for scores to a pair's task, since one study can hold both tasks."""

from dataclasses import replace
from typing import Any

from taxasift.spec.targets import Curation
from taxasift.tasks.names import LEAD_SCORES
from taxasift.tasks.operating_point import OperatingPoint
from taxasift.tasks.task import Task


def with_scoring(task: Task, settings: Curation, notes: list[str]) -> Task:
    """The task with the lead score and operating point that were asked for, where they apply."""
    changes: dict[str, Any] = {}
    if settings.metric in LEAD_SCORES[task.name]:
        changes["metric"] = LEAD_SCORES[task.name][settings.metric]
    elif settings.metric:
        notes.append(f"{settings.metric} is no score for {task.name}, so {task.metric} leads.")

    wanted = settings.operating_point
    if isinstance(wanted, str):
        changes |= {"operating_point": OperatingPoint(wanted)} if task.classes else {}
    elif len(task.classes) == 2:
        [point] = wanted.model_dump(exclude_none=True).items()
        changes["operating_point"] = OperatingPoint(*point)  # type: ignore[arg-type]
    elif task.classes:
        notes.append("A stated sensitivity or specificity needs two classes, so cuts are balanced.")
    return replace(task, **changes)  # type: ignore[type-var]
