"""Small communities for the curation tests."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from taxasift.curation import curate
from taxasift.data.table import CountTable
from taxasift.errors import InputError
from taxasift.io import Community
from taxasift.spec.targets import Curation


def table_of(counts):
    counts = sparse.csr_array(np.asarray(counts, dtype=float))
    samples = pd.Index([f"s{number:03}" for number in range(counts.shape[0])])
    taxa = pd.Index([f"t{number:03}" for number in range(counts.shape[1])])
    return CountTable(counts, samples, taxa, pd.DataFrame(index=taxa))


def community_of(counts=None, scale="reads", **columns):
    metadata = pd.DataFrame({name: list(map(str, values)) for name, values in columns.items()})
    if counts is None:
        counts = np.random.default_rng(0).integers(50, 500, (len(metadata), 4))
    table = replace(table_of(counts), scale=scale)
    return Community(table, metadata.set_axis(table.samples[: len(metadata)]))


def curated(community, folds=2, time=None, **target):
    return curate(
        community,
        Curation(
            dataset="d", name="t", target={"column": "y", **target}, folds=folds, forward=time
        ),
    )


def refusal(community, **settings):
    with pytest.raises(InputError) as raised:
        curated(community, **settings)
    return str(raised.value)


def dropped(ledger, kind="sample"):
    entries = ledger.entries[~ledger.entries["kept"] & (ledger.entries["kind"] == kind)]
    return dict(zip(entries["id"], entries["reason"], strict=True))


def labels(pair):
    return [pair.classes[code] for code in pair.y]
