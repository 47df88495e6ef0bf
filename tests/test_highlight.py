import re
import textwrap

import pytest

from tagwright import highlight
from tagwright.document import Document, Entity, Sentence


def paragraphs(html):
    """Each paragraph's text, without the labels."""
    without_labels = re.sub(" <small>.*?</small>", "", html)
    return [re.sub("<.*?>", "", each) for each in re.findall("<p.*?>(.*?)</p>", without_labels, re.DOTALL)]


def test_a_page_keeps_paragraphs_and_lines(load):
    text = "\n\nAnna Berg left. She flew to Oslo.\r\n\r\nRegards,\nJohn Smith\n"
    for task in ("ner", "upos"):
        html = highlight.document_html(load("crf", task).tag(text))
        assert [each.strip() for each in paragraphs(html)] == [
            "Anna Berg left. She flew to Oslo.",
            "Regards,\nJohn Smith",
        ]


def test_confidence_is_written_out_and_a_low_one_is_marked():
    entities = [Entity("Oslo", "LOC", 0, 4, 0.97), Entity("Berg", "PER", 6, 10, 0.41)]
    sure, unsure = re.findall(
        "<mark.*?</mark>", highlight.document_html(Document("Oslo, Berg", "m", "ner", [], entities))
    )
    assert ">0.97<" in sure and "unsure" not in sure
    assert ">0.41<" in unsure and "unsure" in unsure


def test_the_legend_counts_each_label_and_says_what_it_means():
    sentence = Sentence(["Dogs", "chase", "cats"], ["NOUN", "VERB", "NOUN"], [0, 5, 11], [4, 10, 15])
    counts = highlight.label_counts(Document("Dogs chase cats", "m", "upos", [sentence]))
    items = re.findall("<li>(.*?)</li>", highlight.page_end(counts, "m"))
    assert [re.sub("<.*?>", "", item) for item in items] == ["NOUN common noun 2", "VERB verb 1"]


def test_text_labels_and_names_stay_text():
    document = Document("<img> <img>", "m", "ner", [], [Entity("<img>", "<img>", 0, 5)])
    page = highlight.document_html(document, heading="<img>") + highlight.page_end({"<img>": 1}, "<img>")
    assert "<img" not in page
    assert page.count("&lt;img&gt;") == 6


def test_a_sentence_in_another_language_is_flagged():
    sentence = Sentence(["Guten", "Tag"], ["X", "X"], [0, 6], [5, 9], other_language="de")
    (shown,) = paragraphs(highlight.document_html(Document("Guten Tag", "m", "upos", [sentence])))
    assert shown == "(language de, unknown to the model: these tags are guesses) Guten Tag"


WRAPPED = textwrap.fill(
    "The committee met on Monday. It agreed to the plan, and then it went home for the day. " * 3, 58
)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (WRAPPED, 1),
        (WRAPPED.replace("\n", "\r\n"), 1),
        (WRAPPED + "\n- an item\n- another", 3),
        ("The battery lasts for a whole week, and charges quickly.\nThe screen is dim in the sun, but sharp.", 2),
        ("Ann: have you seen the figures for the last quarter\nBo: not yet", 2),
    ],
)
def test_only_lines_that_a_margin_broke_are_joined(text, lines):
    (shown,) = paragraphs(highlight.document_html(Document(text, "m", "ner", [], [])))
    assert (len(shown.splitlines()), shown.split()) == (lines, text.split())
