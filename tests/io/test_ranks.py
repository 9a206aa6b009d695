import pytest

from taxasift.data.lineages import ranked_names
from tests.io.files import contents, read, refusal, write, zipped

METAPHLAN = """#mpa_v30
clade_name\tNCBI_tax_id\tS1\tS2
UNCLASSIFIED\t-1\t10\t0
k__B\t2\t90\t100
k__B|g__x\t2|5\t90\t100
k__B|g__x|s__a\t2|5|7\t30.5\t100
k__B|g__x|s__a|t__1\t2|5|7|\t30.5\t100
k__B|g__x|s__b\t2|5|8\t59.5\t0
"""


def test_metaphlan_is_read_at_one_rank(tmp_path):
    community = read(tmp_path, METAPHLAN)
    taxa = ["UNCLASSIFIED", "k__B|g__x|s__a", "k__B|g__x|s__b"]
    assert contents(community) == (["S1", "S2"], taxa, [[10, 30.5, 59.5], [0, 100, 0]])
    assert community.table.taxonomy["species"].tolist() == ["", "a", "b"]
    assert sum(kind == "taxon" for kind, _, _ in community.left_out) == 3


def test_the_rank_can_be_chosen_or_taken_from_a_trained_model(tmp_path):
    for choice in ({"rank": "Genus"}, {"known": ["k__B|g__x"]}):
        assert read(tmp_path, METAPHLAN, **choice).table.taxa[1:].tolist() == ["k__B|g__x"]
    assert "Did you mean 'genus'" in refusal(tmp_path, METAPHLAN, rank="genuss")


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("d__B,50,90\nd__B|g__x,40,60\nd__B|g__x|s__a,10,20\nd__B|s__b,5,5\n", [15, 25]),
        ("g__x|s__a,10,20\ng__x|s__a|t__1,10,20\ng__x|s__b,5,5\n", [15, 25]),
        ("B;F,3,1\nB;F;x,10,20\nB;G;y,5,5\n", [18, 26]),
        ("k__B;__,50,90\nk__B;p__F,10,20\n", [60, 110]),
    ],
    ids=["Kraken", "species and strains", "unassigned below a phylum", "collapsed by QIIME"],
)
def test_each_read_counts_once(tmp_path, rows, totals):
    assert read(tmp_path, "taxon,S1,S2\n" + rows).table.totals.tolist() == totals


@pytest.mark.parametrize(
    "text",
    [
        "name,taxonomy_id,taxonomy_lvl,S1_num,S1_frac,S2_num,S2_frac\n"
        "E coli,562,S,30,0.75,0,0\nS aureus,1280,S,10,0.25,7,1\n",
        "#Number of Samples: 2\n#S1,S1.kreport\n#S2,S2.kreport\n"
        "#perc,tot_all,tot_lvl,S1_all,S1_lvl,S2_all,S2_lvl,lvl_type,taxid,name\n"
        "100,47,0,40,0,7,0,D,2,Bacteria\n64,30,20,30,20,0,0,S,562,  E coli\n"
        "21,10,10,10,10,0,0,S1,83333,    K-12\n36,17,17,10,10,7,7,S,1280,  S aureus\n",
    ],
    ids=["Bracken", "KrakenTools"],
)
def test_merged_kraken_reports(tmp_path, text):
    expected = (["S1", "S2"], ["E coli", "S aureus"], [[30, 10], [0, 7]])
    assert contents(read(tmp_path, text)) == expected


def test_mothur_with_several_labels(tmp_path):
    text = "label,Group,numOtus,a,b,c\n0.01,S1,3,1,2,3\n0.01,S2,3,4,5,6\n"
    text += "0.03,S1,2,3,3\n0.03,S2,2,9,6\n"
    assert "'0.01', '0.05'" in refusal(tmp_path, text.replace("0.03", "0.05"))
    assert contents(read(tmp_path, text, rank=0.01))[2] == [[1, 2, 3], [4, 5, 6]]
    for saved in (text, text.replace("0.03,S1", "label,Group,numOtus,a,b\n0.03,S1")):
        assert contents(read(tmp_path, saved))[1:] == (["a", "b"], [[3, 3], [9, 6]])


