from xml.etree import ElementTree

import pytest

from tagwright.tagging.trellis import likely_decoding, sentence_trellis


@pytest.mark.parametrize("task", ["upos", "ner"])
def test_the_backpointers_lead_to_the_taggers_own_tags(load, task):
    tagger = load("crf", task)
    words = "They book rooms in New York .".split()
    decoding = likely_decoding(tagger, words)
    path = [decoding.states[decoding.log_grid[-1].argmax()]]
    for sources in reversed(decoding.backpointers[1:]):
        path.insert(0, sources[path[0]])
    assert path == decoding.path == tagger.tag_words([words])[0]
    assert decoding.log_grid[-1].max() == pytest.approx(tagger.n_best(words, 1)[0].score, abs=0.01)
    assert len(decoding.states) < len(tagger.labels)


def test_explain_draws_the_sentence_of_the_word(cli, tmp_path):
    path = tmp_path / "trellis.svg"
    text = "It rained all day. They book rooms."
    assert "is VERB" in cli("explain", "--text", text, "--word", "book", "--svg", path).stdout
    labels = set(ElementTree.parse(path).getroot().itertext())
    assert {"book", "rooms", "VERB"} <= labels and "rained" not in labels

    assert "the text has 2" in cli("explain", "--text", text, "--svg", path, fails=True).stderr
    cli("explain", "--text", "It rained.", "--svg", path)
    assert "rained" in ElementTree.parse(path).getroot().itertext()
    assert "--word" in cli("explain", "--text", text, fails=True).stderr


@pytest.mark.parametrize("model", ["crf", "default"])
def test_the_trellis_is_of_the_words_as_the_model_reads_them(load, model):
    tagger = load(model, "upos")
    (sentence,) = tagger.tag("Tom &amp; Jerry chase mice &amp; cats.").sentences
    decoding = likely_decoding(tagger, sentence.words, sentence.plain_words)
    assert decoding.path == sentence.tags
    assert decoding.path[1] == "CCONJ"
    scores = f"{decoding.log_score:g}"
    assert scores in sentence_trellis(tagger, "Tom &amp; Jerry chase mice &amp; cats.")


def test_no_trellis_is_drawn_for_another_language(cli, tmp_path):
    text = "Die Regierung hat den Vorschlag nicht angenommen."
    assert "German" in cli("explain", "--text", text, "--svg", tmp_path / "t.svg", fails=True).stderr
    assert not (tmp_path / "t.svg").exists()
