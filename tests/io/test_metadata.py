import pytest

from taxasift.errors import InputError
from taxasift.io import source_files
from taxasift.io.identifiers import find_name, match_ids
from taxasift.spec.sources import Sources
from tests.io.files import METADATA, ROWS, assert_clean, read, refusal, write


def table(*samples):
    return "otu," + ",".join(samples) + "\n" + "".join(t + ",1" * len(samples) + "\n" for t in "ab")


def sheet(*samples):
    return "sample,place\n" + "".join(f"{name},at {name}\n" for name in samples)


def test_ids_are_text(tmp_path):
    ids = ["001", "1", "1.1", "1.10", "100000", "1E5", "NA"]
    community = read(tmp_path, table(*ids), sheet(*ids[::-1]))
    assert community.metadata["place"].to_dict() == {name: f"at {name}" for name in ids}


def test_accents_match_however_they_are_stored(tmp_path):
    assert len(read(tmp_path, table("e\u0301", "x"), sheet("\xe9", "x")).metadata) == 2


@pytest.mark.parametrize("rewritten", ["table", "metadata"])
def test_names_that_r_rewrote_are_matched_and_restored(tmp_path, rewritten):
    ids = [["X001", "a.b"], ["001", "a-b"]][:: 1 if rewritten == "table" else -1]
    community = read(tmp_path, table(*ids[0]), sheet(*ids[1]))
    assert community.table.samples.tolist() == community.metadata.index.tolist() == ["001", "a-b"]
    assert community.metadata["place"].tolist() == [f"at {name}" for name in ids[1]]
    assert "as R rewrites" in community.notes[0]


@pytest.mark.parametrize(
    ("wanted", "offered", "positions"),
    [
        (["a.b"], ["a-b", "a b"], [-1]),
        (["a-b", "a b"], ["a.b"], [-1, -1]),
        (["a-b"], ["a b"], [-1]),
        (["a.b", "a-b"], ["a.b"], [0, -1]),
        (["X1.1", "X"], ["1.10", "1.1", ""], [1, -1]),
    ],
)
def test_rewritten_names_match_only_one_to_one(wanted, offered, positions):
    assert match_ids(wanted, offered).tolist() == positions


def test_samples_on_one_side_only_are_accounted_for(tmp_path):
    community = read(tmp_path, table("a1", "b1"), sheet("b1", "c1"))
    assert community.metadata.index.tolist() == ["b1"]
    assert community.left_out == [["sample", "c1", "in the metadata but not in the count table"]]
    assert "('a1')" in community.notes[0]


def test_duplicates_are_named(tmp_path):
    assert "sample IDs: 'S1'" in refusal(tmp_path, metadata=METADATA + "S1,9,a\n")
    copied = read(tmp_path, metadata=METADATA + "S1,5,a\nblank,1,a\nblank,2,a\n")
    assert_clean(copied)
    assert "whole row of 'S1'" in copied.notes[0]


def test_row_numbers_do_not_pass_for_numbered_samples(tmp_path):
    rows = "\n1,3,c\n2,1,a\n3,2,b\n"
    named = read(tmp_path, table("1", "2", "3"), "row,SampleID,place" + rows)
    assert named.metadata["place"].tolist() == ["a", "b", "c"]
    assert "id_column" in refusal(tmp_path, table("1", "2", "3"), "row,tube,place" + rows)
    chosen = read(tmp_path, None, [{"path": "m.csv", "id_column": "tube"}])
    assert chosen.metadata["place"].tolist() == ["a", "b", "c"]
    padded = "row,SampleID\n1,03\n2,01\n3,02\n"
    assert "by chance" in refusal(tmp_path, table("1", "2", "3"), padded)


