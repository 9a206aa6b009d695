import hashlib
from pathlib import Path
from types import SimpleNamespace

import biom
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from taxasift.errors import InputError
from taxasift.io import checksums, read_community, read_table
from taxasift.io.formats import delimited
from taxasift.spec.sources import Sources
from tests.io.files import COUNTS, FRAME, ROWS, SAMPLES, TAXA, contents, read

SHEET = pd.DataFrame(
    {
        "ph": [7.5, np.nan, 6.25],
        "n": pd.array([1, None, 3], "Int64"),
        "sick": [True, False, True],
        "batch": pd.Categorical([1, 2, 1]),
        "day": pd.to_datetime(["2020-01-31", None, "2021-02-01"]),
    },
    ["S3", "S1", "S2"],
)


def of(counts, metadata=SHEET, **more):
    return read_community(Sources(counts=counts, metadata=metadata, **more), Path())


@pytest.mark.parametrize(
    "counts",
    [
        FRAME,
        FRAME.T,
        FRAME.astype("Int64").mask(FRAME == 0),
        FRAME.astype(object),
        FRAME.astype(pd.SparseDtype(float, 0)),
        FRAME.mask(FRAME == 0).astype(pd.SparseDtype(float)),
        FRAME.astype(pd.SparseDtype(int, 5)),
        FRAME.rename_axis("name").reset_index(),
        FRAME.rename_axis("name").reset_index().iloc[::-1],
        FRAME.T.rename_axis("name").reset_index(),
        biom.Table(np.array(COUNTS).T, TAXA, SAMPLES),
    ],
)
@pytest.mark.parametrize("metadata", [SHEET, SHEET.rename_axis("sample").reset_index().iloc[::-1]])
def test_frames_give_what_their_files_give(tmp_path, counts, metadata):
    saved, given = read(tmp_path, ROWS, SHEET.to_csv()), of(counts, metadata)
    assert contents(given) == contents(saved)
    pd.testing.assert_frame_equal(given.metadata, saved.metadata)
    assert given.categorical == ["batch"]


def test_floats_are_exact_and_never_taken_for_thousands():
    frame = FRAME.astype(float).assign(ant=[1.234, 0.1 + 0.2, 1e-300], dog=[1.0, 2.0, 3.0])
    assert contents(of(frame))[2] == frame.to_numpy().tolist()


def test_anndata_brings_its_metadata_and_taxonomy_and_stays_unchanged():
    matrix = sparse.csr_matrix(np.where(FRAME == 12, np.nan, FRAME))
    var = pd.DataFrame({"Genus": pd.Categorical(list("ABCD"))}, TAXA)
    data = SimpleNamespace(X=matrix, obs=SHEET.loc[SAMPLES], var=var, shape=(3, 4))
    community = of(data, None)
    assert community.table.counts.sum() == FRAME.sum().sum() - 12
    assert community.metadata["ph"].tolist() == ["", "6.25", "7.5"]
    assert community.table.taxonomy["genus"].tolist() == list("ABCD")
    assert community.categorical == ["batch"] and np.isnan(matrix.data).sum() == 1


def test_row_numbers_join_only_frames_of_the_same_rows():
    counts, sheet = FRAME.reset_index(drop=True), pd.DataFrame({"age": [2, 0, 1]})
    for same in (sheet, sheet.iloc[::-1]):
        assert of(counts, same).metadata.to_dict("list") == {"age": ["2", "0", "1"]}
    for other in (sheet.iloc[:2], sheet.set_axis([1, 2, 3]), SHEET):
        with pytest.raises(InputError, match="no sample IDs"):
            of(counts, other)
    with pytest.raises(InputError, match="shares no"):
        of(FRAME, sheet)


def test_integer_ids():
    sheet = pd.DataFrame({"sample_id": [30.0, 10.0, 20.0, np.nan], "ph": [3, 1, 2, 4]})
    taxonomy = pd.DataFrame({"genus": list("DCBA")}, TAXA[::-1])
    community = of(FRAME.set_axis([10, 20, 30]), sheet, taxonomy=taxonomy)
    assert community.metadata["ph"].to_dict() == {"10": "1", "20": "2", "30": "3"}
    assert community.table.taxonomy["genus"].tolist() == list("ABCD")


@pytest.mark.parametrize(
    ("counts", "cause"),
    [
        (-FRAME, "-5 for sample 'S1'"),
        (FRAME.replace(7, np.inf), "'inf'"),
        (FRAME.rename(index={"S2": "S1"}), "repeats"),
        (FRAME.to_numpy(), "data frame"),
        (FRAME.iloc[:0], "no rows"),
    ],
)
def test_bad_frames(counts, cause):
    with pytest.raises(InputError, match=cause):
        of(counts)


def test_a_frame_is_not_dumped():
    sources = Sources(counts=FRAME)
    assert "2500" not in repr(sources) + sources.model_dump_json()


def test_new_samples_keep_their_order():
    known = pd.Index(TAXA)
    frame = FRAME.iloc[[2, 0, 2, 1]].set_axis(["z", "mean", "z", "a"])
    for given in (frame, frame.T):
        table = read_table(given, known)
        assert table.samples.tolist() == ["z", "mean", "z", "a"]
        assert table.counts.toarray().tolist() == frame.to_numpy().tolist()
    assert read_table(FRAME.loc["S2"], known).counts.toarray().tolist() == [COUNTS[1]]
    assert read_table(FRAME.reset_index(drop=True), known).taxa.tolist() == TAXA


def test_checksums_are_of_the_bytes_that_were_read(tmp_path, monkeypatch):
    edited, read_delimited = ROWS.replace("2500", "9999"), delimited.read_delimited

    def read_and_restore(*arguments):
        cells = read_delimited(*arguments)
        (tmp_path / "c.csv").write_text(ROWS)
        return cells

    monkeypatch.setattr(delimited, "read_delimited", read_and_restore)
    community = read(tmp_path, edited, None, file={"samples_in": "rows"})
    assert community.table.counts.max() == 9999
    assert community.checksums == {"c.csv": hashlib.sha256(edited.encode()).hexdigest()}


def test_files_that_share_a_name(tmp_path):
    paths = [tmp_path / name for name in ("a/x", "b/x", "b/y", "a/x")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(path.parent.name)
    a, b = (hashlib.sha256(text).hexdigest() for text in (b"a", b"b"))
    assert checksums(paths) == {"x (1)": a, "x (2)": b, "y": b}
