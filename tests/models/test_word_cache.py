import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagwright
from tagwright.decoding.lattice import edges_of
from tagwright.errors import TagwrightError
from tagwright.models.classical import word_cache
from tagwright.text.coded import coded
from tagwright.text.normalise import readable

WORDS = ["the", "The", "book", "BOOK", "rooms", "Zürich", "ｆｕｌｌ", "it’s", "", "a\0b", "\ud800", "42", "x" * 300]


def random_sentences(seed, count=20):
    rng = random.Random(seed)
    fresh = [f"w{seed}n{number}" for number in range(10)]
    return [rng.choices(WORDS + fresh, k=rng.randrange(9)) for _ in range(count)]


def cache_of(describe):
    cache = word_cache.WordCache(lambda new: describe(new.texts()), lambda: describe([]))
    return lambda sentences: cache.look_up(coded(sentences), edges_of(sentences))


@pytest.mark.parametrize("family", ["crf", "hmm"])
def test_scores_do_not_depend_on_what_was_tagged_before_or_beside(family, monkeypatch):
    batches = [random_sentences(seed) for seed in range(12)]
    roomy = tagwright.load(family).scorer
    expected = [roomy.score(batch).emissions for batch in reversed(batches)][::-1]
    monkeypatch.setattr(word_cache, "_MOST_WORDS", 5)  # so that it keeps starting again
    cramped = tagwright.load(family).scorer
    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(lambda batch: cramped.score(batch).emissions, batches * 3))
    for emissions, wanted in zip(found, expected * 3, strict=True):
        np.testing.assert_allclose(emissions, wanted, atol=1e-5)


def test_it_describes_each_word_once_and_stays_within_its_size(monkeypatch):
    monkeypatch.setattr(word_cache, "_MOST_WORDS", 8)
    described = []

    def lengths(words):
        described.extend(words)
        return (np.array([len(word) for word in words]).reshape(-1, 1),)

    look_up = cache_of(lengths)
    look_up([["a", "bb", "a"]])
    rows, (table,) = look_up([["bb"], [], ["ccc", "a"]])
    assert table[rows, 0].tolist() == [2, 3, 1]
    assert described == ["a", "bb", "ccc"]
    for number in range(50):
        rows, (table,) = look_up([[str(number), "a"]])
        assert table[rows, 0].tolist() == [len(str(number)), 1]
        assert len(table) == 8


def test_an_interrupted_batch_leaves_no_word_without_its_row():
    failures = [KeyboardInterrupt()]

    def lengths(words):
        if words and failures:
            raise failures.pop()
        return (np.array([len(word) for word in words]).reshape(-1, 1),)

    look_up = cache_of(lengths)
    with pytest.raises(KeyboardInterrupt):
        look_up([["three"]])
    rows, (table,) = look_up([["three"]])
    assert table[rows, 0].tolist() == [5]


def test_a_tagger_still_works_after_a_word_that_is_no_string_and_after_pickling(load):
    with pytest.raises(TagwrightError, match="must be a string"):
        load("crf").tag_words([["They", 3]])
    copy = pickle.loads(pickle.dumps(load("crf")))
    assert copy.tag_words([["They", "left"]]) == load("crf").tag_words([["They", "left"]]) == [["PRON", "VERB"]]


@pytest.mark.parametrize("task", ["upos", "xpos", "ner"])
def test_scores_are_the_sums_of_the_weights_of_each_words_features(load, task):
    scorer = load("crf", task).scorer
    sentences = random_sentences(0, count=40)
    keys = scorer.features.keys(scorer.features.encode(sentences))
    expected = [scorer._weights.of(own).sum(0) for own in keys]
    np.testing.assert_allclose(scorer.score(sentences).emissions, expected, atol=1e-4)


@given(st.lists(st.lists(st.sampled_from([*WORDS, "ÉTÉ", "ДОМ", "дом", "中", "𝐀𝐁", "OLD"]), max_size=5), max_size=4))
def test_the_cache_reads_each_sentence_as_other_models_do(sentences):
    def spellings(words):
        return (np.array(words, object).reshape(-1, 1),)

    rows, (table,) = cache_of(spellings)(sentences)
    assert table[rows, 0].tolist() == [word.replace("\0", "\1") for words in sentences for word in readable(words)]
