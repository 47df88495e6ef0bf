"""From text to words. Compiled loops take the plain ones, and a language's pattern takes the rest."""

from functools import cache
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, inlined
from tagwright.decoding.hashing import SEED, code_points_of, find, mix, short_key, short_keys, table_of, text_of
from tagwright.decoding.lattice import edges_of
from tagwright.text.coded import CodedWords
from tagwright.text.languages import ENGLISH, LANGUAGES, Language
from tagwright.text.word_patterns import BOUND_PREFIXES, TWO_IN_ONE, word_pattern

_SPACE, _NEWLINE, _STOP, _COMMA, _HYPHEN, _BRACKET = map(ord, " \n.,-)")
_A, _Z, _N, _T, _ZERO, _DOLLAR, _PERCENT = map(ord, "aznt0$%")
_OPENING = tuple(map(ord, '("“'))
_CLOSING = tuple(map(ord, ')"”'))
_PUNCTUATION = tuple(map(ord, ".,;:?!"))
_HANDLE_MARKS = tuple(map(ord, "@#"))
_APOSTROPHES = tuple(map(ord, "'’"))
# The last two characters of the English clitics but n't, as one number.
_CLITIC_ENDS = tuple(256 * ord(first) + ord(last) for first, last in ("'s", "'m", "'d", "ll", "re", "ve"))
_STRAIGHT = ord("'")
# The kinds of character that the loops know. A mark is a word where it stands alone.
_OTHER, _MARK, _DIGIT, _LETTER = range(4)
_LAST = 0x2100  # from here on, all are of the kind _OTHER


def _character_kinds() -> Array:
    kinds = np.full(_LAST + 1, _OTHER, np.uint8)
    for kind, ranges in ((_MARK, "!~ ¡¬ ‐‧"), (_DIGIT, "09"), (_LETTER, "AZ az ÀÖ Øö øį Ĳž")):
        for ends in ranges.split():
            kinds[ord(ends[0]) : ord(ends[1]) + 1] = kind
    return kinds


_KINDS = _character_kinds()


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
    words = find_words(text, lang)
    return words.texts(), words.offsets


def find_words(text: str, lang: str) -> CodedWords:
    characters = code_points_of(text)
    plain, rest, origins = _plain_words(characters, _KINDS, *_splitter(lang)[1:])
    offsets = _merged(plain, origins, _match_edges(text_of(rest), lang)) if len(rest) else plain
    return CodedWords(characters, offsets)


def _match_edges(text: str, lang: str) -> Array:
    """0, then the start and the end of each word, then the text's length."""
    return edges_of(word_pattern(_splitter(lang).language).split(text))  # gap, word, gap, ..., gap


