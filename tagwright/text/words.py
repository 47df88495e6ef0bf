"""From text to words. Compiled loops take the plain ones, and a language's pattern takes the rest."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.decoding.hashing import SEED, code_points, code_points_of, find, mix, short_key, table_of
from tagwright.decoding.lattice import edges_of
from tagwright.text.languages import ENGLISH, LANGUAGES
from tagwright.text.word_patterns import TWO_IN_ONE, word_pattern

_SPACE, _NEWLINE, _STOP, _A, _Z, _ZERO = map(ord, " \n.az0")
_OPENING = tuple(map(ord, '("'))
_CLOSING = tuple(map(ord, '.,;:?!)"'))


class _Splitter(NamedTuple):
    pattern: regex.Pattern[str]
    not_plain: Array
    """A table of the words that always need the pattern."""
    shortened: Array
    """A table of those that need it before a full stop, as a lone letter does too."""
    marks_ordinals: bool


@cache
def _splitter(lang: str) -> _Splitter:
    language = LANGUAGES.get(lang, ENGLISH)
    two_in_one = ["".join(pair) for pair in TWO_IN_ONE] if language is ENGLISH else []
    shortened = (
        f"{language.titles} {language.abbreviations} {language.before_numbers} {language.inside_references}".split()
    )
    return _Splitter(
        word_pattern(language), _table_of_words(two_in_one), _table_of_words(shortened), language.marks_ordinals
    )


def split_words(text: str, lang: str = "en") -> tuple[list[str], Array]:
    """The words, and their (words, 2) starts and ends. A language with no rules of its own gets those of English."""
    splitter = _splitter(lang)
    characters = code_points_of(text)
    edges, rest, origins = _plain_words(characters, splitter.not_plain, splitter.shortened, splitter.marks_ordinals)
    offsets, spaced = _merged(characters, edges, origins, _match_edges(_text_of(rest), lang))
    # One split is several times faster than a slice for each word, and no word holds a space.
    return _text_of(spaced).split(" ")[:-1], offsets


def _text_of(characters: Array) -> str:
    return str(characters.data, "utf-32-le", "surrogatepass")


def _match_edges(text: str, lang: str) -> Array:
    """0, then the start and the end of each word, then the text's length."""
    return edges_of(_splitter(lang).pattern.split(text))  # gap, word, gap, ..., gap


@compiled_later(microseconds=1)
def _merged(characters: Array, edges: Array, origins: Array, matched: Array) -> tuple[Array, Array]:
    """The offsets of the plain and the matched words together, and those words with a space after each."""
    for at in range(1, len(matched) - 1, 2):
        edges[origins[matched[at]], 0] = edges[origins[matched[at + 1] - 1] + 1, 1] = True
    offsets = np.empty((len(characters), 2), np.int64)
    spaced = np.empty(2 * len(characters), np.uint32)
    words = size = position = 0
    while position < len(characters):
        if not edges[position, 0]:
            position += 1
            continue
        offsets[words, 0] = position
        while position == offsets[words, 0] or not edges[position, 1]:
            spaced[size] = characters[position]
            size, position = size + 1, position + 1
        offsets[words, 1], spaced[size] = position, _SPACE
        words, size = words + 1, size + 1
    return offsets[:words].copy(), spaced[:size]


@compiled_later(microseconds=0.01)
def _letters_key(characters: Array, first: int, stop: int) -> np.uint64:
    state = SEED
    for index in range(first, stop):
        state = mix(state, characters[index] | 32)
    return short_key(state)


def _table_of_words(words: list[str]) -> Array:
    characters, edges = code_points(words)
    return table_of(np.array([_letters_key(characters, *span) for span in pairwise(edges)], np.uint32))


@compiled_later(microseconds=1.5)
def _plain_words(characters: Array, not_plain: Array, shortened: Array, ordinals: bool) -> tuple[Array, Array, Array]:
    """Takes ASCII words and numbers with at most a mark on each side: most of a text, and slow by pattern.

    Returns (characters + 1, 2) marks where those start and end, the rest of the text with a NUL for each
    stretch taken, and where each character of the rest came from.
    """
    length = len(characters)
    edges = np.zeros((length + 1, 2), np.bool_)
    rest = np.zeros(length + 1, np.uint32)
    origins = np.zeros(length + 1, np.int64)
    first = kept = 0
    while first < length:
        stop = first
        while stop < length and characters[stop] != _SPACE and characters[stop] != _NEWLINE:
            stop += 1
        start = end = first + (stop > first + 1 and characters[first] in _OPENING)
        while end < stop and _A <= characters[end] | 32 <= _Z:
            end += 1
        plain = False
        if end > start:
            key = _letters_key(characters, start, end)
            plain = find(not_plain, key) < 0
            if end < stop and characters[end] == _STOP:
                plain &= end > start + 1 and find(shortened, key) < 0
        # A number stays in the rest after a full stop, where "No." and the like must see it.
        elif first < 2 or characters[first - 2] != _STOP:
            while end < stop and _ZERO <= characters[end] <= _ZERO + 9:
                end += 1
            plain = end > start or (stop == first + 1 and _SPACE < characters[first] < 127)
            if ordinals and start < end < stop and characters[end] == _STOP:
                plain = False
        if plain and (end == stop or (end + 1 == stop and (end == first or characters[end] in _CLOSING))):
            edges[first, 0] = edges[stop, 1] = True
            for inner in (start, end):
                if first < inner < stop:
                    edges[inner, 0] = edges[inner, 1] = True
            if kept and rest[kept - 1]:
                kept += 1
        else:
            for index in range(first, min(stop + 1, length)):
                rest[kept], origins[kept] = characters[index], index
                kept += 1
        first = stop + 1
    return edges, rest[:kept], origins[:kept]
