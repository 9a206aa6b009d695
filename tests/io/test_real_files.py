"""Real profilers' files and datasets, and their known sizes."""

import numpy as np
import pytest

from taxasift.io import read_community
from taxasift.spec.sources import Sources
from tests.real_data import DATA, needs_real_data

FILES = DATA.parent / "faults" / "files"
needs_files = pytest.mark.skipif(not FILES.is_dir(), reason="needs the files beside TAXASIFT_DATA")
MADE_UP = (20, 12, 16_792)


def read_file(name):
    sheet = (FILES / name).parent / "metadata.csv"
    return read_community(Sources(counts=name, metadata=sheet if sheet.exists() else []), FILES)


@needs_files
@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("bracken_folder/bracken", MADE_UP),
        ("long_table/melted.csv", MADE_UP),
        ("mothur_tax_summary/final.tax.summary", MADE_UP),
        ("repeated_names/genus.csv", MADE_UP),
        ("variables_among_taxa/coded_target.csv", MADE_UP),
        ("variables_among_taxa/one_sheet.csv", MADE_UP),
        ("variables_among_taxa/otu.csv", MADE_UP),
        ("mothur_count_table/a.count_table", (3, 3, 109)),
        ("kreports_many/combined.txt", (250, 2)),
        ("kraken_reports", (2, 2)),
        ("metaphlan_profiles", (3, 56, 300)),
        ("sylph/A1.sylphmpa", (1, 234, 100)),
        ("taxpasta/all.tsv", (3, 56, 3e8)),
        ("taxpasta/named.tsv", (3, 56, 3e8)),
        ("humann/example_HUMAnN_MetaCyc_abund.tsv", (16, 705)),
        ("humann/humann_output.tsv", (3, 4, 125 + 456 + 954)),
    ],
)
def test_sizes(name, size):
    counts = read_file(name).table.counts
    assert (*counts.shape, counts.sum())[: len(size)] == pytest.approx(size, rel=1e-6)


@needs_files
def test_values():
    table = read_file("kreports_default_names/combined.txt").table
    reads = table.counts.toarray()[:, table.taxa.get_loc("Escherichia coli")]
    assert reads.tolist() == [1000 * int(name[1:]) for name in table.samples]
    table = read_file("humann/pathabundance_relab.tsv").table
    assert (len(table.taxa), round(np.median(table.totals))) == (51, 17_250)
    table = read_file("mpa/single_underscore.mpa").table
    assert (len(table.taxa), table.totals[0]) == (403, 26_241_219)


@needs_real_data
@pytest.mark.parametrize(
    ("counts", "settings", "shape", "column"),
    [
        ("cmd_giliberti2022", {}, (578, 813), "study_condition"),
        ("microbiomehd_genus", {}, (2771, 416), "study_condition"),
        ("metaphlan2_metaml/abundance_stoolsubset.txt.bz2", {}, (1989, 826), "disease"),
        (
            {"path": "metaml_six/abundance.zip", "member": "abundance_T2D.txt"},
            {},
            (344, 572),
            "age",
        ),
        ("resistome_salehi2025/tse_AMRdemo.rds", {}, (8590, 1406), "host_age_years"),
        ("crc_wirbel2019/feat_ab_crc.tsv", {"metadata": "meta_crc.tsv"}, (575, 849), "Group"),
        ("ici_limeta2020/OTU.rds", {"metadata": "clin.rds"}, (230, 7727), "Response"),
    ],
)
def test_datasets(counts, settings, shape, column):
    beside = {key: (DATA / counts).with_name(name) for key, name in settings.items()}
    community = read_community(Sources(counts=counts, **beside), DATA)
    assert community.table.counts.shape == shape
    assert len(community.metadata[column]) == shape[0]


@needs_real_data
@pytest.mark.parametrize(
    "sources",
    [
        Sources(counts="hiv_scd14_tree/Data_HIV.RData"),
        Sources(counts="da_hmp_plaque_truth/ps_plaque_16S.RData"),
        Sources(
            counts="qiime2_moving_pictures/table.qza",
            taxonomy="qiime2_moving_pictures/taxonomy.qza",
            tree="tree_moving_pictures/rooted-tree.qza",
        ),
        Sources(
            counts="nod_t1d_misurv/otu.tab.txt",
            metadata="nod_t1d_misurv/sam.dat.txt",
            taxonomy="nod_t1d_misurv/tax.tab.txt",
            tree="nod_t1d_misurv/tree.tre",
        ),
    ],
)
def test_neighbours_in_a_tree_share_their_phylum(sources):
    table = read_community(sources, DATA).table
    assert sorted(table.tree.taxa) == table.taxa.tolist()
    phyla = table.taxonomy["phylum"][table.tree.taxa].to_numpy()
    by_chance = (phyla[:, None][::7] == phyla[::7]).mean()
    assert (phyla[1:] == phyla[:-1]).mean() > by_chance + 0.25
