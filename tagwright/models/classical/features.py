"""Features from templates, hashed in compiled loops.

A template such as `lower[-1] suffix3[0]` joins attributes of the words at those offsets. Attributes are
found once for each distinct word in a batch, and so are the scores of templates that read a single word.
"""

import re
import zlib
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, add_row, compiled, compiled_later, inlined, prefetch
from tagwright.decoding.hashing import (
    SEED,
    code_points,
    code_points_of,
    empty_table,
    find,
    find_rows,
    mix,
    mix_all,
    short_key,
    table_of,
)
from tagwright.decoding.lattice import edges_of
from tagwright.models.classical.lexicon import Lexicon
from tagwright.text.normalise import readable

REACH = 2
WINDOW = 2 * REACH + 1
_WORD, _LOWER, _SHAPE, _CAPITAL, _PREFIX, _SUFFIX, _CLASS, _BIAS = range(8)
_KINDS = {"word": _WORD, "lower": _LOWER, "shape": _SHAPE, "capital": _CAPITAL, "bias": _BIAS}
# The one attribute that belongs to the sentence, not to a word.
CASING = "casing"
CASINGS = ("has no capitals", "is in ordinary case", "is mostly capitalised")
_UPPER_MARK, _LOWER_MARK, _DIGIT_MARK, _ASTRAL_MARK = map(ord, "Xxd☺")
_PLANE = 0x10000
_BLOCK = 256  # words whose sums stay in the processor's nearest cache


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


def parse_template(template: str) -> list[tuple[str, int]]:
    """Each part's attribute and offset."""
    parts = [re.fullmatch(r"([\w:]+)\[([-+]?[0-2])\]", part) for part in template.split()]
    if not parts or not all(parts):
        raise ValueError(f"{template!r} is not a feature template")
    return [(part[1], int(part[2])) for part in parts if part]


class Encoded(NamedTuple):
    """A batch of sentences, as the compiled loops read it."""

    types: Array  # (words,): each word's column in `attributes`
    attributes: Array  # (attributes, distinct words + 2); the last two are before and after a sentence
    edges: Array  # (sentences + 1,)
    casings: Array  # (sentences,): an index into CASINGS


