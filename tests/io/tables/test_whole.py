import io
import json

import openpyxl
import pytest

from tagwright.errors import TagwrightError
from tagwright.io.inputs import read
from tagwright.io.tables.whole import rewrite_table, table_columns


def rewritten(path, old, new):
    out = io.BytesIO()
    rewrite_table(path, out, lambda cells: [cell.text.replace(old, new) for cell in cells])
    return out.getvalue()


def cells_of(path):
    seen = []
    rewrite_table(path, io.BytesIO(), lambda cells: seen.extend(cells) or [cell.text for cell in cells])
    return seen


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffBy Anna\r\n\r\nname;"text";n\r\n"Anna";"A ""b""; Anna\nc";\r\n\r\n;;\r\nAnna;5" x;3'),
        ("a.csv", "sep=,\nname,phone\nAnna,1\nOmar\nAnna,2,3\n"),
        ("a.csv", "Anna, again\nOmar\n"),
        ("a.tsv", 'id\ttext\n1\t"Great" said Anna\n'),
        ("a.jsonl", '{"a": [1.50, {"Anna":"Anna \\u00e9"}],"b": null}\r\n\n{"a": "é \\"Anna\\""}\n'),
    ],
)
def test_a_rewritten_table_keeps_every_other_byte(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert rewritten(tmp_path / name, "Anna", "<PER_1>") == content.replace("Anna", "<PER_1>").encode()


def test_a_new_text_is_quoted_if_it_must_be(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,X\n")
    assert rewritten(tmp_path / "a.csv", "X", 'Berg, "A"').endswith(b'1,"Berg, ""A"""\n')


def test_a_workbook_is_rewritten_cell_for_cell(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [], ["By Anna"], ["name", "n"], ["Anna", 3], [], [None, 2.5])
    sheet = openpyxl.load_workbook(io.BytesIO(rewritten(path, "Anna", "=A1"))).active
    assert list(sheet.values)[1:] == [("By =A1", None), ("name", "n"), ("=A1", 3), (None, None), (None, 2.5)]
    assert sheet["A4"].data_type == "s"


@pytest.fixture(params=["csv", "jsonl", "xlsx"])
def table(request, tmp_path):
    def save(header, *rows):
        path = tmp_path / f"a.{request.param}"
        if request.param == "xlsx":
            return workbook(path, ["Guest survey"], header, *rows)
        if request.param == "csv":
            path.write_text("\n".join(map(";".join, [["Guest survey"], header, *rows])))
        else:
            path.write_text("\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows))
        return path

    return save


def test_a_passage_knows_its_whole_row(table):
    path = table(["Stars", "text", "city"], ["2", "Bad", "Graz"], ["5", "Good", ""])
    assert [each.cells for each in read(path)] == [
        {"Stars": "2", "text": "Bad", "city": "Graz"},
        {"Stars": "5", "text": "Good", "city": ""},
    ]


def test_columns_are_known_without_a_column_of_text(table):
    path = table(["name", "phone"], ["Anna", "555"], ["Omar", "556"])
    assert table_columns(path) == ["name", "phone"]
    assert {("Anna", "name"), ("556", "phone"), ("phone", "")} <= set(cells_of(path))


@pytest.mark.parametrize("ratings", [("5", "4.5"), ("4 out of 5 stars", "★★"), ("very good", "bad"), ("", "")])
def test_a_column_of_ratings_is_not_the_text(table, ratings):
    comments = ["Anna Berg was kind.", "Noisy"]
    inputs = read(table(["review", "comment"], *zip(ratings, comments, strict=True)))
    assert [each.text for each in inputs] == comments
    assert any("comment was read" in note for note in inputs.notes)


@pytest.mark.parametrize("ratings", ["5432", ["good", "bad"] * 2])
def test_ratings_beside_a_column_of_no_usual_name_are_asked_about(tmp_path, ratings):
    (tmp_path / "a.csv").write_text("review,remarks\n" + "".join(f"{each},We met Anna.\n" for each in ratings))
    with pytest.raises(TagwrightError, match=r"ratings.*\['review', 'remarks'\]"):
        list(read(tmp_path / "a.csv"))


def test_short_reviews_are_still_the_text(table):
    path = table(["review", "hotel"], ["Great", "The Grand Hotel Graz"], ["Too noisy", "The Grand Hotel Graz"])
    assert [each.text for each in read(path)] == ["Great", "Too noisy"]
