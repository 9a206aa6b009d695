from kedro.pipeline import Node, Pipeline

from taxasift.pipelines.instances import for_each
from taxasift.pipelines.reporting import nodes
from taxasift.project.pairs import PairSettings

_STAGES = ["curated", "ledger", "diagnostics", "splits", "selections", "trials", "answer"]


def create_pipeline(pairs: dict[str, PairSettings]) -> Pipeline:
    results = [f"{name}.results" for name in pairs]
    both = [f"{name}.{part}" for name in pairs for part in ("results", "figures")]
    return Pipeline(
        [
            *(_for_pair(name, settings) for name, settings in pairs.items()),
            Node(nodes.compare_pairs, ["params:report", *results], "comparison", name="compare"),
            Node(
                nodes.publish_report,
                ["params:report", "comparison", *both],
                "report",
                name="publish",
            ),
        ]
    )


def _for_pair(name: str, settings: PairSettings) -> Pipeline:
    inputs = ["params:pair", "checksums", *_STAGES, *["optimism"] * settings.select_then_split]
    collect = Node(nodes.collect_results, inputs, "results", name="collect")
    return for_each([name], [collect, Node(nodes.draw_figures, "results", "figures", name="draw")])
