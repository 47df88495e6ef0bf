"""The BiLSTM-CRF at work: word vectors and a convolution over characters in numpy, then its layers on ONNX Runtime."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterator
from weakref import WeakValueDictionary

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import edges_of
from tagwright.decoding.threads import on_all_cores
from tagwright.models.card import Card
from tagwright.models.encoders.session import Session
from tagwright.models.folder import WEIGHTS_FILE, Tensors, unpack_words
from tagwright.models.names import NameTable
from tagwright.models.scorer import TaskColumns
from tagwright.text.normalise import readable

# Character numbers: padding, a word's edge, a character never seen; those of the alphabet follow.
PADDING, EDGE, UNSEEN, FIRST_CHARACTER = range(4)
CHARACTERS = 16
_LEADING = 5
# These keep the work of one call in the processor's cache.
_BATCH_WORDS, _SPELT_WORDS = 768, 48
# Of a row of a batch.
_LEAST_FILLED = 0.8
_LOADED: WeakValueDictionary[str, "BiLstm"] = WeakValueDictionary()


def word_keys(word: str) -> tuple[str, str]:
    """A word's vector is the sum of two: one for any case, and one for whether it is capitalised."""
    lower = word.lower()
    return f"* {lower}", f"{'A' if word[:1].isupper() else 'a'} {lower}"


def key_hashes(keys: list[str]) -> Array:
    """(keys,): what a folder holds in place of its words."""
    digests = [hashlib.blake2s(key.encode("utf-8", "surrogatepass"), digest_size=8).digest() for key in keys]
    return np.frombuffer(b"".join(digests), "<u8")


def spell(words: list[str], alphabet: dict[str, int]) -> Array:
    """(words, CHARACTERS), between two edge marks. A long word gives its start and its end."""
    longest = CHARACTERS - 2
    short = [word if len(word) <= longest else word[:_LEADING] + word[_LEADING - longest :] for word in words]
    lengths = np.fromiter(map(len, short), np.int64, len(short))
    spelt = np.zeros((len(words), CHARACTERS), np.int64)
    spelt[:, 1:][np.arange(CHARACTERS - 1) < lengths[:, None]] = [alphabet.get(each, UNSEEN) for each in "".join(short)]
    spelt[:, 0] = EDGE
    spelt[np.arange(len(words)), lengths + 1] = EDGE
    return spelt


def distinct_words(sentences: list[list[str]]) -> tuple[list[str], list[int]]:
    """The distinct words, as models read them, and each word's place among those."""
    places: dict[str, int] = {}
    numbers = [places.setdefault(word, len(places)) for words in sentences for word in readable(words)]
    return list(places), numbers


class WordInputs:
    """What the first layer is told of a word."""

    def __init__(self, tensors: Tensors) -> None:
        hashes = tensors["key_hashes"] if "key_hashes" in tensors else key_hashes(unpack_words(tensors["keys"]))
        self._order = np.argsort(hashes, kind="stable")
        self._hashes = hashes[self._order]
        self._alphabet = {each: row for row, each in enumerate(unpack_words(tensors["alphabet"]), FIRST_CHARACTER)}
        self._vectors = tensors["vectors"]  # row 0 is zeros, and the keys' rows follow
        self._steps = tensors["vector_steps"].astype(np.float32)
        self._names = NameTable.from_tensors(tensors) if "name_vectors" in tensors else None
        self._name_vectors = tensors.get("name_vectors", np.empty(0))  # (codes, word width)
        width, characters, self._filters = tensors["taps"].shape
        self._taps = tensors["taps"].astype(np.float32).reshape(-1, self._filters)  # (width * characters, filters)
        self._first_taps = characters * np.arange(width)[:, None, None]
        self._places = np.arange(width)[:, None] + np.arange(CHARACTERS - width + 1)  # (width, windows)

    def __call__(self, words: list[str]) -> Array:
        """(words, word width + filters)."""
        rows = self._rows_of([key for word in words for key in word_keys(word)]).reshape(-1, 2)
        vectors = (self._vectors[rows] * self._steps[rows, None]).sum(1)
        if self._names:
            vectors += self._name_vectors[self._names.codes_of(words)]
        return np.concatenate([vectors, self._convolved(spell(words, self._alphabet))], axis=1)

    def _rows_of(self, keys: list[str]) -> Array:
        if not len(self._hashes):
            return np.zeros(len(keys), np.int64)
        wanted = key_hashes(keys)
        places = np.minimum(self._hashes.searchsorted(wanted), len(self._hashes) - 1)
        return np.where(self._hashes[places] == wanted, self._order[places] + 1, 0)

    def _convolved(self, spelt: Array) -> Array:
        """(words, filters): each filter's strongest answer to any window of characters."""
        windows = spelt.T[self._places] + self._first_taps  # (width, windows, words)
        strongest = np.empty((len(spelt), self._filters), np.float32)
        for first in range(0, len(spelt), _SPELT_WORDS):
            part = slice(first, first + _SPELT_WORDS)
            strongest[part] = self._taps.take(windows[..., part], 0).sum(0).max(0, initial=0)  # 0 is the ReLU
        return strongest


class BiLstm:
    """Safe to share between threads. A word's scores do not depend on the other sentences of its batch."""

    def __init__(self, card: Card, tensors: Tensors) -> None:
        self._inputs = WordInputs(tensors)
        self._outputs = sum(len(task.labels) for task in card.tasks.values())
        if "graph" in tensors:
            graph = tensors["graph"].tobytes()
        else:
            from tagwright.models.bilstm.graph import write_graph

            graph = write_graph(tensors, card.settings["layers"], list(card.tasks))
        self._session = Session(graph, threads=1)

    def word_scores(self, sentences: list[list[str]]) -> Array:
        """(words, the labels of every task in turn)."""
        edges = edges_of(sentences)
        scores = np.empty((edges[-1], self._outputs), np.float32)
        types, numbers = distinct_words(sentences)
        inputs = self._inputs(types)
        type_of = np.array(numbers, np.int64)
        all_lengths = edges[1:] - edges[:-1]

        def score(batch: Array) -> None:
            lengths = all_lengths[batch]
            steps = np.arange(lengths[0])[:, None]
            # (longest, sentences). A short sentence repeats its last word, which the layers do not read.
            words = edges[batch] + np.minimum(steps, lengths - 1)
            (found,) = self._session.run(None, {"words": inputs[type_of[words]], "lengths": lengths.astype(np.int32)})
            is_word = steps < lengths
            scores[words[is_word]] = found[is_word]

        on_all_cores(score, list(_batches(all_lengths)))
        return scores


def _batches(lengths: Array) -> Iterator[Array]:
    """The numbers of the sentences that have words, the longest first, in groups of about one length."""
    order = (-lengths).argsort(kind="stable")[: np.count_nonzero(lengths)]
    falling = (-lengths[order]).tolist()
    first = 0
    while first < len(order):
        longest = -falling[first]
        too_short = bisect_right(falling, -_LEAST_FILLED * longest)
        stop = min(too_short, first + 1 + _BATCH_WORDS // longest)
        yield order[first:stop]
        first = stop


def load_bilstm(card: Card, task: str, tensors: Tensors) -> TaskColumns:
    """A model's tasks share one network."""
    key = card.checksums.get(WEIGHTS_FILE)
    network = _LOADED.get(key or "") or BiLstm(card, tensors)
    if key:
        _LOADED[key] = network
    return TaskColumns(network, card, task, tensors)
