"""A user's own lists of terms, found as whole words in any case.

A run of words is hashed as the sum of its characters' numbers, so numpy sifts a whole batch at once. Only a run with
the hash of a term is compared with it in Python.
"""

import csv
import json
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import accumulate
from pathlib import PurePath

import numpy as np
import regex

from tagwright.decoding.compiled import Array
from tagwright.decoding.hashing import code_points_of
from tagwright.document import Entity
from tagwright.errors import TagwrightError, brief
from tagwright.text.normalise import folded

_UNSEEN, _SPACE, _LETTER, _LONE = range(4)
# For each code point, filled in when it is first met.
_KINDS, _NUMBERS = np.zeros(0x110000, np.uint8), np.zeros(0x110000, np.int64)
_SIEVE_MASK = 2**22 - 1
_LETTERS = r"[[\w\p{Cf}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u200b]]"  # those scripts put no space between words
_LETTER_RUN = regex.compile(rf"(?V1){_LETTERS}+")
_WORD = regex.compile(rf"(?V1){_LETTERS}+|\S")
_UNSPOKEN = regex.compile(r"[™®©\u200b]")
# "Model 3" is not in "Model 3.5", nor "Don" in "don't", nor "C" in "C++".
_INSIDE_WORD = regex.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d|(?<=[nN])['’][tT]\b|(?<=\w)(?:\+\+|#(?!\w))")
_PARAGRAPH_BREAK = regex.compile(r"\n\s*\n")
_HEADER = regex.compile(r'(?i)"?(?:term|text|name|type|label)"?\s*[,;\t]\s*"?(?:term|text|name|type|label)\b')
_EXAMPLE = '{"GADGET": ["Zoomer Pad"]}'


class Terms:
    def __init__(self, lists: Mapping[str, Sequence[str]]) -> None:
        _check(lists)
        self.labels = tuple(lists)
        self._terms = [term for terms in lists.values() for term in terms]
        self._list_ends = list(accumulate(map(len, lists.values())))
        starts, _, sums = _words("\n".join(self._terms))
        lengths = np.fromiter(map(len, self._terms), np.int64, len(self._terms))
        edges = np.searchsorted(starts, np.append(0, np.cumsum(lengths + 1)))  # (terms + 1,): each one's first word
        self._most_words = int(np.diff(edges).max())
        self._may_open = np.zeros(_SIEVE_MASK + 1, bool)  # by the hash of a term's first words, however many
        self._may_open[(sums[1:] - np.repeat(sums[edges[:-1]], np.diff(edges))) & _SIEVE_MASK] = True
        hashes = np.diff(sums[edges])
        self._order = np.argsort(hashes)
        self._hashes = hashes[self._order]
        self._by_hash: dict[int, dict[tuple[str, ...], set[str]]] = {}

    @classmethod
    def parse(cls, content: str, name: str) -> "Terms":
        """A file: JSON, a table with the columns term and type, or a term to a line, whose type is the file's name."""
        path = PurePath(name)
        lines = content.removeprefix("\ufeff").strip().splitlines()
        try:
            if path.suffix.lower() == ".json":
                listed = json.loads("\n".join(lines))
            else:
                listed = _table(lines, name) if path.suffix.lower() in (".csv", ".tsv") else lines
        except (ValueError, csv.Error) as error:
            raise TagwrightError(f"{name} cannot be read ({error}). Mend it, or give terms as {_EXAMPLE}.") from None
        return cls({path.stem.upper(): listed} if isinstance(listed, list) else listed)

    def find(self, texts: Sequence[str]) -> list[list[Entity]]:
        """For each text, in order. Of two matches that overlap, the earlier wins, and then the longer."""
        joined = "\n\n".join(texts)
        offsets = list(accumulate((len(text) + 2 for text in texts), initial=0))
        found: list[list[Entity]] = [[] for _ in texts]
        known: dict[str, list[str]] = {}
        covered = 0
        for start, end, total in sorted(self._candidates(joined), key=lambda run: (run[0], -run[1])):
            if start < covered or _INSIDE_WORD.match(joined, start) or _INSIDE_WORD.match(joined, end):
                continue
            spelling = joined[start:end]
            if spelling not in known:
                known[spelling] = self._labels_of(spelling, total)
            number = bisect_right(offsets, start) - 1
            for label in known[spelling]:
                found[number].append(
                    Entity(spelling, label, start - offsets[number], end - offsets[number], by_rule=True)
                )
                covered = end
        return found

    def _candidates(self, text: str) -> Iterator[tuple[int, int, int]]:
        """The start, end and hash of each run of words that has the hash of a term."""
        starts, ends, sums = _words(text)
        firsts = np.arange(len(starts))
        for length in range(1, min(self._most_words, len(starts)) + 1):
            firsts = firsts[: np.searchsorted(firsts, len(starts) - length, "right")]
            hashes = sums[firsts + length] - sums[firsts]
            opening = np.flatnonzero(self._may_open[hashes & _SIEVE_MASK])
            if not len(opening):
                return
            firsts, hashes = firsts[opening], hashes[opening]
            whole = self._hashes.take(np.searchsorted(self._hashes, hashes), mode="clip") == hashes
            columns = starts[firsts[whole]], ends[firsts[whole] + length - 1], hashes[whole]
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def _labels_of(self, spelling: str, total: int) -> list[str]:
        if total not in self._by_hash:
            anagrams = defaultdict(set)
            for number in self._order[self._hashes.searchsorted(total) : self._hashes.searchsorted(total, "right")]:
                anagrams[_key(self._terms[number])].add(self.labels[bisect_right(self._list_ends, number)])
            self._by_hash[total] = anagrams
        return [] if _PARAGRAPH_BREAK.search(spelling) else sorted(self._by_hash[total].get(_key(spelling), ()))


def _check(lists: object) -> None:
    if not isinstance(lists, Mapping) or not any(lists.values()):
        raise TagwrightError(f"There are no terms in {brief(lists)}. Give them by type, as in {_EXAMPLE}.")
    for label, terms in lists.items():
        is_list = isinstance(terms, list | tuple | set) and set(map(type, terms)) <= {str}
        if not (isinstance(label, str) and label.strip() and is_list):
            raise TagwrightError(f"{brief({label: terms})} is not a type and a list of strings. Write {_EXAMPLE}.")


def _table(lines: list[str], name: str) -> dict[str, list[str]] | list[str]:
    lines = [line for line in lines if line.strip()]
    separator = max(",;\t", key="".join(lines[:1]).count)
    header, *rows = list(csv.reader(lines, delimiter=separator)) or [[]]
    names = [cell.strip().lower() for cell in header]
    term_at = next((names.index(each) for each in ("term", "text", "name") if each in names), None)
    type_at = next((names.index(each) for each in ("type", "label") if each in names), None)
    # With no header the lines are terms, unless the file is plainly a table whose header is lower down or lacks them.
    if term_at is None and (len(header) > 1 or type_at is not None or any(map(_HEADER.match, lines))):
        raise TagwrightError(f"{name} starts with {brief(header)}. Start it with a header that has term and type.")
    if len(header) <= 1:
        return [separator.join(row) for row in (rows if term_at == 0 else [header, *rows])]
    lists = defaultdict(list)
    for row in filter(any, rows):
        if len(row) != len(header):
            raise TagwrightError(f"{name} has the row {brief(row)} under {brief(header)}. Give it a cell for each.")
        if term := row[term_at or 0].strip():
            lists[PurePath(name).stem.upper() if type_at is None else row[type_at].strip()].append(term)
    return dict(lists)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFD", folded(_UNSPOKEN.sub(" ", text)).casefold()).replace("\ufffd", "")


def _key(spelling: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_plain(spelling)))


