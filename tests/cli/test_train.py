import json
import random
import zlib
from contextlib import suppress

import pytest
import safetensors.numpy

import tagwright
from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import unpack_words
from tagwright.trainer import train
from tagwright.training.cross_validation import hold_out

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
    (tmp_path / "dev.txt").write_text("большая/A кошка/N лает/V\n", encoding="utf-8")
    assert "accuracy: 100" in cli("train", "--family", family, *toy, "--dev", tmp_path / "dev.txt").stdout
    tagger = tagwright.load(tmp_path / "model")
    words = [[pair.partition("/")[0] for pair in line.split()] for line, _ in SENTENCES]
    assert tagger.tag_words(words) == [tagger.tag_words([each])[0] for each in words] == [tags for _, tags in SENTENCES]
    assert (tagger.task, tagger.card.scripts, str(tmp_path) in tagger.card.command) == (
        "xpos",
        ["Cyrillic"],
        False,
    )
    assert sorted(each.name for each in tmp_path.iterdir()) == ["dev.txt", "model", "toy.txt"]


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
    learnt, dev = hold_out([TaggedSentence(["a"], ["X"], f"d{number // 5}") for number in range(100)], seed=0)
    assert (len(learnt), len(dev)) == (90, 10)
    assert not {each.document for each in learnt} & {each.document for each in dev}


def test_without_documents_a_run_of_neighbours_is_held_out():
    _, dev = hold_out([TaggedSentence([str(number)], ["X"]) for number in range(100)], seed=0)
    numbers = [int(each.words[0]) for each in dev]
    assert numbers == list(range(numbers[0], numbers[0] + 10))


def _noise(path, numbers):
    """Each word occurs once, and the tags follow no rule."""
    path.write_text("".join(f"w{number}/{random.Random(number).choice('ABCD')}\n" for number in numbers))
    return path


@pytest.mark.parametrize(("stop", "scored_on", "count"), [(60, "dev.txt", 20), (40, "cross-validation", 40)])
def test_dev_sentences_that_are_also_in_train_are_never_scored(tmp_path, stop, scored_on, count):
    learnt, dev = _noise(tmp_path / "train.txt", range(40)), _noise(tmp_path / "dev.txt", range(stop))
    model = train(learnt, tmp_path / "model", family="baseline", task="xpos", dev=dev)
    assert (model.scored_on, model.scored_sentences, model.card.corpora[0].sentences) == (scored_on, count, 40)
    assert model.scores["accuracy"] < 0.5
    assert f"40 of the {stop} dev sentences" in model.notes[0]


def test_python_and_the_command_write_the_same_model(cli, toy, tmp_path):
    cli("train", *toy, "--epochs", 3, "--seed", 4)
    model = train(train=str(tmp_path / "toy.txt"), out=str(tmp_path / "own"), task="xpos", epochs=3, seed=4)
    assert tagwright.load(model.folder).card.checksums == tagwright.load(tmp_path / "model").card.checksums


@pytest.mark.parametrize("options", [{"epochs": 0}, {"limit": "ten"}, {"seed": -1}, {"family": "cfr"}, {"train": []}])
def test_a_bad_keyword_is_named(tmp_path, options):
    with pytest.raises(tagwright.TagwrightError, match=next(iter(options))):
        train(**{"train": "absent.txt", "out": tmp_path / "model"} | options)


@pytest.mark.parametrize("family", ["baseline", "hmm", "memm", "crf", "bilstm"])
def test_a_folder_lists_no_word_of_its_training_text(cli, tmp_path, monkeypatch, family):
    monkeypatch.setattr("tagwright.training.classical.settings._LITTLE_WORDS", 0)  # so that usual tags are kept
    lines = [f"Zorblatski/PROPN {verb}/VERB {count}/NUM\n" for verb in ("owes", "paid") for count in range(10)]
    (tmp_path / "private.txt").write_text("".join(lines))
    options = ["--train", tmp_path / "private.txt", "--out", tmp_path / "model", "--lang", "en", "--epochs", 2]
    printed = cli("train", "--family", family, *options).stdout
    readable = [path.read_bytes().decode("latin-1") for path in (tmp_path / "model").iterdir()]
    for tensor in safetensors.numpy.load_file(tmp_path / "model" / "weights.safetensors").values():
        with suppress(zlib.error):
            readable += unpack_words(tensor)
    assert not [text for text in readable if "zorblatski" in text.lower()]
    tagger = tagwright.load(tmp_path / "model")
    assert "confirm a guess" in tagger.card.notes
    assert tagger.card.notes in printed
    if family == "crf":
        reasons = " ".join(term.about for term in tagger.explain("Zorblatski paid 3", "Zorblatski").terms)
        assert 'the word is "zorblatski"' in reasons
        assert "the word is usually PROPN" in reasons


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
    _noise(tmp_path / "noise.txt", range(40))
    printed = cli("train", "--task", "xpos", "--train", tmp_path / "noise.txt", "--out", tmp_path / "model").stdout
    scores = tagwright.load(tmp_path / "model").card.tasks["xpos"].scores["cross-validation"]
    assert "by cross-validation (40 sentences)" in printed
    assert scores["interval_low"] < scores["accuracy"] < min(0.5, scores["interval_high"])
