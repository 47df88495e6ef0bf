"""From words to an encoder's pieces, in windows that fit its length."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# A word is tagged at its first piece; the tail of a long address only costs time.
_MOST_PIECES = 16
_MOST_CHARACTERS = 100


@dataclass(slots=True)
class Window:
    """One row of an encoder's input, and the words that take their scores from it."""

    pieces: list[int]
    first_word: int
    """Counted over all the sentences that were cut together."""
    positions: list[int]
    """Where in `pieces` each of those words begins."""


class PieceCutter:
    def __init__(self, tokenizer: Tokenizer, max_length: int, unknown_id: int, pad_id: int) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        tokenizer.encode_special_tokens = True
        self._tokenizer, self._unknown_id, self._pad_id = tokenizer, unknown_id, pad_id
        probe = tokenizer.encode("a")
        body = [index for index, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening: list[int] = probe.ids[: body[0]]
        self._closing: list[int] = probe.ids[body[-1] + 1 :]
        self._room = max_length - len(self._opening) - len(self._closing)

    def cut(self, sentences: list[list[str]]) -> list[Window]:
        """Windows that between them score every word exactly once."""
        types = list({word for words in sentences for word in words})
        spaced = [" " + word[:_MOST_CHARACTERS] for word in types]
        encodings = self._tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        most = min(_MOST_PIECES, self._room // 2)
        pieces_of = {
            word: encoding.ids[:most] or [self._unknown_id] for word, encoding in zip(types, encodings, strict=True)
        }
        windows: list[Window] = []
        first_word = 0
        for words in sentences:
            windows += self._cut_sentence([pieces_of[word] for word in words], first_word)
            first_word += len(words)
        return windows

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
            positions = edges[done:last] - edges[left] + len(self._opening)
            windows.append(Window(pieces, first_word + done, positions.tolist()))
            done = last
        return windows

    def pad(self, windows: list[Window]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Piece ids and attention mask, each (windows, longest)."""
        lengths = np.array([len(window.pieces) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._pad_id, np.int64)
        ids[mask] = [piece for window in windows for piece in window.pieces]
        return ids, mask.astype(np.int64)
