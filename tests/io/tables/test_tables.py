import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.errors import TagwrightError
from tagwright.io.inputs import read

ROWS = [(1, "a", "Nice, really; yes"), (2, "b", 'A 5" screen\nis small')]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.csv", *columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(tmp_path / name, columns)

    return save


def texts(inputs):
    return [passage.text for passage in inputs]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\na,"Nice, really; yes"\nb,"A 5"" screen\nis small"\n'),
        ("a.csv", '\ufeffReview;\r\n\r\n ID ;TEXT\r\na;"Nice, really; yes"\r\n;\r\nb;"A 5"" screen\nis small"'),
        ("a.csv", 'Review\nid,text\na,"Nice, really; yes"\nb,"A 5"" screen\nis small"\n'),
        ("a.csv", 'Guests, March 2024\nid,text\na,"Nice, really; yes"\nb,"A 5"" screen\nis small"\n'),
        ("a.csv", 'Sent by,Anna\n\nid,text\na,"Nice, really; yes"\nb,"A 5"" screen\nis small"\n'),
        ("a.CSV", 'sep=|\nText|id\nNice, really; yes|a\n"A 5"" screen\nis small"|b\n'),
        ("a.tsv", 'id\ttext\na\tNice, really; yes\nb\t"A 5"" screen\nis small"\n'),
        (
            "a.jsonl",
            '\ufeff{"id": "a", "Text": "Nice, really; yes"}\r\n\r\n{"text": "A 5\\" screen\\nis small", "id": "b"}',
        ),
    ],
)
def test_tables_as_people_save_them(saved, name, content):
    assert [(each.row, each.id, each.text) for each in saved(content, name)] == ROWS


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (",type,text\n1,comment,The room was dirty.\n2,note,Fine.\n", ["The room was dirty.", "Fine."]),
        (",text\na,review\nb,Fine\n", ["review", "Fine"]),
        ("id;text\n1;Hi\n2;Please read, review, and sign.\n3;Bye\n", ["Hi", "Please read, review, and sign.", "Bye"]),
        ("text\nPlease read, review, and sign.\nBye\n", ["Please read, review, and sign.", "Bye"]),
        ("text\nPlease read, review, sign\nBye\n", ["Please read, review, sign", "Bye"]),
        ("review\nGood\ntext\nBad\n", ["Good", "text", "Bad"]),
    ],
)
def test_a_row_of_data_is_never_the_header(saved, content, expected):
    inputs = saved(content)
    assert (texts(inputs), inputs.notes) == (expected, [])


def test_lines_above_the_header_are_counted(saved):
    inputs = saved('Guest survey\n"Taken in\nMarch"\n\nid,text\n1,Fine\n')
    assert texts(inputs) == ["Fine"]
    assert "4 line(s) above the header" in inputs.notes[0]


def test_a_named_column_may_be_a_whole_question(saved):
    assert texts(saved("Survey\nid,Tell us why you left.\n1,Noise\n", "a.csv", "tell us why you left.")) == ["Noise"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;words\n1;a\n", r"no column called text.*\['id', 'words'\]"),
        ("name,kind\nAnna,comment\nOmar,review\n", r"no column called text.*\['name', 'kind'\]"),
        ("id;note\n1;Read, review, sign\n2;Bye\n", r"no column called text.*\['id', 'note'\]"),
        ("note\nGood\nreview\nBad\n", r"no column called text.*\['note'\]"),
        ("1,comment,The room was dirty.\n2,comment,Fine.\n", "looks like data"),
        ("a,b\nx,y\n\nq,comment\nz,w\n", r"no column called text.*If the header is \['q', 'comment'\]"),
        ("a,b\n\nq,comment\n\nz,w\n", "no column called text"),
        ("text\nread, review, sign\nred, green, blue\n", "header could be 'text' or"),
        ("text,Text\na,b\n", "2 columns called 'text'"),
        ("id,text\n1,a\n2,b, and c\n", "line 3.*3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3.*quote"),
        ('text\n"Big screen\nFine\nIt is 15"\n', "line 2.*one cell or several rows"),
        ("\n\n", "is empty"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(TagwrightError, match=message):
        list(saved(content))


@pytest.mark.parametrize(
    "cells",
    [
        ['"Great" he said.', "Fine"],
        ['"Big screen', "Fine", 'It is 15"'],
        ['"Great"', "Fine, really"],
        ['"Great, thanks."', "Fine, really"],
        ["Fine"] * 100 + ['"Never closed'],
    ],
)
def test_plain_tsv_keeps_its_quotes(saved, cells):
    assert texts(saved("id\ttext\n" + "".join(f"7\t{cell}\n" for cell in cells), "a.tsv")) == cells
    assert texts(saved("text\tid\n" + "".join(f"{cell}\t7\n" for cell in cells), "a.tsv")) == cells


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@given(cells=st.lists(st.text('ab ,"\n', min_size=1).filter(str.strip), min_size=1, max_size=5))
def test_a_spreadsheet_s_tsv_reads_back(saved, quoting, cells):
    content = io.StringIO()
    csv.writer(content, delimiter="\t", quoting=quoting).writerows([("id", "text"), *enumerate(cells)])
    assert texts(saved(content.getvalue(), "a.tsv")) == cells


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('text\nRed, green,, blue,\n"Great," he said; a "big, old" one\n', None),
        ('text\n"Red, green"\nBlue\n"Two\nlines"\n', ["Red, green", "Blue", "Two\nlines"]),
        ('sep=,\ntext\nBlue\n"Two\nlines"\n', ["Blue", "Two\nlines"]),
        ('text\n"Red, green"\n"A 5"" one"\n', ["Red, green", 'A 5" one']),
    ],
)
def test_a_one_column_file_keeps_its_commas(saved, content, expected):
    assert texts(saved(content)) == (expected or content.splitlines()[1:])


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_with_no_byte_order_mark_in_a_wide_encoding_is_refused(saved, name, encoding):
    with pytest.raises(TagwrightError, match=r"NUL.*UTF-16"):
        list(saved("text\nAnna left.\n".encode(encoding), name))


def test_a_stray_nul_is_let_through(saved):
    assert texts(saved("Anna\0 left.", "a.txt")) == ["Anna\0 left."]
