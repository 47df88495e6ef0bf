import shutil
from pathlib import Path

import pytest

from tagwright import TagwrightError
from tagwright.tools import TOOLS, Workspace
from tagwright.tools.decoding import ViterbiArguments
from tagwright.tools.support import source
from tagwright.tools.support.cache import RecentResults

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


def test_a_file_that_changes_between_pages_is_not_paged_on(call, tmp_path):
    rows = [f"{number},Anna Berg liked the old hotel.\n" for number in range(900)]
    (tmp_path / "a.csv").write_text("id,text\n" + "".join(rows))
    offset = call("tag_pos", path=".", model="crf")["next_offset"]
    (tmp_path / "a.csv").write_text("id,text\n" + "".join(rows[5:]))
    call("tag_pos", path=".", model="crf", keep=["NOUN"])  # another query's first page does not hide the change
    with pytest.raises(TagwrightError, match=r"has changed.*offset 0"):
        call("tag_pos", path=".", model="crf", offset=offset)
    assert call("tag_pos", path=".", model="crf")["sentences"][0]["id"] == "5"
    assert call("tag_pos", path=".", model="crf", offset=offset)["total"] == 895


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


def test_the_cache_measures_entries_that_have_grown():
    class Entry:
        size = 0

    cache = RecentResults()
    first = cache.get("first", Entry)
    first.size = 10**9
    cache.get("small", Entry)
    assert cache.get("first", Entry) is first
    cache.get("second", Entry).size = 10**9
    cache.get("small", Entry)
    assert cache.get("first", Entry) is not first