@pytest.mark.parametrize(("label", "size"), [("ASV", "numASVs"), ("1", "numPhylos")])
@pytest.mark.parametrize("samples", [["S1"], ["S1", "S2"]])
def test_mothurs_other_units(tmp_path, label, size, samples):
    text = f"label,Group,{size},a,b\n" + "".join(f"{label},{name},2,4,5\n" for name in samples)
    assert contents(read(tmp_path, text)) == (samples, ["a", "b"], [[4, 5]] * len(samples))


@pytest.mark.parametrize(
    "text",
    [
        "#mpa_v30\n#SampleID\tMetaphlan_Analysis\n"
        "#clade_name\tNCBI_tax_id\trelative_abundance\tadditional_species\n"
        "k__B\t2\t100\nk__B|s__x\t2|5\t60\tk__B|s__z\nk__B|s__y\t2|6\t40\t\n",
        "name\ttaxonomy_id\ttaxonomy_lvl\tkraken_assigned_reads\tadded_reads\tnew_est_reads\t"
        "fraction_total_reads\nk__B|s__x\t5\tS\t50\t10\t60\t0.6\nk__B|s__y\t6\tS\t9\t31\t40\t0.4\n",
    ],
    ids=["MetaPhlAn", "Bracken"],
)
def test_a_report_on_one_sample_is_named_after_its_file(tmp_path, text):
    community = read(tmp_path, text, None, name="N1_profile.txt")
    assert contents(community) == (["N1"], ["k__B|s__x", "k__B|s__y"], [[60, 40]])


@pytest.mark.parametrize(
    "text",
    ["ant\td:B(1.0),p:X(0.2)\t+\td:B\nbee\td:B(1.0)\t+\td:B\n", "bee\tUnassigned\nant\td__B\n"],
    ids=["SINTAX", "unassigned first"],
)
def test_a_taxonomy_without_a_header(tmp_path, text):
    (tmp_path / "t.txt").write_text(text)
    assert read(tmp_path, taxonomy="t.txt").table.lineages([0]) == ["B"]


@pytest.mark.parametrize(
    ("lineage", "names"),
    [
        ("k__B; p__[F]; c__", {"kingdom": "B", "phylum": "[F]", "class": ""}),
        ("B(100);F(97);F_unclassified(97);", {"kingdom": "B", "phylum": "F", "class": ""}),
        ("D_0__B;D_1__F", {"kingdom": "B", "phylum": "F"}),
        ("d__B|s__x y", {"domain": "B", "species": "x y"}),
        ("d:B,p:F", {"domain": "B", "phylum": "F"}),
        ("Root;B", {"kingdom": "B"}),
    ],
)
def test_lineages(lineage, names):
    assert ranked_names(lineage) == names


QIIME = "Feature ID\tTaxon\tConfidence\ncat\tk__B; p__C\t0.9\nant\tk__B; p__A\t1\neel\tk__B\t1\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", QIIME),
        ("t.qza", zipped({"u/data/taxonomy.tsv": QIIME})),
        ("t.taxonomy", "OTU\tSize\tTaxonomy\ncat\t13\tB(100);C(90);\nant\t8\tB(100);A(99);\n"),
        ("t.csv", '"","Kingdom","Phylum"\n"cat","B","C"\n"ant","B","A"\n"bee",NA,NA\n'),
        ("bare.txt", "cat\tk__B; p__C\nant\tk__B; p__A\n"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_taxonomy_files_are_joined_by_id(tmp_path, name, content):
    taxonomy = read(tmp_path, taxonomy=write(tmp_path, name, content)).table.taxonomy
    assert taxonomy.to_dict("list") == {"kingdom": ["B", "", "B", ""], "phylum": ["A", "", "C", ""]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,genus\nASV1,a\nASV2,b\n", "none of the table's taxa"),
        ("id,genus\nant,a\nant,b\n", "taxon IDs: 'ant'"),
        ("id,colour\nant,red\nbee,gold\n", "no column of lineages"),
    ],
)
def test_a_taxonomy_that_does_not_fit_is_refused(tmp_path, content, cause):
    assert cause in refusal(tmp_path, taxonomy=write(tmp_path, "t.csv", content))
