"""Features from templates, hashed in compiled loops.

A template such as `lower[-1] suffix3[0]` joins attributes of the words at those offsets.
"""

import re
import zlib
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled, compiled_later, inlined
from tagwright.decoding.hashing import SEED, mix, short_key
from tagwright.decoding.lattice import edges_of
from tagwright.models.classical.attributes import CAPITALISED, SMALL, Attributes
from tagwright.models.classical.lexicon import Lexicon
from tagwright.models.classical.word_cache import WordNumbers

REACH = 2
WINDOW = 2 * REACH + 1
# The one attribute that belongs to the sentence, not to a word.
CASING = "casing"
CASINGS = ("has no capitals", "is in ordinary case", "is mostly capitalised")
BLOCK = 256  # words whose sums stay in the processor's nearest cache
# The first rows of a table of attributes stand for the places before and after a sentence.
_BEFORE, _AFTER, _FIRST_WORD = range(3)
_CAPITAL = 0  # its column


def parse_template(template: str) -> list[tuple[str, int]]:
    """Each part's attribute and offset."""
    parts = [re.fullmatch(r"([\w:]+)\[([-+]?[0-2])\]", part) for part in template.split()]
    if not parts or not all(parts):
        raise ValueError(f"{template!r} is not a feature template")
    return [(part[1], int(part[2])) for part in parts if part]


class Encoded(NamedTuple):
    """A batch of sentences, as the compiled loops read it."""

    types: Array  # (words,): each word's row in `attributes`
    attributes: Array  # (2 + distinct words, attributes)
    edges: Array  # (sentences + 1,)
    casings: Array  # (sentences,): an index into CASINGS


class FeatureSet:
    def __init__(self, templates: list[str], lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self.templates = sorted(templates, key=lambda template: not _reads_one_word(template))
        self.one_word_templates = sum(map(_reads_one_word, templates))
        """That many come first."""
        parsed = [parse_template(template) for template in self.templates]
        in_context = _attribute_names(parsed[self.one_word_templates :])
        self.context_attributes = len(in_context)
        """That many come first: those that the other templates read."""
        names = list(dict.fromkeys([*in_context, *_attribute_names(parsed)]))
        self.attributes = Attributes(names, lexicon)
        # (templates, parts, 2): each part's attribute, or -1 for the casing, and its place in the window
        self.parts = np.zeros((len(parsed), max(map(len, parsed)), 2), np.int64)
        for row, parts in enumerate(parsed):
            self.parts[row, : len(parts)] = [
                (-1 if name == CASING else names.index(name), REACH + offset) for name, offset in parts
            ]
        # (templates, 2): the hash that each starts from, and its number of parts
        self.heads = np.array([(zlib.crc32(each.encode()), len(each.split())) for each in self.templates], np.int64)

    def encode(self, sentences: list[list[str]]) -> Encoded:
        types, words = WordNumbers(_FIRST_WORD, sum(map(len, sentences))).of(sentences)
        attributes = np.vstack([self.attributes.outside(), self.attributes.of(words)])
        edges = edges_of(sentences)
        return Encoded(types, attributes, edges, casings_of(types, attributes, edges))

    def keys(self, batch: Encoded) -> Array:
        """(words, templates): the key of every feature of every word."""
        return _keys(*batch, self.heads, self.parts)


def _reads_one_word(template: str) -> bool:
    parts = parse_template(template)
    return len({offset for _, offset in parts}) == 1 and all(name != CASING for name, _ in parts)


def _attribute_names(parsed: list[list[tuple[str, int]]]) -> list[str]:
    """`capital` is first, as a sentence's casing is found from it."""
    return list(dict.fromkeys(["capital", *(name for parts in parsed for name, _ in parts if name != CASING)]))


@compiled_later(microseconds=1)
def casings_of(types: Array, attributes: Array, edges: Array) -> Array:
    casings = np.empty(len(edges) - 1, np.uint64)
    for sentence in range(len(casings)):
        small = capitalised = 0
        for word in range(edges[sentence], edges[sentence + 1]):
            small += attributes[types[word], _CAPITAL] == SMALL
            capitalised += attributes[types[word], _CAPITAL] == CAPITALISED
        casings[sentence] = 0 if not capitalised else 1 if capitalised <= 2 * small else 2
    return casings


@compiled
def windows_of(types: Array, edges: Array, casings: Array) -> Array:
    """(WINDOW + 1, words): the type at each place in each word's window, and last its sentence's casing."""
    windows = np.empty((WINDOW + 1, len(types)), np.uint32)
    for sentence in range(len(casings)):
        first, stop = edges[sentence], edges[sentence + 1]
        for word in range(first, stop):
            for place in range(WINDOW):
                at = word + place - REACH
                windows[place, word] = _BEFORE if at < first else _AFTER if at >= stop else types[at]
            windows[WINDOW, word] = casings[sentence]
    return windows


# Loops take one template at a time over many words. Each is then short and has no branch, so the processor
# overlaps its cache misses.
@inlined
def hash_template(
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
            types = windows[parts[template, part, 1], first:]
            for word in range(len(states)):
                states[word] = mix(states[word], attributes[types[word], column])


@compiled_later(microseconds=100)
def _keys(types: Array, attributes: Array, edges: Array, casings: Array, heads: Array, parts: Array) -> Array:
    windows = windows_of(types, edges, casings)
    keys, states = np.empty((len(types), len(heads)), np.uint32), np.empty(BLOCK, np.uint64)
    for first in range(0, len(types), BLOCK):
        block = states[: len(types) - first]
        for template in range(len(heads)):
            hash_template(template, heads, parts, attributes, windows, first, block)
            for word in range(len(block)):
                keys[first + word, template] = short_key(block[word])
    return keys
