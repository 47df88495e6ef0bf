import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recipes.data.paragraphs import raw_text_scores
from tagwright.spans import may_follow
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.segmenter import segment, segment_many
from tagwright.text.sentences import LONGEST_SENTENCE
from tagwright.text.words import _match_edges, split_words

PIECES = st.sampled_from(
    [
        *" \n.,'’-@#$%:;?!)/\"(é–…\u200d\ufe0f\u0301\0\ud800İ",
        " ",
        ". ",
        "\n\n",
        "Dr",
        "No",
        "Anna",
        "etc",
        "n't",
        "dont",
        "'s",
        "pre",
        "“",
        "”",
        "Im",
        "approx",
        "yesterday",
        "3",
        "50",
        "www.",
        "😀",
    ]
)
TEXTS = st.one_of(st.text(st.characters()), st.lists(PIECES, max_size=25).map("".join))


def sentences_of(text, lang="en"):
    return [text[each.starts[0] : each.ends[-1]] for each in segment(text, lang)]


@pytest.mark.parametrize("model", ["crf", "default"])
def test_every_kind_of_text_that_broke_other_taggers(cases, load, model):
    for case in cases("text.jsonl"):
        document = load(model).tag(case["text"])
        found = {
            "words": [word for each in document.sentences for word in each.words],
            "upos": [tag for each in document.sentences for tag in each.tags],
            "sentences": [[each.starts[0], each.ends[-1]] for each in document.sentences],
            "entities": [[each.start, each.end, each.label] for each in load(model, "ner").tag(case["text"]).entities],
        }
        assert {**case, **{key: found[key] for key in found.keys() & case.keys()}} == case


@given(TEXTS)
def test_offsets_slice_back_and_nothing_visible_is_lost(text):
    spans = [span for each in segment(text) for span in zip(each.starts, each.ends, each.words, strict=True)]
    assert all(text[start:end] == word and word.split() == [word] for start, end, word in spans)
    assert all(left[1] <= right[0] for left, right in pairwise(spans))
    lost = set(range(len(text))) - {at for start, end, _ in spans for at in range(start, end)}
    assert all(text[at].isspace() or unicodedata.category(text[at]) in ("Cc", "Cf") for at in lost)


def test_a_number_that_opens_one_text_changes_nothing_in_the_text_before():
    assert segment_many(["It was No.", "5km away"])[0] == segment("It was No.")


@settings(max_examples=2000)
@given(TEXTS)
def test_the_fast_path_splits_as_the_pattern_alone_does(text):
    assert split_words(text + "\n")[1].ravel().tolist() == _match_edges(text + "\n", "en")[1:-1].tolist()


@pytest.mark.parametrize("model", ["baseline", "hmm", "memm", "crf", "bilstm"])
@given(texts=st.lists(TEXTS, max_size=3))
def test_entities_are_well_formed_and_the_same_alone_or_in_a_batch(load, model, texts):
    tagger = load(model, "ner")
    documents = list(tagger.tag_many(texts))
    assert documents == [tagger.tag(text) for text in texts]
    for document in documents:
        assert all(may_follow(*step) for each in document.sentences for step in pairwise([None, *each.tags]))
        assert all(document.text[each.start : each.end] == each.text == each.text.strip() for each in document.entities)


@pytest.mark.parametrize(
    "expected",
    [
        "I do nt know , gon na ask the U.S. e-mail team .",
        "Call 713-853-7557 by 5 pm on 08/16/2000 :)",
        "👨‍👩‍👧 🇮🇳 ❤️ !!!",
        "O'Brien 's AT&T shares ( 1,250.5 ) ...",
    ],
)
def test_treebank_conventions(expected):
    text = expected
    for spaced, written in {
        "do nt": "dont",
        "gon na": "gonna",
        " ,": ",",
        " 's": "'s",
        "5 pm": "5pm",
        "( ": "(",
        " )": ")",
        "🇮🇳 ❤️ ": "🇮🇳❤️",
    }.items():
        text = text.replace(spaced, written)
    assert [word for each in segment(text) for word in each.words] == expected.split(" ")


def test_markdown_items_and_lists_of_names_end_sentences():
    assert sentences_of("# Plans\nWe need\n- green tea\n- milk") == [
        "# Plans",
        "We need",
        "- green tea",
        "- milk",
    ]
    assert sentences_of("Anna Berg\r\nOmar Haddad\r\nIvo Novak") == ["Anna Berg", "Omar Haddad", "Ivo Novak"]


def test_other_languages_end_sentences_by_punctuation():
    assert sentences_of("అతను వచ్చాడు. ఆమె వెళ్ళింది.", "te") == ["అతను వచ్చాడు.", "ఆమె వెళ్ళింది."]
    assert segment("क्\u200dषमा करें।", "hi")[0].words == ["क्\u200dषमा", "करें", "।"]


@pytest.mark.parametrize(
    "unit", ["a", "a.", "a@", "1,", "é\u0301", "-", "\u200d", " ", "\n ", "and so ", "www.a(", "A\n", '!"']
)
def test_huge_inputs_of_any_shape_are_tagged_whole(load, unit):
    text = unit * (200_000 // len(unit))
    sentences = load("crf").tag(text).sentences
    assert "".join(word for each in sentences for word in each.words) == "".join(text.replace("\u200d", "").split())
    assert all(len(each.words) <= LONGEST_SENTENCE for each in sentences)


def test_no_text_reaches_into_the_next_of_a_batch():
    assert [[each.words for each in found] for found in segment_many(["No.", "", "5 cats"])] == [
        [["No", "."]],
        [],
        [["5", "cats"]],
    ]


def test_scores_from_raw_paragraphs(corpus, load):
    scores = raw_text_scores(load("crf"), read_corpus(corpus("ud-en-ewt", "dev"), "upos"))
    assert scores["word_f1"] >= 0.9907
    assert scores["sentence_f1"] >= 0.905
    assert scores["f1"] >= 0.944
