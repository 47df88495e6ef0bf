"""The BiLSTM-CRF at work, in numpy: word vectors and a convolution over characters, then two BiLSTM layers."""

from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array, compiled_later, inlined
from tagwright.decoding.lattice import Lattice, edges_of
from tagwright.decoding.threads import one_blas_thread
from tagwright.models.folder import Tensors, unpack_words
from tagwright.models.names import NameTable
from tagwright.models.scorer import chain_for
from tagwright.text.normalise import readable

# Character numbers: padding, a word's edge, a character never seen; those of the alphabet follow.
PADDING, EDGE, UNSEEN, FIRST_CHARACTER = range(4)
CHARACTERS = 16
_LEADING = 5
_TANH_LIMIT = np.float32(4.97)
_TANH_TERMS = tuple(map(np.float32, (135135, 17325, 378, 62370, 3150, 28)))
_CHUNK_WORDS = 4000  # bounds memory, and keeps a layer's gates in the processor's cache


def word_keys(word: str) -> tuple[str, str]:
    """A word's vector is the sum of two: one for any case, and one for whether it is capitalised."""
    lower = word.lower()
    return f"* {lower}", f"{'A' if word[:1].isupper() else 'a'} {lower}"


def spell(words: list[str], alphabet: dict[str, int]) -> Array:
    """(words, CHARACTERS), between two edge marks. A long word gives its start and its end."""
    spelt = np.zeros((len(words), CHARACTERS), np.int64)
    for row, word in zip(spelt, words, strict=True):
        short = word if len(word) <= CHARACTERS - 2 else word[:_LEADING] + word[_LEADING + 2 - CHARACTERS :]
        row[: len(short) + 2] = [EDGE, *[alphabet.get(character, UNSEEN) for character in short], EDGE]
    return spelt


def distinct_words(sentences: list[list[str]]) -> tuple[list[str], list[int]]:
    """The distinct words, as models read them, and each word's place among those."""
    places: dict[str, int] = {}
    numbers = [places.setdefault(word, len(places)) for words in sentences for word in readable(words)]
    return list(places), numbers


class BiLstm:
    def __init__(self, task: str, labels: list[str], settings: dict[str, Any], tensors: Tensors) -> None:
        self.labels = labels
        self._chain = chain_for(task, labels, tensors[f"{task}/chain"])
        self._rows = {key: row for row, key in enumerate(unpack_words(tensors["keys"]), 1)}
        self._alphabet = {
            character: row for row, character in enumerate(unpack_words(tensors["alphabet"]), FIRST_CHARACTER)
        }
        self._vectors = tensors["vectors"]  # row 0 is zeros
        self._steps = tensors["vector_steps"].astype(np.float32)
        self._names = NameTable.from_tensors(tensors) if "name_vectors" in tensors else None
        self._name_vectors = tensors.get("name_vectors", np.empty(0))  # (codes, word width)
        self._taps = tensors["taps"].astype(np.float32)  # (width, characters, filters)
        self._head = tensors[f"{task}/weight"], tensors[f"{task}/bias"]
        # For each layer: input weights (2, in, 4H), biases (2, 1, 4H) and recurrent weights (2, H, 4H), by direction.
        self._layers = [
            tuple(_for_tanh(tensors[f"lstm{layer}/{part}"]) for part in ("input", "bias", "recurrent"))
            for layer in range(settings["layers"])
        ]

    @one_blas_thread()
    def score(self, sentences: list[list[str]]) -> Lattice:
        edges = edges_of(sentences)
        emissions = np.empty((edges[-1], len(self.labels)), np.float32)
        types, numbers = distinct_words(sentences)
        inputs, type_of = self._embed(types), np.array(numbers, np.int64)
        lengths = np.diff(edges)
        order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        chunks = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // _CHUNK_WORDS)) + 1
        for chunk in np.split(order, chunks) if len(order) else ():
            # Time-major: every sentence's first word, then every second word, and so on, with no padding.
            active = np.searchsorted(-lengths[chunk], -np.arange(lengths[chunk[0]]))  # sentences at each step
            starts = np.cumsum(active) - active
            step = np.repeat(np.arange(len(active)), active)
            sentence = np.arange(len(step)) - starts[step]
            mirror = starts[lengths[chunk][sentence] - 1 - step] + sentence  # the same place from the other end
            words = edges[chunk][sentence] + step
            # The first layer's input is multiplied once for each distinct word.
            used, rows = np.unique(type_of[words], return_inverse=True)
            states = inputs[used]
            for layer in self._layers:
                states, rows = _bidirectional(states, rows, mirror, active.tolist(), *layer), np.arange(len(words))
            emissions[words] = states @ self._head[0] + self._head[1]
        return Lattice(emissions, edges, self._chain)

    def _embed(self, words: list[str]) -> Array:
        """(words, word width + filters)."""
        keys = [key for word in words for key in word_keys(word)]
        rows = np.array([self._rows.get(key, 0) for key in keys], np.int64).reshape(-1, 2)
        vectors = (self._vectors[rows] * self._steps[rows, None]).sum(1)
        if self._names:
            vectors += self._name_vectors[self._names.codes_of(words)]
        spelt = spell(words, self._alphabet)
        width = len(self._taps)
        strongest = np.zeros((len(words), self._taps.shape[2]), np.float32)  # starting from 0 is the ReLU
        for place in range(CHARACTERS - width + 1):
            np.maximum(strongest, sum(self._taps[tap, spelt[:, place + tap]] for tap in range(width)), out=strongest)
        return np.hstack([vectors, strongest])


