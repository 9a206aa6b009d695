import json
import subprocess
import sys

import numpy as np
import pytest

from taxasift.io import read_community
from taxasift.io.published import PUBLISHED
from taxasift.spec.sources import Sources
from tests.published_studies import STUDIES, load_community, load_pair, sources_of
from tests.real_data import DATA, needs_real_data


def described():
    return json.loads((DATA / "SOURCES.json").read_text("utf-8"))


def test_checking_a_study_loads_no_heavy_library():
    code = "import sys, taxasift.io.published, taxasift.spec.sources; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"pandas", b"numpy", b"pooch"} & set(loaded.split())


@pytest.mark.parametrize("name", STUDIES)
def test_settings_survive_json(name):
    assert Sources(**sources_of(name).model_dump(mode="json")) == sources_of(name)


@needs_real_data
def test_recipes_point_at_the_published_files():
    listed = {file["file"]: file for file in described()["files"]}
    for recipe in PUBLISHED.values():
        for pinned in filter(None, [recipe.counts, *recipe.metadata, recipe.taxonomy]):
            file = listed[pinned.name]
            assert pinned.commit == f"{file['repo']}/{file['commit']}"
            assert (pinned.path, pinned.sha256) == (file["path_in_repo"], file["sha256"])


@needs_real_data
@pytest.mark.parametrize("name", STUDIES)
def test_every_dataset_has_its_published_size(name):
    entry = described()["datasets"][name]
    measured = entry.get("measured_18S", entry["measured"])
    community = load_community(name)
    n_samples, n_taxa = community.table.counts.shape
    n_other_ranks = sum(kind == "taxon" for kind, _, _ in community.left_out)
    assert (n_samples, n_taxa + n_other_ranks) == (measured["samples"], measured["features"])
    assert (community.table.scale == "reads") == measured["integer"]
    if not n_other_ranks:
        depths = np.quantile(community.table.totals, [0, 0.5, 1])
        np.testing.assert_allclose(depths, measured["row_sum_min_median_max"], atol=0.01)
    for target in STUDIES[name]["targets"]:
        assert len(load_pair(name, target).y) >= 16


@needs_real_data
@pytest.mark.parametrize(
    ("dataset", "target", "sizes"),
    [
        ("bog_lakes", "layer", {"E": 404, "H": 386}),
        ("hill_burns_pd", "status", {"Case": 201, "Control": 132}),
        ("zeller_crc_16s", "status", {"H": 75, "CRC": 41}),
        ("zeller_crc_shotgun", "status", {"cancer": 53, "healthy": 88}),
        ("metaphlan2_metaml", "colorectal_cancer", {"cancer": 48, "n": 47}),
    ],
)
def test_classes_have_their_published_sizes(dataset, target, sizes):
    pair = load_pair(dataset, target)
    assert dict(zip(pair.classes, np.bincount(pair.y), strict=True)) == sizes


@needs_real_data
@pytest.mark.parametrize(
    ("dataset", "target", "n_samples", "extremes"),
    [
        ("bog_lakes", "temperature", 790, (0.42, 27.6)),
        ("boso_fish", "temperature", 538, (9.8, 29.2)),
        ("ports", "salinity", 1176, (0.04, 42.35)),
        ("soils88", "ph", 88, (3.56, 8.86)),
    ],
)
def test_numbers_have_their_published_ranges(dataset, target, n_samples, extremes):
    y = load_pair(dataset, target).y
    assert len(y) == n_samples
    np.testing.assert_allclose((y.min(), y.max()), extremes, atol=0.04)


@needs_real_data
def test_other_copies_of_a_dataset_read_alike():
    exported = read_community(Sources(counts="qiime2_moving_pictures/table.biom"), DATA).table
    assert (exported.counts != load_community("qiime2_moving_pictures").table.counts).nnz == 0

    stem = "schubert_cdi_mothur/schubert"
    original = Sources(counts=f"{stem}.shared.gz", metadata=f"{stem}.metadata.xlsx")
    status = load_community("schubert_cdi_mothur").metadata["disease_stat"]
    assert read_community(original, DATA).metadata["disease_stat"][status.index].equals(status)

    counts = f"tara_oceans/{PUBLISHED['tara_oceans'].counts.path.split('/')[-1]}"
    rewritten = Sources(counts=counts, metadata="tara_oceans/tara_sample_data.csv")
    depths = read_community(rewritten, DATA).metadata["Sampling.depth..m."]
    assert depths.equals(load_community("tara_oceans").metadata["Sampling depth [m]"][depths.index])
