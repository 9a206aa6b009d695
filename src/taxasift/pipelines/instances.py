"""Making one namespaced instance of a pair's nodes for each pair."""

from collections.abc import Iterable

from kedro.pipeline import Node, Pipeline

_OF_THE_DATASET = {"community", "checksums"}
_OF_THE_STUDY = {"cells", "new_table", "params:compute"}


def for_each(pairs: Iterable[str], nodes: list[Node]) -> Pipeline:
    """`params:curation` becomes `params:pairs.<dataset>.<target>.curation`, and so on."""
    template = Pipeline(nodes)
    return Pipeline([_instance(template, pair) for pair in pairs])


def _instance(template: Pipeline, pair: str) -> Pipeline:
    inputs, parameters = {}, {}
    for name in template.inputs():
        if name.startswith("params:"):
            own = f"params:pairs.{pair}.{name.removeprefix('params:')}".removesuffix(".pair")
            parameters[name] = name if name in _OF_THE_STUDY else own
        elif name in _OF_THE_STUDY:
            inputs[name] = name
        elif name in _OF_THE_DATASET:
            inputs[name] = f"{pair.partition('.')[0]}.{name}"
    return Pipeline(template, namespace=pair, inputs=inputs, parameters=parameters)
