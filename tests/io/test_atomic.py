import os
import stat
import subprocess
import sys

import pytest

from tagwright.io.atomic import atomic_file, staged, write_atomically
from tagwright.io.output import open_output


def test_a_failed_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"


def test_a_killed_run_leaves_nothing(tmp_path):
    script = """
import os, pathlib, sys
from tagwright.io.atomic import atomic_file
with atomic_file(pathlib.Path(sys.argv[1])) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "out.txt"]).returncode == -9
    assert list(tmp_path.iterdir()) == []


def test_the_next_run_removes_an_old_draft_and_spares_a_live_one(tmp_path):
    old, live = tmp_path / ".a[1].txt.0123abcd.partial", tmp_path / ".a[1].txt.4567abcd.partial"
    live.touch()
    old.touch()
    os.utime(old, (0, 0))
    with open_output(tmp_path / "a[1].txt"):
        assert (old.exists(), live.exists()) == (False, True)


def test_two_writers_of_one_name_do_not_mix(tmp_path):
    path = tmp_path / "new" / ("long" * 60)
    with atomic_file(path) as first, atomic_file(path) as second:
        first.write(b"first")
        second.write(b"the second")
    assert path.read_bytes() == b"first"


def test_a_link_is_written_through_and_a_private_file_stays_private(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_atomically(link, "café")
    assert link.is_symlink()
    assert target.read_text("utf-8") == "café"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"text")
        assert reader.read() == b"text"


def test_a_failed_folder_keeps_the_old_one(tmp_path):
    write_atomically(tmp_path / "model" / "card", "old")
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "model") as stage:
        (stage / "card").write_text("new")
        raise KeyboardInterrupt
    assert [each.name for each in tmp_path.iterdir()] == ["model"]
    assert (tmp_path / "model" / "card").read_text() == "old"
