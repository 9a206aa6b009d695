import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.io.files import (
    COLUMNS,
    COUNTS,
    ROWS,
    SAMPLES,
    TAXA,
    assert_clean,
    contents,
    read,
    refusal,
)


def with_column(text, cells, first=False):
    lines = zip(text.split(), cells, strict=True)
    return "".join(f"{cell},{line}\n" if first else f"{line},{cell}\n" for line, cell in lines)


NAMES = st.text("01.E-aB é\"',;[]菌", min_size=1, max_size=5).filter(
    lambda name: name == name.strip() and name != "-"
)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.data(), st.sampled_from([",", ";", "\t", "parquet"]), st.booleans())
def test_a_table_comes_back_whatever_its_names_order_and_layout(tmp_path, data, saved_as, turned):
    samples = data.draw(st.lists(NAMES, min_size=2, max_size=5, unique=True))
    taxa = data.draw(st.lists(NAMES.map("t{}".format), min_size=2, max_size=3, unique=True))
    elements = st.sampled_from([0, 0, 0, 1, 23, 4567, 0.5, 1e-7])
    frame = pd.DataFrame(data.draw(arrays(float, (len(samples), len(taxa)), elements=elements)))
    frame = frame.set_axis(samples).set_axis(taxa, axis=1)
    stored = frame.T if turned else frame
    metadata = pd.DataFrame({"sample": samples, "ph": 7}).to_csv(index=False)
    if saved_as == "parquet":
        community = read(tmp_path, stored.to_parquet(), metadata, name="c.parquet")
    else:
        community = read(tmp_path, stored.to_csv(sep=saved_as), metadata)
    expected = frame.loc[sorted(samples), sorted(taxa)].to_numpy().tolist()
    assert contents(community) == (sorted(samples), sorted(taxa), expected)


@pytest.mark.parametrize("first", [True, False])
def test_taxonomy_before_or_after_the_samples(tmp_path, first):
    text = with_column(COLUMNS, ["Phylum", "A", "A", "NA", "B"], first)
    text = with_column(text, ["Genus", "a", "b", "c", "d"], first)
    community = read(tmp_path, with_column(text, ["Confidence", 0.9, 0.8, 1, 1]))
    assert_clean(community)
    assert community.table.lineages([0, 2]) == ["A; a", "c"]


def test_ranks_name_the_taxa_where_nothing_else_does(tmp_path):
    community = read(tmp_path, "Phylum,Genus,S1,S2\nA,x,1,2\nB,x,3,4\nA,y,5,6\n")
    assert contents(community)[1:] == (["A;x", "A;y", "B;x"], [[1, 5, 3], [2, 6, 4]])


def test_a_sample_may_be_called_like_a_rank(tmp_path):
    assert read(tmp_path, "otu,TA1,TA2\na,1,2\nb,3,4\n", None).table.samples.tolist() == [
        "TA1",
        "TA2",
    ]


@pytest.mark.parametrize("name", ["Total", "Summe"])
def test_totals_are_not_counts(tmp_path, name):
    text = with_column(ROWS, [name, 17, 8, 2503]) + f"{name},8,7,13,2500,2528\n"
    community = read(tmp_path, text)
    assert_clean(community)
    assert community.left_out == [["sample", name, "a total"], ["taxon", name, "a total"]]


def test_empty_cells_are_zero_and_counted(tmp_path):
    community = read(tmp_path, ROWS.replace(",0", ",").replace(",,", ",NA,", 1))
    assert_clean(community)
    assert community.notes == ["6 empty count cells were read as zero."]


def test_a_table_that_leaves_most_cells_empty(tmp_path):
    text = "Survey\nid,a,b,c,d,e\nS1,1,,,,\nS2,,,2,,\nS3,,,,,3\n"
    assert read(tmp_path, text).table.counts.toarray().sum(axis=0).tolist() == [1, 0, 2, 0, 3]


