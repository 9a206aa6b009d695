import gzip

import numpy as np
import pandas as pd
import pytest

import taxasift
from taxasift.errors import InputError
from taxasift.io import read_table
from tests.io.files import FRAME, METADATA, assert_clean, contents, read_many
from tests.io.test_profilers import BRACKEN, READS, expected, files_of, kraken

ONE, TWO = (BRACKEN(sample, reads) for sample, reads in READS.items())


@pytest.mark.parametrize(
    ("files", "counts"),
    [
        ({"S1.bracken": ONE, "S2.bracken": TWO, ".DS_Store": "?", "Thumbs.db": "?"}, "in"),
        ({"S1.bracken": ONE, "S2.bracken": TWO, "notes.txt": "?"}, "in/*.bracken"),
        ({"S1.bracken": ONE, "S2.bracken": TWO}, ["in/S2.bracken", "in/S1.bracken"]),
        ({"S1.bracken.gz": gzip.compress(ONE.encode()), "S2.bracken": TWO}, "in"),
        ({"S1/out.tsv": ONE, "S2/out.tsv": TWO}, "in/*/out.tsv"),
        ({"[a]/S1_S7_L001.tsv": ONE, "[a]/S2_S8_L001.tsv": TWO}, "in/[a]"),
    ],
    ids=["folder", "pattern", "list", "compressed", "a folder each", "Illumina's endings"],
)
def test_ways_of_naming_the_files(tmp_path, files, counts):
    assert contents(read_many(tmp_path, files, counts=counts)) == expected()


def test_the_metadata_may_lie_among_the_files(tmp_path):
    files = {"../S1.bracken": ONE, "../S2.bracken": TWO}
    community = read_many(tmp_path, files, counts=".")
    assert contents(community) == expected()
    assert set(community.checksums) == {"S1.bracken", "S2.bracken", "m.csv"}


def test_new_samples_come_as_a_folder_too(tmp_path):
    known = read_many(tmp_path, files_of("Kraken"), rank="genus").table.taxa
    new = read_table(tmp_path / "in", known)
    assert (new.samples.tolist(), new.taxa.tolist(), new.counts.toarray().tolist()) == expected(
        known
    )


def test_a_study_and_its_model_take_folders(tmp_path):
    rng, ill = np.random.default_rng(0), np.arange(24) % 2
    for at, is_ill in enumerate(ill):
        (folder := tmp_path / ("train" if at < 20 else "new")).mkdir(exist_ok=True)
        reads = {"x": rng.integers(100, 300) + 2000 * is_ill, "y": rng.integers(900, 1100)}
        (folder / f"S{at}.kreport").write_text(kraken(reads))
    sheet = pd.DataFrame({"status": np.where(ill, "ill", "well")}, [f"S{at}" for at in range(24)])
    grid = {"selectors": ["none"], "models": ["lasso"]}
    results = taxasift.run_study(
        tmp_path / "train", sheet, target="status", rank="genus", group="none", grid=grid
    )
    predicted = results.model.predict(str(tmp_path / "new/*.kreport")).set_index("sample")
    assert predicted["predicted"].to_dict() == sheet["status"][20:].to_dict()


def test_runs_are_stacked_by_the_ids_of_their_taxa(tmp_path):
    first, second = FRAME.iloc[:2, :3], FRAME.iloc[2:, [3, 0]]
    assert_clean(read_many(tmp_path, {"a.csv": first.to_csv(), "b.tsv": second.T.to_csv(sep="\t")}))


def test_blanks_of_one_name_stay_apart(tmp_path):
    files = {"a.csv": "id,x,y\nS1,3,4\nblank,1,0\n", "b.csv": "id,x,y\nS2,5,6\nblank,0,2\n"}
    samples, _, counts = contents(read_many(tmp_path, files))
    assert (samples[2:], counts[2:]) == (["blank (1)", "blank (2)"], [[1, 0], [0, 2]])


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("id,x,y\nS1,3,4\nS2,1,1\n", "id,x,y\nS2,5,6\nS3,1,1\n", "'S2' is in both"),
        ("id,x,y\nS1,3,4\n", "id,v,w\nS2,5,6\n", "share no taxa"),
        ("id,x,y\nS1,300,400\n", "id,x,y\nS2,0.5,0.5\n", "only one holds proportions"),
        ("id,ASV1,ASV2\nS1,3,4\n", "id,ASV1,ASV2,ASV3\nS2,5,6,7\n", "number their taxa separately"),
        (ONE, files_of("Kraken")["S2.kraken2.report.txt"], "one kind of file"),
        (ONE, TWO.replace("\tS\t", "\tG\t"), "one kind of file"),
        (ONE, "", "S2.txt has no rows of data"),
    ],
    ids=range(7),
)
def test_files_that_do_not_belong_together(tmp_path, first, second, cause):
    with pytest.raises(InputError, match=cause):
        read_many(tmp_path, {"S1.txt": first, "S2.txt": second}, METADATA)
