"""Variations on a pair."""

from dataclasses import fields, replace

from scipy import sparse


def changed(pair, **changes):
    """The pair with other values in any field of its own, its table, its design or its task."""
    if "counts" in changes:
        counts = sparse.csr_array(changes["counts"], dtype=float)
        changes = {"totals": None} | changes | {"counts": counts}
    for name in ("table", "design", "task"):
        part = changes.get(name, getattr(pair, name))
        own = {field.name for field in fields(part)} & changes.keys()
        changes[name] = replace(part, **{key: changes.pop(key) for key in own})
    return replace(pair, **changes)
