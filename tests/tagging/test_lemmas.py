from collections import Counter

import pytest

import tagwright
from recipes.lemmas import LemmaWord, train_lemmatizer
from tagwright.errors import TagwrightError
from tagwright.tagging.lemmas import bundled_lemmatizer, lemmatize

LEMMAS = {
    "NOUN": "batteries battery BATTERIES battery geese goose caches cache viruses virus species species APIs api",
    "VERB": "overwrote overwrite tokenized tokenize shipped ship hoped hope hopped hop fined fine Running run",
    "ADJ": "flimsier flimsy better good clever clever kenyan Kenyan goooood good",
    "AUX": "were be ’re be",
    "PROPN": "Adams Adams Siemens Siemens https://example.org/A https://example.org/A",
    "NUM": "12,500 12500 3,40 3,40",
}


@pytest.mark.parametrize("tag", LEMMAS)
def test_words_get_their_dictionary_form(tag):
    pairs = LEMMAS[tag].split()
    assert [bundled_lemmatizer().lemma(word, tag) for word in pairs[::2]] == pairs[1::2]


@pytest.mark.parametrize("task", ["upos", "xpos", "ner"])
def test_lemmas_are_the_same_whatever_the_task(task):
    tagger = tagwright.load("crf", task)
    sentences = [["I", "saw", "her", "and", "her", "saws", "."], [], ["The", "batteries", "died", "."]]
    assert lemmatize(tagger.card, task, sentences, tagger.tag_words(sentences)) == [
        ["I", "see", "she", "and", "her", "saw", "."],
        [],
        ["the", "battery", "die", "."],
    ]


def test_another_language_is_refused():
    tagger = tagwright.load("crf", lang="hi")
    with pytest.raises(TagwrightError, match="English only"):
        lemmatize(tagger.card, tagger.task, [["घर"]], [["NOUN"]])


def test_raw_text_chooses_between_the_edits_of_an_ending():
    pairs = [("ponies", "pony"), ("cities", "city"), ("armies", "army"), ("movies", "movie"), ("cookies", "cookie")]
    labelled = [LemmaWord(word, "NOUN", lemma) for word, lemma in pairs]
    assert train_lemmatizer(labelled, Counter()).lemma("selfies", "NOUN") == "selfy"
    assert train_lemmatizer(labelled, Counter(selfie=2, selfies=2)).lemma("selfies", "NOUN") == "selfie"


@pytest.mark.parametrize(
    "tagged",
    [
        "United/ADJ States/PROPN",
        "the/DET Rolling/VERB Stones/PROPN in/ADP Beverly/PROPN Hills/PROPN",
        "on/ADP Windows/NOUN and/CCONJ iPhones/NOUN",
        "General/ADJ Motors/PROPN and/CCONJ SONY/PROPN",
    ],
)
def test_names_keep_their_spelling(tagged):
    words, tags = zip(*(cell.split("/") for cell in tagged.split()), strict=True)
    assert lemmatize(tagwright.load("crf").card, "upos", [list(words)], [tags]) == [list(words)]
