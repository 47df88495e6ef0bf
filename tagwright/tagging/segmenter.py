"""Sentences and words from raw text, with the bundled model of sentence ends."""

from collections.abc import Sequence
from functools import cache
from typing import cast

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice
from tagwright.document import Sentence
from tagwright.models.card import read_card
from tagwright.models.catalogue import BUNDLED
from tagwright.models.classical.linear import Crf
from tagwright.models.families import load_scorer
from tagwright.models.folder import read_tensors, unpack_words
from tagwright.task import SENTENCE_ENDS
from tagwright.text.coded import CodedWords
from tagwright.text.detect import flag_other_languages
from tagwright.text.languages import LANGUAGES
from tagwright.text.segment import split_texts

MODEL_FOLDER = BUNDLED / "en" / f"crf-{SENTENCE_ENDS.name}"


def segment(text: str, lang: str = "en") -> list[Sentence]:
    """Sentences with no tags yet."""
    return segment_many([text], lang)[0]


def segment_many(texts: Sequence[str], lang: str = "en") -> list[list[Sentence]]:
    return split_texts(texts, lang, _score_boundaries, vocabulary(lang))


def flag_all_but(lang: str, texts: list[list[Sentence]]) -> None:
    """Only a language with its own rules and word list is checked."""
    if lang in LANGUAGES:
        known = vocabulary(lang)
        for sentences in texts:
            flag_other_languages(sentences, lang, known)


@cache
def vocabulary(lang: str) -> frozenset[str]:
    """The language's common words in lower case, as a bundled model lists them; none if it has no such model."""
    folder = MODEL_FOLDER if lang == "en" else BUNDLED / lang / "crf-upos"
    if lang not in LANGUAGES or not folder.is_dir():
        return frozenset()
    return frozenset(unpack_words(read_tensors(folder, read_card(folder))["lexicon"]))


def _score_boundaries(words: CodedWords, edges: Array) -> Lattice:
    return _model().score_coded(words, edges)


@cache
def _model() -> Crf:
    return cast(Crf, load_scorer(MODEL_FOLDER, read_card(MODEL_FOLDER), SENTENCE_ENDS.name))
