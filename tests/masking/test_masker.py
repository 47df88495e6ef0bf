import json
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagwright import TagwrightError
from tagwright.masking.masker import Masker

LETTER = "Maria Lopez wrote from maria.lopez@example.com, and her phone is 202-555-0143."
PIECES = [
    *["Maria Lopez", "LOPEZ", "a@example.com", "202-555-0143", "password: x9!kq2", "12 Mill Lane", "Иван"],
    *["<PER_1>", "PER_1", "[per 2]", "<EMAIL_1>", "PHONE\\_1", "&lt;PER_1&gt;", "<TEXT_1>", "{{PER_3}}"],
    *["<", ">", "[", "]", "\\", "_", "PER", "1", " ", "\n", "'s", "a", "\ud800", "é"],
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join)


@given(st.lists(TEXTS, min_size=1, max_size=3))
def test_restoring_gives_back_each_text_whatever_came_before_or_after(texts):
    masker = Masker(model="crf", hide_foreign=True)
    masked = {}
    for text in texts:
        if text not in masked.values():  # that is masking twice
            masked[text] = masker.mask(text)
    assert [masker.restore(each) for each in masked.values()] == list(masked)


@given(TEXTS, st.lists(st.integers(0, 60)))
def test_a_stream_cut_anywhere_restores_as_the_whole_does(text, cuts):
    masker = Masker(model="crf")
    masker.mask(LETTER)
    edges = [0, *sorted(cuts), None]
    pieces = [text[start:end] for start, end in pairwise(edges)]
    assert "".join(masker.restore_stream(pieces)) == masker.restore(text)


def test_a_stream_holds_back_only_what_could_begin_a_placeholder():
    masker = Masker()
    masker.mask(LETTER)
    assert list(masker.restore_stream(["Write to <PE", "R_", "1> now, ", "please"])) == [
        "Write to ",
        "Maria Lopez now, ",
        "please",
    ]


def test_one_thing_keeps_its_placeholder_across_calls():
    masker = Masker()
    assert masker.mask(LETTER) == "<PER_1> wrote from <EMAIL_1>, and her phone is <PHONE_1>."
    assert masker.mask("Peter Olsen thanked Maria Lopez.") == "<PER_2> thanked <PER_1>."
    assert [(each.text, each.label) for each in masker.find("Ask Peter Olsen.")] == [("Peter Olsen", "PER")]


def test_threads_share_one_numbering():
    masker = Masker(model="crf")
    texts = [f"Write to user{number % 20}@example.com today." for number in range(200)]
    with ThreadPoolExecutor(8) as pool:
        masked = list(pool.map(masker.mask, texts))
    assert (len(set(masked)), list(map(masker.restore, masked))) == (20, texts)


@pytest.mark.parametrize(
    "written", ["PER_1", "[PER_1]", "<per_1>", "< PER 1 >", "<PER\\_1>", "\\<PER\\_1\\>", "&lt;PER_1&gt;", "{{PER_1}}"]
)
def test_placeholders_are_restored_as_models_write_them(written):
    masker = Masker()
    masker.mask(LETTER)
    assert masker.restore(f"**{written}**'s, not PER_12 or PER 1.") == "**Maria Lopez**'s, not PER_12 or PER 1."


def test_a_placeholder_in_the_input_is_not_overwritten():
    masker = Masker()
    assert masker.mask("Maria Lopez typed <PER_1>.") == "<PER_2> typed <PER_1>."
    assert masker.restore(masker.mask("The form says <PER_2>.")) == "The form says <PER_2>."


def test_masking_twice_changes_nothing():
    masker = Masker()
    once = masker.mask(LETTER)
    assert masker.mask(once) == Masker().mask(once) == once


def test_a_name_found_once_is_masked_in_every_form():
    masker = Masker()
    masked = masker.mask("Dr. Ingrid Brown called. We emailed BROWN, and ingrid's file is ingrid_brown.pdf.")
    masked += masker.mask("The Brown account is closed, see /home/ingrid.")
    assert "ingrid" not in masked.lower()
    assert "brown" not in masked.lower()
    assert masker.mask("The bread is brown.") == "The bread is brown."


