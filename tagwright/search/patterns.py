"""Patterns over tags and words, such as `ADJ* NOUN+` or `PROPN+ "said"`, matched in linear time."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled
from tagwright.errors import TagwrightError, brief
from tagwright.text.normalise import normalise
from tagwright.text.words import split_words

ANY = "_"
MOST_ITEMS = 60
_LONGEST_PATTERN, _DEEPEST = 2000, 20
_TOKEN = re.compile(r'"[^"]*"?|[()|*+?]|[^\s()|*+?"]+')


class _Piece(NamedTuple):
    """A part of a pattern; its first and last items are sets of item numbers, as bits."""

    may_be_empty: bool
    first: int
    last: int


def fold(word: str) -> str:
    return normalise(word).casefold()


@dataclass
class Pattern:
    """A Glushkov automaton, whose states are the items of the pattern."""

    by_tag: Array  # (labels,): the items that each tag matches, as bits
    by_word: dict[str, int]
    follows: Array  # (items,): the items that may come after each
    first: int
    last: int

    def find(self, tags: Array, edges: Array, word_bits: Array | None) -> Array:
        """(matches, 2): the first word of each and the one after its last; leftmost, longest and within a sentence."""
        bits = self.by_tag[tags] if word_bits is None else self.by_tag[tags] | word_bits
        return _matches(bits, edges, self.follows, self.first, self.last)


def compile_pattern(source: str, labels: list[str]) -> Pattern:
    return _Parser(source, labels).parse()


class _Parser:
    """`|` binds tighter than a space, as people write it: `ADJ NOUN|PROPN` is an adjective and then either."""

    def __init__(self, source: str, labels: list[str]) -> None:
        self._source, self._labels = source, labels
        if len(source) > _LONGEST_PATTERN:
            raise self._fault(_LONGEST_PATTERN, f"the limit is {_LONGEST_PATTERN:,} characters")
        self._tokens = [
            ("", len(source)),
            *reversed([(match[0], match.start()) for match in _TOKEN.finditer(source)]),
        ]
        self._by_tag, self._by_word = np.zeros(len(labels), np.int64), dict[str, int]()
        self._follows: list[int] = []

    def _fault(self, position: int, cause: str) -> TagwrightError:
        return TagwrightError(
            f"Bad pattern {brief(self._source, 100)} at position {position}: {cause}. "
            'For example: ADJ* NOUN+ or PROPN+ "said" or (NOUN|PROPN) _? VERB'
        )

    def parse(self) -> Pattern:
        whole = self._sequence(0)
        if self._tokens[-1][0]:
            raise self._fault(self._tokens[-1][1], "this ) closes nothing")
        return Pattern(self._by_tag, self._by_word, np.array(self._follows, np.int64), whole.first, whole.last)

    def _link(self, sources: int, targets: int) -> None:
        for item in range(len(self._follows)):
            self._follows[item] |= targets * (sources >> item & 1)

    def _then(self, left: _Piece, right: _Piece) -> _Piece:
        self._link(left.last, right.first)
        first, last = (
            left.first | right.first * left.may_be_empty,
            right.last | left.last * right.may_be_empty,
        )
        return _Piece(left.may_be_empty and right.may_be_empty, first, last)

    def _sequence(self, depth: int) -> _Piece:
        """Items in a row. A `|` with spaces round it parts whole rows."""
        piece = self._choice(depth)
        while self._tokens[-1][0] not in ("", ")", "|"):
            piece = self._then(piece, self._choice(depth))
        if self._tokens[-1][0] == "|":
            self._tokens.pop()
            piece = _either(piece, self._sequence(depth))
        return piece

    def _choice(self, depth: int) -> _Piece:
        piece = self._repeated(depth)
        while self._tokens[-1][0] == "|" and not self._source[self._tokens[-1][1] - 1].isspace():
            self._tokens.pop()
            piece = _either(piece, self._repeated(depth))
        return piece

    def _repeated(self, depth: int) -> _Piece:
        piece = self._atom(depth)
        if (mark := self._tokens[-1][0]) in ("*", "+", "?"):
            self._tokens.pop()
            if mark != "?":
                self._link(piece.last, piece.first)
            piece = piece._replace(may_be_empty=piece.may_be_empty or mark != "+")
        return piece

    def _atom(self, depth: int) -> _Piece:
        token, position = self._tokens[-1]
        if token in ("", ")", "|", "*", "+", "?"):
            raise self._fault(position, f"a tag, a quoted word or ( must come {f'before {token}' if token else 'here'}")
        self._tokens.pop()
        if token == "(":
            if depth >= _DEEPEST:
                raise self._fault(position, f"brackets may nest {_DEEPEST} deep")
            piece = self._sequence(depth + 1)
            if self._tokens.pop()[0] != ")":
                raise self._fault(position, "this ( is never closed")
            return piece
        if token[0] == '"':
            words = split_words(token[1:-1])[0]
            if not words or token[-1] != '"':
                raise self._fault(position, "a quote needs a word and a closing quote")
            piece = _Piece(True, 0, 0)
            for word in map(fold, words):  # "don't" is two words, as in the text
                bit = self._new_item(position)
                self._by_word[word] = self._by_word.get(word, 0) | bit
                piece = self._then(piece, _Piece(False, bit, bit))
            return piece
        if token != ANY and token not in self._labels:
            raise self._fault(
                position,
                f"{brief(token)} is not a tag of this tagset ({' '.join(self._labels)}); put a word in double quotes",
            )
        bit = self._new_item(position)
        self._by_tag[slice(None) if token == ANY else self._labels.index(token)] |= bit
        return _Piece(False, bit, bit)

    def _new_item(self, position: int) -> int:
        if len(self._follows) >= MOST_ITEMS:
            raise self._fault(position, f"a pattern may hold {MOST_ITEMS} tags and words")
        self._follows.append(0)
        return 1 << len(self._follows) - 1


def _either(left: _Piece, right: _Piece) -> _Piece:
    return _Piece(left.may_be_empty or right.may_be_empty, left.first | right.first, left.last | right.last)


@compiled
def _matches(bits: Array, edges: Array, follows: Array, first: int, last: int) -> Array:
    # Backwards, so that one pass gives the longest match from every word.
    longest = np.zeros(len(bits), np.int32)
    reach, onward = (
        np.zeros(len(follows), np.int32),
        np.zeros(len(follows), np.int32),
    )  # lengths from each item
    for sentence in range(len(edges) - 1):
        alive = 0
        for word in range(edges[sentence + 1] - 1, edges[sentence] - 1, -1):
            going_on, alive = alive, 0
            for item in range(len(follows)):
                if bits[word] >> item & 1:
                    reach[item] = last >> item & 1
                    for after in range(len(follows) if follows[item] & going_on else 0):
                        if (follows[item] & going_on) >> after & 1:
                            reach[item] = max(reach[item], 1 + onward[after])
                    if reach[item]:
                        alive |= 1 << item
                        longest[word] = max(longest[word], reach[item] * (first >> item & 1))
            reach, onward = onward, reach
    found, count, word = np.empty((len(bits), 2), np.int32), 0, 0
    while word < len(bits):
        if longest[word]:
            found[count, 0], found[count, 1] = word, word + longest[word]
            count += 1
        word += max(1, longest[word])
    return found[:count]
