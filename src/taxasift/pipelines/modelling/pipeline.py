from kedro.pipeline import Node, Pipeline

from taxasift.pipelines.instances import for_each
from taxasift.pipelines.modelling import nodes
from taxasift.project.pairs import PairSettings


def create_pipeline(pairs: dict[str, PairSettings]) -> Pipeline:
    data = ["curated", "splits"]
    grid = ["params:selection", "params:modelling", "cells", "params:compute"]
    fit = Node(nodes.fit_models, [*data, "selections", *grid], "trials", name="fit")
    recommend = Node(
        nodes.recommend_workflow,
        [*data, "selections", "trials", *grid],
        ["answer", "model"],
        name="recommend",
    )
    leak = Node(nodes.select_then_split, [*data, *grid], "optimism", name="select_then_split")
    asking = [name for name, settings in pairs.items() if settings.select_then_split]
    return for_each(pairs, [fit, recommend]) + for_each(asking, [leak])
