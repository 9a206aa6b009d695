"""The demo's simulated study as input files."""

from pathlib import Path

import pandas as pd

from taxasift.errors import InputError
from taxasift.simulation import demo_study

_NEW_SAMPLES = 30


def write_example(folder: Path) -> list[str]:
    """Write the files and return their names. The last subjects are kept back as new samples."""
    study = demo_study()
    table = study.table
    counts = pd.DataFrame(table.counts.astype(int).toarray().T, table.taxa, table.samples)
    tables = {
        "counts.tsv": counts.iloc[:, :-_NEW_SAMPLES].rename_axis("taxon"),
        "new_counts.tsv": counts.iloc[:, -_NEW_SAMPLES:].rename_axis("taxon"),
        "metadata.tsv": study.metadata.rename_axis("sample"),
        "taxonomy.tsv": table.taxonomy.rename_axis("taxon"),
    }
    if existing := [name for name in tables if (folder / name).exists()]:
        raise InputError(f"{folder} already holds {', '.join(existing)}. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.to_csv(folder / name, sep="\t")
    return list(tables)
