import os
import shutil
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest
from distributed import Client, LocalCluster


def test_a_cluster_matches_one_process_though_a_worker_dies(cli, tmp_path):
    source, out, killed = tmp_path / "in", tmp_path / "out", []
    source.mkdir()
    for part in range(6):
        (source / f"{part}.txt").write_text(f"Part {part} has an old hotel in it.\n\n" * 8000)
    flags = ["--no-cache", "--model", "crf", "--format", "jsonl"]
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victim = next(iter(client.run(os.getpid).values()))

        def kill_midway():
            for _ in range(6000):
                if list(out.glob("*.jsonl")):
                    os.kill(victim, signal.SIGKILL)
                    killed.append(victim)
                    return
                time.sleep(0.01)

        threading.Thread(target=kill_midway, daemon=True).start()
        command = ["tag", source, *flags, "--scheduler", cluster.scheduler_address, "--out", out]
        cli(*command)
        assert killed
        (out / "3.txt.jsonl").unlink()
        assert "Tagged 1 part(s)" in cli(*command).stderr
        assert "new folder" in cli(*command, "--task", "ner", fails=True).stderr
    assert len(list(out.iterdir())) == 7
    assert "".join(each.read_text() for each in sorted(out.glob("*.jsonl"))) == cli("tag", source, *flags).stdout


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        yield cluster.scheduler_address


def test_a_rerun_follows_the_content_of_the_inputs_and_the_model(cli, tmp_path, scheduler):
    source, out, model = tmp_path / "in", tmp_path / "out", tmp_path / "model"
    source.mkdir()

    def train(tag):
        (tmp_path / "train.tsv").write_text(f"cat\t{tag}\nsat\tVERB\n\n" * 20)
        cli("train", "--train", tmp_path / "train.tsv", "--family", "baseline", "--out", model, "--overwrite")

    def run(folder=out, fails=False):
        return cli("tag", source, "--model", model, "--scheduler", scheduler, "--out", folder, fails=fails).stderr

    def parts(folder=out):
        return {path.name: path.read_text().split()[1] for path in folder.glob("*.txt")}

    train("NOUN")
    for name in ("a.txt", "b.txt", "c.txt"):
        (source / name).write_text("cat")
    (source / "d.pdf").write_text("not a PDF")
    assert "d.pdf is damaged" in run(fails=True)
    assert len(parts()) == 3
    (source / "d.pdf").unlink()

    (source / "a.txt").write_text("sat")
    os.utime(source / "a.txt", (0, 0))
    (source / "b.txt").unlink()
    (source / "c.txt").touch()
    assert "Tagged 1 part(s)" in run()
    assert parts() == {"a.txt.txt": "sat/VERB", "c.txt.txt": "cat/NOUN"}

    train("PROPN")
    for folder in (out, tmp_path / "new"):
        run(folder)
        assert parts(folder)["c.txt.txt"] == "cat/PROPN"

    (source / "e.txt").write_text("cat")
    (out / "e.txt.txt").write_text("My own notes")
    assert "would be lost" in run(fails=True)
    inputs = [source / "e.txt", out / "e.txt.txt"]
    assert (
        "inside --out"
        in cli("tag", *inputs, "--model", model, "--scheduler", scheduler, "--out", out, fails=True).stderr
    )
    assert (out / "e.txt.txt").read_text() == "My own notes"
    (source / "e.txt").unlink()

    (out / ".job.json").write_text('{"parts"')
    assert ".job.json is damaged" in run(fails=True)
    shutil.rmtree(out)
    assert "Tagged 2 part(s)" in run()


def test_workers_end_when_their_parent_is_killed():
    command = [sys.executable, "-P", "-m", "tagwright.cli", "tag", "-", "--model=baseline", "--jobs=2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as parent:
        parent.stdin.write(b"The cat sat.\n\n" * 30_000)
        parent.stdin.flush()
        children = psutil.Process(parent.pid).children()
        parent.kill()

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    survivors = list(filter(is_alive, children))
    for survivor in survivors:
        survivor.kill()
    assert len(children) >= 2
    assert not survivors
