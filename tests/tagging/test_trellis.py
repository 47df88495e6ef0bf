from xml.etree import ElementTree

import pytest

from tagwright.tagging.trellis import likely_decoding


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