def test_several_files_fill_each_others_gaps_but_never_overrule(tmp_path):
    first = write(tmp_path, "a.csv", "id,ph,site\nS1,5,a\nS2,6.25,a\nS3,NA,b\n")
    second = write(tmp_path, "b.csv", "id,acid,site\nS1,5.0,a\nS2,6.25,other\nS3,7.5,b\n")
    community = read(tmp_path, ROWS, [first, {"path": second, "rename": {"acid": "ph"}}])
    assert_clean(community)
    assert community.metadata.columns.tolist() == ["ph", "site (a.csv)", "site (b.csv)"]


def test_a_join_through_a_match_table(tmp_path):
    match = {"path": write(tmp_path, "a.csv", "S1,x\nS2,x\nS3,y\n"), "columns": ["run", "lake"]}
    lakes = {"path": write(tmp_path, "b.csv", "name,area\ny,20\nx,10\n"), "join_on": "lake"}
    assert read(tmp_path, ROWS, [match, lakes]).metadata["area"].tolist() == ["10", "10", "20"]


def test_samples_in_columns(tmp_path):
    name = write(tmp_path, "a.csv", "id,S2,S1,S3\nph,6.25,5,7.5\nsite,a,a,b\n")
    assert_clean(read(tmp_path, ROWS, [{"path": name, "samples_in": "columns"}]))


def test_columns_that_share_a_name_both_lose_it(tmp_path):
    metadata = read(tmp_path, metadata="id,ph,ph\nS1,5,6\nS2,7,8\n").metadata
    assert metadata.columns.tolist() == ["ph (column 2)", "ph (column 3)"]


def test_a_pattern_cuts_the_tables_ids(tmp_path):
    text = ROWS.replace("S1", "S1_L001").replace("S2", "S2_L001").replace("S3", "S3_L002")
    assert_clean(read(tmp_path, text, id_pattern=r"(.*)_L\d+"))
    assert "sample IDs: 'S'" in refusal(tmp_path, text, "id,ph\nS,1\nT,2\n", id_pattern="S")


def test_source_files(tmp_path):
    names = [write(tmp_path, name, "") for name in ("c.csv", "m.csv")]
    sources = Sources(counts=names[0], metadata=[names[1], tmp_path / names[1]])
    found = source_files(sources, tmp_path)
    paths = [tmp_path / name for name in names]
    assert found == {"counts": paths[:1], "metadata": paths[1:]}
    for settings, cause in (
        ({"counts": "c.tsv"}, "Did you mean 'c.csv'"),
        ({"counts": "c.csv", "metadata": "."}, "is the folder"),
        ({"counts": "*.tsv"}, "has no files"),
        ({}, "either `counts`"),
        ({"published": "bog_lake"}, "Did you mean 'bog_lakes'"),
    ):
        with pytest.raises(InputError, match=cause):
            source_files(Sources(**settings), tmp_path)


def test_a_first_column_that_says_sample_is_not_the_header(tmp_path):
    text = "kind,tube,ph\nblank,B,7\nsample,S1,5\nsample,S2,6.25\nsample,S3,7.5\n"
    assert_clean(read(tmp_path, metadata=text))


def test_a_column_of_a_windows_file_is_found_by_its_real_name(tmp_path):
    metadata = read(tmp_path, metadata="id,T (°C),T\nS1,5,1\nS2,6,2\n".encode("cp1252")).metadata
    assert metadata[find_name("T (°C)", metadata, "")].tolist() == ["5", "6"]


def test_case_and_punctuation_are_overlooked_only_if_no_id_matches(tmp_path):
    text = "id,A_1,A_2\nant,1,2\nbee,3,0\n"
    ph = read(tmp_path, text, "id,ph\na-2,6\na-1,5\n").metadata["ph"]
    assert ph.to_dict() == {"A_1": "5", "A_2": "6"}
    assert read(tmp_path, text, "id,ph\nA_2,6\na_1,5\n").metadata.index.tolist() == ["A_2"]
    assert "shares no" in refusal(tmp_path, text, "id,ph\na-1,5\na_1,6\n")
