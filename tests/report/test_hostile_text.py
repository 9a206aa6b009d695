import csv
import io

from tests.report.studies import HOSTILE


def test_text_adds_no_element_to_the_page(hostile_report):
    page = hostile_report.page
    assert [tag for tag, _ in page.elements].count("script") == 1
    assert not page.attributes("onerror")
    assert all(source.startswith("data:image/svg+xml,") for source in page.attributes("src"))
    assert {link[1:] for link in page.attributes("href")} <= set(page.attributes("id"))
    for text in HOSTILE:
        assert (text if text.isprintable() else r"bell\x07\r=2+2\x00") in page.text


def test_text_stays_text_in_figures(hostile_report):
    words = hostile_report.words_in("lakes.status/confusion")
    assert "=1+1" in words and "$x$ and $\\frac{$" in words
    assert any(word.startswith("<script>") for word in words)
    groups = " ".join(hostile_report.words_in("lakes.status/groups"))
    assert "アイナメ属" in groups and r"bell\x07" in groups
    for name in hostile_report.figures("lakes.status"):
        assert hostile_report.words_in(f"lakes.status/{name}")
        assert b"<script" not in hostile_report.files[f"figures/lakes.status/{name}.svg"]


def test_no_cell_of_any_table_is_a_formula(hostile_report):
    cells = set()
    for name, content in hostile_report.files.items():
        if name.endswith(".csv"):
            rows = list(csv.reader(io.StringIO(content.decode(), newline="")))
            assert len({len(row) for row in rows}) == 1, name
            cells.update(*rows)
    assert "'=1+1" in cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]
