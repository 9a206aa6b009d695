import bz2
import gzip
import io
import json
import lzma

import biom
import h5py
import openpyxl
import pandas as pd
import pytest

from taxasift.errors import InputError
from taxasift.io.limits import LIMITS
from tests.io import files
from tests.io.files import COLUMNS, COUNTS, FRAME, ROWS, SAMPLES, TAXA, read, refusal, write, zipped

LINEAGES = [["k__Bacteria", f"p__{taxon.title()}"] for taxon in TAXA]


def saved(save):
    data = io.BytesIO()
    save(data)
    return data.getvalue()


def biom_table():
    taxonomy = [{"taxonomy": lineage} for lineage in LINEAGES]
    return biom.Table(FRAME.T.to_numpy(), TAXA, SAMPLES, taxonomy, [{"run": r} for r in "xyz"])


def hdf5(data):
    with h5py.File(data, "w") as file:
        biom_table().to_hdf5(file, "test")


def workbook(**sheets):
    data = io.BytesIO()
    with pd.ExcelWriter(data) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name)
    return data.getvalue()


R_FRAME = files.r_frame({name: files.r_vector(FRAME[name].tolist()) for name in TAXA}, SAMPLES)
SHARED = "label\tGroup\tnumOtus\tant\tbee\tcat\tdog\n" + "".join(
    f"0.03\t{sample}\t4\t" + "".join(f"{count}\t" for count in counts) + "\n"
    for sample, counts in zip(SAMPLES, COUNTS, strict=True)
)
FORMATS = {
    "c.csv.gz": gzip.compress(ROWS.encode()),
    "c.tsv.bz2": bz2.compress(COLUMNS.replace(",", "\t").encode()),
    "c.txt.xz": lzma.compress(ROWS.encode()),
    "c.zip": zipped({"../c.csv": ROWS, "__MACOSX/._c.csv": "x", "folder/": ""}),
    "c.XLSX": workbook(counts=FRAME.T),
    "c.parquet": saved(FRAME.to_parquet),
    "columns.parquet": saved(FRAME.T.astype(float).to_parquet),
    "json.biom": biom_table().to_json("test").encode(),
    "hdf5.biom": saved(hdf5),
    "hdf5.biom.gz": gzip.compress(saved(hdf5)),
    "c.qza": zipped({"u/provenance/a/data/x": "", "u/data/feature-table.biom": saved(hdf5)}),
    "matrix.rds": gzip.compress(files.rds(files.r_matrix(FRAME))),
    "plain.rds": files.rds(files.r_matrix(FRAME.T.astype(float))),
    "frame.RData": bz2.compress(files.rdata(seed=files.r_vector([1]), otus=R_FRAME)),
}


@pytest.mark.parametrize("name", [*FORMATS, "c.shared"])
def test_every_format_gives_the_same_table(tmp_path, name):
    community = read(tmp_path, FORMATS.get(name, SHARED), name=name)
    files.assert_clean(community)
    assert community.table.scale == "reads"
    assert community.table.counts.has_canonical_format
    assert community.table.counts.dtype == float
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([name, "m.csv"])


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_a_truncated_file_is_named(tmp_path, name, share):
    content = FORMATS[name]
    assert name in refusal(tmp_path, content[: int(share * len(content))], name=name)


@pytest.mark.parametrize("source", ["c.XLSX", "c.parquet", "hdf5.biom", "json.biom", "matrix.rds"])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "biom", "qza", "rds"])
def test_a_mislabelled_file_is_named(tmp_path, source, suffix):
    content = ROWS if source.lower().endswith(suffix) else FORMATS[source]
    assert f"wrong.{suffix}" in refusal(tmp_path, content, name=f"wrong.{suffix}")


