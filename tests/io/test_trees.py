import numpy as np
import pytest

from taxasift.data.table import CountTable
from taxasift.storage.records import load_record, save_record
from tests.io import files
from tests.io.files import FRAME, r_vector, read, refusal, write, zipped

NEWICK = "[&R] ((ant:1,('bee':2,elk:9)0.9:3)'p__A; c__B':4,\n(dog:5,cat[&x=1]:6):7);\n"
DISTANCES = {("ant", "bee"): 6, ("ant", "dog"): 17, ("bee", "cat"): 22, ("cat", "dog"): 11}
PHYLO = files.r_list(
    "phylo",
    edge=r_vector([6, 7, 7, 8, 8, 6, 9, 9, 7, 1, 8, 2, 3, 9, 4, 5], {"dim": r_vector([8, 2])}),
    **{
        "tip.label": r_vector(["ant", "bee", "elk", "dog", "cat"]),
        "edge.length": r_vector([4.0, 1.0, 3.0, 2.0, 9.0, 7.0, 5.0, 6.0]),
    },
)


def distance(tree, *taxa):
    paths = []
    for node in tree.tips[tree.taxa.get_indexer(taxa)]:
        paths.append(path := set())
        while node >= 0:
            path.add(node)
            node = tree.parents[node]
    return tree.lengths[list(paths[0] ^ paths[1])].sum()


def assert_right(tree):
    assert sorted(tree.taxa) == files.TAXA and len(tree.parents) == 7
    assert {pair: distance(tree, *pair) for pair in DISTANCES} == DISTANCES


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.nwk", NEWICK),
        ("t.qza", zipped({"id/data/tree.nwk": NEWICK, "id/provenance/data/tree.nwk": "(a,b);"})),
        ("t.rds", files.rds(PHYLO)),
    ],
    ids=["Newick", "QIIME 2", "ape"],
)
def test_a_tree_keeps_the_distances_between_the_tables_taxa(tmp_path, name, content):
    assert_right(read(tmp_path, tree=write(tmp_path, name, content)).table.tree)


def test_the_tree_inside_a_phyloseq_object(tmp_path):
    counts = files.r_matrix(FRAME, taxa_are_rows=r_vector([False]))
    saved = files.rds(
        files.r_phyloseq(otu_table=counts, phy_tree=PHYLO, refseq=files.r_raw(b"ACG"))
    )
    assert_right(read(tmp_path, saved, name="c.rds").table.tree)


def test_missing_taxa_are_counted_and_kept_in_the_table(tmp_path):
    community = read(tmp_path, tree=write(tmp_path, "t.nwk", "(ant:1,(elk:1,dog:1):1);"))
    assert "lacks 2 of the 4 taxa" in community.notes[0]
    assert (len(community.table.taxa), community.table.tree.taxa.tolist()) == (4, ["ant", "dog"])


def test_a_tree_survives_subsets_and_storage(tmp_path):
    table = read(tmp_path, tree=write(tmp_path, "t.nwk", NEWICK)).table
    save_record(table, tmp_path / "stored")
    assert_right(load_record(CountTable, tmp_path / "stored").tree)
    fewer = table.take_taxa(np.array([2, 1])).tree
    assert (fewer.parents.tolist(), distance(fewer, "bee", "cat")) == ([-1, 0, 0], 22)
    assert table.take_taxa(np.array([0])).tree.parents.tolist() == [-1]


def test_a_ladder_deeper_than_pythons_stack(tmp_path):
    n = 5000
    ladder = "(" * (n + 1) + "ant:1" + "".join(f",t{at}:1):1" for at in range(n)) + ",dog:1);"
    tree = read(tmp_path, tree=write(tmp_path, "t.nwk", ladder)).table.tree
    assert distance(tree, "ant", "dog") == n + 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(a,b);", "none of the table's taxa"),
        ("(ant,(ant,bee));", "tip IDs: 'ant'"),
        ("(ant,bee);\n(ant,cat);\n", "several trees"),
        ("((ant,bee),(cat", "cut short"),
        ("#NEXUS\n", "not a Newick tree"),
    ],
)
def test_refusals(tmp_path, text, cause):
    assert cause in refusal(tmp_path, tree=write(tmp_path, "t.nwk", text))
