import csv
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from xml.etree import ElementTree

import conllu
import pytest
from distributed import Client, LocalCluster

ROWS = 'ID,Text\na7,"Anna Berg left. =SUM(1) <b>"\nb8,राम घर गया।\nc9,\n'


@pytest.fixture
def rows(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS, encoding="utf-8")
    return tmp_path / "rows.csv"


def test_jsonl_keeps_ids_and_flags_a_foreign_row(cli, rows):
    done = cli("tag", rows, "--task", "ner", "--model", "crf", "--format", "jsonl")
    first, *_, last = map(json.loads, done.stdout.splitlines())
    assert (first["doc"], first["starts"][:2], first["entities"]) == (
        "a7",
        [0, 5],
        [{"text": "Anna Berg", "label": "PER", "start": 0, "end": 9}],
    )
    assert (last["doc"], last["unknown_script"]) == ("b8", "Devanagari")
    assert "1 row(s) had no text" in done.stderr


def test_the_other_formats_read_back_and_keep_text_inert(cli, rows):
    def output(form):
        return cli("tag", rows, "--model", "crf", "--format", form).stdout

    sentence = conllu.parse(output("conllu"))[0]
    assert (sentence.metadata["newdoc id"], sentence[2]["upos"], sentence[2]["misc"]["SpaceAfter"]) == (
        "a7",
        "VERB",
        "No",
    )
    assert "'=" in [row["word"] for row in csv.DictReader(io.StringIO(output("csv")))]
    assert "<b>" not in output("html").partition("</main>")[0]
    assert "left/\x1b[" in output("colour")
    assert output("text").startswith("a7\tAnna/PROPN Berg/PROPN")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--text", "राम घर गया।"], "lang hi"),
        (["absent.txt"], "--text"),
        (["--text", "a", "--format", "xml"], "jsonl"),
        (["--text", "", "--model", "x"], "Unknown model"),
    ],
)
def test_refusals(cli, arguments, message):
    done = cli("tag", *arguments, fails=True)
    assert (done.stdout, message in done.stderr) == ("", True)


def test_the_input_is_never_overwritten(cli, rows):
    assert "is the input" in cli("tag", rows, "--out", rows, fails=True).stderr
    assert rows.read_text(encoding="utf-8") == ROWS


def test_standard_input_and_two_jobs_give_offsets_into_the_whole_text(cli, tmp_path):
    text = "".join(f"Room {number} is café clean.\r\n\r\n" for number in range(15_000))
    (tmp_path / "a.txt").write_bytes(text.encode())
    flags = ["--model", "crf", "--format", "jsonl"]
    piped = subprocess.run(
        [sys.executable, "-P", "-m", "tagwright.cli", "tag", "-", "--jobs", "2", *flags],
        input=text.encode(),
        capture_output=True,
    )
    assert piped.stdout.decode() == cli("tag", tmp_path / "a.txt", *flags).stdout
    last = json.loads(piped.stdout.splitlines()[-1])
    assert text[last["starts"][1] : last["ends"][1]] == "14999"


def test_a_cluster_matches_one_process_though_a_worker_dies(cli, tmp_path):
    source, out, killed = tmp_path / "in", tmp_path / "out", []
    source.mkdir()
    for part in range(6):
        (source / f"{part}.txt").write_text(f"Part {part} has an old hotel in it.\n\n" * 8000)
    flags = ["--model", "crf", "--format", "jsonl"]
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
                if len(list(out.glob(".*.partial"))) == 2:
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


def test_viterbi_prints_the_grid_and_draws_it(cli, tmp_path):
    problem = {
        "observations": ["<x>", "<x>"],
        "start": {"A": 1},
        "transitions": {"A": {"B": 0.5}},
        "emissions": {"A": {"<x>": 1}, "B": {"<x>": 0.5}},
    }
    (tmp_path / "p.json").write_text(json.dumps(problem, indent=1))
    assert "*0.25 <A" in cli("viterbi", tmp_path / "p.json", "--svg", tmp_path / "p.svg").stdout
    assert {"<x>", "0.25"} <= set(ElementTree.parse(tmp_path / "p.svg").getroot().itertext())


def test_explain_and_models(cli):
    assert 'P("book" | VERB)' in cli("explain", "--text", "I can book it.", "--word", "book", "--model", "hmm").stdout
    assert "(default)" in cli("models").stdout
    assert json.loads(cli("models", "show", "crf", "--lang", "te").stdout)["scripts"] == ["Telugu"]
