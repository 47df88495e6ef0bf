import pytest

from tagwright.document import Entity
from tagwright.tagging.rule_entities import with_rules
from tagwright.tagging.segmenter import segment
from tagwright.text.rules import RULE_LABELS, VALUE_LABELS


def entities(text, names=(), types=RULE_LABELS):
    """Beside names that a model might have given, as their text and type."""
    sentences = segment(text)
    for sentence in sentences:
        sentence.tags = ["O"] * len(sentence.words)
    given = [Entity(name, label, text.index(name), text.index(name) + len(name)) for name, label in names]
    return [(each.text, each.value or each.label) for each in with_rules([text], [sentences], [given], types)[0]]


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("Payee: see below", "Payee", []),
        ("Bill To:", "Bill", []),
        ("Ship To\nthe depot", "Ship To", []),
        ("Payee Anna Berg", "Payee Anna Berg", ["Anna Berg"]),
        ("Attn: Anna Berg", "Attn: Anna Berg", ["Anna Berg"]),
        ("Bill: I agree.", "Bill", ["Bill"]),
        ("We asked Bill to pay", "Bill", ["Bill"]),
        ("We sent it to Bill first.", "Bill", ["Bill"]),
        ("By Anna Berg¹,² Omar Haddad†", "Anna Berg¹,² Omar Haddad†", ["Anna Berg", "Omar Haddad"]),
        ("Ask Jo™ or Al[3].", "Jo™", ["Jo"]),
    ],
)
def test_labels_and_marks_are_no_part_of_a_name(text, name, expected):
    assert [found for found, _ in entities(text, [(name, "PER")], ())] == expected


def test_the_tags_agree_with_the_mended_names(load):
    for text in ("Payee", "Bill To:", "The study was led by Nadia Farouk¹ and made by Siemens™."):
        document = load("crf", "ner").tag(text)
        (sentence,) = document.sentences
        tagged = [word for word, tag in zip(sentence.words, sentence.tags, strict=True) if tag != "O"]
        assert tagged == [word for entity in document.entities for word in entity.text.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("> They lent us $5\n> million for it.", [("$5\n> million", "5000000 USD")]),
        ("It cost <b>&pound;5</b>&nbsp;million.", [("&pound;5</b>&nbsp;million", "5000000 GBP")]),
        ("It cost <b>$5</b> in all.", [("$5", "5 USD")]),
        (r'{"a": "Total\n$5\tpaid"}', [("$5", "5 USD")]),
        ("The fine was $500² in all.", [("$500", "500 USD")]),
        ('<a href="tel:+44 20 7946 0958">Ring</a> us <!-- at 10.1.2.3 -->', []),
        ("Paid 20\tEUR 30", [("EUR 30", "30 EUR")]),
        ("Ask <PER_1> for <ID_2> USD.", [("<PER_1>", "PER"), ("<ID_2>", "ID")]),
    ],
)
def test_values_are_read_through_markup(text, expected):
    assert entities(text) == expected


def test_a_phone_number_is_no_date_whether_or_not_it_is_asked_for():
    text = "Call +44 20 7946 0958 or (212) 1999-2020 about the $5 fee."
    assert entities(text, types=VALUE_LABELS) == [("$5", "5 USD")]
    assert entities(text)[0] == ("+44 20 7946 0958", "PHONE")


def test_an_address_wins_over_its_places_only_when_asked_for():
    text = "Send it to 12 Baker Street, London NW1 6XE today."
    assert entities(text, [("London", "LOC")], ["ADDRESS"]) == [("12 Baker Street, London NW1 6XE", "ADDRESS")]
    assert entities(text, [("London", "LOC")], ["PHONE", "MONEY"]) == [("London", "LOC")]


def test_a_match_gives_way_to_a_name_that_holds_it():
    assert entities("They won Euro 2024 in 2024.", [("Euro 2024", "ORG")]) == [("Euro 2024", "ORG"), ("2024", "2024")]


def test_no_text_changes_the_values_of_the_next(load):
    texts = ["All in Canadian dollars, minus", "$5", "million", "", "($75)", "2019 was good"]
    tagger = load("crf", "ner")
    assert list(tagger.tag_many(texts, labels="all")) == [tagger.tag(text, labels="all") for text in texts]
