"""The dataset of a workspace that names none."""

from taxasift.io import Community
from taxasift.simulation import demo_study


def simulate_demo(sources: object) -> Community:
    """Simulate a study with planted taxa, since `sources` is empty."""
    demo = demo_study()
    notes = [
        "These data are simulated.",
        *(f"Planted for {name}: {', '.join(taxa)}." for name, taxa in demo.planted.items()),
    ]
    return Community(demo.table, demo.metadata.astype(str), notes)
