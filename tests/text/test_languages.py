import pytest
from hypothesis import given
from hypothesis import strategies as st

import tagwright
from tagwright.errors import TagwrightError
from tagwright.tagging.corpus import read_corpus
from tagwright.tagging.segmenter import segment
from tagwright.text.words import _match_edges, split_words

GERMAN = "Die Regierung hat den Vorschlag gestern nicht angenommen."
FRENCH = "L'homme est arrivé hier soir avec sa fille et ses deux chiens."
ENGLISH = "The minister said that the plan would go ahead."
POLISH = "Rząd nie przyjął wczoraj propozycji złożonej przez opozycję."
PIECES = [*" \n.,'’-!?()\"«»¿@$%", " ", ". ", "z", "B", "Dr", "Nr", "3", "12", "l", "il", "été", "etc", "po", "s"]


@pytest.mark.parametrize(
    ("lang", "text", "expected"),
    [
        ("fr", "L'homme a-t-il vu M. Roy aujourd'hui ? Oui.", "L' homme a -t-il vu M. Roy aujourd'hui ? ¦ Oui ."),
        ("fr", "« Peut-être ! » Celui-ci dit-il.", "« Peut-être ! » ¦ Celui-ci dit -il ."),
        ("es", "¿Vino el Sr. Gil del mar? ¡Sí!", "¿ Vino el Sr. Gil del mar ? ¦ ¡ Sí !"),
        ("de", "Am 3. Mai kam z. B. Dr. Roth zum Amt.", "Am 3. Mai kam z. B. Dr. Roth zum Amt ."),
        (
            "de",
            "Er ist 30. Sie zahlt 1.000,50 usw. Das geht's.",
            "Er ist 30 . ¦ Sie zahlt 1.000,50 usw . ¦ Das geht 's .",
        ),
        ("de", "„Komm!“ Sie kam am 3.10.2020.", "„ Komm ! “ ¦ Sie kam am 3.10.2020 ."),
        ("it", "Un po' dell'acqua, dott. Neri. C'è.", "Un po' dell' acqua , dott. Neri . ¦ C' è ."),
        ("pt", "Disse-lhe na sexta-feira: R$ 1,5. Não.", "Disse-lhe na sexta-feira : R$ 1,5 . ¦ Não ."),
        ("nl", "'t Zijn o.a. auto's van dhr. Vos. Ja.", "'t Zijn o.a. auto's van dhr. Vos . ¦ Ja ."),
    ],
)
def test_words_and_sentences_follow_each_language(lang, text, expected):
    assert " ¦ ".join(" ".join(sentence.words) for sentence in segment(text, lang)) == expected


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["de", "es", "fr", "it"]))
def test_any_text_slices_back_and_the_fast_path_agrees_with_the_pattern(text, lang):
    sentences = segment(text, lang)
    assert all(each.words == [text[a:b] for a, b in zip(each.starts, each.ends, strict=True)] for each in sentences)
    assert "".join("".join(word for each in sentences for word in each.words).split()) == "".join(text.split())
    assert split_words(text + "\n", lang)[1].ravel().tolist() == _match_edges(text + "\n", lang)[1:-1].tolist()


def test_a_contraction_is_one_word_with_the_tag_of_its_first_part(load):
    (sentence,) = load("default", lang="es").tag("Volvió del mercado.").sentences
    assert (sentence.words[1], sentence.starts[1], sentence.tags) == ("del", 7, ["VERB", "ADP", "NOUN", "PUNCT"])


def flags(tagger, text):
    return [sentence.other_language for sentence in tagger.tag(text).sentences]


def test_another_language_is_flagged_and_a_foreign_name_is_not(load):
    assert flags(load("crf"), f"{ENGLISH} {GERMAN} Thanks.") == [None, "de", None]
    assert flags(load("crf"), f"{GERMAN} Danke.") == ["de", "de"]
    assert flags(load("crf"), f"Anna Berg left. {GERMAN}") == [None, "de"]
    assert flags(load("crf"), "Ursula von der Leyen met Dominique de Villepin") == [None]
    assert flags(load("crf", lang="de"), f"{GERMAN} {ENGLISH}") == [None, "en"]
    with pytest.raises(TagwrightError, match=r"German.*lang de"):
        load("crf").explain(GERMAN, "nicht")


@pytest.mark.parametrize(
    ("name", "least", "most"),
    [("ud-en-ewt", 0, 0.003), ("ud-de-gsd-part", 0.97, 1), ("ud-es-gsd-part", 0.97, 1), ("ud-fr-gsd-part", 0.97, 1)],
)
def test_the_share_of_long_sentences_that_is_flagged(corpus, load, name, least, most):
    texts = [each.text for each in read_corpus(corpus(name, "dev"), "upos") if len(each.words) >= 10]
    flagged = [any(each.other_language for each in sentences) for sentences in load("crf").segment(texts)]
    assert least <= sum(flagged) / len(texts) <= most


def test_auto_gives_each_text_to_the_model_for_its_language(load):
    auto = load("crf", lang="auto")
    texts = {"de": GERMAN, "en": ENGLISH, "fr": FRENCH, "hi": "सरकार ने कल इस प्रस्ताव को स्वीकार नहीं किया।"}
    for (lang, text), document in zip(texts.items(), auto.tag_many(texts.values()), strict=True):
        (sentence,) = document.sentences
        assert (sentence.language, sentence.other_language) == (lang, None)
        assert (
            sentence.tags == load("crf", lang=lang).tag(text).sentences[0].tags == auto.tag_words([sentence.words])[0]
        )
    assert flags(auto, POLISH) == ["pl"]
    assert any("probably" in term.about or "surely" in term.about for term in auto.explain(GERMAN, "Vorschlag").terms)


def test_auto_splits_a_mixed_text_by_each_languages_rules():
    text = f"{ENGLISH} {ENGLISH}\n\n{FRENCH}"
    sentences = tagwright.load("crf", lang="auto").tag(text).sentences
    assert [each.language for each in sentences] == ["en", "en", "fr"]
    assert text[sentences[2].starts[0] : sentences[2].ends[0]] == "L'"


def test_auto_flags_a_language_with_no_model_for_the_task(load):
    assert flags(load("crf", "ner", "auto"), GERMAN) == ["de"]
