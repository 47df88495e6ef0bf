import json
import random

import pytest

import tagwright
from tagwright.io.corpus import TaggedSentence
from tagwright.training.train import hold_out

SENTENCES = [
    ("собака/N лает/V", ["N", "V"]),
    ("большая/A собака/N спит/V", ["A", "N", "V"]),
    ("кошка/N спит/V", ["N", "V"]),
]


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "toy.txt").write_text("".join(line + "\n" for line, _ in SENTENCES) * 20, encoding="utf-8")
    return ["--task", "xpos", "--train", tmp_path / "toy.txt", "--out", tmp_path / "model"]


@pytest.mark.parametrize("family", ["baseline", "hmm", "memm", "crf", "bilstm"])
def test_each_family_learns_a_toy_corpus_in_any_script(cli, toy, tmp_path, family):
    assert "accuracy: 100" in cli("train", "--family", family, *toy, "--dev", tmp_path / "toy.txt").stdout
    tagger = tagwright.load(tmp_path / "model")
    words = [[pair.partition("/")[0] for pair in line.split()] for line, _ in SENTENCES]
    assert tagger.tag_words(words) == [tagger.tag_words([each])[0] for each in words] == [tags for _, tags in SENTENCES]
    assert (tagger.task, tagger.card.scripts, str(tmp_path) in tagger.card.command) == (
        "xpos",
        ["Cyrillic"],
        False,
    )
    assert sorted(each.name for each in tmp_path.iterdir()) == ["model", "toy.txt"]


def test_a_model_is_replaced_only_when_told_and_training_is_seeded(cli, toy, tmp_path):
    weights = tmp_path / "model" / "weights.safetensors"
    cli("train", *toy)
    first = weights.read_bytes()
    assert "--overwrite" in cli("train", *toy, fails=True).stderr
    cli("train", *toy, "--overwrite")
    assert weights.read_bytes() == first
    (tmp_path / "model" / "notes.txt").touch()
    assert "notes.txt" in cli("train", *toy, "--overwrite", fails=True).stderr


def test_a_failed_run_leaves_the_old_model(cli, toy, tmp_path, monkeypatch):
    cli("train", *toy, "--family", "hmm")
    monkeypatch.setattr("tagwright.training.train.words_per_cpu_second", lambda *arguments: open(tmp_path / "absent"))  # noqa: PTH123, SIM115
    cli("train", *toy, "--overwrite", fails=True)
    assert tagwright.load(tmp_path / "model").card.family == "hmm"


def test_whole_documents_are_held_out():
    train, dev = hold_out([TaggedSentence(["a"], ["X"], f"d{number // 5}") for number in range(100)], seed=0)
    assert (len(train), len(dev)) == (90, 10)
    assert not {each.document for each in train} & {each.document for each in dev}


@pytest.mark.parametrize(
    ("name", "task", "floor"),
    [("ncbi-disease", "ner", 0.81), ("ud-te-mtg", "upos", 0.91), ("ud-mr-ufal", "upos", 0.83)],
)
def test_the_crf_reaches_the_floors_on_other_domains(cli, corpus, tmp_path, name, task, floor):
    cli("train", "--family", "crf", "--task", task, "--train", name, "--dev", name, "--out", tmp_path)
    scores = json.loads((tmp_path / "card.json").read_text())["tasks"][task]["scores"][f"{name} dev"]
    assert scores["f1" if task == "ner" else "accuracy"] >= floor


def test_an_out_that_cannot_be_written_is_found_before_training(cli, toy, tmp_path, monkeypatch):
    monkeypatch.setattr("tagwright.training.train.fit", lambda *arguments: pytest.fail("it trained"))
    for out in (tmp_path / "toy.txt" / "model", tmp_path / ("x" * 250)):
        assert "--out" in cli("train", *toy[:-1], out, fails=True).stderr


def test_a_small_file_is_scored_only_on_sentences_that_were_not_learnt(cli, tmp_path):
    """Each word occurs once, and the tags follow no rule."""
    lines = [f"w{number}/{random.Random(number).choice('ABCD')}\n" for number in range(40)]
    (tmp_path / "noise.txt").write_text("".join(lines))
    printed = cli("train", "--task", "xpos", "--train", tmp_path / "noise.txt", "--out", tmp_path / "model").stdout
    scores = tagwright.load(tmp_path / "model").card.tasks["xpos"].scores["cross-validation"]
    assert "by cross-validation (40 sentences)" in printed
    assert scores["interval_low"] < scores["accuracy"] < min(0.5, scores["interval_high"])
