import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.errors import TagwrightError
from tagwright.search.describe import describe_nouns
from tagwright.search.patterns import compile_pattern
from tagwright.text.rules import find_by_rules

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
    numbers = np.array([LABELS.index(tag) for tag in tags], int)
    return compile_pattern(pattern, LABELS).find(numbers, np.array(edges or [0, len(tags)]), None).tolist()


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


@pytest.mark.parametrize(
    ("label", "examples"),
    {
        "DATE": [
            "3 May 2024",
            "March 5th, 2021",
            "2024-01-31",
            "12/31/99",
            "Monday",
            "two weeks ago",
            "Sept. 20",
        ],
        "TIME": ["5 p.m.", "10:30 AM", "23:59", "noon"],
        "MONEY": ["$3.50", "€2 million", "US$1,200", "20 dollars", "£5bn", "30 EUR"],
        "PERCENT": ["12.5%", "ten percent"],
        "EMAIL": ["ann.b+x@example.org"],
        "URL": ["https://example.org/a?b=1", "www.example.org", "example.com/x"],
    }.items(),
)
def test_rules_find_each_kind_whole(label, examples):
    for example in examples:
        assert list(find_by_rules(f"It was {example}, we said.")) == [(7, 7 + len(example), label)]


def test_rules_leave_look_alikes():
    assert list(find_by_rules("May I march 2000 men 1.2.3 miles with April, 3:1 or 45/50?")) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The battery is amazing but the screen is dull.", {"battery": ["amazing"], "screen": ["dull"]}),
        ("The screen isn't very bright.", {"screen": ["not very bright"]}),
        (
            "The soup and the bread were cold and stale.",
            {"soup": ["cold", "stale"], "bread": ["cold", "stale"]},
        ),
        ("The staff at the bar are rude.", {"staff": ["rude"], "bar": []}),
        ("I don't like the small room.", {"room": ["not like", "small"]}),
        ("The battery life is short but reliable.", {"battery life": ["short", "reliable"]}),
    ],
)
def test_nouns_get_what_describes_them(load, text, expected):
    (sentence,) = load("default").tag(text).sentences
    found = describe_nouns(sentence.words, sentence.tags)
    assert {" ".join(sentence.words[each.first : each.stop]): each.descriptions for each in found} == expected
