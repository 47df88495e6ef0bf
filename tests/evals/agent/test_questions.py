import re
from collections import Counter, defaultdict

import pytest

from tagwright.errors import TagwrightError
from tagwright.evals.agent.questions import make_questions
from tagwright.io.corpus import TaggedSentence
from tagwright.tagging.corpus import read_corpus


@pytest.fixture(scope="module")
def gold(corpus):
    return read_corpus(corpus("ud-en-ewt", "dev"), "upos"), read_corpus(corpus("uner-en-ewt", "dev"), "ner")


@pytest.fixture(scope="module")
def questions(gold):
    return make_questions(*gold, 40, seed=1)


def test_each_kind_is_asked_as_often_and_in_several_ways(questions):
    openings = defaultdict(set)
    for question in questions:
        openings[question.kind].add(tuple(question.wording.split()[:2]))
    assert set(Counter(question.kind for question in questions).values()) == {5}
    assert all(len(each) >= 3 for each in openings.values())


def test_a_longer_run_begins_with_the_shorter_ones_questions(gold, questions):
    assert make_questions(*gold, 24, seed=1) == questions[:24]
    assert make_questions(*gold, 24, seed=2) != questions[:24]


def test_copying_the_text_or_listing_all_of_it_answers_nothing(questions):
    for question in questions:
        pasted = question.worded(with_tools=False)
        assert question.key.faults(pasted).in_words()
        assert question.key.faults(", ".join(sorted(re.findall(r"\w+", pasted)))).in_words()


def test_the_top_name_is_in_more_files_than_any_other(questions):
    for question in (each for each in questions if each.kind == "top name in a folder"):
        files = [set(re.findall(r"\w+", text.lower())) for text in question.files.values()]
        name = set(re.findall(r"\w+", question.key.wanted[0].lower()))
        rivals = question.key.rivals - name - {"the", "of", "and", "a", "s"}
        assert sum(name <= words for words in files) == 3
        assert max(sum(rival in words for words in files) for rival in rivals) < 3


def test_only_the_model_without_tools_is_given_a_files_text(questions):
    for question in (each for each in questions if each.files):
        assert question.path in question.worded(with_tools=True)
        for text in question.files.values():
            assert text in question.worded(with_tools=False)
            assert text not in question.worded(with_tools=True)


def test_too_little_data_is_said(gold):
    with pytest.raises(TagwrightError, match=r"only 1 questions.*people"):
        make_questions(gold[0], [], 8, seed=0)


def test_a_sentence_that_only_lists_its_names_is_not_asked_about(gold):
    words = "Ann Berg , Carl Dahl and Eva Falk".split()
    names = TaggedSentence(words, "B-PER I-PER O B-PER I-PER O B-PER I-PER".split())
    with pytest.raises(TagwrightError, match="people"):
        make_questions(gold[0], [names], 2, seed=0)
