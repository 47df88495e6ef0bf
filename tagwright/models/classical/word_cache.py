"""What a model works out for each distinct word, kept from one batch to the next."""

import secrets
import threading
from collections.abc import Callable
from itertools import compress, count

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later
from tagwright.decoding.hashing import mix, short_key
from tagwright.decoding.threads import renew_after_fork
from tagwright.text.normalise import folded, readable

# Each has a row for each word.
Tables = tuple[Array, ...]
_MOST_WORDS = 100_000
_MOST_BYTES = 24_000_000


class WordNumbers:
    """Numbers each distinct word as it is first met. It keeps their hashes, and none of their text."""

    def __init__(self, first: int, room: int) -> None:
        self._first = first
        self._used = 0
        # A secret, so that nobody can write a word that takes the place of another in other people's text.
        self._seed = np.uint64(secrets.randbits(64))
        self._hashes = np.empty(room, np.uint64)
        self._slots = np.zeros(2 << room.bit_length(), np.int32)  # a place in the hashes plus one, or 0

    def of(self, sentences: list[list[str]]) -> tuple[Array, list[str]]:
        """(words,) numbers, and the words that are new, in order and as `readable` gives them.

        Raises OverflowError, and is of no more use, if it has no room for them.
        """
        numbers = np.empty(sum(map(len, sentences)), np.int32)
        text = _word_bytes(sentences)
        size, new_text = _number(text, numbers, self._seed, self._slots, self._hashes, self._used, self._first)
        if size < 0:
            return self.of([[word.replace("\0", "\1") for word in words] for words in sentences])
        if not size:
            return numbers, []
        decoded = str(new_text[: size - 1].data, "utf-8", "surrogatepass")
        new = decoded.split("\0")
        self._used += len(new)
        return numbers, new if decoded.isascii() else list(map(folded, new))


class WordCache:
    """It starts again when it is full. Safe to share between threads, since a row that was given out never changes."""

    def __init__(self, describe: Callable[[list[str]], Tables], first_rows: Callable[[], Tables]) -> None:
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

    def look_up(self, sentences: list[list[str]]) -> tuple[Array, Tables]:
        """(words,) each word's row, and the tables."""
        with self._lock:
            try:
                return self._look_up(sentences)
            except BaseException:
                self._tables = ()  # some words have a number and no row
                raise

    def _look_up(self, sentences: list[list[str]]) -> tuple[Array, Tables]:
        if not self._tables:
            self._start(0)
        try:
            rows, new = self._numbers.of(sentences)
        except OverflowError:
            self._start(sum(map(len, sentences)))
            rows, new = self._numbers.of(sentences)
        if new:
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


def _word_bytes(sentences: list[list[str]]) -> Array:
    """UTF-8, with a NUL after each word. A sentence in ordinary case takes no Python work."""
    lines = list(map("\0".join, filter(None, sentences)))
    if any(map(str.isupper, lines)):
        sentences = list(filter(None, sentences))
        for shouted in list(compress(count(), map(str.isupper, lines))):
            lines[shouted] = "\0".join(readable(sentences[shouted]))
    lines.append("")
    return np.frombuffer("\0".join(lines).encode("utf-8", "surrogatepass"), np.uint8)


@compiled_later(microseconds=1.5)
def _number(
    text: Array, numbers: Array, seed: np.uint64, slots: Array, hashes: Array, used: int, first: int
) -> tuple[int, Array]:
    """Fills `numbers`, and gives the size and the text of the new words. The size is -1 if a word holds a NUL."""
    states = np.empty(len(text) + 1, np.uint64)
    edges = np.empty(len(text) + 2, np.int64)
    state, words, edges[0] = seed, 0, 0
    for at in range(len(text)):  # with no branch, which would be guessed wrong at each word's end
        states[words] = state
        edges[words + 1] = at + 1
        words += int(text[at] == 0)
        state = mix(state, text[at]) if text[at] else seed
    new_text = np.zeros(len(text), np.uint8)
    if words != len(numbers):
        return -1, new_text
    mask, size = len(slots) - 1, 0
    for word in range(words):
        slot = np.int64(short_key(states[word])) & mask
        while slots[slot] and hashes[slots[slot] - 1] != states[word]:
            slot = (slot + 1) & mask
        if not slots[slot]:
            if used == len(hashes):
                raise OverflowError
            hashes[used] = states[word]
            used += 1
            slots[slot] = used
            for at in range(edges[word], edges[word + 1]):
                new_text[size] = text[at]
                size += 1
        numbers[word] = first + slots[slot] - 1
    return size, new_text