@pytest.mark.parametrize("name", ["json.biom", "hdf5.biom"])
def test_biom_brings_its_own_taxonomy_and_metadata(tmp_path, name):
    community = read(tmp_path, FORMATS[name], None, name=name)
    assert community.table.lineages([1]) == ["Bacteria; Bee"]
    assert community.metadata["run"].tolist() == ["x", "y", "z"]


def test_biom_names_its_duplicate_ids(tmp_path):
    stored = json.loads(FORMATS["json.biom"])
    stored["columns"][1]["id"] = "S1"
    assert "sample IDs: 'S1'" in refusal(tmp_path, json.dumps(stored), name="c.biom")


@pytest.mark.parametrize("taxa_are_rows", [True, False])
def test_phyloseq_slots_are_joined_by_name(tmp_path, taxa_are_rows):
    vector = files.r_vector
    factor = {"levels": vector(["ill", "wéll"], encoding="latin-1"), "class": vector(["factor"])}
    variables = {
        "status": vector([2, None, 1], factor),
        "day": vector([18262.0, 18263.0, float("nan")], {"class": vector(["Date"])}),
        "smokes": vector([True, False, None]),
    }
    ranks = pd.DataFrame(
        {"Phylum": ["D", "C", "B", "A"], "Genus": ["d", None, "b", "a"]}, TAXA[::-1], dtype=object
    )
    phyloseq = files.r_phyloseq(
        otu_table=files.r_matrix(
            FRAME.T if taxa_are_rows else FRAME, taxa_are_rows=vector([taxa_are_rows])
        ),
        tax_table=files.r_matrix(ranks),
        sam_data=files.r_frame(variables, ["S3", "S2", "S1"]),
    )
    community = read(tmp_path, files.rdata(other=R_FRAME, ps=phyloseq), None, name="ps.RData")
    assert files.contents(community) == (SAMPLES, TAXA, COUNTS)
    assert community.table.lineages([0, 2]) == ["A; a", "C"]
    assert community.metadata.to_dict("list") == {
        "status": ["ill", "", "wéll"],
        "day": ["", "2020-01-02", "2020-01-01"],
        "smokes": ["", "FALSE", "TRUE"],
    }


def test_r_files_agree_with_rdatas_own_writer(tmp_path):
    import rdata

    for layout in ("xdr", "ascii"):
        frame = FRAME.astype(float).set_axis(pd.Index(SAMPLES, dtype=object))
        rdata.write_rds(tmp_path / "c.rds", frame, file_format=layout)
        files.assert_clean(read(tmp_path, None, name="c.rds"))


def test_a_tibble_has_its_ids_in_a_column(tmp_path):
    columns = {name: files.r_vector(FRAME[name].tolist()) for name in TAXA}
    tibble = files.r_frame(columns | {"name": files.r_vector(SAMPLES)}, 3)
    files.assert_clean(read(tmp_path, files.rds(tibble), name="c.rds"))


def test_an_r_object_that_is_no_table_is_refused(tmp_path):
    assert "no matrix" in refusal(tmp_path, files.rds(files.r_vector([1, 2])), name="c.rds")


@pytest.mark.parametrize(
    ("name", "setting", "content"),
    [
        ("c.xlsx", "sheet", workbook(first=FRAME + 1, second=FRAME)),
        ("c.zip", "member", zipped({"first": COLUMNS.replace("5", "6"), "second": ROWS})),
        ("c.rda", "member", files.rdata(first=files.r_matrix(FRAME + 1), second=R_FRAME)),
    ],
    ids=["workbook", "archive", "workspace"],
)
def test_one_of_several_tables_must_be_named(tmp_path, name, setting, content):
    assert "'first', 'second'" in refusal(tmp_path, content, name=name)
    assert "Did you mean 'second'" in refusal(tmp_path, content, name=name, file={setting: "secnd"})
    files.assert_clean(read(tmp_path, content, name=name, file={setting: "second"}))


