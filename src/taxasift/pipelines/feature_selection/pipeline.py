from collections.abc import Iterable

from kedro.pipeline import Node, Pipeline

from taxasift.pipelines.feature_selection import nodes
from taxasift.pipelines.instances import for_each


def create_pipeline(pairs: Iterable[str]) -> Pipeline:
    inputs = ["curated", "splits", "params:selection", "cells", "params:compute"]
    return for_each(pairs, [Node(nodes.select_taxa, inputs, "selections", name="select")])
