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
from tagwright.text.coded import coded

REACH = 2
WINDOW = 2 * REACH + 1
# The one attribute that belongs to the sentence, not to a word.
CASING = "casing"
CASINGS = ("has no capitals", "is in ordinary case", "is mostly capitalised")
BLOCK = 64  # words whose features stay in the processor's nearest cache
# The first rows of a table of attributes stand for the places before and after a sentence.
_BEFORE, _AFTER, _FIRST_WORD = range(3)
_CAPITAL = 0  # its column
_FIRST_PART = 2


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


class Plan(NamedTuple):
    """Some templates, as the compiled loops read them."""

    reads: Array  # (distinct parts, 2): an attribute's column, or -1 for the casing, and a place in the window
    steps: Array  # (templates, 2 + parts): what each hash starts from, its number of parts, and their rows in `reads`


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
        self._plan = self.plan(self.templates)

    def plan(self, templates: list[str], same_word: bool = False) -> Plan:
        """For these among its templates. With `same_word` they all read a window's first place."""
        reads: dict[tuple[int, int], int] = {}
        parsed = list(map(parse_template, templates))
        steps = np.zeros((len(parsed), _FIRST_PART + max(map(len, parsed), default=0)), np.int64)
        for row, template, parts in zip(steps, templates, parsed, strict=True):
            row[:_FIRST_PART] = zlib.crc32(template.encode()), len(parts)
            for at, (name, offset) in enumerate(parts, _FIRST_PART):
                place = 0 if same_word else REACH + offset
                read = (-1, WINDOW) if name == CASING else (self.attributes.names.index(name), place)
                row[at] = reads.setdefault(read, len(reads))
        return Plan(np.array(list(reads), np.int64).reshape(-1, 2), steps)

    def encode(self, sentences: list[list[str]]) -> Encoded:
        edges = edges_of(sentences)
        types, words = WordNumbers(_FIRST_WORD, int(edges[-1])).of(coded(sentences), edges)
        attributes = np.vstack([self.attributes.outside(), self.attributes.of(words)])
        return Encoded(types, attributes, edges, casings_of(types, attributes, edges))

    def keys(self, batch: Encoded) -> Array:
        """(words, templates): the key of every feature of every word."""
        return _keys(*batch, *self._plan)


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


@inlined
def hash_block(reads: Array, steps: Array, attributes: Array, windows: Array, first: int) -> Array:
    """(templates, words): the hashes of the features of a block of words from `first` on.

    Each loop runs along the words with no branch, so that the processor takes several in one step.
    """
    count = min(BLOCK, windows.shape[1] - first)
    values = np.empty((len(reads), count), np.uint64)
    for read in range(len(reads)):
        column, place = reads[read, 0], reads[read, 1]
        for word in range(count):
            held = windows[place, np.uint64(first + word)]
            values[read, word] = held if column < 0 else attributes[held, column]
    hashes = np.empty((len(steps), count), np.uint64)
    for template in range(len(steps)):
        opening, read = mix(SEED, steps[template, 0]), steps[template, _FIRST_PART]
        for word in range(count):
            hashes[template, word] = mix(opening, values[read, word])
        for part in range(1, steps[template, 1]):
            read = steps[template, _FIRST_PART + part]
            for word in range(count):
                hashes[template, word] = mix(hashes[template, word], values[read, word])
    return hashes


@compiled_later(microseconds=100)
def _keys(types: Array, attributes: Array, edges: Array, casings: Array, reads: Array, steps: Array) -> Array:
    windows = windows_of(types, edges, casings)
    keys = np.empty((len(types), len(steps)), np.uint32)
    for first in range(0, len(types), BLOCK):
        hashes = hash_block(reads, steps, attributes, windows, first)
        for template in range(len(steps)):
            for word in range(hashes.shape[1]):
                keys[first + word, template] = short_key(hashes[template, word])
    return keys
