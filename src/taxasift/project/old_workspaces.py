"""Reading a workspace that release 0.1.0 made, without changing its files.

That release copied its catalog and its defaults into each workspace. Only what the user changed
in those copies still counts.
"""

from typing import Any

_COPIED_TYPES = "taxasift.datasets."
# These studies were written against those defaults, and keep them.
_PAPERS = ("clinical", "environmental")
_COPIED_DEFAULTS: dict[str, dict[str, Any]] = {
    "validation": {"folds": 5, "repeats": 1, "seed": 0},
    "grid": {
        "transforms": ["relative"],
        "selectors": ["none", "variance", "f_test", "mutual_info", "mrmr", "rfe"],
        "models": ["random_forest", "gradient_boosting", "lasso", "svm", "blend"],
    },
}


def holds_copies(catalog: dict[str, Any]) -> bool:
    return any(map(_is_copied, catalog.values()))


def own_entries(catalog: dict[str, Any]) -> dict[str, Any]:
    """Of a copied entry, only the place of its files."""
    return {
        {"cells": "engine"}.get(name, name): {"filepath": entry["filepath"]}
        if _is_copied(entry)
        else entry
        for name, entry in catalog.items()
        if not _is_copied(entry) or "filepath" in entry
    }


def own_parameters(merged: dict[str, Any], env: str, in_env: dict[str, Any]) -> dict[str, Any]:
    """The parameters, less those that come from the copy and still have its value."""
    if env in _PAPERS:
        return _as_in_the_papers(merged)
    return merged | {
        block: {
            key: value
            for key, value in merged[block].items()
            if (key, value) not in defaults.items() or key in (in_env.get(block) or {})
        }
        for block, defaults in _COPIED_DEFAULTS.items()
        if isinstance(merged.get(block), dict)
    }


def _as_in_the_papers(merged: dict[str, Any]) -> dict[str, Any]:
    """With what went without saying then: their scores, and splits that ignore time."""

    def under(block: Any, **unsaid: Any) -> Any:
        return unsaid | block if isinstance(block, dict) else block

    validation = under(merged.get("validation") or {}, metric="f1", operating_point="model")
    datasets = merged.get("datasets")
    if isinstance(datasets, dict):
        datasets = {name: under(block, time="none") for name, block in datasets.items()}
    return merged | {"validation": validation, "datasets": datasets}


def _is_copied(entry: Any) -> bool:
    return isinstance(entry, dict) and str(entry.get("type")).startswith(_COPIED_TYPES)
