import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from tagwright import TagwrightError
from tagwright.tools import TOOLS, Toolbox, Workspace
from tagwright.tools.decoding import ViterbiArguments
from tagwright.tools.support import source

SAMPLES = Path(__file__).parents[1] / "io" / "documents" / "samples"


@pytest.fixture
def call(tmp_path):
    workspace = Workspace([tmp_path])
    return lambda name, **arguments: TOOLS[name](workspace, arguments).structured()


def test_documents_give_their_page_sheet_or_row_and_bad_ones_are_named(call, tmp_path):
    for name in ("book.xlsx", "edited.docx", "locked.pdf", "report-chromium.pdf"):
        shutil.copy(SAMPLES / name, tmp_path)
    for _ in range(2):  # the second call comes from the cache
        result = call("find_entities", path=".", model="crf")
        places = {
            (each["file"], each.get("sheet"), each.get("page"), each.get("row"))
            for each in result["entities"]
            if each["text"] == "Anna Berg"
        }
        assert places == {
            ("book.xlsx", "Reviews", None, 3),
            ("edited.docx", None, None, 1),
            ("report-chromium.pdf", None, 1, None),
        }
        assert result["notes"][0].startswith("Skipped: locked.pdf is encrypted")


@pytest.mark.parametrize("column", ["note|body", ["note", "body"]])
def test_tables_with_different_columns_are_read_together(call, tmp_path, column):
    (tmp_path / "a.csv").write_text("id,note\n1,One\n")
    (tmp_path / "b.tsv").write_text("body\tid\nTwo\t2\n")
    for number in range(30):
        (tmp_path / f"other{number}.csv").write_text("x,y\n1,2\n")
    result = call("tag_pos", path=".", column=column, model="crf")
    assert [(each["column"], each["words"]) for each in result["sentences"]] == [("note", ["One"]), ("body", ["Two"])]
    assert result["notes"][-1].startswith("And 22 more")


def test_a_file_that_changes_between_pages_is_not_paged_on(call, tmp_path, tmp_path_factory):
    rows = [f"{number},Anna Berg liked the old hotel.\n" for number in range(900)]
    (tmp_path / "a.csv").write_text("id,text\n" + "".join(rows))
    offset = call("tag_pos", path=".", model="crf")["next_offset"]
    (tmp_path / "a.csv").write_text("id,text\n" + "".join(rows[5:]))
    fresh = call("tag_pos", path=".", model="crf")  # another client's first page does not hide the change
    assert fresh["sentences"][0]["id"] == "5"
    replica = shutil.copytree(tmp_path, tmp_path_factory.mktemp("replica") / "texts")
    for ask in (partial(call, "tag_pos"), lambda **given: TOOLS["tag_pos"](Workspace([replica]), given).structured()):
        with pytest.raises(TagwrightError, match=r"has changed.*offset 0"):
            ask(path=".", model="crf", offset=offset)
        second = ask(path=".", model="crf", offset=fresh["next_offset"])
        assert second["sentences"][0]["row"] == len(fresh["sentences"]) + 1


def test_a_folder_is_listed_and_read_once_though_small_calls_come_between(call, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("The cat sat. The dog ran.")
    call("tag_pos", path=".", model="crf")
    for number in range(40):
        call("tag_pos", text=f"{number}{' ' * 3000}", model="crf")
    monkeypatch.delattr(source, "files_under")
    monkeypatch.delattr(source, "Inputs")
    assert call("tag_pos", path=".", model="crf", offset=1)["sentences"][0]["words"][1] == "dog"


def test_tables_are_decoded_once_for_all_their_pages(call, monkeypatch):
    tables = {
        "observations": ["x"] * 3,
        "start": {"A": 1},
        "transitions": {"A": {"A": 1}},
        "emissions": {"A": {"x": 1}},
    }
    call("viterbi", **tables)
    monkeypatch.setattr(ViterbiArguments, "decode", None)
    assert call("viterbi", **tables, offset=2)["path"] == ["A"]


def test_a_path_outside_the_roots_never_touches_the_file_system(tmp_path, monkeypatch):
    workspace, touched = Workspace([tmp_path]), []
    for name in ("stat", "lstat"):
        real = getattr(os, name)
        monkeypatch.setattr(os, name, lambda path, real=real, **how: touched.append(str(path)) or real(path, **how))
    for path in (r"\\far\share\a.txt", "//far/share/a.txt", "../far/a.txt", r"\\?\UNC\far\share", "/far"):
        with pytest.raises(TagwrightError, match="outside the folders"):
            TOOLS["read_text"](workspace, {"path": path})
        assert TOOLS["read_text"](workspace, {"text": path}).passages[0].text == path
    TOOLS["read_text"](workspace, {"text": "near"})
    assert str(tmp_path / "near") in touched
    assert not [path for path in touched if "far" in path.replace(str(tmp_path), "")]


def test_a_root_may_be_named_through_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "a.txt").write_text("Hello.")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    box = Toolbox([tmp_path / "link"])
    assert "a.txt:1 Hello." in box.call("read_text", {"path": str(tmp_path / "link" / "a.txt")})


def test_with_no_path_or_a_wrong_one_a_tool_says_what_there_is(tmp_path):
    (tmp_path / "reviews.csv").write_text("stars,text\n1,Bad.\n")
    (tmp_path / "news").mkdir()
    (tmp_path / "news" / "a.txt").write_text("Hello.")
    box = Toolbox([tmp_path])
    for tool, arguments in [("read_text", {}), ("describe_nouns", {}), ("tag_pos", {"path": "x.csv"})]:
        assert "news/ (1 file(s), such as news/a.txt); reviews.csv (columns: stars, text)" in box.call(tool, arguments)
    assert "`path`: news/a.txt." in box.call("find_entities", {"path": "news/b.txt"})
    assert "name of a folder. Pass it as `path`" in box.call("find_entities", {"text": "news"})
