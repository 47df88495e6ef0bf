"""A linear model's weights: how they are stored, and how each word's are summed."""

import numpy as np

from tagwright.decoding.compiled import Array, add_rows, compiled_later, lane_rows
from tagwright.decoding.lattice import edges_of
from tagwright.models.classical.feature_table import FeatureTable, feature_table, find_rows
from tagwright.models.classical.features import BLOCK, WINDOW, FeatureSet, casings_of, hash_template, windows_of
from tagwright.models.classical.word_cache import Tables, WordCache
from tagwright.models.folder import Tensors


def pack_weights(keys: Array, weights: Array) -> Tensors:
    """Sparse and in 8 bits. `weights` is (features, labels)."""
    step = max(float(np.abs(weights).max(initial=0)), 1e-6) / 127
    values = np.rint(weights / step).astype(np.int8)
    used = values.any(1)
    values = values[used]
    index_type = np.min_scalar_type(weights.shape[1])
    return {
        "keys": keys[used],
        "counts": np.count_nonzero(values, 1).astype(index_type),
        "columns": np.nonzero(values)[1].astype(index_type),
        "values": values[values != 0],
        "step": np.array([step], np.float32),
    }


class FeatureWeights:
    """They are 8-bit multiples of one step, which keeps them in the processor's cache.

    Most templates read one word. Their sums are found once for each distinct word, and kept.
    """

    def __init__(self, features: FeatureSet, tensors: Tensors, labels: int) -> None:
        self._features = features
        self._labels = labels
        self._step = float(tensors["step"][0])
        self._table = feature_table(tensors["keys"])
        self._weights = lane_rows(len(tensors["keys"]) + 1, labels, np.int8)  # row 0 is for unknown features
        rows = np.repeat(np.arange(1, len(self._weights)), tensors["counts"])
        self._weights[rows, tensors["columns"]] = tensors["values"]
        others = slice(features.one_word_templates, None)
        self._in_context = features.heads[others], features.parts[others], self._table, self._weights
        self._words = WordCache(self._of_words, self._outside)

    def of(self, keys: Array) -> Array:
        """(keys, labels)."""
        rows = _rows_of(keys.astype(np.uint64), self._table, self._weights)
        return np.asarray(self._weights[rows, : self._labels] * self._step)

    def sums(self, sentences: list[list[str]]) -> tuple[Array, Array]:
        """(words, labels): the summed weights of each word's features. Then the edges of the sentences."""
        types, (attributes, shares) = self._words.look_up(sentences)
        edges = edges_of(sentences)
        return _sums(types, attributes, edges, shares, *self._in_context, self._step, self._labels), edges

    def _of_words(self, words: list[str]) -> Tables:
        return self._rows(self._features.attributes.of(words))

    def _outside(self) -> Tables:
        return self._rows(self._features.attributes.outside())

    def _rows(self, attributes: Array) -> Tables:
        one_word = slice(self._features.one_word_templates)
        heads, parts = self._features.heads[one_word], self._features.parts[one_word]
        shares = _shares(attributes, heads, parts, self._table, self._weights)
        return attributes[:, : self._features.context_attributes], shares


@compiled_later(microseconds=3)
def _rows_of(keys: Array, table: FeatureTable, weights: Array) -> Array:
    find_rows(table[0], table[1], keys, np.empty_like(keys), weights)
    return keys


@compiled_later(microseconds=15)
def _shares(attributes: Array, heads: Array, parts: Array, table: FeatureTable, weights: Array) -> Array:
    """(words, WINDOW * width): what a word adds to the one whose window holds it, for each place in turn."""
    width = weights.shape[1]
    shares = np.zeros((len(attributes), WINDOW * width), np.int16)
    states, later = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.uint64)
    windows = np.empty((WINDOW + 1, len(attributes)), np.uint32)  # each word stands at every place of its own
    for place in range(WINDOW):
        for word in range(len(attributes)):
            windows[place, word] = word
    for first in range(0, len(attributes), BLOCK):
        block = states[: len(attributes) - first]
        for template in range(len(heads)):
            hash_template(template, heads, parts, attributes, windows, first, block)
            find_rows(table[0], table[1], block, later, weights)
            add_rows(shares[first:], parts[template, 0, 1] * width, weights, block)
    return shares


@compiled_later(microseconds=100)
def _sums(
    types: Array,
    attributes: Array,
    edges: Array,
    shares: Array,
    heads: Array,
    parts: Array,
    table: FeatureTable,
    weights: Array,
    step: float,
    labels: int,
) -> Array:
    by_place = shares.reshape(-1, weights.shape[1])  # a row for each place of each type
    windows = windows_of(types, edges, casings_of(types, attributes, edges))
    states, later = np.empty(BLOCK, np.uint64), np.empty(BLOCK, np.uint64)
    scores = np.empty((len(types), labels), np.float32)
    for first in range(0, len(types), BLOCK):
        block = states[: len(types) - first]
        totals = np.zeros((len(block), weights.shape[1]), np.int16)
        for place in range(WINDOW):
            for word in range(len(block)):
                block[word] = WINDOW * np.int64(windows[place, first + word]) + place
            add_rows(totals, 0, by_place, block)
        for template in range(len(heads)):
            hash_template(template, heads, parts, attributes, windows, first, block)
            find_rows(table[0], table[1], block, later, weights)
            add_rows(totals, 0, weights, block)
        for word in range(len(block)):
            for label in range(labels):
                scores[first + word, label] = totals[word, label] * step
    return scores
