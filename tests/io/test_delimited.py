import csv
import io
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxasift.io.community import Remarks
from taxasift.io.formats import delimited
from taxasift.spec.sources import SourceFile
from tests.io.files import COLUMNS, METADATA, ROWS, assert_clean, read, refusal

CELLS = st.sampled_from(["0", "0", "0", "", "0.0", "00", "10"]) | st.text('0a,;"é#', max_size=4)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.integers(2, 6).flatmap(
        lambda width: st.lists(st.lists(CELLS, min_size=width, max_size=width), max_size=12)
    ),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([3, 2**18]),
)
def test_cells_come_back_as_the_csv_module_wrote_them(rows, quoting, line_end, block):
    text = io.StringIO()
    csv.writer(text, delimiter="\t", quoting=quoting, lineterminator=line_end).writerows(rows)
    with mock.patch.object(delimited, "BLOCK", block):
        data = io.BytesIO(text.getvalue().encode())
        cells = delimited.read_delimited(data, SourceFile(path=""), "counts", Remarks())
    assert cells.text().tolist() == (rows or [[""]])


@pytest.mark.parametrize("zero", ["0", "0.0", "", "NA", "0.00000"])
@pytest.mark.parametrize("separator", ",\t ")
def test_long_runs_of_zeros_keep_their_length(zero, separator):
    rng = np.random.default_rng(0)
    others = ["10", "100", "0.5", "0.05", "00", "7", "é", "x\ny"]
    cells = rng.choice([zero, *others], (40, 150), p=[0.92] + [0.01] * 8).astype(object)
    # Zeros inside quotes are no cells.
    cells[33, 1] = "a" + (separator + zero) * 20 + "b"
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(cells.tolist())
    file, data = SourceFile(path="", separator=separator), io.BytesIO(text.getvalue().encode())
    with mock.patch.object(delimited, "BLOCK", 500):
        found = delimited.read_delimited(data, file, "counts", Remarks())
    assert found.text().tolist() == cells.tolist()


def quoted(text):
    return "".join(",".join(f'"{c}"' for c in line.split(",")) + "\n" for line in text.split())


SAVINGS = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "Unicode Text": lambda text: text.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "no last line end": str.rstrip,
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", " "),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "padded cells": lambda text: text.replace(",", " ,\xa0"),
    "quotes": quoted,
    "quotes after spaces": lambda text: quoted(text).replace(",", ", "),
    "hash header": lambda text: "#" + text,
    "comment": lambda text: "# Constructed from biom file\n#" + text,
    "wide comment": lambda text: "# made by a, b, c, d\n" + text,
    "title": lambda text: "Lake survey, 2020\n\n" + text,
    "title that could head a column": lambda text: "Counts\n" + text,
    "title saved by Excel": lambda text: "Lake survey,,,\nBy,AB,,\n,,,\n" + text,
    "separator line": lambda text: "sep=,\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,,,\n \n"),
    "empty columns": lambda text: "".join(f",{line},,\n" for line in text.split()),
    "separator after data rows": lambda text: text.replace("\n", ",\n").replace(",\n", "\n", 1),
    "empty corner": lambda text: text[text.index(",") :],
    "header one short": lambda text: text[text.index(",") + 1 :],
    "footnote": lambda text: text + "\nMeasured in May\n",
    "row numbers": lambda text: "".join(
        f"{number or ''},{line}\n" for number, line in enumerate(text.split())
    ),
    "reversed columns": lambda text: "".join(
        ",".join(line.split(",")[::-1]) + "\n" for line in text.split()
    ),
    "QIIME 2 types": lambda text: text.replace("\n", "\n#q2:types,numeric,categorical\n", 1),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_ways_of_saving_change_nothing(tmp_path, saving):
    save = SAVINGS[saving]
    assert_clean(read(tmp_path, save(ROWS)))
    assert_clean(read(tmp_path, save(COLUMNS)))
    assert_clean(read(tmp_path, metadata=save(METADATA)))