def test_a_secret_is_masked_where_it_returns_with_no_cue():
    masker = Masker()
    masker.mask("The password is Zebra$77.")
    assert masker.mask("Then type Zebra$77 again.") == "Then type <SECRET_1> again."


@pytest.mark.parametrize(
    "name", ["JOHN FITZGERALD", "priya raman", "Robert J. Downey Jr.", "J. R. Okonkwo", "Ana de la Cruz", "Иван Петров"]
)
def test_unusual_forms_of_name(name):
    assert Masker().mask(f"Yesterday I spoke with {name} about the refund.") == (
        "Yesterday I spoke with <PER_1> about the refund."
    )


def test_overlapping_finds_become_one():
    text = "She lives at 12 Maria Lopez Street, Leeds LS1 4AP."
    masker = Masker(always=["LS1 4AP.", "Lopez Street"])
    assert masker.mask(text) == "She lives at <ADDRESS_1>"
    assert masker.restore("She lives at <ADDRESS_1>") == text


def test_types_and_terms_can_be_chosen():
    text = "Maria Lopez showed Project Heron to Albert Einstein at Microsoft on 3 May 2021, says a@example.com."
    masker = Masker(add=["ORG", "date"], remove="EMAIL", always={"CODE": ["project heron"]}, never=["albert einstein"])
    assert masker.mask(text) == "<PER_1> showed <CODE_1> to Albert Einstein at <ORG_1> on <DATE_1>, says a@example.com."
    assert Masker("EMAIL").mask(text) == text.replace("a@example.com", "<EMAIL_1>")
    with pytest.raises(TagwrightError, match="SHOE"):
        Masker(add="SHOE")


@pytest.mark.parametrize(
    "foreign",
    [
        "Ich heiße Hans Müller und wohne in Berlin.",
        "Je m'appelle Marie Dupont.",
        "Меня зовут Иван Петров.",
        "我叫王小明，住在北京。",
        "मेरा नाम राहुल शर्मा है।",
        "Nimeni on Matti Virtanen ja asun Helsingissä.",
    ],
)
def test_other_languages_are_refused_or_hidden_whole(foreign):
    for text in (foreign, f"This is the letter that we got.\n\n{foreign}"):
        with pytest.raises(TagwrightError, match="only English"):
            Masker().mask(text)
    assert Masker(hide_foreign=True).mask(foreign) == "<FOREIGN_1>"


def test_a_saved_mapping_is_private_and_only_grows(tmp_path):
    path = tmp_path / "mapping.json"
    first = Masker()
    first.mask(LETTER)
    first.save(path)
    assert (stat.S_IMODE(path.stat().st_mode), json.loads(path.read_text())["format_version"]) == (0o600, 1)

    second = Masker(mapping=path)
    assert second.mask("Peter Olsen met Maria Lopez.") == "<PER_2> met <PER_1>."
    second.save(path)
    for behind in (first, Masker()):
        with pytest.raises(TagwrightError, match="would be lost"):
            behind.save(path)
    assert Masker(mapping=path).restore("<PER_2>") == "Peter Olsen"


@pytest.mark.parametrize(("content", "advice"), [("notes", "not a mapping"), ('{"format_version": 2}', "Upgrade")])
def test_another_file_is_neither_read_nor_replaced(tmp_path, content, advice):
    path = tmp_path / "mapping.json"
    path.write_text(content)
    for use in (lambda: Masker(mapping=path), lambda: Masker().save(path)):
        with pytest.raises(TagwrightError, match=advice):
            use()
    assert path.read_text() == content


def test_what_is_no_text_is_refused():
    with pytest.raises(TagwrightError, match="must be a string"):
        Masker().mask(None)


@pytest.mark.parametrize("cue", ["pw:", "PW =", "psw is", "pswd:", "pword:"])
def test_a_password_after_an_abbreviation_is_masked_whole(cue):
    assert Masker().mask(f"Log in with {cue} Tr0ub4dor&3 today.") == f"Log in with {cue} <SECRET_1> today."
