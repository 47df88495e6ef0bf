import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright.io.corpus import TaggedSentence
from tagwright.prompts.tagging.formats import FORMATS, formats_for
from tagwright.spans import Span, spans_to_tags

WORDS = ["I", "do", "n't", "like", "and/or", "like", "/", "."]
TAGS = ["PRON", "AUX", "PART", "VERB", "CCONJ", "ADP", "SYM", "PUNCT"]
RIGHT = "I/PRON do/AUX n't/PART like/VERB and/or/CCONJ like/ADP //SYM ./PUNCT"
NAMES = ["Jordan", "left", "Jordan", "for", "New", "York", "."]
FORMS = [(task, form) for task in ("upos", "ner") for form in formats_for(task)]


def parse(task, form, reply, sentences):
    return FORMATS[form].parse(task, reply, sentences)


@pytest.mark.parametrize(
    "reply",
    [
        RIGHT,
        f"Sure! Here are the tags, as word/TAG:\n```text\n{RIGHT}\n```\nLet me know and/or ask.",
        f"Here you go:\n{RIGHT}\nI hope you like it.",
        f"<think>like/NOUN? no, I/X</think>\n{RIGHT}",
        RIGHT.replace("n't", "n’t").replace("I/", "i/"),
        "\n".join(f"{word}\t{tag}" for word, tag in zip(WORDS, TAGS, strict=True)),
    ],
)
def test_dressing_does_not_matter(reply):
    (parsed,) = parse("upos", "slash", reply, [WORDS])
    assert (parsed.tags, parsed.aligned) == (TAGS, True)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("do/AUX ", "", [1]),
        ("do/AUX n't/PART", "don't/AUX", [2]),
        ("I/PRON", "I/PRON really/ADV", []),
        ("like/VERB", "lik/VERB", []),
        ("like/VERB", "hate/VERB", [3]),
    ],
)
def test_a_dropped_merged_or_invented_word_shifts_nothing(old, new, lost):
    (parsed,) = parse("upos", "slash", RIGHT.replace(old, new), [WORDS])
    assert parsed.tags == ["" if at in lost else tag for at, tag in enumerate(TAGS)]
    assert not parsed.aligned


def test_strings_take_their_occurrences_in_order():
    (parsed,) = parse(
        "ner", "strings", "Entities:\n- PER: Jordan\n- LOC: Jordan\n- LOC: New York\n- ORG: Acme", [NAMES]
    )
    assert parsed.tags == ["B-PER", "O", "B-LOC", "O", "B-LOC", "I-LOC", "O"]
    assert (parsed.aligned, len(parsed.labels)) == (False, 4)


def test_brackets_survive_rejoined_punctuation():
    (parsed,) = parse("ner", "inline", "[Jordan](PER) left Jordan for [New York](LOC).", [NAMES])
    assert (parsed.tags, parsed.aligned) == (["B-PER", "O", "O", "O", "B-LOC", "I-LOC", "O"], True)


@pytest.mark.parametrize(("task", "form"), FORMS)
def test_chatter_alone_is_unreadable(task, form):
    assert not parse(task, form, "Sorry, that is beyond me.", [NAMES])[0].readable


def test_bare_tags_of_the_wrong_number_are_not_guessed_into_place():
    (parsed,) = parse("upos", "json", json.dumps({"tags": TAGS[1:]}), [WORDS])
    assert (set(parsed.tags), parsed.labels) == ({""}, TAGS[1:])


@pytest.mark.parametrize(("task", "form"), FORMS)
@given(data=st.data())
def test_a_right_answer_reads_back_exactly_and_fits_the_limit(task, form, data):
    fillers, sentences = (
        st.lists(st.sampled_from([*WORDS, "[", "]", "(", ")", ":", "#", "1.", "-", "é", '"']), max_size=4),
        [],
    )
    for number in range(data.draw(st.integers(1, 3))):
        before, after = data.draw(fillers), data.draw(fillers)
        words = [*before, f"Name{number}", "&", "Co.", *after]
        spans = [Span(len(before), len(before) + 3, "ORG")] * data.draw(st.booleans())
        tags = (
            spans_to_tags(spans, len(words))
            if task == "ner"
            else [data.draw(st.sampled_from(["NN", ".", "PRP$"])) for _ in words]
        )
        sentences.append(TaggedSentence(words, tags))
    answer, asked = FORMATS[form].answer(task, sentences), [each.words for each in sentences]
    assert [(each.tags, each.aligned) for each in parse(task, form, answer, asked)] == [
        (each.tags, True) for each in sentences
    ]
    assert len(answer.encode()) <= FORMATS[form].longest_answer(task, ["ORG", "PRP$"], asked)


