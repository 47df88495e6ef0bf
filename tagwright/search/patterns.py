"""Patterns over tags, entities and words, such as `ADJ* NOUN+` or `PER "said"`, matched in linear time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.errors import TagwrightError, brief
from tagwright.tagsets import ENTITY_ALIASES
from tagwright.text.normalise import normalise
from tagwright.text.words import split_words

ANY = "_"
MOST_ITEMS = 60
_LONGEST_PATTERN = 2000
_DEEPEST = 20
_TOKEN = re.compile(r'"[^"]*"?|[()|*+?]|[^\s()|*+?"]+')


class _Piece(NamedTuple):
    """A part of a pattern; its first and last items are sets of item numbers, as bits."""

    may_be_empty: bool
    first: int
    last: int


class EntityItems(NamedTuple):
    """The items that a word matches, as bits, by where it stands in an entity. So only whole entities match."""

    only: int = 0
    first: int = 0
    inner: int = 0
    last: int = 0


def fold(word: str) -> str:
    return normalise(word).casefold()


@dataclass
class Pattern:
    """A Glushkov automaton, whose states are the items of the pattern."""

    by_tag: dict[str, int]  # the items that each tag matches, as bits
    by_word: dict[str, int]
    by_type: dict[str, EntityItems]
    any_word: int
    follows: Array  # (items,): the items that may come after each
    first: int
    last: int

    def find(self, bits: Array, edges: Array) -> Array:
        """(matches, 2): the first word of each and the one after its last; leftmost, longest and within a sentence.

        `bits` is (words,): the items that each matches. `edges` is (sentences + 1,): the first word of each.
        """
        return _matches(bits | self.any_word, edges, self.follows, self.first, self.last)


def compile_pattern(source: str, tags: Sequence[str], types: Sequence[str] = ()) -> Pattern:
    """`tags` and `types` are the parts of speech and the entity types that it may name."""
    return _Parser(source, tags, types).parse()


def names_in(source: str) -> set[str]:
    """The tags and types that a pattern names, before it is known which models it needs."""
    tokens = _TOKEN.findall(source[:_LONGEST_PATTERN])
    return {token for token in tokens if token != ANY and token[0] not in '"()|*+?'}


class _Parser:
    """`|` binds tighter than a space, as people write it: `ADJ NOUN|PROPN` is an adjective and then either."""

    def __init__(self, source: str, tags: Sequence[str], types: Sequence[str]) -> None:
        self._source = source
        self._tags = tags
        self._types = types
        if len(source) > _LONGEST_PATTERN:
            raise self._fault(_LONGEST_PATTERN, f"the limit is {_LONGEST_PATTERN:,} characters")
        self._tokens = [
            ("", len(source)),
            *reversed([(match[0], match.start()) for match in _TOKEN.finditer(source)]),
        ]
        self._by_tag: dict[str, int] = {}
        self._by_word: dict[str, int] = {}
        self._by_type: dict[str, EntityItems] = {}
        self._any_word = 0
        self._follows: list[int] = []

    def _fault(self, position: int, cause: str) -> TagwrightError:
        return TagwrightError(
            f"Bad pattern {brief(self._source, 100)} at position {position}: {cause}. "
            'For example: ADJ* NOUN+ or PER "said" or (NOUN|PROPN) _? VERB'
        )

    def parse(self) -> Pattern:
        whole = self._sequence(0)
        if self._tokens[-1][0]:
            raise self._fault(self._tokens[-1][1], "this ) closes nothing")
        follows = np.array(self._follows, np.int64)
        return Pattern(self._by_tag, self._by_word, self._by_type, self._any_word, follows, whole.first, whole.last)

    def _link(self, sources: int, targets: int) -> None:
        for item in range(len(self._follows)):
            if sources >> item & 1:
                self._follows[item] |= targets

    def _then(self, left: _Piece, right: _Piece) -> _Piece:
        self._link(left.last, right.first)
        first = left.first | right.first if left.may_be_empty else left.first
        last = left.last | right.last if right.may_be_empty else right.last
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
            return self._words(token, position)
        if token == ANY or token in self._tags:
            bit = self._new_item(position)
            if token == ANY:
                self._any_word |= bit
            else:
                self._by_tag[token] = self._by_tag.get(token, 0) | bit
            return _Piece(False, bit, bit)
        label = token if token in self._types else ENTITY_ALIASES.get(token.lower())
        if label is None or label not in self._types:
            types = f" or an entity type ({' '.join(self._types)})" if self._types else ""
            known = f"a tag ({' '.join(self._tags)}){types}"
            raise self._fault(position, f"{brief(token)} is not {known}; put a word in double quotes")
        return self._entity(label, position)

    def _words(self, token: str, position: int) -> _Piece:
        words = split_words(token[1:-1])[0]
        if not words or token[-1] != '"':
            raise self._fault(position, "a quote needs a word and a closing quote")
        piece = _Piece(True, 0, 0)
        for word in map(fold, words):  # "don't" is two words, as in the text
            bit = self._new_item(position)
            self._by_word[word] = self._by_word.get(word, 0) | bit
            piece = self._then(piece, _Piece(False, bit, bit))
        return piece

    def _entity(self, label: str, position: int) -> _Piece:
        items = EntityItems(*(self._new_item(position) for _ in EntityItems._fields))
        self._link(items.first | items.inner, items.inner | items.last)
        earlier = self._by_type.get(label, EntityItems())
        self._by_type[label] = EntityItems(*(old | new for old, new in zip(earlier, items, strict=True)))
        return _Piece(False, items.only | items.first, items.only | items.last)

    def _new_item(self, position: int) -> int:
        if len(self._follows) >= MOST_ITEMS:
            raise self._fault(position, f"a pattern may hold {MOST_ITEMS} tags and words, a type counting as 4")
        self._follows.append(0)
        return 1 << len(self._follows) - 1


def _either(left: _Piece, right: _Piece) -> _Piece:
    return _Piece(left.may_be_empty or right.may_be_empty, left.first | right.first, left.last | right.last)


@compiled_later(microseconds=5)
def _matches(bits: Array, edges: Array, follows: Array, first: int, last: int) -> Array:
    # Backwards, so that one pass gives the longest match from every word.
    longest = np.zeros(len(bits), np.int32)
    # (items,): the longest match that goes on from each item, at this word and at the next
    reach = np.zeros(len(follows), np.int32)
    onward = np.zeros(len(follows), np.int32)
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
