import pytest

from tests.io.files import COLUMNS, ROWS, SAMPLES, TAXA, assert_clean, contents, read, refusal


def square(corner, rows, columns):
    lines = [[corner, *columns]] + [[name, *"159"[: len(columns)]] for name in rows]
    return "".join(",".join(line) + "\n" for line in lines)


def test_the_overlap_outweighs_the_corner(tmp_path):
    assert read(tmp_path, square("#OTU ID", SAMPLES, "abc")).table.samples.tolist() == SAMPLES
    assert read(tmp_path, square("sample", "abc", SAMPLES)).table.samples.tolist() == SAMPLES


def test_numbered_taxa_do_not_match_a_numeric_variable(tmp_path):
    metadata = "age,name\n1,S1\n2,S2\n3,S3\n4,S4\n"
    assert read(tmp_path, square("", "1234", SAMPLES), metadata).table.samples.tolist() == SAMPLES


def test_numbers_on_both_sides_need_a_hint(tmp_path):
    metadata = "sample,ph\n1,5\n2,6\n3,7\n"
    assert "samples_in" in refusal(tmp_path, square("", "123", "123"), metadata)
    for corner, file in (("#OTU ID", {}), ("", {"samples_in": "columns"})):
        community = read(tmp_path, square(corner, "123", "123"), metadata, file=file)
        assert community.table.totals.tolist() == [3, 15, 27]


def test_no_overlap_shows_both_sides(tmp_path):
    message = refusal(tmp_path, metadata="sample,ph\nA1,5\nA2,6\n")
    assert all(name in message for name in ("'S1'", "'ant'", "'A1'"))


@pytest.mark.parametrize("taxa", [["ASV_1", "ASV_2"], ["ACGT" * 10, "TTGA" * 10], ["k__A", "k__B"]])
def test_without_metadata_the_names_of_taxa_decide(tmp_path, taxa):
    for text in (square("", SAMPLES, taxa), square("", taxa, SAMPLES)):
        assert read(tmp_path, text, None).table.taxa.tolist() == taxa


def test_without_any_clue_nothing_is_guessed(tmp_path):
    assert "samples_in" in refusal(tmp_path, ROWS, None)


@pytest.mark.parametrize("text", [ROWS, COLUMNS], ids=["rows", "columns"])
def test_known_taxa_orient_new_samples(tmp_path, text):
    assert read(tmp_path, text, None, known=["bee", "dog", "eel"]).table.taxa.tolist() == TAXA
    assert "trained model" in refusal(tmp_path, text, None, known=["eel"])


@pytest.mark.parametrize(
    "text",
    [
        "id,N1\n17,5\n4,0\n",
        ",17,4\nN1,5,0\n",
        "17,4\nN1,5,0\n",
        "N1\n17,5\n4,0\n",
        ",N1\n17,5\n4,0\n",
    ],
)
def test_a_single_new_sample(tmp_path, text):
    assert contents(read(tmp_path, text, None, known=["4", "17"])) == (
        ["N1"],
        ["17", "4"],
        [[5, 0]],
    )


def test_taxa_that_r_rewrote_get_their_trained_names(tmp_path):
    community = read(tmp_path, "id,X4a,g.1\nN1,1,2\n", None, known=["4a", "g-1"])
    assert community.table.taxa.tolist() == ["4a", "g-1"]


def test_numbered_samples_that_are_exactly_the_metadatas(tmp_path):
    metadata = "sample,ph\n1,5\n2,6\n"
    for text in (square("", "12", "123"), square("", "123", "12")):
        assert read(tmp_path, text, metadata).table.samples.tolist() == ["1", "2"]


@pytest.mark.parametrize("ending", ["_profile", ".bracken.tsv", "_S{}_L001_R1_001.fastq.gz"])
@pytest.mark.parametrize("text", [ROWS, COLUMNS], ids=["rows", "columns"])
def test_a_pipelines_ending_is_cut_from_the_ids(tmp_path, text, ending):
    for at, name in enumerate(SAMPLES):
        text = text.replace(name, name + ending.format(70 + at))
    community = read(tmp_path, text)
    assert_clean(community)
    assert "to 'S1'" in community.notes[0]


def test_an_ending_stays_if_it_tells_samples_apart_or_the_metadata_has_it(tmp_path):
    twice = square("sample", ["A_S1", "A_S2", "B_S3"], "abc")
    assert "shares no sample IDs" in refusal(tmp_path, twice, "id,ph\nA,5\nB,6\n")
    text, metadata = square("", ["A_gut", "B_gut"], "abc"), "who,tube\nA,A_gut\nB,B_gut\n"
    assert read(tmp_path, text, metadata).table.samples.tolist() == ["A_gut", "B_gut"]