@compiled_later(microseconds=0.5)
def _merged(plain: Array, origins: Array, matched: Array) -> Array:
    """The offsets of the plain and the matched words together."""
    offsets = np.empty((len(plain) + len(matched) // 2 - 1, 2), np.int64)
    taken, at = 0, 1
    for word in range(len(offsets)):
        if at == len(matched) - 1 or (taken < len(plain) and plain[taken, 0] < origins[matched[at]]):
            offsets[word, 0], offsets[word, 1] = plain[taken, 0], plain[taken, 1]
            taken += 1
        else:
            offsets[word, 0], offsets[word, 1] = origins[matched[at]], origins[matched[at + 1] - 1] + 1
            at += 2
    return offsets


def _table_of_words(words: list[str]) -> Array:
    characters, edges = code_points_of("".join(words)) | 32, edges_of(words)
    return table_of(short_keys(characters, edges))


@compiled_later(microseconds=4)
def _plain_words(
    characters: Array, kinds: Array, not_plain: Array, shortened: Array, ordinals: bool, is_english: bool
) -> tuple[Array, Array, Array]:
    """Takes Latin words and numbers with the usual marks around them: most of a text, and slow by pattern.

    Returns their offsets, the rest of the text with a NUL for each stretch taken, and where each character of the
    rest came from.
    """
    length = len(characters)
    offsets = np.empty((length + 1, 2), np.int64)
    rest = np.empty(length + 1, np.uint32)
    origins = np.empty(length + 1, np.int64)
    first = count = kept = 0
    while first < length:
        before = count
        start = first
        if characters[first] in _OPENING:
            count, start = _add(offsets, count, first, first + 1), first + 1
        if _kind(characters, kinds, start + (_at(characters, start) in _HANDLE_MARKS)) == _LETTER:
            count, end = _take_letters(characters, kinds, start, not_plain, shortened, is_english, offsets, count)
        elif _kind(characters, kinds, first) == _MARK and _is_space(_at(characters, first + 1)):
            count, end = _add(offsets, before, first, first + 1), first + 1
        elif first < 2 or characters[first - 2] != _STOP:  # "No." and the like must see the number after them
            count, end = _take_number(characters, kinds, start, ordinals, offsets, count)
        else:
            end = -1
        while end > 0 and _closes(characters, end):
            count, end = _add(offsets, count, end, end + 1), end + 1
        if _is_space(characters[first]):
            end = first
        if end >= 0 and _is_space(_at(characters, end)):
            if kept and rest[kept - 1]:
                rest[kept], origins[kept] = 0, first
                kept += 1
        else:
            count, end = before, first
            while not _is_space(_at(characters, end)):
                end += 1
            for at in range(first, min(end + 1, length)):
                rest[kept], origins[kept] = characters[at], at
                kept += 1
        first = end + 1
    return offsets[:count].copy(), rest[:kept], origins[:kept]


@inlined
def _at(characters: Array, at: int) -> int:
    return int(characters[np.uint64(at)]) if at < len(characters) else _SPACE


@inlined
def _kind(characters: Array, kinds: Array, at: int) -> int:
    return int(kinds[np.uint64(min(_at(characters, at), _LAST))])


@inlined
def _is_space(character: int) -> bool:
    return character in (_SPACE, _NEWLINE)


@inlined
def _add(offsets: Array, count: int, start: int, end: int) -> int:
    offsets[np.uint64(count), 0], offsets[np.uint64(count), 1] = start, end
    return count + 1


@inlined
def _take_letters(
    characters: Array,
    kinds: Array,
    start: int,
    not_plain: Array,
    shortened: Array,
    is_english: bool,
    offsets: Array,
    count: int,
) -> tuple[int, int]:
    """Adds a plain word, or in English the parts of "well-known" and "don't". Gives the count, and its end or -1."""
    end = start + (characters[start] in _HANDLE_MARKS)
    while True:
        first, state = end, SEED
        while _kind(characters, kinds, end) >= _DIGIT:
            state = mix(state, _at(characters, end) | 32)
            end += 1
        following = _at(characters, end)
        if find(not_plain, short_key(state)) >= 0:
            return count, -1
        if following in (_STOP, _HYPHEN) and (end == first + 1 or find(shortened, short_key(state)) >= 0):
            return count, -1
        if not (is_english and following == _HYPHEN and _kind(characters, kinds, end + 1) == _LETTER):
            break
        count = _add(offsets, _add(offsets, count, start, end), end, end + 1)
        start = end = end + 1
    if not is_english or following not in _APOSTROPHES:
        return _add(offsets, count, start, end), end
    last = end
    while _A <= _at(characters, last + 1) <= _Z:
        last += 1
    ending = 256 * (_at(characters, last - 1) if last == end + 2 else _STRAIGHT) + _at(characters, last)
    if last == end + 1 and characters[last] == _T and characters[end - 1] == _N and end > first + 1:
        end -= 1
    elif last > end + 2 or ending not in _CLITIC_ENDS:
        return count, -1
    return _add(offsets, _add(offsets, count, start, end), end, last + 1), last + 1


@inlined
def _take_number(
    characters: Array, kinds: Array, start: int, ordinals: bool, offsets: Array, count: int
) -> tuple[int, int]:
    """As `_take_letters`, for such as "12", "$1,250.50" and "4.5%"."""
    if _at(characters, start) == _DOLLAR:
        count, start = _add(offsets, count, start, start + 1), start + 1
    end = start
    while _kind(characters, kinds, end) == _DIGIT:
        end += 1
        if _at(characters, end) in (_STOP, _COMMA) and _kind(characters, kinds, end + 1) == _DIGIT:
            end += int(characters[end] == _STOP or _kind(characters, kinds, end + 2) == _DIGIT)
        if ordinals and _STOP in (_at(characters, end - 1), _at(characters, end)):
            return count, -1
    if end == start:
        return count, -1
    count = _add(offsets, count, start, end)
    if _at(characters, end) == _PERCENT:
        return _add(offsets, count, end, end + 1), end + 1
    return count, end


@inlined
def _closes(characters: Array, at: int) -> bool:
    """Whether this is a closing mark that is a word, as those of "?!" and ":)" are not."""
    mark = _at(characters, at)
    if mark in _PUNCTUATION or mark == _BRACKET:
        return characters[at - 1] not in _PUNCTUATION
    return mark in _CLOSING