@pytest.mark.parametrize(
    "header", ["ph", ",ph", "Survey\nid,ph", "Survey\n\n,ph", "id,ph,,", "By,AB\nOn,Monday\nid,ph"]
)
def test_a_sheet_of_one_variable(tmp_path, header):
    assert_clean(read(tmp_path, metadata=header + "\nS1,5\nS2,6.25\nS3,7.5\n"))


def test_a_header_below_group_names_and_above_units(tmp_path):
    header, rest = METADATA.split("\n", 1)
    assert_clean(read(tmp_path, metadata=f",Water,Water\n{header}\n,units,\n{rest}"))


def test_lineages_do_not_pass_for_separators(tmp_path):
    community = read(tmp_path, "S1,S2,S3\nk__a;p__b,1,2,3\nk__a;p__c,4,5,6\n")
    assert community.table.taxa.tolist() == ["k__a;p__b", "k__a;p__c"]


def test_quotes_may_hold_line_breaks_or_stand_inside_a_cell(tmp_path):
    text = 'id,ph,note\nS1,5,"two\nlines, ""so"""\nS2,6.25,5" pipe\nS3,7.5,3" pipe\n'
    notes = read(tmp_path, metadata=text).metadata["note"].tolist()
    assert notes == ['two\nlines, "so"', '5" pipe', '3" pipe']


def test_other_encodings(tmp_path):
    text = METADATA.replace(",b", ",Süßwasser")
    guessed = read(tmp_path, metadata=text.encode("cp1252"))
    assert guessed.metadata["site"]["S3"] == "Süßwasser"
    assert "`encoding`" in guessed.notes[0]
    assert "`encoding`" in refusal(tmp_path, metadata=text.encode("utf-16-le"))
    named = read(tmp_path, metadata=[{"path": "m.csv", "encoding": "utf-16-le"}])
    assert named.metadata["site"]["S3"] == "Süßwasser"


def test_any_separator_can_be_named(tmp_path):
    assert_clean(read(tmp_path, ROWS.replace(",", "|"), file={"separator": "|"}))


def test_rs_short_header_above_a_word_among_numbered_taxa(tmp_path):
    rows = "".join(f"{name},B,P{name},G{name}\n" for name in ["New.1", "11", "12", "13"])
    (tmp_path / "t.csv").write_text("Kingdom,Phylum,Genus\n" + rows)
    counts = "id,S1,S2\n11,1,2\n12,3,4\n13,1,0\nNew.1,5,6\n"
    assert read(tmp_path, counts, taxonomy="t.csv").table.lineages([0]) == ["B; P11; G11"]


@pytest.mark.parametrize(
    ("metadata", "cause"),
    [
        ("", "no rows of data"),
        ("sample,ph\n", "no rows of data"),
        ("sample,ph,site\nS1,5,a\nS2,6,25,a\nS3,7,b\n", "row 3 has 4 cells"),
        ("sample,ph\nS1,5,5\nS2,6,25\nS3,7,5\n", "one cell more than the header"),
        ("ph,site,\nS1,5,a\nS2,6,a\nS3,7,b\n", "header is the sample 'S1'"),
        ("S1,5,a\nS2,6,a\nS3,7,b\n", "header is the sample 'S1'"),
        ("ph,site,n,\nS1,5,a,1\nS2,6,a,1\nS3,7,b,2\n", "one cell too far left"),
        ('sample,ph,site\nS1,5,"a\nS2,6,a"\nS3,7,b\n', "closed only in a later row"),
        ('sample,ph,site\nS1,5,a\nS2,6,a\nS3,7,"b\n', "or never"),
        ("sample,ph,site\nS1,5,a\nS2,6,a\nS3,7.", "cut short"),
        ("sample;depth\nS1;1.200\nS2;850\nS3;20\n", "'1.200' could hold"),
    ],
)
def test_sheets_that_would_be_misread_are_refused(tmp_path, metadata, cause):
    message = refusal(tmp_path, metadata=metadata)
    assert cause in message
    assert "m.csv" in message