def test_excel_numbers_and_dates_keep_their_looks(tmp_path):
    dates = pd.to_datetime(["2020-01-31", "2020-02-01"])
    sheet = pd.DataFrame({"day": dates, "ph": [7.0, 0.1]}, pd.Index([1, "002"], name="id"))
    name = write(tmp_path, "m.xlsx", workbook(samples=sheet))
    metadata = read(tmp_path, "otu,1,002\na,1,2\nb,3,4\n", [name]).metadata
    assert metadata.to_dict("index") == {
        "002": {"day": "2020-02-01", "ph": "0.1"},
        "1": {"day": "2020-01-31", "ph": "7"},
    }


def test_excel_errors_are_not_zeros_and_merged_cells_fill_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["id", "site"], ["S1", "a"], ["S2"], ["S3", "b"]):
        book.active.append([None, *row])
    book.active.merge_cells("C3:C4")
    book.create_sheet("Read me")["A1"] = "Collected in May"
    metadata = read(tmp_path, ROWS, [write(tmp_path, "m.xlsx", saved(book.save))]).metadata
    assert metadata["site"].tolist() == ["a", "a", "b"]

    book = openpyxl.load_workbook(io.BytesIO(FORMATS["c.XLSX"]))
    book.active["B2"] = "#DIV/0!"
    assert "'#DIV/0!' in row 2" in refusal(tmp_path, saved(book.save), name="c.xlsx")


def test_another_qiime_artifact_is_refused(tmp_path):
    assert "qiime tools peek" in refusal(tmp_path, zipped({"u/data/tree.nwk": ""}), name="c.qza")


@pytest.mark.parametrize(
    ("what", "limit", "name", "content"),
    [
        ("bytes of text", 30, "c.csv.gz", FORMATS["c.csv.gz"]),
        ("bytes of text", 30, "c.zip", FORMATS["c.zip"]),
        ("bytes when unpacked", 100, "c.rds", FORMATS["matrix.rds"]),
        ("bytes when unpacked", len(FORMATS["c.XLSX"]), "c.xlsx", FORMATS["c.XLSX"]),
        ("characters in one line", 100, "c.csv", "a" * 2**21),
        ("rows", 3, "c.csv", ROWS),
        ("rows", 3, "c.biom", FORMATS["hdf5.biom"]),
        ("rows", 2, "c.parquet", FORMATS["c.parquet"]),
        ("columns", 4, "c.csv", ROWS),
        ("cells other than zero", 5, "c.csv", ROWS),
        ("bytes of JSON", 20, "c.biom", "{" + " " * 20 + "}"),
        ("bytes in cells other than zero", 20, "c.csv", ROWS),
        ("cells other than zero", 5, "c.biom", FORMATS["hdf5.biom"]),
        ("cells in a workbook or metadata sheet", 15, "c.xlsx", FORMATS["c.XLSX"]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_limits(tmp_path, monkeypatch, what, limit, name, content):
    monkeypatch.setitem(LIMITS, what, limit)
    with pytest.raises(InputError, match=f"{name} has more than {limit:,} {what}"):
        read(tmp_path, content, None, name=name)


def test_one_workbook_with_a_sheet_for_each_role(tmp_path):
    book = openpyxl.Workbook()
    sheets = {"Legend": "ph,acidity\nsite,place", "ASV table": COLUMNS, "Field": files.METADATA}
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        for line in text.split():
            sheet.append(line.split(","))
    files.assert_clean(read(tmp_path, saved(book.save), ["c.xlsx"], name="c.xlsx"))
    book.copy_worksheet(book["ASV table"])
    assert "sheet: NAME" in refusal(tmp_path, saved(book.save), name="c.xlsx")


def test_a_stray_cell_far_out_in_a_workbook_is_refused_before_it_is_loaded(tmp_path):
    book = openpyxl.load_workbook(io.BytesIO(FORMATS["c.XLSX"]))
    book.active["XFD1048576"] = "x"
    assert "cells in a workbook" in refusal(tmp_path, saved(book.save), name="c.xlsx")
