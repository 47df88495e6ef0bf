"""The dictionary forms of English words, from their spelling and their part of speech."""

import gzip
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from pydantic import BaseModel

from tagwright.errors import TagwrightError
from tagwright.models.card import Card, CorpusUse
from tagwright.models.catalogue import BUNDLED, find_bundled
from tagwright.models.families import load_scorer
from tagwright.models.scorer import Scorer
from tagwright.tagsets import UPOS
from tagwright.text.normalise import normalise

LEMMAS_FILE = BUNDLED / "en" / "lemmas.json.gz"
LONGEST_ENDING = 5
INFLECTED_TAGS = ("NOUN", "VERB", "ADJ")
_LONGEST_WORD = 60
_UNCHANGED_TAGS = ("X", "SYM", "PUNCT")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")
_FILE_NAME = re.compile(r"[\w-]+\.(pdf|docx?|xlsx?|pptx?|html?|jpe?g|png|gif|txt|csv|zip)")
_DRAWN_OUT = re.compile(r"([a-z])\1{2,}")
_PLAIN_WORD = re.compile(r"(?:[^\W\d_]|-)+")
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")
_TAGS_AFTER_A_POSSESSIVE = ("NOUN", "PROPN", "ADJ", "NUM")
# How many letters to cut from a word's end, and what to add: (3, "y") takes "ponies" to "pony".
Edit = tuple[int, str]


class Lemmatizer(BaseModel):
    edits: dict[str, dict[str, list[Edit]]]
    """For each tag and ending, the edits seen with it, commonest first."""
    exceptions: dict[str, dict[str, str]] = {}
    """For each tag, the words whose lemma the edits get wrong."""
    stems: dict[str, frozenset[str]]
    """For each tag, lower-case words that are known to be lemmas. They choose between edits."""
    spellings: dict[str, str] = {}
    """For a word that nearly always has capitals, such as "kenyan" or "nato", how it is written."""
    corpora: list[CorpusUse] = []

    def lemma(self, word: str, tag: str) -> str:
        spelt = normalise(word)
        if tag == "PROPN":
            return spelt if len(word) <= _LONGEST_WORD else word
        lower = spelt.lower()
        exceptions = self.exceptions.get(tag, {})
        if spelt in exceptions:
            return exceptions[spelt]
        if tag in _UNCHANGED_TAGS or len(word) > _LONGEST_WORD:
            return spelt if tag == "PUNCT" and len(word) == 1 else word
        if _FILE_NAME.fullmatch(lower):
            return lower  # the treebank takes these for common nouns, though they look like names
        if lower in exceptions:
            return exceptions[lower]
        if tag == "NUM" and _GROUPED_DIGITS.fullmatch(spelt):
            return spelt.replace(",", "")
        if tag != "NUM" and lower.isalpha() and len(set(lower)) > 1 and _DRAWN_OUT.search(lower):
            return self.lemma(self._shortened(lower), tag)
        if tag not in INFLECTED_TAGS:
            return lower
        if not _PLAIN_WORD.fullmatch(spelt):
            return lower
        if tag == "NOUN" and _PLURAL_ACRONYM.fullmatch(spelt):
            return self.lemma(spelt[:-1], tag)
        lemma = lower if spelt.isupper() and lower in self.spellings else self._uninflected(lower, tag)
        usual = self.spellings.get(lemma, lemma)
        keeps_capital = usual.istitle() and (tag == "ADJ" or (tag == "NOUN" and not spelt.islower()))
        return usual if keeps_capital else lemma

    def _shortened(self, word: str) -> str:
        """From "goooood" to "good", and from "soooo" to "so"."""
        doubled = _DRAWN_OUT.sub(r"\1\1", word)
        return doubled if any(doubled in stems for stems in self.stems.values()) else _DRAWN_OUT.sub(r"\1", word)

    def _uninflected(self, word: str, tag: str) -> str:
        """The likeliest edit that gives a known lemma, or else the likeliest of all."""
        candidates = list(self._candidates(word, tag))
        known = self.stems.get(tag, frozenset())
        return next((each for each in candidates if each in known), candidates[0] if candidates else word)

    def _candidates(self, word: str, tag: str) -> Iterator[str]:
        edits = self.edits.get(tag, {})
        for length in range(min(LONGEST_ENDING, len(word) - 1), 0, -1):
            for cut, added in edits.get(word[-length:], ()):
                yield word[: len(word) - cut] + added


def lemmatize(card: Card, task: str, sentences: list[list[str]], tags: Sequence[Sequence[str]]) -> list[list[str]]:
    """The lemmas of sentences that the model on `card` has tagged.

    Its own tags are used if they are UPOS. If they are entities or another tag set, the bundled `crf` gives UPOS.
    """
    if card.language != "en":
        raise TagwrightError(
            f"Lemmas are for English only, and the model's language is {card.language}. Leave them out."
        )
    if not {"NOUN", "VERB"} <= set(card.tasks[task].labels) <= set(UPOS):
        tags = _upos_tags(sentences)
    return [
        _in_context(list(map(_lemma, words, word_tags)), words, word_tags)
        for words, word_tags in zip(sentences, tags, strict=True)
    ]


@lru_cache(maxsize=2**16)
def _lemma(word: str, tag: str) -> str:
    return bundled_lemmatizer().lemma(word, tag)


def _in_context(lemmas: list[str], words: list[str], tags: Sequence[str]) -> list[str]:
    """Mends the lemmas that the next word decides."""
    for index, word in enumerate(words):
        if word in {"her", "Her", "HER"}:  # "her book", but "saw her"
            next_tag = tags[index + 1] if index + 1 < len(words) else None
            lemmas[index] = "her" if next_tag in _TAGS_AFTER_A_POSSESSIVE else "she"
        elif word in {"'s", "’s"} and words[index + 1 : index + 2] in (["been"], ["got"], ["had"]):
            lemmas[index] = "have"
        elif not word.islower() and tags[index] in INFLECTED_TAGS and _is_in_a_name(words, tags, index):
            lemmas[index] = normalise(word)
    return lemmas


def _is_in_a_name(words: list[str], tags: Sequence[str], index: int) -> bool:
    """As "Rolling" in "Rolling Stones" and "iPhones" are. A capital says nothing in a heading or after a stop."""
    word = words[index]
    if word.isupper() or _PLURAL_ACRONYM.fullmatch(word):
        return False
    if not word.istitle():
        return word.isalpha() and word[1:].istitle()
    beside_name = "PROPN" in tags[max(0, index - 1) : index + 2]
    if index == 0 or tags[index - 1] == "PUNCT":
        return beside_name and tags[index] == "ADJ"
    return beside_name or (tags[index] == "NOUN" and words[index - 1].islower())


@cache
def bundled_lemmatizer() -> Lemmatizer:
    return Lemmatizer.model_validate_json(gzip.decompress(LEMMAS_FILE.read_bytes()))


@cache
def _upos_scorer() -> Scorer:
    return load_scorer(*find_bundled("crf", "upos", "en"), "upos")


def _upos_tags(sentences: list[list[str]]) -> list[list[str]]:
    scorer = _upos_scorer()
    lattice = scorer.score(sentences)
    tags = [scorer.labels[number] for number in lattice.best_path().tolist()]
    return [tags[first:stop] for first, stop in pairwise(lattice.edges.tolist())]
