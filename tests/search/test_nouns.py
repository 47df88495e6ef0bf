import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright import Document, Sentence
from tagwright.search import describe_nouns
from tagwright.tagging.entities import spaced_sentence


def said(load, text):
    nouns = describe_nouns([load("bilstm").tag(text)])
    return {noun.text: [each.text for each in noun.descriptions] for noun in nouns if noun.descriptions}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The battery is amazing but the screen is dull.", {"battery": ["amazing"], "screen": ["dull"]}),
        ("The screen isn't very bright.", {"screen": ["not very bright"]}),
        ("The soup and the bread were cold and stale.", {"soup": ["cold", "stale"], "bread": ["cold", "stale"]}),
        ("The staff at the bar are rude.", {"staff": ["rude"]}),
        ("The battery life is short but reliable.", {"battery life": ["short", "reliable"]}),
        ("Great food, terrible service.", {"food": ["great"], "service": ["terrible"]}),
        ("I love the keyboard.", {"keyboard": ["love"]}),
        ("The waiter who took our order was rude.", {"waiter": ["rude"]}),
        ("The pasta we ordered was cold.", {"pasta": ["cold"]}),
        ("We had the soup, which was cold.", {"soup": ["cold"]}),
        ("The room was far from clean.", {"room": ["far from clean"]}),
        ("The room was anything but clean.", {"room": ["anything but clean"]}),
        ("The room was not yet clean.", {"room": ["not yet clean"]}),
        ("The fan is supposed to be quiet.", {"fan": ["supposed to be quiet"]}),
        ("The battery dies after two hours.", {"battery": ["dies after two hours"]}),
        ("The speaker no longer works.", {"speaker": ["no longer works"]}),
        ("The phone looks nice but it crashes daily.", {"phone": ["looks nice", "crashes daily"]}),
    ],
)
def test_a_noun_gets_its_whole_predicate(load, text, expected):
    assert said(load, text) == expected


@pytest.mark.parametrize(
    ("text", "noun"),
    [
        ("I don't think the keyboard is good", "keyboard"),
        ("I don't think the keyboard is good or the screen is bright", "screen"),
        ("I don't like the small room", "room"),
        ("I wish the screen were brighter", "screen"),
        ("The food is good, if you like salt", "food"),
        ("The battery is great, they said", "battery"),
        ("Is the food good?", "food"),
        ("None of the rooms were clean", "rooms"),
        ("Neither the soup nor the bread was warm", "bread"),
        ("We never had a bad meal", "meal"),
        ("A clean room would have been nice", "room"),
        ("It lacks a good keyboard", "keyboard"),
        ("Not the best pizza", "pizza"),
        ("I have had bigger rooms", "rooms"),
        ("The pizza was meant to be hot, but it wasn't", "pizza"),
        ("I am not happy with the battery", "battery"),
        ("There is no wifi", "wifi"),
        ("They ruined the steak", "steak"),
    ],
)
def test_a_clause_that_is_no_plain_statement_is_quoted(load, text, noun):
    assert said(load, text)[noun] == [text.lower()]


WORDS = (
    "room/NOUN bed/NOUN the/DET is/AUX was/AUX broke/VERB love/VERB clean/ADJ very/ADV not/PART and/CCONJ but/CCONJ "
    ",/PUNCT -/PUNCT at/ADP it/PRON which/PRON we/PRON if/SCONJ to/PART 's/PART ?/PUNCT because/SCONJ"
).split()


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12))
def test_any_description_is_a_run_of_the_sentence_s_own_words(cells):
    text, sentence = spaced_sentence([cell.split("/")[0] for cell in cells])
    sentence.tags = [cell.split("/")[1] for cell in cells]
    for noun in describe_nouns([Document(text, "m", "upos", [sentence])]):
        assert all(each.text and each.text in text for each in noun.descriptions)


def test_each_description_has_a_row_to_check(load):
    texts = ["The bed is soft.", "The bed is narrow.", "Our bed was narrow."]
    (bed,) = describe_nouns(load("crf").tag_many(texts))
    found = [(each.text, each.count, each.place.passage.row, each.place.text) for each in bed.descriptions]
    assert found == [("narrow", 2, 2, "bed"), ("soft", 1, 1, "bed")]


def test_an_opinion_counts_once_and_has_each_of_its_sentences(load):
    texts = ["I don't think the soup is a good soup.", "We ate. The soup is cold.", "The soup was cold."]
    (soup,) = describe_nouns(load("crf").tag_many(texts))
    found = [(each.count, [place.text for place in each.sentences]) for each in soup.descriptions]
    assert found == [(2, ["The soup is cold.", "The soup was cold."]), (1, texts[:1])]


def test_a_hyphenated_word_is_one_description():
    text = "a rustic-chic room"
    words, tags = ["a", "rustic", "-", "chic", "room"], ["DET", "ADJ", "PUNCT", "ADJ", "NOUN"]
    sentence = Sentence(words, tags, [0, 2, 8, 9, 14], [1, 8, 9, 13, 18])
    (room,) = describe_nouns([Document(text, "m", "upos", [sentence])])
    assert [(each.text, each.count) for each in room.descriptions] == [("rustic-chic", 1)]
