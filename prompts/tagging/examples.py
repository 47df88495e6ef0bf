"""Choosing the worked examples of a few-shot prompt."""

import math
import random
from collections import Counter, defaultdict

import numpy as np

from tagwright.io.corpus import TaggedSentence

# Fragments teach little, and long sentences cost tokens on every request.
_SHORTEST, _LONGEST = 5, 30


def random_examples(pool: list[TaggedSentence], count: int, seed: int) -> list[TaggedSentence]:
    """Sentences of a middling length first; where there are entities, three in four have one."""
    shuffled = random.Random(seed).sample(pool, len(pool))
    shuffled.sort(key=lambda sentence: not _SHORTEST <= len(sentence.words) <= _LONGEST)
    plain = [each for each in shuffled if set(each.tags) == {"O"}]
    marked = [each for each in shuffled if set(each.tags) != {"O"}]
    chosen = marked[: count - min(count // 4, len(plain))]
    chosen += plain[: count - len(chosen)]
    return random.Random(seed).sample(chosen, len(chosen))


class NearestExamples:
    """The training sentences that share the most telling words with a query: cosine of TF-IDF."""

    def __init__(self, pool: list[TaggedSentence]) -> None:
        self._pool = pool
        holders: dict[str, list[int]] = defaultdict(list)
        for index, sentence in enumerate(pool):
            for word in dict.fromkeys(map(str.lower, sentence.words)):
                holders[word].append(index)
        self._index = {
            word: (np.array(rows), math.log(1 + len(pool) / len(rows)) ** 2) for word, rows in holders.items()
        }
        self._lengths = np.zeros(len(pool))
        for rows, weight in self._index.values():
            self._lengths[rows] += weight

    def find(self, words: list[str], count: int) -> list[TaggedSentence]:
        """The nearest comes last, next to the question."""
        scores = np.zeros(len(self._pool))
        for word in Counter(map(str.lower, words)):
            if word in self._index:
                rows, weight = self._index[word]
                scores[rows] += weight
        order = np.argsort(-scores / np.sqrt(self._lengths), kind="stable")
        return [self._pool[index] for index in order[:count][::-1]]
