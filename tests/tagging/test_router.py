import numpy as np
import pytest

import tagwright
from tagwright.models.bilstm.scorer import BiLstm
from tagwright.models.scorer import one_encoder_pass
from tagwright.tagging.corpus import read_corpus

TEXTS = [
    "Thanks for your help.",
    "Anna Berg lives in Oslo.",
    "Will May march",
    "Book Vesper",
    "back up",
    "mako tern lyra",
]


@pytest.mark.parametrize("task", ["upos", "xpos", "ner"])
def test_each_sentence_has_the_answer_of_the_model_that_it_names(load, task):
    documents = list(load("default", task).tag_many(TEXTS, confidence=True))
    assert {document.sentences[0].model for document in documents} == {"bilstm", "mini"}
    for document in documents:
        (sentence,) = document.sentences
        own = load(sentence.model, task).tag(document.text, confidence=True)
        assert sentence.tags == own.sentences[0].tags
        assert sentence.escalated == (sentence.model == "mini")
        claimed = [entity.confidence for entity in document.entities]
        assert claimed == pytest.approx([entity.confidence for entity in own.entities], abs=0.02)
        assert load("default", task).explain(document.text, sentence.words[0]).model == sentence.model


def test_a_named_model_answers_every_sentence_itself(load):
    assert {each.sentences[0].model for each in load("mini", "ner").tag_many(TEXTS)} == {"mini"}


def test_the_types_asked_for_do_not_change_who_answers(load):
    usual, every = (list(load("default", "ner").tag_many(TEXTS, labels=labels)) for labels in (None, "all"))
    assert [each.sentences[0].model for each in usual] == [each.sentences[0].model for each in every]


def test_the_cascade_passes_on_only_what_it_doubts(corpus, load):
    sentences = [each.words for each in read_corpus(corpus("ud-en-ewt", "dev"), "upos")[::20]]
    cascade = load("cascade", "upos")
    found = cascade.predict(sentences)
    deciders = [cascade.decider(words) for words in sentences]
    assert {each.name for each in deciders} == {"bilstm", "mini", "bert"}
    assert found.tags == [each.tag_words([words])[0] for each, words in zip(deciders, sentences, strict=True)]
    assert found.escalated == [each.name == "bert" for each in deciders]
    assert np.mean(found.escalated) < 0.3


def test_a_network_reads_a_sentence_once_for_all_tasks_and_repeats(load, monkeypatch):
    read = []
    word_scores = BiLstm.word_scores
    monkeypatch.setattr(BiLstm, "word_scores", lambda self, given: read.extend(given) or word_scores(self, given))
    sentences = [text.split() for text in TEXTS]
    with one_encoder_pass():
        for task in ("upos", "ner"):
            load("default", task).tag_words(sentences * 2)
    assert read == sentences


def test_all_types_can_be_asked_of_a_language_whose_model_has_fewer(load):
    texts = ["Angela Merkel sprach gestern in Hamburg über die Wahl.", "Maria Lopez bought an iPhone for $900."]
    german, english = load("bert", "ner", "auto").tag_many(texts, confidence=True, labels="all")
    assert [entity.label for entity in german.entities] == ["PER", "LOC"]
    assert [entity.label for entity in english.entities] == ["PER", "PRODUCT", "MONEY"]


def test_the_default_loads_mini_only_when_a_sentence_needs_it(monkeypatch):
    monkeypatch.setattr("tagwright.models.mini.scorer.load_mini", lambda *arguments: pytest.fail("mini was loaded"))
    assert tagwright.load("default", "ner").tag(TEXTS[1]).entities[0].text == "Anna Berg"
