"""What features can say of one word, such as its ending, its shape or its class, each as a number."""

import re

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, inlined, prefetch
from tagwright.decoding.hashing import SEED, code_points_of, find, mix, mix_all, short_key, short_keys, table_of
from tagwright.decoding.lattice import edges_of
from tagwright.models.classical.lexicon import Lexicon
from tagwright.text.coded import CodedWords

_WORD, _LOWER, _SHAPE, _CAPITAL, _PREFIX, _SUFFIX, _CLASS, _BIAS = range(8)
_KINDS = {"word": _WORD, "lower": _LOWER, "shape": _SHAPE, "capital": _CAPITAL, "bias": _BIAS}
# The values of the attribute `capital`.
NO_LETTER, SMALL, CAPITALISED = range(3)
_UPPER_MARK, _LOWER_MARK, _DIGIT_MARK, _ASTRAL_MARK = map(ord, "Xxd☺")
_PLANE = 0x10000


def _character_tables() -> tuple[Array, Array]:
    codes = np.arange(_PLANE, dtype=np.uint32)
    characters = codes.view("U1")
    upper = np.strings.isupper(characters)
    lower = codes.copy()
    lower[upper] = [ord(character.lower()[0]) for character in characters[upper]]
    kinds = [upper, np.strings.isalpha(characters), np.strings.isdigit(characters)]
    return lower, np.select(kinds, [_UPPER_MARK, _LOWER_MARK, _DIGIT_MARK], codes.astype(int)).astype(np.uint32)


_LOWERED, _MARKS = _character_tables()


def shape_of(word: str) -> str:
    """The `shape` attribute as text: "McCoy-42" is "XxXxx-dd". A run of one mark counts twice at most."""
    marks = "".join(chr(_MARKS[ord(each)] if ord(each) < _PLANE else _ASTRAL_MARK) for each in word)
    return re.sub(r"(.)\1{2,}", r"\1\1", marks, flags=re.DOTALL)


def word_keys(words: list[str]) -> Array:
    """(words,): the hashes by which a lexicon knows them, whatever their case."""
    codes = code_points_of("".join(words))
    return short_keys(np.where(codes < _PLANE, _LOWERED[codes % _PLANE], codes), edges_of(words))


def lexicon_keys(lexicon: Lexicon) -> Array:
    """(rows,)."""
    return np.concatenate([word_keys(lexicon.words), lexicon.hashes])


class Attributes:
    def __init__(self, names: list[str], lexicon: Lexicon) -> None:
        self.names = names
        self._specs = np.array([_spec(name, lexicon) for name in names], np.int64)
        keys = lexicon_keys(lexicon)
        # (rows + 1, columns); the last row is for a word that is not in the lexicon
        self._classes = np.zeros((len(keys) + 1, len(lexicon.columns)), np.uint16)
        for column, numbers in enumerate(lexicon.columns.values()):
            self._classes[:-1, column] = numbers
        self._known = table_of(keys)

    def of(self, words: CodedWords) -> Array:
        """(words, attributes)."""
        return _attributes(words.offsets, words.characters, self._specs, _LOWERED, _MARKS, self._known, self._classes)

    def outside(self) -> Array:
        """(2, attributes): those of a place before a sentence, and of one after it."""
        values = mix_all(np.full(2, SEED), np.array([_PLANE * 32, _PLANE * 33]))
        return np.repeat(values[:, None], len(self.names), 1)


def _spec(name: str, lexicon: Lexicon) -> tuple[int, int]:
    if affix := re.fullmatch(r"(prefix|suffix)([1-9])", name):
        return _PREFIX if affix[1] == "prefix" else _SUFFIX, int(affix[2])
    if name.startswith("class:"):
        return _CLASS, list(lexicon.columns).index(name.removeprefix("class:"))
    return _KINDS[name], 0


@inlined
def _lowered_hash(characters: Array, first: int, stop: int, lowered: Array) -> np.uint64:
    state = SEED
    for index in range(first, stop):
        code = characters[index]
        state = mix(state, lowered[code] if code < _PLANE else code)
    return state


@inlined
def _exact_hash(characters: Array, first: int, stop: int) -> np.uint64:
    state = SEED
    for index in range(first, stop):
        state = mix(state, characters[index])
    return state


@inlined
def _shape_hash(characters: Array, first: int, stop: int, marks: Array) -> np.uint64:
    state, previous, run = SEED, -1, 0
    for index in range(first, stop):
        mark = int(marks[characters[index]]) if characters[index] < _PLANE else _ASTRAL_MARK
        run = run + 1 if mark == previous else 1
        previous = mark
        if run <= 2:
            state = mix(state, mark)
    return state


@compiled_later(microseconds=30)
def _attributes(
    offsets: Array, characters: Array, specs: Array, lowered: Array, marks: Array, known: Array, classes: Array
) -> Array:
    values = np.empty((len(offsets), len(specs)), np.uint64)
    # A step for all the words before the next, so that the lexicon's cache misses overlap.
    lowers = np.empty(len(offsets), np.uint64)
    for row in range(len(values)):
        lowers[row] = _lowered_hash(characters, offsets[row, 0], offsets[row, 1], lowered)
        prefetch(known, np.int64(short_key(lowers[row])) & (len(known) - 1))
    entries = np.empty(len(offsets), np.int64)
    for row in range(len(values)):
        entries[row] = find(known, short_key(lowers[row]))
        prefetch(classes, entries[row] * classes.shape[1])
    for row in range(len(values)):
        first, stop = offsets[row, 0], offsets[row, 1]
        for column in range(len(specs)):
            kind, size = specs[column, 0], specs[column, 1]
            value = np.uint64(0)
            if kind == _CLASS:
                value = np.uint64(classes[entries[row], size])
            elif kind == _SUFFIX:
                value = _lowered_hash(characters, max(first, stop - size), stop, lowered)
            elif kind == _PREFIX:
                value = _lowered_hash(characters, first, min(stop, first + size), lowered)
            elif kind == _LOWER:
                value = lowers[row]
            elif kind == _WORD:
                value = _exact_hash(characters, first, stop)
            elif kind == _SHAPE:
                value = _shape_hash(characters, first, stop, marks)
            elif kind == _CAPITAL and first < stop and characters[first] < _PLANE:
                mark = marks[characters[first]]
                value = np.uint64(CAPITALISED if mark == _UPPER_MARK else SMALL if mark == _LOWER_MARK else NO_LETTER)
            values[row, column] = value
    return values
