"""Fitting the head: a CRF, by averaged AdaGrad with one step size for all weights, under heavy dropout."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tagwright.decoding.compiled import Array, compiled
from tagwright.models.few_shot.features import LAYERS, STEPS_PER_UNIT, WordFeatures, words_of
from tagwright.models.few_shot.scorer import Head, next_rows, previous_rows
from tagwright.models.scorer import chain_for
from tagwright.progress import Progress, no_progress
from tagwright.training.classical.likelihood import crf_gradient

EPOCHS = 16
_FEWEST_STEPS = 150
_BATCH_SENTENCES = 8
_RATE = 100.0
# How fast these learn, beside a word's own dense features.
_NEIGHBOUR_RATE = 0.25
_CUE_RATE = 0.5
_CHAIN_RATE = 0.1
_LAYER_DROPOUT = 0.3
_CUE_DROPOUT = 0.6
# In training an entity's words must beat "O" by this much. Without it, a head with few examples misses most.
_MISS_MARGIN = 2.0
# Cues times labels. It bounds memory where there are many of both; the rarest cues go.
_MOST_CUE_WEIGHTS = 20_000_000
_WEIGHTS = ("own", "from_before", "from_after", "bias", "cue_weights", "chain")


def fit_head(
    features: WordFeatures,
    tags: list[str],
    labels: list[str],
    width: int,
    *,
    seed: int = 0,
    epochs: int = EPOCHS,
    progress: Progress = no_progress,
) -> Head:
    """`tags` has one for each word, and `width` is that of a layer of the encoder."""
    fitter = _Fitter(features, tags, labels, width, seed)
    sentences = np.flatnonzero(np.diff(features.edges))
    batches = math.ceil(len(sentences) / _BATCH_SENTENCES)
    epochs = max(epochs, math.ceil(_FEWEST_STEPS / batches))
    totals = {name: np.zeros_like(getattr(fitter.head, name)) for name in _WEIGHTS}
    for epoch in range(epochs):
        for batch in np.array_split(fitter.rng.permutation(sentences), batches):
            fitter.step(batch)
        if epoch >= epochs // 2:
            for name, total in totals.items():
                total += getattr(fitter.head, name)
        progress(epoch + 1, epochs)
    averaged = epochs - epochs // 2
    means = {name: np.nan_to_num(total / averaged, neginf=0.0).astype(np.float32) for name, total in totals.items()}
    return replace(fitter.head, **means)


def with_temperature(head: Head, temperature: float) -> Head:
    """Scaling every weight alike changes no best path, only how sure the model is."""
    return replace(head, **{name: getattr(head, name) / np.float32(temperature) for name in _WEIGHTS})


class _Fitter:
    def __init__(self, features: WordFeatures, tags: list[str], labels: list[str], width: int, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.head = _empty_head(features, labels, width)
        numbers = {label: number for number, label in enumerate(labels)}
        self._features = features
        self._gold = np.array([numbers[tag] for tag in tags], np.int32)
        self._outside = numbers["O"]
        self._rows = self.head.cue_rows(features.cues)
        self._label_similarity = _label_similarity(labels)
        self._width = width
        self._squared_gradients = 1e-6

    def step(self, sentences: Array) -> None:
        head = self.head
        words, edges = words_of(self._features.edges, sentences)
        inputs = self._dropped_inputs(words)
        shared = inputs[:, -len(head.from_before) :]
        rows = self._rows[words]
        rows[self.rng.random(rows.shape, np.float32) < _CUE_DROPOUT] = len(head.cues)
        cue_scale = np.float32(1 / (1 - _CUE_DROPOUT))

        scores = inputs @ head.own + head.bias + cue_scale * _summed_rows(head.cue_weights, rows)
        scores += previous_rows(shared @ head.from_before, edges) + next_rows(shared @ head.from_after, edges)
        gold = self._gold[words]
        scores[gold != self._outside, self._outside] += _MISS_MARGIN
        chain_gradient = np.zeros_like(head.chain)
        for first, stop in pairwise(edges.tolist()):
            crf_gradient(scores[first:stop], gold[first:stop], head.chain, chain_gradient, 1e-4)
        errors = scores @ self._label_similarity  # `crf_gradient` left the gradient in `scores`

        own_gradient = inputs.T @ errors
        bias_gradient = errors.sum(0)
        self._squared_gradients += float(np.square(own_gradient).sum() + np.square(bias_gradient).sum())
        rate = _RATE / math.sqrt(self._squared_gradients)
        head.own -= rate * own_gradient
        head.bias -= rate * bias_gradient
        head.from_before -= rate * _NEIGHBOUR_RATE * (shared.T @ next_rows(errors, edges))
        head.from_after -= rate * _NEIGHBOUR_RATE * (shared.T @ previous_rows(errors, edges))
        head.chain -= rate * _CHAIN_RATE * chain_gradient
        _add_to_rows(head.cue_weights, rows, -rate * _CUE_RATE * cue_scale * errors)

    def _dropped_inputs(self, words: Array) -> Array:
        """Whole layers are hidden at random, so that each learns to do without the others."""
        inputs = self.head.centred(self._features.dense[words])
        kept = (self.rng.random((len(words), len(LAYERS))) > _LAYER_DROPOUT) / np.float32(1 - _LAYER_DROPOUT)
        for layer in range(len(LAYERS)):
            inputs[:, layer * self._width : (layer + 1) * self._width] *= kept[:, layer, None]
        return inputs


def _empty_head(features: WordFeatures, labels: list[str], width: int) -> Head:
    size = features.dense.shape[1]
    shared = size - (len(LAYERS) - 1) * width
    cues, counts = np.unique(features.cues[features.cues > 0], return_counts=True)
    cues = np.sort(cues[np.argsort(-counts, kind="stable")[: _MOST_CUE_WEIGHTS // len(labels)]])
    return Head(
        centre=features.dense.mean(0, dtype=np.float32) / STEPS_PER_UNIT,
        own=np.zeros((size, len(labels)), np.float32),
        from_before=np.zeros((shared, len(labels)), np.float32),
        from_after=np.zeros((shared, len(labels)), np.float32),
        bias=np.zeros(len(labels), np.float32),
        cues=cues,
        cue_weights=np.zeros((len(cues) + 1, len(labels)), np.float32),
        chain=chain_for("ner", labels).matrix(),
    )


def _label_similarity(labels: list[str]) -> Array:
    """(K, K): how far one label learns from another's errors. B-X is kin to I-X, and to every other B."""
    same_type = np.array([[one[2:] == other[2:] for other in labels] for one in labels])
    same_place = np.array([[one[0] == other[0] != "O" for other in labels] for one in labels])
    return np.asarray(np.eye(len(labels)) + same_type + same_place, np.float32)


@compiled
def _summed_rows(weights: Array, rows: Array) -> Array:
    totals = np.zeros((len(rows), weights.shape[1]), np.float32)
    for word in range(len(rows)):
        for row in rows[word]:
            for label in range(weights.shape[1]):
                totals[word, label] += weights[row, label]
    return totals


@compiled
def _add_to_rows(weights: Array, rows: Array, changes: Array) -> None:
    """The last row stays zero."""
    for word in range(len(rows)):
        for row in rows[word]:
            if row < len(weights) - 1:
                for label in range(weights.shape[1]):
                    weights[row, label] += changes[word, label]
