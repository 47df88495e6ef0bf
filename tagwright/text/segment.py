"""From raw text to sentences and words with exact offsets."""

from bisect import bisect_right
from collections.abc import Container, Sequence
from itertools import pairwise

import numpy as np

from tagwright.decoding.background import COMPILER
from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import edges_of
from tagwright.document import Sentence
from tagwright.text.languages import LANGUAGES
from tagwright.text.markup import plain_copy
from tagwright.text.sentences import BoundaryModel, sentence_ends
from tagwright.text.words import find_words

# A blank line, so that nothing found in one text of a batch can reach into the next.
_BETWEEN_TEXTS = "\n\n"
# What splitting and tagging take when no loop is compiled.
_SECONDS_PER_CHARACTER = 5e-5
# Offsets that share these take half the time to make, and a fifth of the memory.
_SMALL_NUMBERS = np.arange(2**14).astype(object)
# The treebanks give the full stop of these to the sentence when they end one.
_GIVE_UP_STOP = frozenset(["etc.", "al.", "usw.", "ecc.", "enz."])


def split_texts(
    texts: Sequence[str], lang: str, model: BoundaryModel, vocabulary: Container[str]
) -> list[list[Sentence]]:
    """For each text, its sentences, with no tags yet. `vocabulary` holds the language's words, in lower case."""
    written = _BETWEEN_TEXTS.join([*texts, ""])
    COMPILER.expect(len(written) * _SECONDS_PER_CHARACTER)
    plain, places = plain_copy(written, vocabulary)
    coded = find_words(plain, lang)
    words, offsets = coded.texts(), coded.offsets
    found: list[list[Sentence]] = [[] for _ in texts]
    if not words:
        return found
    cuts = [0, *sentence_ends(plain, words, coded, lang, model)]
    respelt: dict[int, str] = {}
    if places is not None:
        offsets, respelt = _as_written(written, offsets, places)

    owners = [0] * (len(cuts) - 1)
    if len(texts) > 1:
        origins = edges_of(texts) + len(_BETWEEN_TEXTS) * np.arange(len(texts) + 1)
        numbers = np.searchsorted(origins, offsets[cuts[:-1], 0], "right") - 1
        offsets -= np.repeat(origins[numbers], np.diff(cuts))[:, None]
        owners = numbers.tolist()
    are_small = max(map(len, texts)) < len(_SMALL_NUMBERS)
    starts, ends = (_SMALL_NUMBERS.take(offsets.T) if are_small else offsets.T).tolist()
    sentences = [
        Sentence(words[first:stop], [], starts[first:stop], ends[first:stop]) for first, stop in pairwise(cuts)
    ]

    for word, spelling in respelt.items():
        number = bisect_right(cuts, word) - 1
        sentence = sentences[number]
        sentence.plain_words = sentence.plain_words or sentence.words.copy()
        sentence.words[word - cuts[number]] = spelling
    marks_ordinals = lang in LANGUAGES and LANGUAGES[lang].marks_ordinals
    for sentence, owner in zip(sentences, owners, strict=True):
        last = sentence.words[-1]
        if last in _GIVE_UP_STOP or (marks_ordinals and last[-1] == "." and last[:-1].isdigit()):
            _detach_stop(sentence)
        found[owner].append(sentence)
    return found


def _as_written(text: str, plain_offsets: Array, places: Array) -> tuple[Array, dict[int, str]]:
    """The offsets in `text`, and by their numbers the words that are spelt otherwise there."""
    offsets = places[plain_offsets]
    respelt = {}
    for word in np.flatnonzero(offsets[:, 1] - offsets[:, 0] != plain_offsets[:, 1] - plain_offsets[:, 0]).tolist():
        start, end = offsets[word]
        # A line can break between the two words of "cannot".
        respelt[word] = text[start:end].rstrip()
        offsets[word, 1] = start + len(respelt[word])
    return offsets, respelt


def _detach_stop(sentence: Sentence) -> None:
    for words in filter(None, (sentence.words, sentence.plain_words)):
        words[-1:] = words[-1][:-1], "."
    sentence.starts.append(sentence.ends[-1] - 1)
    sentence.ends.insert(-1, sentence.ends[-1] - 1)
