import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tagwright.errors import TagwrightError
from tagwright.io.documents import bounded
from tagwright.io.inputs import read

PARAGRAPH = "<w:p><w:r><w:t>Anna Berg</w:t></w:r></w:p>"


def texts(path):
    return [passage.text for passage in read(path)]


def readers():
    return [child for child in psutil.Process().children() if bounded.__name__ in " ".join(child.cmdline())]


def test_a_file_that_fills_the_memory_is_named_and_the_folder_goes_on(
    tmp_path, monkeypatch, make_pdf, make_docx, make_office
):
    monkeypatch.setattr(bounded, "MOST_MEMORY", 100_000_000)
    make_pdf("0 0 m 1 1 l S\n" * 1_000_000, name="a.pdf")
    make_docx(f"<w:p>{'<w:r/>' * 2_000_000}</w:p>", name="b.docx")
    main = '<workbook><sheet name="a" id="worksheet"/></workbook>'
    make_office("c.xlsx", main, {"worksheet": f"<row>{'<c/>' * 2_000_000}</row>"})
    make_docx(PARAGRAPH, name="d.docx")
    inputs = read(tmp_path)
    assert [each.text for each in inputs] == ["Anna Berg"]
    assert [path.name for path in inputs.failed] == ["a.pdf", "b.docx", "c.xlsx"]
    assert all("limit of 100 MB of memory" in note for note in inputs.notes)


def test_a_file_that_takes_too_long_is_refused(monkeypatch, make_docx):
    monkeypatch.setattr(bounded, "MOST_SECONDS", 0.01)
    with pytest.raises(TagwrightError, match=r"a\.docx takes too long"):
        texts(make_docx("<w:p/>" * 3_000_000))


def test_a_file_that_gives_too_much_text_is_refused(monkeypatch, make_docx):
    monkeypatch.setattr(bounded, "MOST_TEXT", 1_000_000)
    with pytest.raises(TagwrightError, match="limit of 1 MB of text"):
        texts(make_docx(f"<w:p><w:r><w:t>{'word ' * 10_000}</w:t></w:r></w:p>" * 30))


def test_one_child_reads_every_file_for_every_thread(make_docx):
    path = make_docx(PARAGRAPH)
    texts(path)
    before = readers()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(texts, [path] * 12)) == [["Anna Berg"]] * 12
    assert readers() == before
    assert len(before) == 1


def test_long_files_can_be_read_side_by_side_and_abandoned(make_docx):
    path = make_docx(f"<w:p><w:r><w:t>{'word ' * 10_000}</w:t></w:r></w:p>" * 30)
    abandoned = iter(read(path))
    next(abandoned)
    assert [one.row for one, _ in zip(read(path), read(path), strict=True)] == list(range(1, 31))
    abandoned.close()
    assert len(readers()) == 1


def test_a_child_that_was_killed_while_idle_is_replaced(make_docx):
    path = make_docx(PARAGRAPH)
    texts(path)
    (child,) = readers()
    child.kill()
    child.wait()
    assert texts(path) == ["Anna Berg"]


def _check_in_daemon(path):
    sys.exit(texts(path) != ["Anna Berg"])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_daemon_reads_with_a_child_of_its_own(make_docx):
    path = make_docx(PARAGRAPH)
    texts(path)
    worker = multiprocessing.get_context("fork").Process(target=_check_in_daemon, args=[path], daemon=True)
    worker.start()
    worker.join()
    assert (worker.exitcode, texts(path)) == (0, ["Anna Berg"])


def test_a_script_needs_no_main_guard_and_may_change_its_folder(tmp_path, make_docx):
    make_docx(PARAGRAPH)
    lines = ["import os, tagwright", f"os.chdir({str(tmp_path)!r})", "print(*tagwright.read('a.docx'))"]
    (tmp_path / "script.py").write_text("\n".join(lines))
    done = subprocess.run([sys.executable, "-W", "error", tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout.count("Anna Berg"), done.stderr) == (1, "")