class FeatureSet:
    def __init__(self, templates: list[str], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        # Templates that read one word come first.
        self.templates = sorted(templates, key=lambda template: not _reads_one_word(template))
        self._single = sum(map(_reads_one_word, templates))
        parsed = [parse_template(template) for template in self.templates]
        self.attributes = sorted({"capital"} | {name for parts in parsed for name, _ in parts} - {CASING})
        self._specs = np.array([self._spec(name) for name in self.attributes], np.int64)
        # (templates, parts, 2): each part's attribute, or -1 for the casing, and its place in the window
        self._parts = np.zeros((len(parsed), max(map(len, parsed)), 2), np.int64)
        for row, parts in enumerate(parsed):
            self._parts[row, : len(parts)] = [
                (-1 if name == CASING else self.attributes.index(name), REACH + offset) for name, offset in parts
            ]
        # (templates, 2): the hash that each starts from, and its number of parts
        self._heads = np.array([(zlib.crc32(each.encode()), len(each.split())) for each in self.templates], np.int64)
        # (words + 1, columns); the last row is for a word that is not in the lexicon
        self._classes = np.zeros((len(lexicon.words) + 1, len(lexicon.columns)), np.uint16)
        for column, numbers in enumerate(lexicon.columns.values()):
            self._classes[:-1, column] = numbers
        self._known = table_of(_word_keys(*code_points(lexicon.words), _LOWERED))

    def _spec(self, name: str) -> tuple[int, int]:
        if affix := re.fullmatch(r"(prefix|suffix)([1-9])", name):
            return _PREFIX if affix[1] == "prefix" else _SUFFIX, int(affix[2])
        if name.startswith("class:"):
            return _CLASS, list(self.lexicon.columns).index(name.removeprefix("class:"))
        return _KINDS[name], 0

    def encode(self, sentences: list[list[str]]) -> Encoded:
        edges = edges_of(sentences)
        characters, word_edges = _readable_code_points(sentences, edges[-1])
        types, examples = _distinct(characters, word_edges)
        attributes = _attributes(
            characters, word_edges, examples, self._specs, _LOWERED, _MARKS, self._known, self._classes
        )
        return Encoded(types, attributes, edges, _casings(types, attributes, edges, self.attributes.index("capital")))

    def keys(self, batch: Encoded) -> Array:
        """(words, templates): the key of every feature of every word."""
        return _keys(*batch, self._heads, self._parts)

    def scores(self, batch: Encoded, table: Array, weights: Array, step: float, labels: int) -> Array:
        """(words, labels): the summed weights of each word's features.

        `table` gives a key's row; its weights are one row further on, as row 0 is zeros for unknown keys.
        They are 8-bit multiples of `step`, which keeps them in the processor's cache.
        """
        return _scores(*batch, self._heads, self._parts, self._single, table, weights, step, labels)


def _readable_code_points(sentences: list[list[str]], count: int) -> tuple[Array, Array]:
    """As `code_points` of every `readable` word, with no Python work for each word of a plain sentence."""
    lines = [
        line if (line := "\0".join(words)).isascii() and not line.isupper() else "\0".join(readable(words))
        for words in sentences
        if words
    ]
    characters, edges = _parted(code_points_of("\0".join([*lines, ""])))
    if len(edges) == count + 1:
        return characters, edges
    return _readable_code_points([[word.replace("\0", "\1") for word in words] for words in sentences], count)


@compiled_later(microseconds=0.5)
def _parted(text: Array) -> tuple[Array, Array]:
    characters, edges = np.empty(len(text), np.uint32), np.empty(len(text) + 2, np.int64)
    size = words = edges[0] = 0
    for code in text:
        characters[size], edges[words + 1] = code, size
        size, words = size + (code != 0), words + (code == 0)
    return characters[:size], edges[: words + 1]


def _reads_one_word(template: str) -> bool:
    parts = parse_template(template)
    return len({offset for _, offset in parts}) == 1 and all(name != CASING for name, _ in parts)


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


def _word_keys_in_numpy(characters: Array, edges: Array, lowered: Array) -> Array:
    codes = np.where(characters < _PLANE, lowered[characters % _PLANE], characters)
    lengths = np.diff(edges)
    states = np.full(len(lengths), SEED)
    words = np.arange(len(lengths))
    for place in range(lengths.max(initial=0)):
        words = words[lengths[words] > place]
        states[words] = mix_all(states[words], codes[edges[words] + place])
    return states.astype(np.uint32)


@compiled_later(microseconds=0.03, stand_in=_word_keys_in_numpy)
def _word_keys(characters: Array, edges: Array, lowered: Array) -> Array:
    keys = np.empty(len(edges) - 1, np.uint32)
    for word in range(len(keys)):
        keys[word] = short_key(_lowered_hash(characters, edges[word], edges[word + 1], lowered))
    return keys


@compiled_later(microseconds=1)
def _distinct(characters: Array, edges: Array) -> tuple[Array, Array]:
    """Each word's number among the distinct words, and a word that each number stands for."""
    count = len(edges) - 1
    types, examples, hashes = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.uint64)
    slots = np.zeros(len(empty_table(count)), np.int32)  # a type plus one, or 0
    mask, found = len(slots) - 1, 0
    for word in range(count):
        state = _exact_hash(characters, edges[word], edges[word + 1])
        slot = np.int64(short_key(state)) & mask
        while slots[slot] and hashes[slots[slot] - 1] != state:
            slot = (slot + 1) & mask
        if not slots[slot]:
            hashes[found], examples[found] = state, word
            found += 1
            slots[slot] = found
        types[word] = slots[slot] - 1
    return types, examples[:found]


@compiled_later(microseconds=5)
def _attributes(
    characters: Array,
    edges: Array,
    examples: Array,
    specs: Array,
    lowered: Array,
    marks: Array,
    known: Array,
    classes: Array,
) -> Array:
    values = np.empty((len(specs), len(examples) + 2), np.uint64)
    for column in range(len(specs)):
        values[column, -2], values[column, -1] = mix(SEED, _PLANE * 32), mix(SEED, _PLANE * 33)
    for row in range(len(examples)):
        first, stop = edges[examples[row]], edges[examples[row] + 1]
        lower = _lowered_hash(characters, first, stop, lowered)
        entry = find(known, short_key(lower))
        for column in range(len(specs)):
            kind, size = specs[column, 0], specs[column, 1]
            value = np.uint64(0)
            if kind == _CLASS:
                value = np.uint64(classes[entry, size])
            elif kind == _SUFFIX:
                value = _lowered_hash(characters, max(first, stop - size), stop, lowered)
            elif kind == _PREFIX:
                value = _lowered_hash(characters, first, min(stop, first + size), lowered)
            elif kind == _LOWER:
                value = lower
            elif kind == _WORD:
                value = _exact_hash(characters, first, stop)
            elif kind == _SHAPE:
                value = _shape_hash(characters, first, stop, marks)
            elif kind == _CAPITAL and first < stop and characters[first] < _PLANE:
                mark = marks[characters[first]]
                value = np.uint64(2 if mark == _UPPER_MARK else 1 if mark == _LOWER_MARK else 0)
            values[column, row] = value
    return values


