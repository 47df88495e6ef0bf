import pytest


@pytest.mark.parametrize("model", ["bilstm", "mini", "bert", "cascade"])
def test_a_neural_model_gives_evidence_and_no_borrowed_reasons(load, model):
    found = load(model, "upos").explain("I can book a flight.", "book")
    assert (found.tags[2], found.terms) == ("VERB", [])
    assert 0.99 < found.probability + sum(found.alternatives.values()) <= 1 + 1e-6
    effects = [each.effect for each in found.evidence]
    assert effects == sorted(effects, reverse=True)
    assert effects[-1] > 0
    assert "hiding each word" in found.note
    assert "crf" in found.note


def test_evidence_points_at_the_word_that_settles_the_tag(load):
    found = load("default", "ner").explain("The parcel finally reached Mr. Kelvorn on a rainy day.", "Kelvorn")
    assert found.tags[found.index] == "B-PER"
    assert next(each.word for each in found.evidence if each.word != "Kelvorn") == "Mr."


def test_a_model_with_exact_reasons_gives_no_evidence(load):
    found = load("crf", "upos").explain("I can book a flight.", "book")
    assert (found.evidence, found.note) == ([], None)


def test_only_nearby_words_are_tried_in_a_long_sentence(load):
    text = "we saw the old dog and " * 50 + "they book rooms" + " and we saw the old dog" * 50
    found = load("bilstm", "upos").explain(text, "book")
    assert found.evidence
    assert all(abs(each.index - found.index) <= 20 for each in found.evidence)
    assert all(found.words[each.index] == each.word for each in found.evidence)
