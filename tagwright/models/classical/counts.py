"""How often each word had each tag, and the baseline that picks the most frequent."""

import zlib
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.models.folder import Tensors, unpack_words
from tagwright.models.scorer import Term, chain_for
from tagwright.text.normalise import readable


def word_hash(word: str) -> int:
    """Saved models hold these, so they must never change."""
    return zlib.crc32(word.encode("utf-8", "surrogatepass"))


class WordCounts:
    """A folder of format 1 holds the words themselves. Later ones hold hashes, which give no word away to a reader."""

    def __init__(self, tensors: Tensors, size: int) -> None:
        self.words = unpack_words(tensors["words"]) if "words" in tensors else None
        keys = tensors["word_hashes"].tolist() if self.words is None else self.words
        self._rows = {key: row for row, key in enumerate(keys)}
        # (words + 1, labels); the last row, of zeros, is that of any unknown word
        self.table = np.zeros((len(keys) + 1, size), np.float32)
        self.table[np.repeat(np.arange(len(keys)), tensors["tags_per_word"]), tensors["tags"]] = tensors["counts"]

    def row(self, word: str) -> int:
        return self._rows.get(word_hash(word) if self.words is None else word, -1)

    def of(self, words: list[str]) -> Array:
        """(words, labels)."""
        keys: Iterable[Any] = map(word_hash, words) if self.words is None else words
        return self.table.take(np.fromiter(map(self._rows.get, keys, repeat(-1)), np.int64, len(words)), 0)


class Baseline:
    """Each word's most frequent tag. An unknown word counts as the words that were seen only once."""

    log_probabilities = True

    def __init__(self, task: str, labels: list[str], settings: dict[str, Any], tensors: Tensors) -> None:
        self.labels = labels
        self._chain = chain_for(task, labels)
        self._counts = WordCounts(tensors, len(labels))
        table = self._counts.table
        rare = table[table.sum(1) == 1].sum(0) + table.sum(0) / table.sum() + 1e-6
        # A tenth of a sighting keeps every tag possible, and never outvotes a real one.
        table += 0.1 * rare / rare.sum()
        self._scores = np.log(table / table.sum(1, keepdims=True))

    def score(self, sentences: list[list[str]]) -> Lattice:
        words = [word for each in sentences for word in readable(each)]
        rows = {word: self._row(word) for word in set(words)}
        return Lattice(self._scores[[rows[word] for word in words]], edges_of(sentences), self._chain)

    def _row(self, word: str) -> int:
        row = self._counts.row(word)
        return row if row >= 0 else self._counts.row(word.lower())

    def terms(self, words: list[str], chosen: Array, rival: Array) -> list[Term]:
        scores = self.score([words]).emissions
        return [
            Term(
                f'how often "{words[word]}" was {self.labels[chosen[word]]}, against {self.labels[rival[word]]}',
                float(scores[word, chosen[word]]),
                float(scores[word, rival[word]]),
            )
            for word in np.flatnonzero(chosen != rival)
        ]
