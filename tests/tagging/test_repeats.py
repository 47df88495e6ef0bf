import pytest

import tagwright
from tagwright.models.bilstm.scorer import BiLstm
from tagwright.tagging import repeats

SIGNATURE = "Please write to Anna Berg at Siemens in Munich."
MAILS = [f"Order {number} was shipped to the shop in Lyon today.\n\n{SIGNATURE}" for number in range(60)]


@pytest.fixture
def read(monkeypatch):
    """The sentences that the network is given."""
    sentences = []
    word_scores = BiLstm.word_scores
    monkeypatch.setattr(BiLstm, "word_scores", lambda self, given: sentences.extend(given) or word_scores(self, given))
    return sentences


def signatures(sentences):
    return sum(words[0] == "Please" for words in sentences)


@pytest.mark.parametrize("task", ["upos", "ner"])
def test_a_run_reads_a_repeated_sentence_once_and_gives_what_single_calls_do(load, read, task):
    tagger = load("default", task)
    documents = list(tagger.tag_many(MAILS, confidence=True, lemmas=task == "upos"))
    assert signatures(read) == 1
    assert documents == [tagger.tag(mail, confidence=True, lemmas=task == "upos") for mail in MAILS]


def test_changing_one_result_changes_no_later_one(load):
    documents = load("bilstm", "upos").tag_many(MAILS)
    first = next(documents).sentences[1]
    expected = first.tags.copy()
    first.tags.clear()
    assert all(document.sentences[1].tags == expected for document in documents)


def test_a_collection_reads_it_once_across_batches_and_keeps_tasks_apart(read, monkeypatch):
    monkeypatch.setattr("tagwright.collection.source.BATCH_CHARACTERS", 200)
    mails = tagwright.Collection(MAILS, model="bilstm", cache=False)
    assert {each.text: each.count for each in mails.entities(["PER"])} == {"Anna Berg": len(MAILS)}
    assert signatures(read) == 1
    assert {each.text: each.count for each in mails.phrases("VERB")}["write"] == len(MAILS)


def test_its_memory_is_bounded(load, read, monkeypatch):
    monkeypatch.setattr(repeats, "_MOST_WORDS", 50)
    tagger = load("bilstm", "upos")
    documents = list(tagger.tag_many(MAILS))
    assert signatures(read) > 1
    assert documents[-1] == tagger.tag(MAILS[-1])
