import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright import Document, Entity, TagwrightError
from tagwright.search import find_phrases
from tagwright.search.patterns import compile_pattern
from tagwright.search.phrases import count_matches
from tagwright.tagging.entities import spaced_sentence

LABELS = ["A", "B", "C"]
PATTERNS = st.recursive(
    st.sampled_from([*LABELS, "_"]),
    lambda inner: st.one_of(
        st.builds("{} {}".format, inner, inner),
        st.builds("({} | {})".format, inner, inner),
        st.builds("({}){}".format, inner, st.sampled_from("*+?")),
    ),
    max_leaves=6,
)


def matches(pattern, tags, edges=None):
    compiled = compile_pattern(pattern, LABELS)
    bits = np.array([compiled.by_tag.get(tag, 0) for tag in tags], np.int64)
    return compiled.find(bits, np.array(edges or [0, len(tags)])).tolist()


@given(PATTERNS, st.text("ABC", max_size=8))
def test_matches_are_the_leftmost_and_longest(pattern, tags):
    reference, expected, start = re.compile(pattern.replace(" ", "").replace("_", ".")), [], 0
    while start < len(tags):
        end = max(
            (end for end in range(start + 1, len(tags) + 1) if reference.fullmatch(tags[start:end])),
            default=None,
        )
        expected += [[start, end]] if end else []
        start = end or start + 1
    assert matches(pattern, tags) == expected


def test_an_unspaced_bar_binds_tightly_and_no_match_crosses_a_sentence():
    assert matches("A B|C", "ACC") == [[0, 2]]
    assert matches("A+", "AAA", [0, 1, 3]) == [[0, 1], [1, 3]]


def test_a_pattern_that_explodes_by_backtracking_finishes():
    assert matches("((A*)* A*)* B", "A" * 200_000) == []


@pytest.mark.parametrize(
    ("pattern", "position"),
    [("", 0), ("A (B", 2), ("A)", 1), ("A ++", 3), ('A "x', 2), ("A NOUN", 2), ("A |", 3)],
)
def test_a_bad_pattern_gets_its_position_and_an_example(pattern, position):
    with pytest.raises(TagwrightError, match=rf"position {position}:.*ADJ\* NOUN\+"):
        compile_pattern(pattern, LABELS)


def phrases(load, text, pattern, **options):
    found = find_phrases([text], pattern, pos=load("crf"), ner=load("crf", "ner"), **options)
    return {phrase.text: phrase.count for phrase in found}


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('PER "said"', {"Anna Maria Berg said": 1}),
        ("person VERB", {"Anna Maria Berg said": 1}),
        ('ORG "acquired" ORG', {"Halden Bank acquired Microsoft": 1}),
        ("MONEY", {"$5 million": 1}),
        ('"for" MONEY|DATE', {"for $5 million": 1}),
    ],
)
def test_a_type_matches_a_whole_entity(load, pattern, expected):
    text = "Anna Maria Berg said that Halden Bank acquired Microsoft for $5 million."
    assert phrases(load, text, pattern) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("X", ["a b", "c", "d e f"]),
        ("X X", ["a b c"]),
        ("X+", ["a b c d e f"]),
        ('"a" X', []),
        ('X "e"', []),
        ('X "g"', ["d e f g"]),
    ],
)
def test_a_part_of_an_entity_is_no_match_and_neighbours_stay_apart(pattern, expected):
    text, sentence = spaced_sentence(list("abcdefg"))
    sentence.tags = ["O"] * 7
    entities = [Entity(text[start:end], "X", start, end) for start, end in [(0, 3), (4, 5), (6, 11)]]
    found = count_matches([Document(text, "m", "ner", [sentence], entities)], compile_pattern(pattern, [], ["X"]))
    assert [phrase.text for phrase in found] == expected


def test_an_unknown_name_lists_the_tags_and_the_types(load):
    with pytest.raises(TagwrightError, match=r"'DRUG' is not a tag \(ADJ.* or an entity type \(LOC ORG PER.* MONEY"):
        phrases(load, "Hi", "DRUG")


def test_matches_of_many_texts_keep_their_own_places(load):
    texts = [f"We saw {number} old hotels." for number in range(12_000)]
    (phrase,) = find_phrases(texts, '"11999" ADJ NOUN', pos=load("crf"))
    (example,) = phrase.examples
    assert (example.place.passage.row, example.place.text) == (12_000, "11999 old hotels")


@pytest.mark.parametrize("lemmas", [False, True])
def test_hyphenated_words_are_whole(load, lemmas):
    texts = ["The bat-\ntery life is good.", "The battery life is good.", "We like the long-term plan of Coca-Cola."]
    found = find_phrases(texts, "NOUN+ | PROPN+", pos=load("crf"), lemmas=lemmas)
    assert [(each.text, each.count) for each in found] == [("battery life", 2), ("long-term plan", 1), ("Coca-Cola", 1)]
