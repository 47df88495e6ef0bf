"""What a model works out for each distinct word, kept from one batch to the next."""

import secrets
import threading
from collections.abc import Callable

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.decoding.hashing import mix, short_key
from tagwright.decoding.threads import renew_after_fork
from tagwright.text.coded import CodedWords, unshouted
from tagwright.text.normalise import folded

# Each has a row for each word.
Tables = tuple[Array, ...]
_MOST_WORDS = 100_000
_MOST_BYTES = 24_000_000
_LAST_ASCII = 127


class WordNumbers:
    """Numbers each distinct word as it is first met. It keeps their hashes, and none of their text."""

    def __init__(self, first: int, room: int) -> None:
        self._first = first
        self._used = 0
        # A secret, so that nobody can write a word that takes the place of another in other people's text.
        self._seed = np.uint64(secrets.randbits(64))
        self._hashes = np.empty(room, np.uint64)
        self._slots = np.zeros(2 << room.bit_length(), np.int32)  # a place in the hashes plus one, or 0

    def of(self, words: CodedWords, edges: Array) -> tuple[Array, CodedWords]:
        """(words,) numbers, and the words that are new, in order and as `readable` gives them.

        Raises OverflowError, and is of no more use, if it has no room for them.
        """
        characters, offsets = unshouted(words, edges)
        numbers, new_offsets, not_ascii = _number(
            offsets, characters, self._seed, self._slots, self._hashes, self._used, self._first
        )
        self._used += len(new_offsets)
        new = CodedWords(characters, new_offsets)
        if len(not_ascii):
            new = new.respelt(not_ascii, list(map(folded, new.texts(not_ascii))))
        return numbers, new


class WordCache:
    """It starts again when it is full. Safe to share between threads, since a row that was given out never changes."""

    def __init__(self, describe: Callable[[CodedWords], Tables], first_rows: Callable[[], Tables]) -> None:
        """`describe` gives the rows of some words. `first_rows` gives any that come before those of all words."""
        self._describe = describe
        self._first_rows = first_rows
        self._numbers = WordNumbers(0, 0)
        self._used = 0
        self._forget()
        renew_after_fork(self._forget)

    def _forget(self) -> None:
        self._lock = threading.Lock()
        self._tables: Tables = ()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """A copy for another process starts empty."""
        return WordCache, (self._describe, self._first_rows)

    def look_up(self, words: CodedWords, edges: Array) -> tuple[Array, Tables]:
        """(words,) each word's row, and the tables. `edges` are those of the sentences."""
        with self._lock:
            try:
                return self._look_up(words, edges)
            except BaseException:
                self._tables = ()  # some words have a number and no row
                raise

    def _look_up(self, words: CodedWords, edges: Array) -> tuple[Array, Tables]:
        if not self._tables:
            self._start(0)
        try:
            rows, new = self._numbers.of(words, edges)
        except OverflowError:
            self._start(len(words.offsets))
            rows, new = self._numbers.of(words, edges)
        if len(new.offsets):
            self._append(self._describe(new))
        return rows, self._tables

    def _start(self, fewest_words: int) -> None:
        first = self._first_rows()
        row_bytes = sum(table.itemsize * table.shape[1] for table in first)
        room = max(fewest_words, min(_MOST_WORDS, _MOST_BYTES // row_bytes))
        self._tables = tuple(np.empty((len(first[0]) + room, table.shape[1]), table.dtype) for table in first)
        self._numbers = WordNumbers(len(first[0]), room)
        self._used = 0
        self._append(first)

    def _append(self, rows: Tables) -> None:
        stop = self._used + len(rows[0])
        for table, added in zip(self._tables, rows, strict=True):
            table[self._used : stop] = added
        self._used = stop


@compiled_later(microseconds=4)
def _number(
    offsets: Array, characters: Array, seed: np.uint64, slots: Array, hashes: Array, used: int, first: int
) -> tuple[Array, Array, Array]:
    """Each word's number, the offsets of the new words, and which of those hold more than ASCII."""
    mask = len(slots) - 1
    states = np.empty(len(offsets), np.uint64)
    for word in range(len(offsets)):
        state = seed
        for at in range(offsets[word, 0], offsets[word, 1]):
            state = mix(state, characters[np.uint64(at)])
        states[word] = state
    numbers = np.empty(len(offsets), np.int32)
    new = np.empty_like(offsets)
    count = 0
    for word in range(len(offsets)):
        slot = np.int64(short_key(states[word])) & mask
        while slots[slot] and hashes[slots[slot] - 1] != states[word]:
            slot = (slot + 1) & mask
        if not slots[slot]:
            if used + count == len(hashes):
                raise OverflowError
            hashes[used + count] = states[word]
            new[count, 0], new[count, 1] = offsets[word, 0], offsets[word, 1]
            count += 1
            slots[slot] = used + count
        numbers[word] = first + slots[slot] - 1
    not_ascii = np.empty(count, np.int64)
    others = 0
    for word in range(count):
        highest = 0
        for at in range(new[word, 0], new[word, 1]):
            highest = max(highest, characters[at])
        not_ascii[others] = word
        others += int(highest > _LAST_ASCII)
    return numbers, new[:count], not_ascii[:others]
