import re

import pytest

from tagwright import Document, Entity, Sentence, TagwrightError
from tagwright.io.passage import Passage
from tagwright.search import index_entities
from tagwright.search.index import by_value

MARK = re.compile(r"\[(.+?)\]\((\w+)\)")


def document(marked):
    """From text such as "[Anna](PER) left", with a sentence on each line."""
    text, entities = "", []
    for number, part in enumerate(MARK.split(marked)):
        if number % 3 == 2:
            entities[-1].label = part
            continue
        if number % 3 == 1:
            entities.append(Entity(part, "", len(text), len(text) + len(part)))
        text += part
    sentences = [Sentence([line[0]], ["O"], [line.start()], [line.end()]) for line in re.finditer(".+", text)]
    return Document(text, "m", "ner", sentences, entities)


def counts(*marked):
    return {f"{each.text}/{each.label}": each.count for each in index_entities(map(document, marked)).entities}


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        (["[Siemens AG](ORG) [Siemens](ORG)", "[SIEMENS](ORG) [Siemens](ORG)"], {"Siemens/ORG": 4}),
        (["[Merck & Co., Inc.](ORG)", "[Merck](ORG) [Merck](ORG)"], {"Merck/ORG": 3}),
        (["[Nestlé S.A.](ORG)", "[Nestle](ORG) [Nestle's](ORG) [Nestle](ORG)"], {"Nestle/ORG": 4}),
        (["[European Union](ORG)", "[E.U.](ORG)"], {"European Union/ORG": 2}),
        (["[British Broadcasting Corporation](ORG) [BBC](ORG)"], {"British Broadcasting Corporation/ORG": 2}),
        (["[Federal Security Service](ORG) ([FSB](LOC)) [FSB](LOC)"], {"Federal Security Service/ORG": 3}),
        (["[Halden Bank](ORG) [Halden](ORG)", "[Halden](ORG)"], {"Halden Bank/ORG": 3}),
        (["[Anna Berg](PER) [Ms. Berg](PER) [Anna](PER) [A. Berg](PER)"], {"Anna Berg/PER": 4}),
        (["[Anna M. Berg](PER) [Berg](PER)", "[Anna Berg](PER) [Anna Berg](PER)"], {"Anna Berg/PER": 4}),
        (["[Ursula von der Leyen](PER) [Von der Leyen](PER)"], {"Ursula von der Leyen/PER": 2}),
        (["[Robert Hale](PER) [Bob](PER) [Hale](PER)", "[Bob Hale](PER) [Hale](PER)"], {"Robert Hale/PER": 5}),
        (["[Liz Lund](PER)", "[Elizabeth Lund](PER)", "[Elizabeth A. Lund](PER)"], {"Elizabeth A. Lund/PER": 3}),
        (["[Toyota Motor Corp.](ORG) [Toyota](ORG)", "[Toyota](ORG)"], {"Toyota Motor Corp./ORG": 3}),
        (["[acute renal failure](DISEASE) ([ARF](DISEASE))"], {"acute renal failure/DISEASE": 2}),
    ],
)
def test_variants_are_one_entity(documents, expected):
    assert counts(*documents) == expected


@pytest.mark.parametrize(
    "documents",
    [
        ["[Anna Berg](PER) [Ivo Berg](PER) [Berg](PER)"],
        ["[Anna Berg](PER)", "[Berg](PER)"],
        ["[Mr Berg](PER) and [Mrs Berg](PER)"],
        ["[Tom Okafor](PER) [Tom Okafor Jr.](PER)"],
        ["[George W. Bush](PER) [George H. W. Bush](PER) [George Bush](PER)"],
        ["[Paris Jones](PER) [Paris](LOC)"],
        ["[Henry Ford](PER) [Ford](ORG)"],
        ["[Toyota Bank](ORG) lends. [Toyota](ORG) builds."],
        ["[Congress Party](ORG) [Congress](ORG)", "[Congress](ORG)"],
        ["[Norvik](ORG) founded [Norvik Foundation](ORG)"],
        ["[Norvik Bank](ORG) [Norvik](ORG)", "[Norvik](ORG)", "[Norvik](ORG)"],
        ["[Chris Hale](PER)", "[Christine Hale](PER)", "[Christopher Hale](PER)"],
        ["Analysts at [Smith](PER), [Barney](PER) hired [Barney Smith](PER)"],
        ["[Smith, Barney](ORG) [Barney Smith](PER)"],
        ["[Asian Cricket Council](ORG)", "[ACC](ORG)"],
        ["[Siemens Energy](ORG) [Siemens](ORG)"],
        ["[University of Sydney](ORG) [US](LOC)"],
        ["[Asian Cricket Council](ORG)", "[Atlantic Coast Conference](ORG)", "[ACC](ORG)"],
        ["[C](TOOL) [C++](TOOL) [C#](TOOL) [v1.5](TOOL) [v15](TOOL)"],
        ["[lead](DRUG) " * 5, "[lead](DISEASE)"],
    ],
)
def test_different_entities_stay_apart(documents):
    mentions = {match for marked in documents for match in MARK.findall(marked)}
    assert len(counts(*documents)) == len(mentions)


def test_a_surname_goes_to_the_person_of_its_own_document():
    found = counts("[Anna Berg](PER) [Berg](PER)", "[Ivo Berg](PER) [Berg](PER) [Berg](PER)")
    assert found == {"Ivo Berg/PER": 3, "Anna Berg/PER": 2}


