"""From text to words. Compiled loops take the plain ones, and a language's pattern takes the rest."""

from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, inlined
from tagwright.decoding.hashing import SEED, code_points_of, find, mix, short_key, table_of, text_of
from tagwright.decoding.lattice import edges_of
from tagwright.text.languages import ENGLISH, LANGUAGES, Language
from tagwright.text.word_patterns import BOUND_PREFIXES, TWO_IN_ONE, word_pattern

_SPACE, _NEWLINE, _STOP, _HYPHEN, _BRACKET, _A, _Z, _N, _T, _ZERO = map(ord, " \n.-)aznt0")
_OPENING = tuple(map(ord, '("“'))
_CLOSING = tuple(map(ord, ')"”'))
_PUNCTUATION = tuple(map(ord, ".,;:?!"))
_APOSTROPHES = tuple(map(ord, "'’"))
# The last two characters of the English clitics but n't, as one number.
_CLITIC_ENDS = tuple(256 * ord(first) + ord(last) for first, last in ("'s", "'m", "'d", "ll", "re", "ve"))
_STRAIGHT = ord("'")


class _Splitter(NamedTuple):
    language: Language
    not_plain: Array
    """A table of the words that always need the pattern."""
    shortened: Array
    """A table of those that need it before a full stop or a hyphen, as a lone letter does too."""
    marks_ordinals: bool
    is_english: bool


@cache
def _splitter(lang: str) -> _Splitter:
    language = LANGUAGES.get(lang, ENGLISH)
    two_in_one = ["".join(pair) for pair in TWO_IN_ONE] if language is ENGLISH else []
    shortened = f"{language.titles} {language.abbreviations} {language.before_numbers} {language.inside_references}"
    tables = _table_of_words(two_in_one), _table_of_words(f"{shortened} {BOUND_PREFIXES}".split())
    return _Splitter(language, *tables, language.marks_ordinals, language is ENGLISH)


def split_words(text: str, lang: str = "en") -> tuple[list[str], Array]:
    """The words, and their (words, 2) starts and ends. A language with no rules of its own gets those of English."""
    characters = code_points_of(text)
    edges, rest, origins = _plain_words(characters, *_splitter(lang)[1:])
    offsets, spaced = _merged(characters, edges, origins, _match_edges(text_of(rest), lang))
    # One split is several times faster than a slice for each word, and no word holds a space.
    return text_of(spaced).split(" ")[:-1], offsets


def _match_edges(text: str, lang: str) -> Array:
    """0, then the start and the end of each word, then the text's length."""
    # Many a short text needs no pattern, which takes long to compile.
    parts = word_pattern(_splitter(lang).language).split(text) if text.strip("\n\0") else [text]
    return edges_of(parts)  # gap, word, gap, ..., gap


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
    characters = code_points_of("".join(words))
    return table_of(np.array([_letters_key(characters, *span) for span in pairwise(edges_of(words))], np.uint32))


@compiled_later(microseconds=1.5)
def _plain_words(
    characters: Array, not_plain: Array, shortened: Array, ordinals: bool, is_english: bool
) -> tuple[Array, Array, Array]:
    """Takes ASCII words and numbers with the usual marks around them: most of a text, and slow by pattern.

    Returns (characters + 1, 2) marks where those start and end, the rest of the text with a NUL for each
    stretch taken, and where each character of the rest came from.
    """
    length = len(characters)
    edges = np.zeros((length + 1, 2), np.bool_)
    rest = np.empty(length + 1, np.uint32)
    origins = np.empty(length + 1, np.int64)
    first = kept = 0
    while first < length:
        stop = first
        while stop < length and characters[stop] != _SPACE and characters[stop] != _NEWLINE:
            stop += 1
        start = first + (stop > first + 1 and characters[first] in _OPENING)
        end = _end_of_letters(characters, start, stop, not_plain, shortened, edges, is_english)
        # A number stays in the rest after a full stop, where "No." and the like must see it.
        if end == start and (first < 2 or characters[first - 2] != _STOP):
            while end < stop and _ZERO <= characters[end] <= _ZERO + 9:
                end += 1
            if ordinals and end < stop and characters[end] == _STOP:
                end = start
            if stop == first + 1 and _SPACE < characters[first] < 127:
                end = stop
        if end > start and _only_closes(characters, end, stop):
            edges[first, 0] = edges[stop, 1] = True
            if start > first:
                edges[start, 0] = edges[start, 1] = True
            for mark in range(end, stop):
                edges[mark, 0] = edges[mark, 1] = True
            if kept and rest[kept - 1]:
                rest[kept], origins[kept] = 0, first
                kept += 1
        else:
            for index in range(first, min(stop + 1, length)):
                rest[kept], origins[kept] = characters[index], index
                edges[index, 0] = edges[index, 1] = False
                kept += 1
        first = stop + 1
    return edges, rest[:kept], origins[:kept]


@inlined
def _end_of_letters(
    characters: Array, start: int, stop: int, not_plain: Array, shortened: Array, edges: Array, is_english: bool
) -> int:
    """Of a plain word, or `start` if there is none. In English it marks the edges inside "well-known" and "don't"."""
    end = start
    while True:
        first = end
        while end < stop and _A <= characters[end] | 32 <= _Z:
            end += 1
        key = _letters_key(characters, first, end)
        if end == first or find(not_plain, key) >= 0:
            return start
        if end == stop:
            return end
        if characters[end] in (_STOP, _HYPHEN) and (end == first + 1 or find(shortened, key) >= 0):
            return start
        if not is_english or characters[end] != _HYPHEN:
            break
        edges[end, 0] = edges[end, 1] = edges[end + 1, 0] = edges[end + 1, 1] = True
        end += 1
    if not is_english or characters[end] not in _APOSTROPHES:
        return end
    last = end
    while last + 1 < stop and _A <= characters[last + 1] <= _Z:
        last += 1
    ending = 256 * (characters[last - 1] if last == end + 2 else _STRAIGHT) + characters[last]
    if last == end + 1 and characters[last] == _T and characters[end - 1] == _N and end > first + 1:
        end -= 1
    elif last > end + 2 or ending not in _CLITIC_ENDS:
        return start
    edges[end, 0] = edges[end, 1] = True
    return last + 1


@inlined
def _only_closes(characters: Array, first: int, stop: int) -> bool:
    """Whether these are closing marks that are each a word, as those of "?!" and ":)" are not."""
    for at in range(first, stop):
        after_punctuation = at > first and characters[at - 1] in _PUNCTUATION
        if after_punctuation and (characters[at] in _PUNCTUATION or characters[at] == _BRACKET):
            return False
        if characters[at] not in _PUNCTUATION and characters[at] not in _CLOSING:
            return False
    return True
