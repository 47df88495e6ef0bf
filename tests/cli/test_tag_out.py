import bz2
import gzip
import lzma
import os
import stat
import subprocess
import sys

import pytest

TAGGED = "Hello/INTJ\n"
COMMAND = [sys.executable, "-P", "-m", "tagwright.cli", "tag", "--model=crf"]


@pytest.fixture
def write_to(cli):
    return lambda out, **how: cli("tag", "--text", "Hello", "--model", "crf", "--out", out, **how)


@pytest.mark.parametrize(
    ("name", "unpack", "start"),
    [
        ("x.jsonl.gz", gzip.decompress, b'{"doc"'),
        ("x.CSV.bz2", bz2.decompress, b"doc,"),
        ("x.conllu.xz", lzma.decompress, b"# newdoc"),
        ("x.gz", gzip.decompress, b"Hello/"),
        ("x.htm", bytes, b"<!doctype html>"),
        ("x.ndjson", bytes, b'{"doc"'),
    ],
)
def test_the_name_picks_the_format_and_the_compression(write_to, tmp_path, name, unpack, start):
    write_to(tmp_path / name)
    assert unpack((tmp_path / name).read_bytes()).startswith(start)


@pytest.mark.parametrize("name", ["x.xlsx", "x.jsonl.zst", "x.json"])
def test_a_name_that_would_mislead_is_refused(write_to, tmp_path, name):
    assert ".jsonl" in write_to(tmp_path / name, fails=True).stderr
    assert not list(tmp_path.iterdir())


def test_a_private_file_stays_private_and_a_link_stays_a_link(write_to, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write_to(link)
    assert (link.is_symlink(), stat.S_IMODE(target.stat().st_mode), target.read_text()) == (True, 0o600, TAGGED)


def test_a_pipe_is_written_to(write_to, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_to(tmp_path / "pipe")
        assert reader.read() == TAGGED


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_not_overwritten_under_another_name(cli, tmp_path, link):
    (tmp_path / "in").mkdir()
    (tmp_path / "a.txt").write_text("Hello")
    link(tmp_path / "a.txt", tmp_path / "in" / "b.txt")
    assert "is the input" in cli("tag", tmp_path / "in", "--out", tmp_path / "a.txt", fails=True).stderr


def test_a_redirected_input_is_neither_overwritten_nor_added_to(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("Hello")
    with path.open() as source, path.open("a") as sink:
        replaced = subprocess.run([*COMMAND, "--out", path], stdin=source, stderr=subprocess.PIPE)
        appended = subprocess.run([*COMMAND, path], stdout=sink, stderr=subprocess.PIPE)
    assert b"is the input (standard input)" in replaced.stderr
    assert b"Standard output is the input" in appended.stderr
    assert path.read_text() == "Hello"


def test_two_runs_with_one_output_leave_one_whole_result(write_to, tmp_path):
    out = tmp_path / "out.txt"
    with subprocess.Popen([*COMMAND, "--out", out], stdin=subprocess.PIPE) as slow:
        slow.stdin.write(b"Hello" + b" " * 200_000)  # more than a pipe holds, so the run has begun
        slow.stdin.flush()
        write_to(out)
        slow.communicate(b"\n\nHello")
    assert (slow.returncode, out.read_text(), os.listdir(tmp_path)) == (0, TAGGED * 2, ["out.txt"])  # noqa: PTH208
