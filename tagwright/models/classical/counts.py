"""How often each word had each tag, and the baseline that picks the most frequent."""

from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.models.folder import Tensors, unpack_words
from tagwright.models.scorer import Term, chain_for
from tagwright.text.normalise import readable


class WordCounts:
    def __init__(self, tensors: Tensors, size: int) -> None:
        self.rows = {word: row for row, word in enumerate(unpack_words(tensors["words"]))}
        # (words + 1, labels); the last row, of zeros, is that of any unknown word
        self.table = np.zeros((len(self.rows) + 1, size), np.float32)
        self.table[np.repeat(np.arange(len(self.rows)), tensors["tags_per_word"]), tensors["tags"]] = tensors["counts"]

    def of(self, word: str) -> Array:
        counts: Array = self.table[self.rows.get(word, -1)]
        return counts


class Baseline:
    """Each word's most frequent tag. An unknown word counts as the words that were seen only once."""

    log_probabilities = True

    def __init__(self, task: str, labels: list[str], settings: dict[str, Any], tensors: Tensors) -> None:
        self.labels, self._chain = labels, chain_for(task, labels)
        counts = WordCounts(tensors, len(labels))
        self._rows, table = counts.rows, counts.table
        rare = table[table.sum(1) == 1].sum(0) + table.sum(0) / table.sum() + 1e-6
        # A tenth of a sighting keeps every tag possible, and never outvotes a real one.
        table += 0.1 * rare / rare.sum()
        self._scores = np.log(table / table.sum(1, keepdims=True))

    def score(self, sentences: list[list[str]]) -> Lattice:
        known = self._rows
        rows = [
            known[word] if word in known else known.get(word.lower(), -1)
            for each in sentences
            for word in readable(each)
        ]
        return Lattice(self._scores[rows], edges_of(sentences), self._chain)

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
