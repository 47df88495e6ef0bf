import csv
import re
from collections import Counter, defaultdict
from itertools import compress

import pytest

from benchmarks.search import scripted_answer
from tagwright.errors import TagwrightError
from tagwright.evals.agent.questions import make_questions
from tagwright.io.atomic import write_atomically
from tagwright.io.corpus import TaggedSentence
from tagwright.search.tables.rows import parse_where, passing
from tagwright.tagging.corpus import read_corpus
from tagwright.tools import Workspace


@pytest.fixture(scope="module")
def gold(corpus):
    return read_corpus(corpus("ud-en-ewt", "dev"), "upos"), read_corpus(corpus("uner-en-ewt", "dev"), "ner")


@pytest.fixture(scope="module")
def questions(gold):
    return make_questions(*gold, 45, seed=1)


def test_the_kinds_take_turns_and_are_asked_in_several_ways(questions):
    openings = defaultdict(set)
    for question in questions:
        openings[question.kind].add(tuple(question.wording.split()[:2]))
    assert len({question.kind for question in questions[:15]}) == 15
    assert all(len(openings[kind]) >= min(2, count) for kind, count in Counter(each.kind for each in questions).items())


def test_a_longer_run_begins_with_the_shorter_ones_questions(gold, questions):
    assert make_questions(*gold, 24, seed=1) == questions[:24]
    assert make_questions(*gold, 24, seed=2) != questions[:24]


def test_copying_the_text_or_listing_all_of_it_answers_nothing(questions):
    for question in questions:
        pasted = question.worded(pasted=True)
        assert question.key.faults(pasted).in_words()
        assert question.key.faults(", ".join(sorted(re.findall(r"\w+", pasted)))).in_words()


def test_the_top_name_is_the_commonest_in_the_chosen_rows_of_the_written_table(questions):
    for question in (each for each in questions if each.kind == "top name in some rows"):
        rows = list(csv.DictReader(question.files[question.path].splitlines()))
        chosen = compress(rows, passing(parse_where(question.arguments["where"]), rows, []))
        assert " ".join(row["text"] for row in chosen).count(question.key.wanted[0]) >= 3


def test_the_wanted_words_are_a_right_answer_and_a_rival_spoils_it(questions):
    for key in (question.key for question in questions):
        assert not key.faults(", ".join(key.wanted)).in_words()
        assert not key.rivals or key.faults(", ".join([*key.wanted, *key.rivals])).in_words() or len(key.rivals) == 1


def test_folder_questions_share_the_pasted_text_as_their_opening(gold):
    asked = make_questions(*gold, 12, seed=1, folder_only=True)
    assert len({question.worded(pasted=True).rpartition("\n\n")[0] for question in asked}) == 1


def test_only_the_model_without_tools_is_given_a_files_text(questions):
    for question in (each for each in questions if each.files):
        assert question.path in question.worded(pasted=False)
        for text in question.files.values():
            assert text in question.worded(pasted=True)
            assert text not in question.worded(pasted=False)


def test_too_little_data_is_said(gold):
    with pytest.raises(TagwrightError, match=r"only \d+ questions, not 500"):
        make_questions(gold[0], [], 500, seed=0, folder_only=True)


def test_a_sentence_that_only_lists_its_names_is_not_asked_about(gold):
    words = "Ann Berg , Carl Dahl and Eva Falk".split()
    names = TaggedSentence(words, "B-PER I-PER O B-PER I-PER O B-PER I-PER".split())
    assert "people" not in {question.kind for question in make_questions(gold[0], [names], 8, seed=0)}


def test_scripted_calls_get_every_answer_that_the_taggers_own_tags_give(gold, load, tmp_path):
    """Its tags stand as the gold ones, so its mistakes cost nothing, and any other loss fails."""
    documents = load("crf", "ner").tag_many(sentence.text for sentence in gold[0])
    whole = [(document.sentences[0], document.text) for document in documents if len(document.sentences) == 1]
    tagged = [TaggedSentence(each.words, each.tags, text=text) for each, text in whole if not each.other_language]
    asked = make_questions(gold[0], tagged, 54, seed=1, folder_only=True)
    for path, text in asked[0].files.items():
        write_atomically(tmp_path / path, text)
    workspace = Workspace([tmp_path], default_models=["crf"], cache=False)
    for question in asked:
        said, exchange = scripted_answer(workspace, question)
        assert not question.key.faults(said).in_words(), exchange
