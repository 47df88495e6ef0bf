"""The `few-shot` family's scores: a linear function of each word's features and of its neighbours'."""

from dataclasses import dataclass, fields

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import Lattice
from tagwright.decoding.threads import one_blas_thread
from tagwright.models.card import Card
from tagwright.models.few_shot.features import STEPS_PER_UNIT, FeatureReader, WordFeatures
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for

FAMILY = "few-shot"
_HEAD = "head"
_BATCH_WORDS = 2000


@dataclass
class Head:
    """For K labels, D dense features, and the last C of those, which neighbours see too."""

    centre: Array  # (D,): the mean of the training words
    own: Array  # (D, K)
    from_before: Array  # (C, K)
    from_after: Array  # (C, K)
    bias: Array  # (K,)
    cues: Array  # (cues,): sorted hashes
    cue_weights: Array  # (cues + 1, K); the last row, of zeros, serves unknown cues
    chain: Array  # (K + 1, K + 1)

    @classmethod
    def from_tensors(cls, tensors: Tensors) -> "Head":
        return cls(**{field.name: tensors[f"{_HEAD}/{field.name}"] for field in fields(cls)})

    def tensors(self) -> Tensors:
        return {f"{_HEAD}/{field.name}": getattr(self, field.name) for field in fields(self)}

    def cue_rows(self, cues: Array) -> Array:
        places = np.minimum(np.searchsorted(self.cues, cues), len(self.cues) - 1)
        return np.where(self.cues[places] == cues, places, len(self.cues)).astype(np.int32)

    def centred(self, dense: Array) -> Array:
        inputs: Array = dense * np.float32(1 / STEPS_PER_UNIT)
        inputs -= self.centre
        return inputs

    def lattice(self, features: WordFeatures, labels: list[str]) -> Lattice:
        own, to_next, to_previous = np.empty((3, len(features.dense), len(labels)), np.float32)
        for first in range(0, len(own), _BATCH_WORDS):
            batch = slice(first, first + _BATCH_WORDS)
            inputs = self.centred(features.dense[batch])
            shared = inputs[:, -len(self.from_before) :]
            own[batch] = inputs @ self.own + self.bias + self.cue_weights[self.cue_rows(features.cues[batch])].sum(1)
            to_next[batch] = shared @ self.from_before
            to_previous[batch] = shared @ self.from_after
        emissions = own + previous_rows(to_next, features.edges) + next_rows(to_previous, features.edges)
        return Lattice(emissions, features.edges, chain_for("ner", labels, self.chain))


def previous_rows(values: Array, edges: Array) -> Array:
    """Each word gets the row of the word before it, or zeros if it opens a sentence."""
    moved = np.roll(values, 1, axis=0)
    moved[edges[edges < len(values)]] = 0
    return moved


def next_rows(values: Array, edges: Array) -> Array:
    """Each word gets the row of the word after it, or zeros if it ends a sentence."""
    moved = np.roll(values, -1, axis=0)
    moved[edges[edges > 0] - 1] = 0
    return moved


class FewShot:
    def __init__(self, labels: list[str], reader: FeatureReader, head: Head) -> None:
        if head.chain.shape != (len(labels) + 1,) * 2:
            raise ValueError(f"the card has {len(labels)} labels and the weights have {len(head.chain) - 1}")
        self.labels = labels
        self._reader = reader
        self._head = head

    @one_blas_thread()
    def score(self, sentences: list[list[str]]) -> Lattice:
        return self._head.lattice(self._reader.read(sentences), self.labels)


def load_few_shot(card: Card, task: str, tensors: Tensors) -> FewShot:
    return FewShot(card.tasks[task].labels, FeatureReader(card.settings, tensors), Head.from_tensors(tensors))
