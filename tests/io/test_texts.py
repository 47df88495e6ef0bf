import json

import pytest

from tagwright.errors import TagwrightError
from tagwright.io.inputs import read
from tagwright.io.passage import LONGEST_PASSAGE
from tagwright.io.texts import read_passages


@pytest.mark.parametrize("between", ["\r\n\r\n", "\n", " "])
@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl"])
def test_a_long_text_comes_in_bounded_parts_that_end_with_a_sentence(tmp_path, name, between):
    text = f"The battery is amazing.{between}" * 50_000
    contents = {"a.txt": text, "a.csv": f'id,text\n1,"{text}"', "a.jsonl": json.dumps({"text": text})}
    (tmp_path / name).write_bytes(contents[name].encode())
    parts = list(read_passages(tmp_path / name))
    assert "".join(each.text for each in parts) == text
    assert all(text.startswith(each.text, each.offset) and each.text.rstrip().endswith(".") for each in parts)
    assert max(len(each.text) for each in parts) <= LONGEST_PASSAGE
    assert [each.continues for each in parts] == [False] + [True] * (len(parts) - 1)


def test_each_table_of_a_folder_gives_the_columns_that_it_has(tmp_path):
    (tmp_path / "a.csv").write_text("id,Title,body,date\n7,Hi,There,May\n")
    (tmp_path / "b.jsonl").write_text('{"title": "Yes", "date": 5}\n{"body": "No"}\n')
    (tmp_path / "c.csv").write_text("x,y\n1,2\n")
    (tmp_path / "~$lock.docx").write_text("")
    inputs = read(tmp_path, ["title", "body", "tpyo"], "date")
    assert [(each.doc, each.column, each.text, each.kept) for each in inputs] == [
        ("7", "Title", "Hi", {"date": "May"}),
        ("7", "body", "There", {"date": "May"}),
        ("b.jsonl:1", "title", "Yes", {"date": 5}),
        ("b.jsonl:2", "body", "No", {}),
    ]
    skipped, unused = inputs.notes
    assert "c.csv has no column" in skipped
    assert "'tpyo'" in unused


def test_a_folder_with_no_readable_file_is_an_error(tmp_path):
    for name in ("a.pdf", "b.docx"):
        (tmp_path / name).write_text("nothing of the kind")
    with pytest.raises(TagwrightError, match=r"None of the 2 files.*a.pdf is damaged"):
        list(read(tmp_path))
