from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.explain import explain
from tagwright.training.metrics import measures

PLAIN, NAMED = "It was a good idea .".split(), "We met Anna Berg in Oslo .".split()


def test_the_encoder_reads_only_sentences_that_may_hold_a_name(load, monkeypatch):
    tagger, read = load("default", "ner"), []
    score = tagger.scorer.score
    monkeypatch.setattr(tagger.scorer, "score", lambda sentences: read.extend(sentences) or score(sentences))
    found = tagger.predict([PLAIN, [], NAMED], confidence=True)
    assert read == [NAMED]
    assert found.tags == [["O"] * 6, [], ["O", "O", "B-PER", "I-PER", "O", "B-LOC", "O"]]
    assert list(map(len, found.confidences)) == [6, 0, 7]


def test_a_further_type_is_found_in_a_sentence_that_was_set_aside(load):
    tagger, words = load("default", "ner"), "We like Italian food .".split()
    assert tagger.decider(words) is tagger.screen
    assert tagger.tag_words([words], labels=["PER", "NORP"]) == [["O", "O", "B-NORP", "O", "O"]]


def test_the_explanation_is_that_of_the_model_that_decided(load):
    tagger = load("default", "ner")
    found = explain(tagger, "It was a good idea.", "idea")
    assert found.terms
    assert "leaves a sentence to crf" in found.note
    assert found.probability == tagger.tag("It was a good idea.", confidence=True).sentences[0].confidences[4]


def test_screening_spares_much_web_text_and_costs_no_accuracy(corpus, load):
    dev = read_corpus(corpus("uner-en-ewt", "dev"), "ner")[::5]
    sentences, tagger = [each.words for each in dev], load("default", "ner")
    screened, whole = (measures("ner", dev, each.tag_words(sentences))["f1"] for each in (tagger, tagger.main))
    assert screened > whole - 0.003
    assert sum(tagger.decider(words) is tagger.screen for words in sentences) > 0.3 * len(sentences)
