"""From words to an encoder's pieces, in windows that fit its length."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from tagwright.text.unspaced import UNSPACED

# The tail of a long address only costs time.
_MOST_PIECES = 16
_MOST_CHARACTERS = 100
# Of a row of a batch.
_LEAST_FILLED = 0.85


@dataclass(slots=True)
class Window:
    """One row of an encoder's input, and the words that take their scores from it."""

    pieces: list[int]
    owners: list[int]
    """Each piece's word, counted over all the sentences that were cut together. A special piece has -1."""
    scored: range
    """The words that take their scores from this window. The others are context."""


@dataclass(slots=True)
class PieceBatch:
    """Windows as arrays, each (windows, longest)."""

    ids: NDArray[np.int64]
    mask: NDArray[np.int64]
    owners: NDArray[np.int64]
    opens_word: NDArray[np.bool_]
    scored: NDArray[np.bool_]

    @property
    def first_pieces(self) -> NDArray[np.bool_]:
        """Of the words that are scored here."""
        return self.opens_word & self.scored

    @property
    def words(self) -> NDArray[np.int64]:
        """(scored words,): their numbers."""
        return self.owners[self.first_pieces]

    def word_means(self, outputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """From (windows, longest, width) to (scored words, width)."""
        starts = np.flatnonzero(self.opens_word[self.scored])
        counts = np.diff(starts, append=self.scored.sum())
        sums = np.add.reduceat(outputs[self.scored], starts)
        return np.asarray(sums / counts[:, None].astype(np.float32), np.float32)


class PieceCutter:
    def __init__(
        self, tokenizer: Tokenizer, max_length: int, unknown_id: int, pad_id: int, space_id: int | None = None
    ) -> None:
        """`space_id` is the piece for a space alone. If it is given, no word of Chinese or Thai starts with it."""
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        tokenizer.encode_special_tokens = True
        self._tokenizer = tokenizer
        self._unknown_id = unknown_id
        self._pad_id = pad_id
        self._space_id = space_id
        probe = tokenizer.encode("a")
        body = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening: list[int] = probe.ids[: body[0]]
        self._closing: list[int] = probe.ids[body[-1] + 1 :]
        self._room = max_length - len(self._opening) - len(self._closing)

    def piece_starts(self, word: str) -> list[int]:
        return [start for start, _ in self._tokenizer.encode(word, add_special_tokens=False).offsets]

    def cut(self, sentences: list[list[str]]) -> list[Window]:
        """Windows that between them score every word exactly once."""
        types = list({word for words in sentences for word in words})
        spaced = [" " + word[:_MOST_CHARACTERS] for word in types]
        encodings = self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        most = min(_MOST_PIECES, self._room // 2)
        pieces_of = {
            word: self._as_written(word, encoding.ids[:most]) or [self._unknown_id]
            for word, encoding in zip(types, encodings, strict=True)
        }
        windows: list[Window] = []
        first_word = 0
        for words in sentences:
            windows += self._cut_sentence([pieces_of[word] for word in words], first_word)
            first_word += len(words)
        return windows

    def _as_written(self, word: str, pieces: list[int]) -> list[int]:
        """A word is scored at its first piece, and a space that its script never has says little of it."""
        if pieces and pieces[0] == self._space_id and UNSPACED.match(word):
            return pieces[1:]
        return pieces

    def _cut_sentence(self, words: list[list[int]], first_word: int) -> list[Window]:
        edges = np.cumsum([0, *map(len, words)])  # (words + 1,)
        margin = self._room // 8  # pieces of context on either side of a cut
        windows, done = [], 0
        while done < len(words):
            left = int(np.searchsorted(edges, edges[done] - margin))
            right = int(np.searchsorted(edges, edges[left] + self._room, side="right")) - 1
            last = right
            if right < len(words):
                last = max(done + 1, int(np.searchsorted(edges, edges[right] - margin, side="right")) - 1)
            pieces = self._opening + [piece for word in words[left:right] for piece in word] + self._closing
            owners = [first_word + at for at in range(left, right) for _ in words[at]]
            owners = [-1] * len(self._opening) + owners + [-1] * len(self._closing)
            windows.append(Window(pieces, owners, range(first_word + done, first_word + last)))
            done = last
        return windows

    def pad(self, windows: list[Window]) -> PieceBatch:
        lengths = np.array([len(window.pieces) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._pad_id, np.int64)
        ids[mask] = [piece for window in windows for piece in window.pieces]
        owners = np.full(mask.shape, -1, np.int64)
        owners[mask] = [owner for window in windows for owner in window.owners]
        bounds = np.array([(window.scored.start, window.scored.stop) for window in windows])
        scored = (bounds[:, :1] <= owners) & (owners < bounds[:, 1:])
        opens_word = (np.diff(owners, prepend=-1) != 0) & (owners >= 0)
        return PieceBatch(ids, mask.astype(np.int64), owners, opens_word, scored)

    def batches(self, sentences: list[list[str]], most_pieces: int) -> Iterator[PieceBatch]:
        """Windows of a length go together, so that little is padding."""
        batch: list[Window] = []
        for window in sorted(self.cut(sentences), key=lambda window: -len(window.pieces)):
            longest = len(batch[0].pieces) if batch else 0
            is_full = longest * (len(batch) + 1) > most_pieces
            if is_full or len(window.pieces) < _LEAST_FILLED * longest:
                yield self.pad(batch)
                batch = []
            batch.append(window)
        if batch:
            yield self.pad(batch)
