"""Keys that tie each stored dataset to the files, settings, code and versions it came from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kedro.pipeline import Pipeline

from taxasift.datasets import Origin, Source, StageDataset
from taxasift.errors import InputError
from taxasift.project.pairs import ResolvedStudy
from taxasift.storage.digests import code_version, digest

# These change how a result is computed, never what it is.
_NOT_IN_KEYS = ("cells", "params:compute")
# A pinned version may have been made from other files or these settings; nothing later reads them.
_FREE_WHEN_PINNED = (".community", ".curation", ".validation")


class Lineage:
    """Gives each dataset of a catalog its key, worked out when it is needed.

    A key covers the content of a node's inputs, so a changed upstream version, or an old one
    pinned with `--load-versions`, invalidates exactly what lies downstream of it.
    """

    def __init__(self, catalog: Any, pipeline: Pipeline, study: ResolvedStudy, root: Path) -> None:
        self._catalog = catalog
        self._inputs = {
            output: [name for name in node.inputs if name not in _NOT_IN_KEYS]
            for node in pipeline.nodes
            for output in node.outputs
        }
        self._outputs = {output: node.outputs for node in pipeline.nodes for output in node.outputs}
        self._parameters: dict[str, str] = {}
        self._keys: dict[str, str] = {}
        self._is_current: dict[str, bool] = {}
        self._stored: list[StageDataset] = []
        for name, sources in study.sources.items():
            catalog[f"{name}.community"].origin = Source(sources, root)
            catalog[f"{name}.checksums"].community = catalog[f"{name}.community"]
            self._stored.append(catalog[f"{name}.community"])
        catalog["new_table"].source = Source.of_new_table(study.study.prediction, root)
        for name in self._inputs:
            if isinstance(dataset := catalog.get(name), StageDataset):
                dataset.origin = _NodeOutput(self, name)
                self._stored.append(dataset)

    def mark_current(self) -> None:
        for dataset in self._stored:
            dataset.mark_current()

    def key(self, name: str) -> str:
        if name not in self._keys:
            self._keys[name] = digest(code_version(), name, self.input_states(name))
        return self._keys[name]

    def input_states(self, name: str) -> dict[str, str]:
        return {each: self.state(each) for each in self._inputs[name]}

    def state(self, name: str) -> str:
        """What identifies the value that loading `name` would give."""
        if name.startswith("params:"):
            if name not in self._parameters:
                self._parameters[name] = digest(self._catalog.load(name))
            return self._parameters[name]
        dataset = self._catalog.get(name)
        return dataset.state() if hasattr(dataset, "state") else self.key(name)

    def is_current(self, name: str) -> bool:
        """Whether running everything up to `name` again would change nothing."""
        if name not in self._is_current:
            dataset = self._catalog.get(name)
            if name not in self._inputs or getattr(dataset, "is_pinned", False):
                is_current = True
            else:
                # A node runs if any of its outputs is wanting, and then saves them all anew.
                outputs = map(self._catalog.get, self._outputs[name])
                is_settled = all(o.is_settled() for o in outputs if isinstance(o, StageDataset))
                is_current = is_settled and all(map(self.is_current, self._inputs[name]))
            self._is_current[name] = is_current
        return self._is_current[name]

    def forget(self) -> None:
        self._keys.clear()
        self._is_current.clear()


@dataclass(frozen=True)
class _NodeOutput(Origin):
    lineage: Lineage
    name: str

    def key(self) -> str:
        return self.lineage.key(self.name)

    def labels(self) -> dict[str, Any]:
        return {"inputs": self.lineage.input_states(self.name)}

    def is_current(self) -> bool:
        return self.lineage.is_current(self.name)

    def check_pinned(self, manifest: dict[str, Any]) -> None:
        """Taxa that were selected under other splits, for one, would have seen the test samples."""
        for name, state in self.lineage.input_states(self.name).items():
            if manifest["inputs"].get(name) != state and not name.endswith(_FREE_WHEN_PINNED):
                raise InputError(
                    f"The pinned version of {self.name} was made from another {name}. Pin that "
                    "too or, if it is a setting, restore it."
                )

    def on_save(self) -> None:
        self.lineage.forget()
