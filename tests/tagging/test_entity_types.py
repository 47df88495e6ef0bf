import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recipes.data.pools import OpenCorpora
from tagwright import TagwrightError
from tagwright.decoding.lattice import Chain, Lattice
from tagwright.spans import may_follow
from tagwright.tagging.further_types import ShownTags
from tagwright.training.metrics import calibration_error, judged_confidences

TEXT = "Maria Lopez, a Spanish engineer at Siemens, bought an iPhone for $900 in Berlin during the World Cup."
LABELS = ["B-ORG", "B-EVENT", "B-WORK", "I-ORG", "I-EVENT", "I-WORK", "O"]


def found(tagger, **options):
    return [(entity.text, entity.label) for entity in tagger.tag(TEXT, **options).entities]


@pytest.mark.parametrize("model", ["default", "bert", "cascade"])
def test_further_types_come_only_on_request(load, model):
    tagger = load(model, "ner")
    usual = [("Maria Lopez", "PER"), ("Siemens", "ORG"), ("Berlin", "LOC")]
    further = [("Spanish", "NORP"), ("iPhone", "PRODUCT"), ("$900", "MONEY"), ("World Cup", "EVENT")]
    assert found(tagger) == usual
    assert sorted(found(tagger, labels="all")) == sorted(usual + further)
    assert found(tagger, labels=["company", "product"]) == [("Siemens", "ORG"), ("iPhone", "PRODUCT")]
    words = tagger.tag(TEXT).sentences[0].words
    assert {tag[2:] for path in tagger.n_best(words, 20) for tag in path.tags} <= {"", "PER", "ORG", "LOC"}


def test_ready_split_words_take_labels_too(load):
    words = ["Siemens", "paid", "$", "5", "million", "for", "the", "iPhone", "."]
    tagger = load("default", "ner")
    assert tagger.tag_words([words, []]) == [["B-ORG", *"OOOOOOOO"], []]
    expected = ["O", "O", "B-MONEY", "I-MONEY", "I-MONEY", "O", "O", "B-PRODUCT", "O"]
    assert tagger.tag_words([words, []], labels=["MONEY", "PRODUCT"]) == [expected, []]


@given(st.integers(0, 10**6), st.sets(st.sampled_from(["EVENT", "WORK"])))
def test_asking_for_more_types_changes_no_usual_entity(seed, wanted):
    emissions = 3 * np.random.default_rng(seed).standard_normal((9, len(LABELS))).astype(np.float32)
    lattice = Lattice(emissions, np.array([0, 9]), Chain.free(len(LABELS)).constrained(LABELS))
    path, marginals = lattice.best_path(), lattice.posterior()[0]
    shown = ShownTags(tuple(LABELS), {"EVENT", "WORK"} - wanted)
    tags = shown.names[path]
    assert list(tags) == [LABELS[label] if LABELS[label][2:] in {"ORG", *wanted} else "O" for label in path]
    assert all(map(may_follow, [None, *tags], tags))
    expected = [marginals[word, shown.names == tag].sum() for word, tag in enumerate(tags)]
    assert shown.probabilities(marginals, path) == pytest.approx(expected)


def test_a_hidden_type_is_explained_as_no_entity(load):
    tagger = load("default", "ner")
    hidden, asked = (tagger.explain(TEXT, "iPhone", labels=labels) for labels in (None, "all"))
    assert (hidden.tag, asked.tag) == ("O", "B-PRODUCT")
    assert hidden.probability >= asked.probability
    assert "PRODUCT" in hidden.note and not any("PRODUCT" in tag for tag in hidden.alternatives)


@pytest.mark.parametrize(
    ("model", "task", "labels", "message"),
    [
        ("default", "ner", ["DRUG"], "'DRUG'.*PRODUCT.*MONEY"),
        ("crf", "ner", ["PRODUCT"], "'PRODUCT'.*LOC, ORG, PER, "),
        ("crf", "ner", ["NOUN"], "part of speech"),
        ("crf", "ner", [], "empty"),
        ("crf", "upos", ["PER"], "task ner"),
    ],
)
def test_a_type_that_cannot_be_found_is_refused(load, model, task, labels, message):
    with pytest.raises(TagwrightError, match=message):
        load(model, task).tag("Hi", labels=labels)


def test_a_document_becomes_json(load):
    document = load("crf", "ner").tag("Anna Berg paid $5 million.", confidence=True, labels="all")
    name, amount = json.loads(json.dumps(document.to_dict()))["entities"]
    assert (name["text"], name["by_rule"], name["value"]) == ("Anna Berg", False, None)
    assert (amount["text"], amount["by_rule"], amount["confidence"]) == ("$5 million", True, None)


def test_whole_entities_are_about_as_often_right_as_claimed(corpus, load):
    gold = OpenCorpora().read("crossner-politics", "dev", "ner")
    assert calibration_error(*judged_confidences(load("default", "ner"), gold)) < 0.05


def test_the_default_gets_the_field_cases_that_it_is_known_to(cases, load):
    # A case that the model misses is an expected failure, and no reason to train for it.
    expected_misses = {"Nokia Poaches Top Researcher From Ericsson", "Season with salt and serve warm."}
    missed = set()
    for case in cases("field.jsonl"):
        if "entities" in case:
            labels = ["PER", "ORG", "LOC", "DATE", "TIME", "MONEY", "EMAIL"]
            entities = load("default", "ner").tag(case["text"], labels=labels).entities
            is_right = [[entity.text, entity.label] for entity in entities] == case["entities"]
            is_right &= "values" not in case or [entity.value for entity in entities] == case["values"]
        elif "upos" in case:
            (sentence,) = load("default", "upos").tag(case["text"]).sentences
            is_right = case["upos"].items() <= dict(zip(sentence.words, sentence.tags, strict=True)).items()
        else:
            sentences = load("default", "upos").tag(case["text"]).sentences
            is_right = [case["text"][each.starts[0] : each.ends[-1]] for each in sentences] == case["sentences"]
        if not is_right:
            missed.add(case["text"])
    assert missed <= expected_misses