@compiled_later(microseconds=1)
def _casings(types: Array, attributes: Array, edges: Array, capital: int) -> Array:
    casings = np.empty(len(edges) - 1, np.uint64)
    for sentence in range(len(casings)):
        small = capitalised = 0
        for word in range(edges[sentence], edges[sentence + 1]):
            small += attributes[capital, types[word]] == 1
            capitalised += attributes[capital, types[word]] == 2
        casings[sentence] = 0 if not capitalised else 1 if capitalised <= 2 * small else 2
    return casings


@compiled
def _windows(types: Array, edges: Array, casings: Array, rows: int) -> Array:
    """(WINDOW + 1, words): the type at each place in each word's window, and last its sentence's casing."""
    windows = np.empty((WINDOW + 1, len(types)), np.uint32)
    for sentence in range(len(casings)):
        first, stop = edges[sentence], edges[sentence + 1]
        for word in range(first, stop):
            for place in range(WINDOW):
                at = word + place - REACH
                windows[place, word] = rows - 2 if at < first else rows - 1 if at >= stop else types[at]
            windows[WINDOW, word] = casings[sentence]
    return windows


# The loops below take one template at a time over many words. Each is then short and has no branch, so the
# processor overlaps its cache misses.
@inlined
def _hash_template(
    template: int, heads: Array, parts: Array, attributes: Array, windows: Array, first: int, states: Array
) -> None:
    """Fills `states` for the words from `first` on."""
    opening = mix(SEED, heads[template, 0])
    for word in range(len(states)):
        states[word] = opening
    for part in range(heads[template, 1]):
        column = parts[template, part, 0]
        if column < 0:
            for word in range(len(states)):
                states[word] = mix(states[word], windows[WINDOW, first + word])
        else:
            values, types = attributes[column], windows[parts[template, part, 1], first:]
            for word in range(len(states)):
                states[word] = mix(states[word], values[types[word]])


@compiled_later(microseconds=100)
def _keys(types: Array, attributes: Array, edges: Array, casings: Array, heads: Array, parts: Array) -> Array:
    windows = _windows(types, edges, casings, attributes.shape[1])
    keys, states = np.empty((len(types), len(heads)), np.uint32), np.empty(_BLOCK, np.uint64)
    for first in range(0, len(types), _BLOCK):
        block = states[: len(types) - first]
        for template in range(len(heads)):
            _hash_template(template, heads, parts, attributes, windows, first, block)
            for word in range(len(block)):
                keys[first + word, template] = short_key(block[word])
    return keys


@inlined
def _add_features(states: Array, table: Array, weights: Array, totals: Array, first: int) -> None:
    find_rows(table, states)
    for word in range(len(states)):
        prefetch(weights, np.int64(states[word]) * weights.shape[1])
    for word in range(len(states)):
        add_row(totals, first + word, weights, int(np.int64(states[word])))


@compiled_later(microseconds=200)
def _scores(
    types: Array,
    attributes: Array,
    edges: Array,
    casings: Array,
    heads: Array,
    parts: Array,
    single: int,
    table: Array,
    weights: Array,
    step: float,
    labels: int,
) -> Array:
    rows, states = attributes.shape[1], np.empty(_BLOCK, np.uint64)
    # Row place * rows + type: what a word adds to the one whose window holds it at that place.
    shares = np.zeros((WINDOW * rows, weights.shape[1]), np.int16)
    windows = np.empty((WINDOW + 1, rows), np.uint32)
    for place in range(WINDOW):
        for row in range(rows):
            windows[place, row] = row
    for first in range(0, rows, _BLOCK):
        block = states[: rows - first]
        for template in range(single):
            _hash_template(template, heads, parts, attributes, windows, first, block)
            _add_features(block, table, weights, shares, parts[template, 0, 1] * rows + first)
    windows = _windows(types, edges, casings, rows)
    scores = np.empty((len(types), labels), np.float32)
    for first in range(0, len(types), _BLOCK):
        block = states[: len(types) - first]
        totals = np.zeros((len(block), weights.shape[1]), np.int16)
        for place in range(WINDOW):
            for word in range(len(block)):
                add_row(totals, word, shares, place * rows + windows[place, first + word])
        for template in range(single, len(heads)):
            _hash_template(template, heads, parts, attributes, windows, first, block)
            _add_features(block, table, weights, totals, 0)
        for word in range(len(block)):
            for label in range(labels):
                scores[first + word, label] = totals[word, label] * step
    return scores
