from collections.abc import Collection

from kedro.pipeline import Node, Pipeline

from taxasift.pipelines.instances import for_each
from taxasift.pipelines.prediction import nodes


def create_pipeline(pairs: Collection[str]) -> Pipeline:
    inputs = ["model", "new_table", "params:curation"]
    predict = Node(nodes.predict_samples, inputs, "new_samples", name="predict")
    by_pair = {name: f"{name}.new_samples" for name in pairs}
    publish = Node(nodes.publish_predictions, by_pair, "predicted", name="publish_predictions")
    return for_each(pairs, [predict]) + Pipeline([publish])
