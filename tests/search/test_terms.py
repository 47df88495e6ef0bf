import pickle
import random
import re

import pytest

from tagwright.errors import TagwrightError
from tagwright.search.terms import Terms


def found(terms, text):
    (entities,) = terms.find([text])
    assert all(text[entity.start : entity.end] == entity.text for entity in entities)
    return [entity.text for entity in entities]


@pytest.mark.parametrize(
    ("listed", "text", "expected"),
    [
        (["Zoomer Pad"], "My ZOOMER\n  pad's lid; no Zoomer Pads, no ZoomerPad.", ["ZOOMER\n  pad"]),
        (["Zoomer", "Zoomer Pad", "Pad"], "A Zoomer Pad, a Zoomer.", ["Zoomer Pad", "Zoomer"]),
        (["Zoomer Pad"], "Zoomer\n\nPad, Pad Zoomer, Zoomer Dap, Zoomer™ Pad®", ["Zoomer™ Pad"]),
        (["Model 3", "Don", "C"], "Model 3.5, don't, C++, C#, Model 3. Don.", ["Model 3", "Don"]),
        (["C++", "AT&T", ".NET"], "c++ at at&t, with .net", ["c++", "at&t", ".net"]),
        (["Straße", "Café", "O'Neil"], "STRASSE, cafe\u0301, cafe, O’Neil", ["STRASSE", "cafe\u0301", "O’Neil"]),
        (["東京", "Zoomer"], "私は東京でZoo\u00admerを", ["東京", "Zoo\u00admer"]),
        (["", " ", "pad "], "😀 \ud800 pad", ["pad"]),
        (["pad"], "", []),
        ([" "], "pad", []),
    ],
)
def test_terms_match_as_whole_words_in_any_case(listed, text, expected):
    assert found(Terms({"X": listed}), text) == expected


def test_matches_agree_with_a_plain_search():
    chance = random.Random(0)
    words = ["ab", "ba", "a", "b", "aab", "aba"]
    for _ in range(50):
        listed = [" ".join(chance.choices(words, k=chance.randint(1, 3))) for _ in range(8)]
        texts = [" ".join(chance.choices(words, k=chance.randint(0, 12))) for _ in range(5)]
        plain = re.compile(rf"\b(?:{'|'.join(sorted(listed, key=len, reverse=True))})\b")
        spans = [[(each.start, each.end) for each in own] for own in Terms({"X": listed}).find(texts)]
        assert spans == [[match.span() for match in plain.finditer(text)] for text in texts]


def test_a_term_in_two_lists_has_both_types_also_after_pickling():
    terms = pickle.loads(pickle.dumps(Terms({"FRUIT": ["apple"], "NONE": [], "BRAND": ["Apple"]})))
    assert [entity.label for entity in terms.find(["Apple"])[0]] == ["BRAND", "FRUIT"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '\ufeff{"GADGET": ["Pad, large"]}'),
        ("gadget.json", '["Pad, large"]'),
        ("gadget.txt", "Pad, large\r\n\r\nother\r\n"),
        ("a.csv", 'Type,Term\nGADGET,"Pad, large"\n'),
        ("a.csv", "term;label\nPad, large;GADGET\n"),
        ("gadget.tsv", "sku\tname\n1\tPad, large\n"),
        ("gadget.csv", "term\nPad, large\n"),
        ("a.csv", 'term,type\n   \n"Pad, large",GADGET\n'),
    ],
)
def test_a_file_of_terms(name, content):
    ((entity,),) = Terms.parse(content, name).find(["A term: the pad, large."])
    assert (entity.text, entity.label) == ("pad, large", "GADGET")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "{", "cannot be read"),
        ("a.json", '{"A": "pad"}', "list of strings"),
        ("a.json", '{"A": [1]}', "list of strings"),
        ("a.txt", "", "no terms"),
        ("a.csv", "pad,GADGET", "header"),
        ("a.csv", "Exported today\nterm,type\npad,GADGET", "header"),
        ("a.csv", "type\nGADGET", "header"),
        ("a.csv", "term,type\n,GADGET", "no terms"),
        ("a.csv", "term,type\npad", "a cell for each"),
    ],
)
def test_a_bad_file_of_terms_is_refused(name, content, message):
    with pytest.raises(TagwrightError, match=message):
        Terms.parse(content, name)
