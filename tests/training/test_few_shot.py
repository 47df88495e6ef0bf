import zlib

import numpy as np
import pytest
import safetensors

import tagwright
from tagwright.demos import SAMPLES
from tagwright.errors import TagwrightError
from tagwright.models.few_shot.features import sentence_cues
from tagwright.training.few_shot.choosing import least_sure
from tagwright.training.few_shot.lesson import learn_marked, unsure_sentences
from tagwright.training.few_shot.marked import read_marked, read_marks, write_marked
from tagwright.training.labels_file import write_labels

MARKED = (SAMPLES / "drugs-model-labelled.txt").read_text("utf-8").splitlines()
UNSEEN = "She is still on levothyroxine every morning."


@pytest.mark.parametrize(
    ("marked", "text", "entities"),
    [
        ("Take [aspirin](DRUG) [sic] (daily).", "Take aspirin [sic] (daily).", [("aspirin", "DRUG")]),
        ("See [this](https://a.org) and [1](2).", "See [this](https://a.org) and [1](2).", []),
        ("[[3H]thymidine](drug) [or [x](B)]", "[3H]thymidine [or x]", [("[3H]thymidine", "drug"), ("x", "B")]),
    ],
)
def test_only_marks_are_taken_out_of_the_text(marked, text, entities):
    plain, marks = read_marks(marked)
    assert (plain, [(plain[start:end], label) for start, end, label in marks]) == (text, entities)
    assert write_marked(plain, marks) == marked


def test_a_word_is_split_at_the_edge_of_a_mark():
    sentence = read_marked("Non[steroid](DRUG) use")
    assert (sentence.words, sentence.tags) == (["Non", "steroid", "use"], ["O", "B-DRUG", "O"])


@pytest.mark.parametrize(
    ("marked", "message"),
    [([], "No sentence"), (["Plain."], "No sentence"), (["[[a](B) c](D)"], "inside"), (["[a](B)"] * 501, "limits")],
)
def test_what_cannot_be_learnt_from_is_refused(marked, message):
    with pytest.raises(TagwrightError, match=message):
        learn_marked(marked)


def test_doubt_about_a_word_is_spent_on_one_sentence():
    sentences = [["a", "x"], ["b", "x"], ["c", "y"], ["d", "e"]]
    assert least_sure(sentences, [[1, 0.5], [1, 0.55], [1, 0.8], [1, 1]], range(4), 2) == [0, 2]


def test_saved_models_keep_their_cues():
    cues = np.array(sentence_cues(["Took", "5mg", "naïve-acetaminophen", "."]), "<u4")
    assert zlib.crc32(cues.tobytes()) == 1655789066


def test_a_lesson_finds_new_names_and_is_kept_by_content():
    lesson = learn_marked(MARKED)
    assert learn_marked(list(MARKED)) is lesson
    found = [(entity.text, entity.label) for entity in lesson.tagger.tag(UNSEEN).entities]
    assert found == [("levothyroxine", "DRUG")]
    assert lesson.estimate.low < lesson.estimate.score <= lesson.estimate.high
    assert lesson.advice == ["CONDITION has 19 examples. Add at least 1 more."]
    sentences = [read_marked(MARKED[0]).words, ["new"], ["new"], []]
    assert unsure_sentences(lesson, sentences, [[0.5] * len(words) for words in sentences]) == [1]


def test_train_makes_a_self_contained_few_shot_model_for_english_entities(cli, tmp_path):
    labels = write_labels(tmp_path / "m", list(map(read_marked, MARKED)), "some-llm")
    printed = cli("train", "--task", "ner", "--train", labels, "--out", tmp_path / "m").stdout
    assert all(part in printed for part in ("cross-validation (24 sentences)", "95% interval", "Add at least 1 more"))
    tagger = tagwright.load(tmp_path / "m")
    assert (tagger.card.family, tagger.card.corpora[0].model_labelled) == ("few-shot", "some-llm")
    with safetensors.safe_open(tmp_path / "m" / "weights.safetensors", "np") as weights:
        assert {"encoder/graph", "encoder/tokenizer"} <= set(weights.keys())
    sentences = [[], UNSEEN.split(), ["Aspirin"], []]
    assert tagger.tag_words(sentences) == [tagger.tag_words([words])[0] for words in sentences]
    assert tagger.tag_words(sentences)[1][4] == "B-DRUG"


def test_the_demo_tags_its_sample(cli):
    assert "[allopurinol](DRUG)" in cli("demo", "teach").stdout