def _for_tanh(weights: Array) -> Array:
    """sigmoid(x) = (1 + tanh(x / 2)) / 2, so with the gates i, f and o halved one tanh serves all four."""
    return np.asarray(weights * np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), weights.shape[-1] // 4))


def _bidirectional(inputs: Array, rows: Array, mirror: Array, active: list[int], *layer: Array) -> Array:
    """(words, 2H), where word i reads `inputs[rows[i]]`."""
    weights, bias, recurrent = layer
    size = recurrent.shape[1]
    gates = inputs @ weights  # (2, inputs, 4H)
    gates += bias
    gates, places = gates.reshape(-1, 4 * size), np.stack([rows, rows[mirror] + len(inputs)])
    outputs = np.empty((2, len(rows), size), np.float32)
    hidden, cells = np.zeros((2, 2, active[0], size), np.float32)
    first = 0
    for count in active:
        _step(hidden[:, :count] @ recurrent, gates, places, first, cells, outputs)
        hidden = outputs[:, first : first + count]
        first += count
    return np.hstack([outputs[0], outputs[1, mirror]])


@inlined
def _tanh(value: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4. Unlike the exact function, it vectorises."""
    x = min(max(value, -_TANH_LIMIT), _TANH_LIMIT)
    square, (a, b, c, d, e, f) = x * x, _TANH_TERMS
    return np.float32(x * (a + square * (b + square * (c + square))) / (a + square * (d + square * (e + square * f))))


@compiled_later(microseconds=3)
def _step(recurrent: Array, gates: Array, places: Array, first: int, cells: Array, outputs: Array) -> None:
    """One LSTM step in both directions, for the words from `first` on. It updates `cells` and `outputs`."""
    size, half = cells.shape[2], np.float32(0.5)
    for way in range(2):
        for row in range(recurrent.shape[1]):
            now, given = recurrent[way, row], gates[places[way, first + row]]
            for unit in range(4 * size):
                now[unit] = _tanh(now[unit] + given[unit])
            enter, keep, fresh, show = now[:size], now[size : 2 * size], now[2 * size : 3 * size], now[3 * size :]
            cell, output = cells[way, row], outputs[way, first + row]
            for unit in range(size):
                cell[unit] = half * (cell[unit] + keep[unit] * cell[unit] + fresh[unit] + enter[unit] * fresh[unit])
            for unit in range(size):
                output[unit] = (half + half * show[unit]) * _tanh(cell[unit])