@pytest.mark.parametrize("cell", ["-3", "inf", "1e999", "<5", "#REF!", "12 reads"])
@pytest.mark.parametrize("text", [ROWS, COLUMNS], ids=["rows", "columns"])
def test_what_is_no_count_is_refused_with_its_place(tmp_path, text, cell):
    message = refusal(tmp_path, text.replace("12", cell))
    assert all(part in message for part in ("c.csv", cell.replace("1e999", "inf"), "S1", "cat"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROWS + "S1,1,1,1,1\n", "sample IDs: 'S1'"),
        (COLUMNS.replace("S2", "S1"), "sample IDs: 'S1'"),
        (ROWS.replace("ant,bee", "ASV1,ASV1"), "taxon IDs: 'ASV1'"),
        (COLUMNS + "ant,5,0,3\n", "'ant' twice with the same counts"),
        (ROWS.replace("S2", ""), "after 'S1' has counts but no ID"),
        (ROWS.replace("7,1,0", "7,1"), "row 3 has 4 cells"),
        (COLUMNS.replace("id,S1,S2,S3", "S1,S2,S3,"), "no ID"),
        ("S1,S2,S3\n1,2,3\n4,5,6\n", "no column of taxon IDs"),
        ("id,S1,S2,S3\nant,x,0,3\nbee,y,7,0\ncat,z,1,0\n", "'x' in row 2"),
        ("id\tS1\tS2\na\t1,5\t2\nb\t2.5\t1\n", "mixes decimal points and commas"),
        ("id;S1;S2\na;1.234;20\nb;850;1\n", "'1.234' could hold"),
        ("id\tS1\tS2\na\t1,234\t20\nb\t850\t1\n", "'1,234' could hold"),
        ("id,S1,S2,S3\nant,1,2,3\nbee,x,x,1\n", "'x' in row 3"),
        ("id,ant,bee\nS1,1,<1\nS2,4,<1\nS3,4,1\n", "'<1' in row 2"),
        ("id,site\nS1,a\nS2,b\n", "no columns of counts"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "file"),
    [
        (ROWS.replace("2500", '"2,500"'), {}),
        (ROWS.replace("2500", "2\u202f500"), {}),
        (ROWS.replace("2500", "2.5E+03"), {}),
        (ROWS.replace("2500", "\uff12\uff15\uff10\uff10"), {}),
        (ROWS.replace(",", ";").replace("2500", "2.500"), {"decimal": ","}),
        (ROWS.replace(",", ";").replace("2500", "2.500,0"), {}),
    ],
)
def test_spellings_of_a_count(tmp_path, text, file):
    assert_clean(read(tmp_path, text, file=file))


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        ("0.25,0.75", "0.5,0.1", "proportions"),
        ("25.5%,74.5%", "0,100%", "proportions"),
        ("25,75", "34,67", "proportions"),
        ("250.5,3", "1,2", "abundances"),
        ("25.0,75.0", "1,2", "reads"),
    ],
)
def test_scale(tmp_path, first, second, scale):
    assert read(tmp_path, f"id,a,b\nS1,{first}\nS2,{second}\n").table.scale == scale


def test_a_variable_in_the_table_is_never_a_taxon(tmp_path):
    text = with_column(ROWS, ["pH", 5, 6.25, 7.5])
    assert_clean(read(tmp_path, text))
    alone = read(
        tmp_path,
        with_column(text, "kxyz"),
        None,
        metadata_columns="ph",
        file={"samples_in": "rows"},
    )
    assert contents(alone) == (SAMPLES, TAXA, COUNTS)
    assert alone.metadata.loc["S2"].to_dict() == {"pH": "6.25", "k": "y"}


def test_variables_beside_taxa_with_usual_names_need_no_listing(tmp_path):
    text = "sample,dx,age,Otu1,Otu2,Otu3,Other\nA,ill,50,1,2,3,4\nB,well,60,4,5,6,7\n"
    community = read(tmp_path, text, None)
    assert community.metadata.columns.tolist() == ["dx", "age"]
    assert community.table.totals.tolist() == [10, 22]


def test_metadata_rows_above_the_counts(tmp_path):
    text = "study,a,a,b\nsampleID,1,2,1\nage,30,nd,50\n"
    text += "k__A,1,2,3\nk__B,4,5,6\nk__C,0,0,1\nk__D,1,0,0\n"
    community = read(tmp_path, text, None, file={"id_column": ["study", "sampleID"]})
    assert community.metadata["age"].to_dict() == {"a;1": "30", "a;2": "nd", "b;1": "50"}
    np.testing.assert_array_equal(community.table.totals, [6, 7, 10])


def test_a_taxon_named_like_a_variable_is_one_only_if_it_has_its_values(tmp_path):
    assert read(tmp_path, ROWS, "id,cat\nS1,0.3\nS2,8\nS3,5\n").table.taxa.tolist() == TAXA
    assert "cat" not in read(tmp_path, ROWS, "id,cat\nS1,12.0\nS2,1\nS3,0\n").table.taxa


@pytest.mark.parametrize(("name", "known"), [("ASV_1", None), ("dog", ["dog"])])
def test_a_taxon_that_happens_to_equal_the_sum_of_the_others(tmp_path, name, known):
    text = f"sample,a,b,c,{name}\nS1,1,0,0,1\nS2,0,2,1,3\nS3,0,0,4,4\n"
    assert name in read(tmp_path, text, known=known).table.taxa
