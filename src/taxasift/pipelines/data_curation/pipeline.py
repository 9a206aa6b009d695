from collections.abc import Iterable

from kedro.pipeline import Node, Pipeline

from taxasift.pipelines.data_curation import nodes
from taxasift.pipelines.instances import for_each


def create_pipeline(pairs: Iterable[str]) -> Pipeline:
    return for_each(
        pairs,
        [
            Node(
                nodes.curate_pair,
                ["community", "params:curation"],
                ["curated", "ledger"],
                name="curate",
            ),
            Node(
                nodes.check_grid,
                ["curated", "params:selection", "params:modelling"],
                None,
                name="check_grid",
            ),
            Node(nodes.split_samples, ["curated", "params:validation"], "splits", name="split"),
            Node(nodes.diagnose_samples, "curated", "diagnostics", name="diagnose"),
        ],
    )
