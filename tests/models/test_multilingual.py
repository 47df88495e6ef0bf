import pytest

import tagwright
from tagwright.errors import TagwrightError
from tagwright.models.catalogue import find_bundled
from tagwright.tagging.corpus import read_corpus
from tagwright.tools import Toolbox
from tagwright.training.metrics import measures

NAMES = {
    "de": ("Angela Merkel sprach gestern in Hamburg.", "Angela Merkel", "Hamburg"),
    "sv": ("Astrid Lindgren bodde länge i Stockholm.", "Astrid Lindgren", "Stockholm"),
    "ru": ("Вчера А. Петров приехал в Москву.", "А. Петров", "Москву"),
    "zh": ("李明昨天去了北京。", "李明", "北京"),
}
UNSPACED = {"ja": "山田さんは&amp;東京のiPhone店に行った。", "th": "เขาไปที่กรุงเทพ เมื่อวานนี้"}


@pytest.mark.parametrize("lang", NAMES)
def test_bert_finds_names_in_a_language_that_it_has_no_entities_for(load, lang):
    text, person, place = NAMES[lang]
    document = load("bert", "ner", lang).tag(text, confidence=True)
    assert [(each.text, each.label) for each in document.entities] == [(person, "PER"), (place, "LOC")]
    assert all(text[each.start : each.end] == each.text and each.confidence > 0 for each in document.entities)
    assert len(document.sentences) == 1


@pytest.mark.parametrize(("lang", "text"), UNSPACED.items())
def test_text_with_no_spaces_is_cut_into_words_that_slice_back(load, lang, text):
    (sentence,) = load("bert", "upos", lang).tag(text).sentences
    assert [text[start:end] for start, end in zip(sentence.starts, sentence.ends, strict=True)] == sentence.words
    assert "".join(sentence.words) == text.replace(" ", "")
    assert len(sentence.tags) == len(sentence.words) > 3


def test_a_chinese_word_is_read_with_no_space_before_it(load):
    words = ["美国", "总统", "会见", "了", "德国", "总理", "。"]
    assert load("bert", "ner", "zh").tag_words([words]) == [["B-LOC", "O", "O", "O", "B-LOC", "O", "O"]]


def test_auto_names_the_language_of_each_text_and_sentence(load):
    mixed = "Mein Bruder in Berlin hat den Plan nicht angenommen, und er wird es auch nicht tun. "
    mixed += "Mais la ville de Paris ne veut pas attendre."
    documents = list(load("bert", "ner", "auto").tag_many([NAMES["ru"][0], mixed]))
    assert [[each.language for each in document.sentences] for document in documents] == [["ru"], ["de", "fr"]]
    assert [each.text for each in documents[1].entities] == ["Berlin", "Paris"]


def test_find_entities_names_each_mentions_language_only_under_auto():
    call = {"text": NAMES["ru"][0], "model": "bert"}
    assert Toolbox().call("find_entities", call | {"lang": "auto"}).endswith("Москву/LOC 26-32 (ru)")
    assert Toolbox().call("find_entities", call | {"lang": "ru"}).endswith("Москву/LOC 26-32")


def test_the_default_downloads_nothing_and_says_what_would_do():
    with pytest.raises(TagwrightError, match=r"bert \(a download\) for upos and ner"):
        tagwright.load("default", "ner", "sv")
    refusal = Toolbox().call("find_entities", {"text": "Die Regierung hat den Vorschlag nicht angenommen."})
    assert "Use bert (a download) with lang de" in refusal
    assert find_bundled("default", "upos", "de")[1].family == "crf"


def test_the_card_gives_a_language_only_its_own_scores():
    measured, transferred = (find_bundled("bert", "ner", lang)[1] for lang in ("hi", "sv"))
    assert list(measured.tasks["ner"].scores) == ["hiner-hi dev"]
    assert transferred.tasks["ner"].headline is None
    assert "ud-hi-pud" not in [use.name for use in measured.corpora]


def test_it_scores_about_what_its_card_says(corpus, load):
    dev = read_corpus(corpus("ud-de-gsd-part", "dev"), "upos")
    tagger = load("bert", "upos", "de")
    accuracy = measures("upos", dev, tagger.tag_words([each.words for each in dev]))["accuracy"]
    assert accuracy == pytest.approx(tagger.card.tasks["upos"].headline[2], abs=0.005)
