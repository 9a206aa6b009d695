import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from taxasift.report.spreadsheets import csv_bytes


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def test_tables_of_different_columns_and_types_are_stacked():
    first = pd.DataFrame(
        {"n": pd.array([1, None], "Int64"), "y": [0.1, np.nan], "ok": [True, False]}
    )
    second = pd.DataFrame({"y": pd.Categorical(["lake"]), "p": [-0.5]})
    assert csv_bytes(pd.DataFrame(columns=["y", "z"]), first, second) == (
        b"y,z,n,ok,p\n0.1,,1,True,\n,,,False,\nlake,,,,-0.5\n"
    )


def test_no_table_gives_a_header():
    assert csv_bytes(pd.DataFrame(columns=["a", "b"])) == b"a,b\n"


@pytest.mark.parametrize("text", ["=1+1", "+a", "-80C", "@SUM(A1)", "\t=1", " =1", "\r=1"])
def test_formulas_are_defused_in_cells_and_headers(text):
    content = csv_bytes(pd.DataFrame({text: [text], "other": 1}))
    assert [row[0] for row in rows_of(content)] == [f"'{text}"] * 2


@pytest.mark.parametrize("text", ["-1", "+1.5", "-2e-3", "a=b"])
def test_numbers_and_plain_text_are_left_alone(text):
    assert csv_bytes(pd.DataFrame({"a": [text]})) == f"a\n{text}\n".encode()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab,;"\r\n\t\x00=属'), min_size=1), st.floats(allow_nan=False))
def test_text_and_numbers_read_back_as_they_were(texts, value):
    texts = [f"x{text}" for text in texts]
    _, *rows = rows_of(csv_bytes(pd.DataFrame({"text": texts, "value": value})))
    assert [(text, float(number)) for text, number in rows] == [(text, value) for text in texts]
