"""Words as compiled loops read them: stretches of one array of code points."""

from functools import cache
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.decoding.hashing import code_points_of, text_of
from tagwright.text.normalise import readable

_LAST = 0xFFFF
_LOWER, _UPPER = 1, 2


class CodedWords(NamedTuple):
    characters: Array
    offsets: Array
    """(words, 2): where each starts and ends. Whatever lies between two words means nothing."""

    def texts(self, chosen: Array | slice = slice(None)) -> list[str]:
        return text_of(_parted(self.offsets[chosen], self.characters)).split("\0")[:-1]

    def respelt(self, chosen: Array, words: list[str]) -> "CodedWords":
        """A copy that has these words in place of the chosen ones."""
        added = coded([words])
        offsets = self.offsets.copy()
        offsets[chosen] = added.offsets + len(self.characters)
        return CodedWords(np.frombuffer(b"".join([self.characters.data, added.characters.data]), np.uint32), offsets)


def coded(sentences: list[list[str]]) -> CodedWords:
    """The words of all the sentences in turn. That takes no Python work for each word."""
    characters = code_points_of("\0".join([*map("\0".join, filter(None, sentences)), ""]))
    offsets = _offsets(characters)
    if len(offsets) != sum(map(len, sentences)):
        return coded([[word.replace("\0", "\1") for word in words] for words in sentences])
    return CodedWords(characters, offsets)


def unshouted(words: CodedWords, edges: Array) -> CodedWords:
    """With each sentence that is all in capitals as `readable` gives it."""
    shouted = _in_capitals(words.offsets, words.characters, edges, _cases())
    if not len(shouted):
        return words
    sentences = list(map(range, edges[shouted].tolist(), edges[shouted + 1].tolist()))
    chosen = np.fromiter(chain.from_iterable(sentences), np.int64)
    texts = iter(words.texts(chosen))
    spellings = [word for sentence in sentences for word in readable(list(islice(texts, len(sentence))))]
    return words.respelt(chosen, spellings)


@cache
def _cases() -> Array:
    characters = np.arange(_LAST + 1, dtype=np.uint32).view("U1")
    cases = (_LOWER * np.strings.islower(characters) + _UPPER * np.strings.isupper(characters)).astype(np.uint8)
    cases[_LAST] = _UPPER  # it stands for all later characters, some of which are capitals
    return cases


@compiled_later(microseconds=0.5)
def _offsets(characters: Array) -> Array:
    """Of words that each end in a NUL."""
    ends = np.empty(len(characters) + 1, np.uint32)
    count = 0
    for at in range(len(characters)):  # with no branch, which would be guessed wrong at each word's end
        ends[count] = at
        count += int(characters[at] == 0)
    offsets = np.empty((count, 2), np.int64)
    start = 0
    for word in range(count):
        offsets[word, 0] = start
        offsets[word, 1] = ends[word]
        start = int(ends[word]) + 1
    return offsets


@compiled_later(microseconds=1)
def _parted(offsets: Array, characters: Array) -> Array:
    """The words, with a NUL after each."""
    size = len(offsets)
    for word in range(len(offsets)):
        size += offsets[word, 1] - offsets[word, 0]
    parted = np.zeros(size, np.uint32)
    size = 0
    for word in range(len(offsets)):
        for at in range(offsets[word, 0], offsets[word, 1]):
            parted[size] = characters[at]
            size += 1
        size += 1
    return parted


@compiled_later(microseconds=0.2)
def _in_capitals(offsets: Array, characters: Array, edges: Array, cases: Array) -> Array:
    """The numbers of the sentences that have a capital, and no letter in lower case."""
    found = np.empty(len(edges), np.int64)
    count = 0
    for sentence in range(len(edges) - 1):
        seen = 0
        for word in range(edges[sentence], edges[sentence + 1]):
            for at in range(offsets[word, 0], offsets[word, 1]):
                seen |= cases[min(characters[at], _LAST)]
            if seen & _LOWER:
                break
        found[count] = sentence
        count += int(seen == _UPPER)
    return found[:count]
