"""Preparing the estimators within a meta-estimator, so that groups and totals reach them."""

from collections.abc import Callable, Iterator
from functools import cache, wraps
from inspect import isclass, signature
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils.metadata_routing import MetadataRouter

from taxasift.estimators.labelled import label_of
from taxasift.estimators.requests import (
    APPLYING,
    CONTEXT,
    RequestsContext,
    declared_routing,
    named_by,
    routing_of,
)
from taxasift.estimators.totals import TakesTotals
from taxasift.estimators.whole_groups import WholeGroups
from taxasift.matrices.entries import Matrix


def is_ours(estimator: Any) -> bool:
    return type(estimator).__module__.startswith("taxasift.")


def parts_of(estimator: Any) -> Iterator[Any]:
    """The estimators among its settings, at any depth. Ours look after their own parts."""
    if not is_ours(estimator):
        for value in _values(estimator.get_params(deep=False)):
            if hasattr(value, "fit") and hasattr(value, "get_params") and not isclass(value):
                yield value
                yield from parts_of(value)


def _values(setting: Any) -> Iterator[Any]:
    if isinstance(setting, dict | list | tuple):
        for value in setting.values() if isinstance(setting, dict) else setting:
            yield from _values(value)
    else:
        yield setting


def takes_itself(estimator: Any, name: str) -> bool:
    routing = routing_of(estimator)
    return not isinstance(routing, MetadataRouter) and any(
        routing.consumes(method, [name]) for method in ("fit", *APPLYING)
    )


def keep_groups_whole(estimator: Any, y: np.ndarray, groups: np.ndarray) -> bool:
    """Make every `cv` in the estimator keep groups whole, and say whether it has one."""
    found = False
    for part in [estimator, *parts_of(estimator)]:
        settings = part.get_params(deep=False)
        # A class that takes groups itself knows best what its `cv` means.
        if "cv" not in settings or isinstance(settings["cv"], str) or takes_itself(part, "groups"):
            continue
        tagged = [each for each in [part, *parts_of(part)] if hasattr(each, "__sklearn_tags__")]
        about = (type(part).__name__, any(map(is_classifier, tagged)), y, groups)
        searched = {
            name: _with_whole_groups(settings[name], about)
            for name in ("param_grid", "param_distributions")
            if name in settings
        }
        part.set_params(cv=WholeGroups(settings["cv"], *about), **searched)
        found = True
    return found


def _with_whole_groups(grid: Any, about: tuple[Any, ...]) -> Any:
    if not isinstance(grid, dict):
        return [_with_whole_groups(each, about) for each in grid]
    return {
        name: [WholeGroups(cv, *about) for cv in values] if name.split("__")[-1] == "cv" else values
        for name, values in grid.items()
    }


def join_routing(part: Any) -> None:
    """Give a part that names `groups` or `totals`, or knows no routing, the ways of ours.

    It changes class, since a search clones its parts and addresses their settings by name.
    """
    if isinstance(part, RequestsContext):
        return
    declares = declared_routing(getattr(part, "get_metadata_routing", None)) is not None
    if not declares or any(takes_itself(part, name) for name in CONTEXT):
        part.__class__ = _routed(part.__class__)


@cache
def _routed(original: type) -> type:
    members: dict[str, Any] = {
        "__module__": original.__module__,
        "__reduce_ex__": lambda self, protocol: (_blank, (original,), vars(self)),
    }
    naming = [name for name in ("fit", *APPLYING) if named_by(original, name)]
    # `fit` must note the kind of totals even where only `predict` takes them.
    for name in {"fit", *naming} if naming else ():
        members[name] = _finding_context(original, name)
    return type(original)(original.__name__, (TakesTotals, original), members)


def _blank(original: type) -> Any:
    return object.__new__(_routed(original))


def _finding_context(original: type, name: str) -> Callable[..., Any]:
    method, named_here = getattr(original, name), named_by(original, name)

    @wraps(method)
    def with_context(self: TakesTotals, X: Matrix, *arguments: Any, **named: Any) -> Any:
        call = signature(method).bind_partial(self, X, *arguments, **named)
        given = call.arguments.get("totals")
        if name == "fit":
            totals = self._training_totals(X, given)
        else:
            totals = self._new_totals(X, given, needed="totals" in named_here)
        if totals and "totals" in named_here:
            call.arguments["totals"] = totals.values
        if "groups" in named_here and name == "fit":
            call.arguments["groups"] = label_of(X, "groups", call.arguments.get("groups"))
        return method(*call.args, **call.kwargs)

    return with_context
