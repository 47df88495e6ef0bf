import pytest

from tagwright.errors import TagwrightError
from tagwright.io.texts import read_passages

ROWS = [(1, "a", "Nice, really; yes"), (2, "b", 'A 5" screen\nis small')]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\na,"Nice, really; yes"\nb,"A 5"" screen\nis small"\n'),
        (
            "a.csv",
            '\ufeffReview;\r\n\r\n ID ;TEXT\r\na;"Nice, really; yes"\r\n;\r\nb;"A 5"" screen\nis small"',
        ),
        ("a.CSV", 'sep=|\nText|id\nNice, really; yes|a\n"A 5"" screen\nis small"|b\n'),
        ("a.tsv", 'id\ttext\na\tNice, really; yes\nb\t"A 5"" screen\nis small"\n'),
        (
            "a.jsonl",
            '\ufeff{"id": "a", "Text": "Nice, really; yes"}\r\n\r\n{"id": "b", "text": "A 5\\" screen\\nis small"}',
        ),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert [(each.row, each.id, each.text) for each in read_passages(tmp_path / name)] == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id;words\n1;a\n", r"no column called text.*\['id', 'words'\]"),
        ("id,text\n1,a\n2,b, and c\n", "line 3.*3 cells"),
        ('id,text\n1,a\n2,"b\n3,c\n', "line 3.*quote"),
    ],
)
def test_an_ambiguous_table_is_refused_with_its_cause(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(TagwrightError, match=message):
        list(read_passages(tmp_path / "a.csv"))


@pytest.mark.parametrize("between", ["\r\n\r\n", "\n", " "])
def test_a_long_text_comes_in_bounded_blocks_that_end_with_a_sentence(tmp_path, between):
    text = f"The battery is amazing.{between}" * 50_000
    (tmp_path / "a.txt").write_bytes(text.encode())
    blocks = list(read_passages(tmp_path / "a.txt"))
    assert "".join(each.text for each in blocks) == text
    assert all(text.startswith(each.text, each.offset) and each.text.rstrip().endswith(".") for each in blocks)
    assert max(len(each.text) for each in blocks) <= 600_000