def _words(text: str) -> tuple[Array, Array, Array]:
    """Starts (words,), ends (words,), and (words + 1,) the sum of the characters' numbers before each word."""
    codes = code_points_of(f" {text} ")
    kinds = _KINDS.take(codes)
    if not kinds.all():
        for code in np.flatnonzero(np.bincount(codes[kinds == _UNSEEN])).tolist():
            _learn(code)
        kinds = _KINDS.take(codes)
    is_letter, is_shown = kinds == _LETTER, kinds != _SPACE
    is_edge = ~(is_letter[:-1] & is_letter[1:])
    starts, ends = np.flatnonzero(is_edge & is_shown[1:]), np.flatnonzero(is_edge & is_shown[:-1])
    return starts, ends, np.append(0, np.cumsum(np.add.reduceat(_NUMBERS.take(codes[1:]), starts)))


def _learn(code: int) -> None:
    """A character's number is the sum for what it folds to, so that "ß" and "SS" have one hash."""
    plain = _plain(chr(code))
    digests = [blake2b(part.encode(), digest_size=6).digest() for part in plain if not part.isspace()]
    _NUMBERS[code] = sum(map(int.from_bytes, digests))
    _KINDS[code] = _SPACE if plain.isspace() else _LETTER if _LETTER_RUN.match(chr(code)) else _LONE
