import pytest
import regex

from tagwright.text.rules import match

PATTERN = r"(?<=\bin\s+)(?P<year>\d{4})"


def year_in_a_new_process():
    return match.compiled.__wrapped__(PATTERN).search("IN 1999")["year"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(match, "_KEPT_PATTERNS", tmp_path / "patterns")
    return tmp_path / "patterns"


def test_a_kept_pattern_is_not_compiled_again(folder, monkeypatch):
    year_in_a_new_process()
    monkeypatch.delattr(regex, "compile")
    assert year_in_a_new_process() == "1999"


def test_a_damaged_pattern_is_replaced(folder, monkeypatch):
    year_in_a_new_process()
    [file] = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    assert year_in_a_new_process() == "1999"
    monkeypatch.delattr(regex, "compile")
    assert year_in_a_new_process() == "1999"


def test_another_release_of_regex_compiles_its_own(folder, monkeypatch):
    year_in_a_new_process()
    monkeypatch.setattr(regex, "__version__", "9999")
    year_in_a_new_process()
    assert len(list(folder.iterdir())) == 2


def test_patterns_work_where_none_can_be_kept(folder):
    folder.write_text("not a folder")
    assert year_in_a_new_process() == "1999"
