import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice
from pathlib import Path

import pytest

import tagwright
from recipes.data.pools import HELD_OUT_NER, OpenCorpora
from tagwright import TagwrightError
from tagwright.models.catalogue import BUNDLED, bundled, find_bundled
from tagwright.training.train import dev_scores

STORED = Path(__file__).parents[1] / "stored" / "format-1"
FLOORS = {
    ("hmm", "upos"): 0.923,
    ("memm", "upos"): 0.95,
    ("crf", "upos"): 0.966,
    ("crf", "xpos"): 0.958,
    ("crf", "ner"): 0.785,
    ("bilstm", "upos"): 0.973,
    ("bilstm", "ner"): 0.82,
    ("default", "upos"): 0.975,
    ("default", "ner"): 0.835,
}


def test_the_documented_calls(load):
    tagger = load("crf", task="upos", lang="en")
    assert tagger.tag_words([["They", "book", "rooms"], []]) == [["PRON", "VERB", "NOUN"], []]
    (sentence,) = tagger.tag("They book rooms.", confidence=True).sentences
    assert (sentence.starts, sentence.ends) == ([0, 5, 10, 15], [4, 9, 15, 16])
    assert all(0.3 < confidence <= 1 for confidence in sentence.confidences)
    (entity,) = load("crf", "ner").tag("We met Anna Berg.").entities
    assert (entity.text, entity.label, entity.start, entity.end) == ("Anna Berg", "PER", 7, 16)


def test_tag_many_is_lazy(load):
    endless = (f"Room {number}" for number in count())
    assert [each.text for each in islice(load("crf").tag_many(endless), 2)] == ["Room 0", "Room 1"]


def test_importing_loads_nothing_heavy_and_light_models_need_no_torch():
    script = (
        "import sys, tagwright, tagwright.cli.main, tagwright.server.app\n"
        "assert not {'numpy', 'numba', 'openai', 'torch'} & set(sys.modules)\n"
        "tagwright.load('crf').tag('Hi'), tagwright.load('default')\n"
        "assert 'onnxruntime' not in sys.modules\n"
        "tagwright.load('default').tag('Hi')\n"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True).stderr == ""


@pytest.mark.parametrize(("model", "task"), FLOORS)
def test_dev_scores_meet_their_floors_and_match_the_cards(corpus, load, model, task):
    split, measure, claimed = find_bundled(model, task, "en")[1].tasks[task].headline
    scores = dev_scores(load(model, task), OpenCorpora().dev(task)[split], None)
    assert scores[measure] == pytest.approx(claimed, abs=0.002)
    assert scores[measure] >= FLOORS[model, task]
    assert model != "crf" or scores["calibration_error"] < 0.01


def test_the_bundle_is_small_credited_and_free_of_held_out_corpora():
    assert sum(each.stat().st_size for each in BUNDLED.rglob("*") if each.is_file()) < 90e6
    assert sum(each.stat().st_size for each in (BUNDLED / "en" / "mini").iterdir()) < 25e6
    uses = [use for card in bundled().values() for use in card.corpora]
    assert all(use.credit and use.name not in (*HELD_OUT_NER, "bc5cdr") for use in uses)


@pytest.mark.parametrize("family", ["baseline", "hmm", "memm", "crf", "bilstm"])
def test_models_of_format_1_tag_as_they_did(family):
    expected = json.loads((STORED / "expected.json").read_text("utf-8"))
    (sentence,) = tagwright.load(STORED / family).tag(expected["text"], confidence=True).sentences
    assert sentence.tags == expected[family]["tags"]
    assert sentence.confidences == pytest.approx(expected[family]["confidences"], abs=1e-3)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("weights.safetensors", lambda content: content[:-9], "damaged.*checksum"),
        ("card.json", lambda content: content[:40], "damaged"),
        ("card.json", lambda content: content.replace(b'"ADJ",', b""), "damaged.*labels"),
        (
            "card.json",
            lambda content: content.replace(b'"format_version": 1', b'"format_version": 99'),
            "version 99.*Upgrade",
        ),
    ],
)
def test_a_damaged_or_newer_model_is_explained(tmp_path, file, change, message):
    folder = shutil.copytree(STORED / "crf", tmp_path / "model")
    (folder / file).write_bytes(change((folder / file).read_bytes()))
    with pytest.raises(TagwrightError, match=message):
        tagwright.load(folder)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda load: load("cfr"), "'cfr'.*crf"),
        (lambda load: load("crf", "pos"), "'pos'.*upos"),
        (lambda load: load("crf", "ner", "hi"), r"crf for upos, bert .* and ner"),
        (lambda load: load("crf").tag_words(["They", "book"]), "list of words"),
        (lambda load: load("crf").tag_words([["a", 1]]), "must be a string"),
        (lambda load: load("crf").tag(None), "None"),
    ],
)
def test_mistakes_name_the_value_and_the_way_out(load, call, message):
    with pytest.raises(TagwrightError, match=message):
        call(load)


def test_an_unseen_script_is_marked_and_a_foreign_name_is_not(load):
    hindi, english = load("crf").tag("राम घर गया। We met Владимир Петров and 王伟 today.", confidence=True).sentences
    assert (hindi.unknown_script, set(hindi.confidences)) == ("Devanagari", {0.0})
    assert english.unknown_script is None
    assert load("default", "upos", "hi").tag("राम घर गया।").sentences[0].unknown_script is None


def test_a_notebook_shows_text_as_text(load):
    page = load("crf", "ner").tag("<script>x</script> met Anna Berg.")._repr_html_()
    assert "<script" not in page
    assert ">Anna Berg <small>PER" in page


@pytest.mark.parametrize("model", ["crf", "bilstm", "mini"])
def test_threads_that_share_a_tagger_each_get_their_own_texts_result(load, model):
    tagger = load(model, "ner")
    texts = [f"{'Then ' * number}Anna Berg left {number} boxes with Siemens in Oslo." for number in range(24)]
    alone = [tagger.tag(text, confidence=True) for text in texts]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda text: tagger.tag(text, confidence=True), texts * 3)) == alone * 3