def test_an_acronym_means_what_its_own_document_says():
    found = counts("[American Medical Association](ORG) ([AMA](ORG)) [AMA](ORG)", "[AMA](ORG)")
    assert found == {"American Medical Association/ORG": 3, "AMA/ORG": 1}
    found = counts("[University of Kentucky](ORG) ([UK](ORG))", "[UK](LOC)", "[United Kingdom](LOC)")
    assert found == {"University of Kentucky/ORG": 2, "United Kingdom/LOC": 2}


def test_a_users_terms_are_taken_as_given():
    listed = document("[Norvik Group](ORG) [Norvik](ORG) " + "[Norvik](PER) " * 3)
    for entity in listed.entities[:2]:
        entity.by_rule = True
    assert [each.count for each in index_entities([listed]).entities] == [3, 1, 1]


def test_the_parts_of_an_index_share_its_names():
    index = index_entities({"a": document("[Halden Bank](ORG) [Halden](ORG)"), "b": document("[Halden](ORG) grew.")})
    part = index.split(lambda passage: passage.file)["b"]
    assert [(each.text, each.count) for each in part.entities] == [("Halden Bank", 1)]
    assert [mention.sentence.text for mention in part.mentions_of("Halden Bank")] == ["Halden grew."]


def test_values_are_sorted_within_each_currency(load):
    text = "We paid $900, €5,000.50, $1.2 million, -$3 and ¥40 on 3 May 2024, and again on 1 June 2024."
    index = index_entities([load("crf", "ner").tag(text, labels=["MONEY", "DATE"])])
    values = [each.value for each in by_value(index.entities)]
    assert values == ["1200000 USD", "900 USD", "-3 USD", "2024-06-01", "2024-05-03", "5000.5 EUR", None]


def test_a_name_that_a_line_broke_is_whole(load):
    broken = load("crf", "ner").tag("We flew to Aus-\ntralia and left Australia.")
    broken.entities = [Entity(match[0], "LOC", *match.span()) for match in re.finditer(r"Aus\W*tralia", broken.text)]
    assert [each.variants for each in index_entities([broken]).entities] == [["Australia"]]


def test_types_are_settled_only_where_the_evidence_is_lopsided():
    assert counts("[Maersk](ORG) " * 6, "[Maersk](PER)") == {"Maersk/ORG": 7}
    assert counts("[Anna Berg](PER) " + "[Berg](PER) " * 3 + "[Berg](LOC)") == {"Anna Berg/PER": 5}
    assert counts("[Jordan](LOC) " * 3, "[Jordan](PER) " * 2) == {"Jordan/LOC": 3, "Jordan/PER": 2}
    # A full name in the document outweighs any majority elsewhere.
    assert counts("[Jordan](LOC) " * 9, "[Michael Jordan](PER) [Jordan](PER)")["Michael Jordan/PER"] == 2


def test_an_entity_has_its_documents_variants_and_places():
    named = {name: document("[Siemens](ORG) and [Siemens AG](ORG) or [Siemens](ORG)") for name in "abcd"}
    (entity,) = index_entities(named).entities
    assert (entity.count, entity.documents, entity.variants) == (12, 4, ["Siemens", "Siemens AG"])
    assert [(place.passage.file, place.text) for place in entity.places] == [(name, "Siemens") for name in "abc"]


def test_the_passages_of_a_file_are_one_document_and_its_rows_are_not():
    parts = [document("[Anna Berg](PER)"), document("[Berg](PER)")]
    (entity,) = index_entities((Passage(part.text, "a.txt"), part) for part in parts).entities
    assert (entity.count, entity.documents) == (2, 1)
    rows = [(Passage(part.text, "a.csv", row), part) for row, part in enumerate(parts, 1)]
    assert len(index_entities(rows).entities) == 2


def test_near_counts_shared_sentences_in_any_spelling():
    index = index_entities(
        [
            document("[Siemens AG](ORG) hired [Anna Berg](PER), and [Berg](PER) agreed.\n[Ivo Lund](PER) left."),
            document("[Anna Berg](PER) left [SIEMENS](ORG) for [Oslo](LOC)."),
        ]
    )
    anna, oslo = index.near("siemens")
    assert (anna.text, anna.count, anna.documents, oslo.text) == ("Anna Berg", 2, 2, "Oslo")
    assert oslo.evidence.text == "Anna Berg left SIEMENS for Oslo."
    assert [each.text for each in index.near("Berg", ["LOC"])] == ["Oslo"]
    assert [each.text for each in index.named("Lund")] == ["Ivo Lund"]
    assert index.near("Nobody") == []


def test_a_long_sentence_is_shown_around_the_mention():
    index = index_entities([document("[A](ORG) " + "word " * 500 + "with [Oslo](LOC) " + "more " * 500)])
    (oslo,) = index.near("A")
    assert re.fullmatch(r"… (word )+with Oslo (more )+…", oslo.evidence.excerpt(oslo.places[0], 60))


def test_dates_with_one_value_are_one_entity(load):
    found = index_entities(load("crf", "ner").tag_many(["Due 3 May 2024.", "Paid 2024-05-03."], labels="DATE"))
    assert [(each.value, each.count) for each in found.entities] == [("2024-05-03", 2)]


def test_sentences_that_the_model_cannot_read_are_not_counted():
    guessed = document("[Die Bank](PER)\n[Oslo](LOC)")
    guessed.sentences[0].other_language = "de"
    assert [each.text for each in index_entities([guessed]).entities] == ["Oslo"]


def test_other_input_is_refused(load):
    with pytest.raises(TagwrightError, match="Tag with the task ner"):
        index_entities([load("crf").tag("Anna left.")])
    with pytest.raises(TagwrightError, match="Pass it to `tag` first"):
        index_entities(["Anna left."])
