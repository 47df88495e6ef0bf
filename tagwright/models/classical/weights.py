"""A linear model's weights: how they are stored, and how each word's are summed."""

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, lane_rows, prefetch, sum_rows
from tagwright.models.classical.feature_table import feature_table, find_rows
from tagwright.models.classical.features import (
    BLOCK,
    REACH,
    WINDOW,
    FeatureSet,
    casings_of,
    hash_block,
    parse_template,
    windows_of,
)
from tagwright.models.classical.word_cache import Tables, WordCache
from tagwright.models.folder import Tensors
from tagwright.text.coded import CodedWords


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
        one_word = sorted(features.templates[: features.one_word_templates], key=_place_of)
        # Their word stands at every place, so templates that differ only in that share what they read.
        self._of_one_word = *features.plan(one_word, same_word=True), self._table, self._weights
        self._place_edges = np.searchsorted(list(map(_place_of, one_word)), np.arange(WINDOW + 1))
        self._in_context = *features.plan(features.templates[len(one_word) :]), self._table, self._weights
        self._words = WordCache(self._of_words, self._outside)

    def of(self, keys: Array) -> Array:
        """(keys, labels)."""
        rows = _rows_of(keys.astype(np.uint64), self._table, self._weights)
        return np.asarray(self._weights[rows, : self._labels] * self._step)

    def sums(self, words: CodedWords, edges: Array) -> Array:
        """(words, labels): the summed weights of each word's features. `edges` are those of the sentences."""
        types, (attributes, shares) = self._words.look_up(words, edges)
        return _sums(types, attributes, edges, shares, *self._in_context, self._step, self._labels)

    def _of_words(self, words: CodedWords) -> Tables:
        return self._rows(self._features.attributes.of(words))

    def _outside(self) -> Tables:
        return self._rows(self._features.attributes.outside())

    def _rows(self, attributes: Array) -> Tables:
        shares = _shares(attributes, *self._of_one_word, self._place_edges)
        return attributes[:, : self._features.context_attributes], shares


def _place_of(template: str) -> int:
    return REACH + parse_template(template)[0][1]


@compiled_later(microseconds=3)
def _rows_of(keys: Array, table: Array, weights: Array) -> Array:
    return find_rows(keys, table, weights)


@compiled_later(microseconds=15)
def _shares(attributes: Array, reads: Array, steps: Array, table: Array, weights: Array, place_edges: Array) -> Array:
    """(words, WINDOW * width): what a word adds to the one whose window holds it, for each place in turn."""
    width = weights.shape[1]
    shares = np.empty((len(attributes), WINDOW * width), np.int16)
    windows = np.arange(len(attributes)).astype(np.uint32).reshape(1, -1)
    for first in range(0, len(attributes), BLOCK):
        rows = find_rows(hash_block(reads, steps, attributes, windows, first), table, weights)
        for word in range(rows.shape[1]):
            for place in range(WINDOW):
                at = ((first + word) * WINDOW + place) * width
                sum_rows(shares, at, weights, rows, place_edges[place], place_edges[place + 1], word)
    return shares


@compiled_later(microseconds=150)
def _sums(
    types: Array,
    attributes: Array,
    edges: Array,
    shares: Array,
    reads: Array,
    steps: Array,
    table: Array,
    weights: Array,
    step: float,
    labels: int,
) -> Array:
    width = weights.shape[1]
    by_place = shares.reshape(-1, width)  # a row for each place of each type
    windows = windows_of(types, edges, casings_of(types, attributes, edges))
    share_rows = np.empty((WINDOW, BLOCK), np.int64)
    # Each word's padding is overwritten by the next word's sums.
    of_words, of_context = np.empty(BLOCK * width, np.int16), np.empty(BLOCK * width, np.int16)
    scores = np.empty(len(types) * labels, np.float32)
    for first in range(0, len(types), BLOCK):
        count = min(BLOCK, len(types) - first)
        for place in range(WINDOW):
            for word in range(count):
                row = WINDOW * np.int64(windows[place, np.uint64(first + word)]) + place
                share_rows[place, word] = row
                prefetch(by_place, row * width)
        rows = find_rows(hash_block(reads, steps, attributes, windows, first), table, weights)
        for word in range(count):
            sum_rows(of_words, word * labels, by_place, share_rows, 0, WINDOW, word)
            sum_rows(of_context, word * labels, weights, rows, 0, len(rows), word)
        block = scores[first * labels :]
        for at in range(count * labels):
            block[at] = (np.int32(of_words[at]) + np.int32(of_context[at])) * step
    return scores.reshape(len(types), labels)
