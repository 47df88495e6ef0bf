"""Names, from the lattice's probabilities. A miss costs far more than a false alarm, so the bar is low."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

import numpy as np

from tagwright.document import Entity, Sentence
from tagwright.tagging.batches import batched
from tagwright.tagging.lemmas import bundled_lemmatizer
from tagwright.tagging.segmenter import vocabulary
from tagwright.tagging.tagger import Tagger
from tagwright.text.identifiers.cues import is_measure
from tagwright.text.rules.match import compiled
from tagwright.text.scripts import script_of

# The least chance of being in a name at which a word is masked: a rare word with a capital, and any other.
_RARE_THRESHOLD = 0.05
_COMMON_THRESHOLD = 0.25
SURE = 0.5
_FEWEST_FOR_CONTEXT = 2  # an ordinary word in a heading or a cell is no name on a doubt
_BATCH_WORDS = 4000
_NO_NAMES = frozenset("mr mrs ms mx dr prof professor messrs mme 's ’s".split())
_TITLES = frozenset("miss sir dame rev judge madam prince princess".split())  # unless they end a name
_PARTICLES = "al bin binti da das de del della den der di do dos du el ibn la le ten ter van von"
_CAPITALISED = r"(?-i:\p{Lu}(?:\.|[\p{L}\p{M}]*+(?:['’-](?!s\b)[\p{L}\p{M}]++)*+))"
_FULL_NAME = rf"{_CAPITALISED}(?:[ ]?(?:(?:{_PARTICLES.replace(' ', '|')})[ ]){{0,2}}{_CAPITALISED}){{0,3}}(?![\w:])"
_INTRODUCED = (
    rf"\b(?:(?-i:M(?:r|rs|s|x|me)|Dr|Prof)\.? |(?:my|his|her|your|whose)(?: \w+)? name(?: is|'s|,| was) "
    r"|(?:(?:first|last|given|family|middle|full|maiden|patient|customer|employee|your)[ _]|sur|^[-*| ]{0,4})name"
    rf"""[*" ]{{0,40}}+[:|][*" ]{{0,40}}+)\K{_FULL_NAME}"""
    r"|\b(?:my name is|my name's|m(?:r|rs|s)\.?|calls? me) \K(?-i:\p{Ll}{2,}+)"
)
_HOUSE = r"(?<![\w.,:/$£€-])(?!(?:19|20)\d\d\b)\d{1,5}(?![\w%]|[.,:/-]\d)"
_STREET_NAME = r"(?P<name>(?-i:\p{Lu}[\p{L}-]{1,40}+(?: \p{Lu}[\p{L}-]{1,40}+){0,2}))"
_NUMBERED_NAME = rf"(?:{_HOUSE} ){{1,2}}{_STREET_NAME}(?: {_HOUSE})?|\b{_STREET_NAME} {_HOUSE}"
_INITIALS = re.compile(r"(?<![\w.])(?:[A-HJ-Z]\.? ?|I\. ?){1,3}\Z")
_REST = r"(?:,? (?:[JS]r\b\.?|(?-i:I[IV]I?\b)))?"


def find_names(
    tagger: Tagger, texts: Sequence[str], split: list[list[Sentence]], labels: Sequence[str]
) -> list[list[Entity]]:
    """`labels` are among the model's types. An entity's confidence is that of its likeliest word. They may overlap."""
    found: list[list[Entity]] = [[] for _ in texts]
    # (tags, labels): whether each of the model's tags marks each type
    marks = np.array([[tag[2:] == label for label in labels] for tag in tagger.scorer.labels], np.float32)
    numbered = [(number, sentence) for number, sentences in enumerate(split) for sentence in sentences]
    for batch in batched(numbered, lambda each: len(each[1].words), _BATCH_WORDS):
        lattice = tagger.scorer.score([sentence.plain_words or sentence.words for _, sentence in batch])
        chances = lattice.posterior()[0] @ marks  # (words, labels)
        edges = lattice.edges.tolist()
        is_likely = np.maximum.reduceat(chances, edges[:-1]) >= _RARE_THRESHOLD  # (sentences, labels)
        for row, column in np.argwhere(is_likely).tolist():
            number, sentence = batch[row]
            own = chances[edges[row] : edges[row + 1], column].tolist()
            found[number] += _runs(texts[number], sentence, labels[column], own)
    if "PER" in labels:
        for text, sentences, names in zip(texts, split, found, strict=True):
            names += _introduced(text)
            names += _in_other_scripts(text, sentences, tagger.card.scripts)
    return found


def find_unknown_streets(text: str) -> Iterator[Entity]:
    """A house number beside a name that is no English word. It is too loose a rule for anything but masking."""
    for match in compiled(_NUMBERED_NAME).finditer(text):
        words = re.findall(r"[^\W\d]{4,}", match["name"])
        is_strange = any(word.lower() not in vocabulary("en") and not word.isupper() for word in words)
        if is_strange and not is_measure(text, *match.span()):
            yield Entity(match[0], "ADDRESS", *match.span(), by_rule=True)


def is_common(word: str) -> bool:
    """Whether it is an ordinary word, as "brown" is and "smith" is not."""
    return word.lower() in vocabulary("en") and word.lower() not in bundled_lemmatizer().spellings


def _runs(text: str, sentence: Sentence, label: str, chances: list[float]) -> Iterator[Entity]:
    words = sentence.words

    def is_in_name(at: int) -> bool:
        if chances[at] < _RARE_THRESHOLD:
            return False
        word = words[at]
        is_title = word.lower() in _TITLES and max(chances[at + 1 : at + 2], default=0) >= _RARE_THRESHOLD
        if is_title or word.lower().rstrip(".") in _NO_NAMES or not any(map(str.isalpha, word)):
            return word == "-" and chances[at] >= _COMMON_THRESHOLD
        if is_common(word) and len(words) <= _FEWEST_FOR_CONTEXT:
            return chances[at] >= SURE
        return chances[at] >= (_COMMON_THRESHOLD if word.islower() or is_common(word) else _RARE_THRESHOLD)

    for is_name, places in groupby(range(len(words)), is_in_name):
        if is_name and (run := [at for at in places if words[at] != "-"]):
            start, end = sentence.starts[run[0]], sentence.ends[run[-1]]
            if label == "PER":
                initials = _INITIALS.search(text, max(0, start - 9), start)
                start = initials.start() if initials and initials[0] != "A " else start
                end = compiled(_REST).match(text, end).end()  # type: ignore[union-attr]
            yield Entity(text[start:end], label, start, end, max(chances[at] for at in run))


def _introduced(text: str) -> Iterator[Entity]:
    for match in compiled(f"(?m){_INTRODUCED}").finditer(text):
        if not all(map(is_common, match[0].split())):  # such as the next heading of a table
            yield Entity(match[0], "PER", *match.span(), by_rule=True)


def _in_other_scripts(text: str, sentences: list[Sentence], known: Collection[str]) -> Iterator[Entity]:
    """The model cannot judge a word in a script that it has not seen, and in English text most are names."""
    for sentence in () if text.isascii() else sentences:
        for word, start, end in zip(sentence.words, sentence.starts, sentence.ends, strict=True):
            script = None if word.isascii() else script_of(word)
            if script not in (None, "Latin", *known) and (sum(map(str.isalpha, word)) > 1 or script == "Han"):
                yield Entity(word, "PER", start, end, by_rule=True)
