"""Which estimators want `groups` and `totals`, in the terms of scikit-learn's metadata routing."""

from contextlib import suppress
from inspect import signature
from typing import Any

from sklearn import config_context
from sklearn.utils.metadata_routing import MetadataRequest, MetadataRouter

CONTEXT = ("groups", "totals")
APPLYING = ("transform", "predict", "predict_proba", "decision_function", "score")


class RequestsContext:
    """Requests `groups` and `totals` wherever a method takes them, unless told otherwise."""

    def get_metadata_routing(self) -> Any:
        return _requesting(self, getattr(super(), "get_metadata_routing", None))


def routing_of(estimator: Any) -> Any:
    """The routing of any estimator, as if it derived from `RequestsContext`."""
    if isinstance(estimator, RequestsContext):
        return estimator.get_metadata_routing()
    return _requesting(estimator, getattr(estimator, "get_metadata_routing", None))


def named_by(estimator: Any, method: str) -> set[str]:
    function = getattr(estimator, method, None)
    return signature(function).parameters.keys() & CONTEXT if callable(function) else set()


def declared_routing(declare: Any) -> Any:
    """What a `get_metadata_routing` method gives; None without one, or if it refuses."""
    # Some estimators only answer with routing enabled, and those without it fail in several ways.
    with config_context(enable_metadata_routing=True), suppress(NotImplementedError, ValueError):
        return declare and declare()


def _requesting(estimator: Any, declare: Any) -> Any:
    routing = declared_routing(declare)
    if isinstance(routing, MetadataRouter):
        return routing
    undeclared = routing is None
    routing = routing or MetadataRequest(owner=estimator)
    for method in ("fit", *APPLYING):
        request = getattr(routing, method)
        for name in named_by(estimator, method) if undeclared else ():
            request.add_request(param=name, alias=None)
        for name in CONTEXT:
            if request.requests.get(name, False) is None:
                request.add_request(param=name, alias=True)
    return routing
