"""Which sentences are worth labelling next."""

import heapq
import math
from collections.abc import Iterable, Sequence

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.models.few_shot.features import WordFeatures

_SURE = 0.98
_CLUSTERING_ROUNDS = 5


def least_sure(
    sentences: Sequence[Sequence[str]], confidences: Sequence[Sequence[float]], candidates: Iterable[int], count: int
) -> list[int]:
    """Up to `count` of `candidates`, by the doubt that they hold.

    A doubtful word counts for one sentence only, so that those chosen do not all ask the same thing. Doubt is divided
    by the root of the length, since long sentences cost more to label.
    """
    covered: set[str] = set()

    def worth(index: int) -> float:
        pairs = zip(sentences[index], confidences[index], strict=True)
        doubts = {word.lower(): 1 - confidence for word, confidence in pairs}
        return sum(doubt for word, doubt in doubts.items() if word not in covered) / math.sqrt(len(doubts) or 1)

    queue = [(-worth(index), index) for index in candidates]
    heapq.heapify(queue)
    chosen: list[int] = []
    while queue and len(chosen) < count:
        _, index = heapq.heappop(queue)
        # Worth only falls as words are covered, so a sentence that still leads is the best.
        if queue and (current := -worth(index)) > queue[0][0]:
            heapq.heappush(queue, (current, index))
            continue
        chosen.append(index)
        pairs = zip(sentences[index], confidences[index], strict=True)
        covered.update(word.lower() for word, confidence in pairs if confidence < _SURE)
    return chosen


def varied(features: WordFeatures, candidates: Sequence[int], count: int, seed: int) -> list[int]:
    """`count` of `candidates`: the most typical sentence of each of that many clusters, by k-means."""
    if count >= len(candidates):
        return list(candidates)
    edges = features.edges
    meanings: Array = np.array([features.dense[edges[at] : edges[at + 1]].mean(0, np.float32) for at in candidates])
    meanings = _unit_rows(meanings - meanings.mean(0))
    centres = meanings[np.random.default_rng(seed).choice(len(candidates), count, replace=False)]
    for _ in range(_CLUSTERING_ROUNDS):
        members = (meanings @ centres.T).argmax(1) == np.arange(count)[:, None]
        centres = _unit_rows(members.astype(np.float32) @ meanings)
    likeness = centres @ meanings.T
    chosen = []
    for row in likeness:
        nearest = int(row.argmax())
        likeness[:, nearest] = -np.inf
        chosen.append(candidates[nearest])
    return chosen


def _unit_rows(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9))