@pytest.mark.parametrize(("task", "form"), FORMS)
@given(
    st.lists(
        st.one_of(
            st.text(max_size=4),
            st.sampled_from(
                [*'[]{}()":,/\t\n| ', *WORDS, "```", '{"tags":', '{"entities":[', "null", "PER", "<think>"]
            ),
        ),
        max_size=30,
    ).map("".join)
)
def test_no_reply_raises_or_changes_the_length(task, form, reply):
    for sentences in ([WORDS], [WORDS, NAMES]):
        assert [len(each.tags) for each in parse(task, form, reply, sentences)] == list(map(len, sentences))


LEFT = "Anna Berg left Oslo .".split()
FOUND = '[{"text": "Anna Berg", "label": "PER"}, {"text": "Oslo", "label": "LOC"}]'


def fenced(*blocks):
    return "\nAnd:\n".join(f"```json\n{block}\n```" for block in blocks)


@pytest.mark.parametrize("form", ["json", "inline", "strings"])
@pytest.mark.parametrize(
    "reply",
    [
        '{"ORG": [], "PER": ["Anna Berg"], "LOC": ["Oslo"]}',
        '{"entities": {"PER": "Anna Berg", "LOC": ["Oslo"]}}',
        '{"Anna Berg": "PER", "Oslo": "LOC"}',
        '{"text": "Anna Berg left Oslo .", "notes": [], "result": {"found": ' + FOUND + "}}",
        '{"entities": [{"entity": "Anna Berg", "type": "PER"}, {"Name": "Oslo", "Category": "LOC"}]}',
        '{"PER": [{"text": "Anna Berg"}], "LOC": [{"text": "Oslo"}]}',
        '[["Anna Berg", "PER"], ["Oslo", "LOC"]]',
        FOUND[1:-1].replace("}, ", "}\n"),
        fenced('{"entities": []}', '{"entities": ' + FOUND + "}"),
        fenced(FOUND, FOUND),
        fenced('{"PER": ["Anna Berg"]}', '{"LOC": ["Oslo"]}'),
        fenced(FOUND.replace("LOC", "ORG"), FOUND),
        fenced("Anna Berg left Oslo .", "[Anna Berg](PER) left [Oslo](LOC) ."),
        fenced("[Anna Berg](PER) left [Oslo](LOC) .", "Anna Berg left Oslo ."),
        fenced("Anna Berg left Oslo .") + "\n[Anna Berg](PER) left [Oslo](LOC) .",
        "Anna Berg left Oslo .\n[Anna Berg](PER) left [Oslo](LOC) .",
        fenced("Anna Berg left Oslo .", "PER: Anna Berg\nLOC: Oslo"),
    ],
)
def test_entities_in_another_shape_or_a_second_fence_are_read(form, reply):
    assert parse("ner", form, reply, [LEFT])[0].tags == ["B-PER", "I-PER", "O", "B-LOC", "O"]


@pytest.mark.parametrize("form", ["json", "inline", "strings"])
@pytest.mark.parametrize(
    "reply",
    [
        '{"entities": ["Anna Berg", "Oslo"]}',
        '{"errors": [], "entities": [{"start": 0, "end": 9, "kind": 1}]}',
        "{'ORG': [], 'PER': ['Anna Berg']}",
        '{"error": "overloaded", "details": []}',
        "<PER> Anna Berg </PER> left Oslo .",
    ],
)
def test_what_cannot_be_read_is_not_taken_for_no_entities(form, reply):
    assert not parse("ner", form, reply, [LEFT])[0].readable


@pytest.mark.parametrize(
    ("form", "reply"),
    [
        ("json", '{"entities": []}'),
        ("json", '{"PER": [], "LOC": []}'),
        ("json", "[]"),
        ("inline", 'NOTE : left { "a" : "Oslo" }'),
    ],
)
def test_no_entities_is_still_an_answer(form, reply):
    (parsed,) = parse("ner", form, reply, ['NOTE : left { "a" : "Oslo" }'.split()])
    assert (set(parsed.tags), parsed.aligned) == ({"O"}, True)


def test_the_later_of_two_fenced_taggings_holds():
    (parsed,) = parse("upos", "slash", fenced(RIGHT.replace("AUX", "X"), RIGHT), [WORDS])
    assert (parsed.tags, parsed.aligned) == (TAGS, True)


def test_a_copy_may_lack_a_words_own_punctuation():
    (parsed,) = parse("ner", "strings", "PER: anna\nORG: Acme Inc", [["@anna", "of", "Acme", "Inc."]])
    assert parsed.tags == ["B-PER", "O", "B-ORG", "I-ORG"]
