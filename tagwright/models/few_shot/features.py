"""What the head knows of each word. Saved models depend on every detail here, so a change needs a new VERSION."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tagwright.decoding.compiled import Array
from tagwright.decoding.lattice import edges_of
from tagwright.models.folder import Tensors
from tagwright.models.mini.encoder import MiniEncoder, load_encoder
from tagwright.text.normalise import readable

VERSION = 2
# The last is also read for a word's neighbours.
LAYERS = (0, 4, 6, 2)
# Dense features lie within ±0.5 and are kept in 8 bits, so that a large corpus fits in memory.
STEPS_PER_UNIT = 254
GUESSER = "guesser"
_TAG_WEIGHT = 0.3
_GUESS_WEIGHT = 0.5
_INNER_PIECES = 10
_CUES = 29
_LONGEST_WORD = 60
_BATCH_SENTENCES = 64


@dataclass(frozen=True)
class WordFeatures:
    """Of sentences end to end."""

    dense: Array  # (words, D) int8: the encoder's layers, its tags' probabilities, and its guesses
    cues: Array  # (words, cues) uint32: hashes of spellings and shapes; 0 stands for none
    edges: Array  # (sentences + 1,)

    def of_sentences(self, indices: Sequence[int] | Array) -> "WordFeatures":
        words, edges = words_of(self.edges, indices)
        return WordFeatures(self.dense[words], self.cues[words], edges)


def words_of(edges: Array, indices: Sequence[int] | Array) -> tuple[Array, Array]:
    """The numbers of the words in some sentences, and those sentences' own edges."""
    chosen = np.asarray(indices, np.int64)
    lengths = edges[chosen + 1] - edges[chosen]
    new_edges = np.concatenate([[0], np.cumsum(lengths)])
    return np.repeat(edges[chosen] - new_edges[:-1], lengths) + np.arange(new_edges[-1]), new_edges


class FeatureReader:
    """The encoder, with its guesses at some seventy fine types of entity, such as diseases and awards.

    In version 1 those came from the guesser, a small network on the encoder. Now they are its last outputs.
    """

    def __init__(self, settings: dict[str, Any], tensors: Tensors) -> None:
        if settings["features"] > VERSION:
            raise ValueError(f"features of version {settings['features']} need a later release")
        self.encoder = load_encoder(settings, tensors)
        self.width = self.encoder.width
        self._tag_groups: list[int] = settings["tag_groups"]
        self._guesser = {
            name.removeprefix(f"{GUESSER}/"): tensor.astype(np.float32)
            for name, tensor in tensors.items()
            if name.startswith(f"{GUESSER}/")
        }
        self._guess_groups: list[int] = settings.get("guess_groups") or tensors[f"{GUESSER}/groups"].tolist()

    def read(self, sentences: list[list[str]]) -> WordFeatures:
        edges = edges_of(sentences)
        size = len(LAYERS) * self.width + sum(self._tag_groups) + sum(self._guess_groups)
        dense = np.empty((edges[-1], size), np.int8)
        cues = np.empty((edges[-1], _CUES), np.uint32)
        # Sentences of a length go together, so that the encoder pads little.
        by_length = [index for index in np.argsort(np.diff(edges), kind="stable").tolist() if sentences[index]]
        for first in range(0, len(by_length), _BATCH_SENTENCES):
            indices = by_length[first : first + _BATCH_SENTENCES]
            words, _ = words_of(edges, indices)
            dense[words], cues[words] = self._read_batch([sentences[index] for index in indices])
        return WordFeatures(dense, cues, edges)

    def _read_batch(self, sentences: list[list[str]]) -> tuple[Array, Array]:
        states, input_lengths, scores = unit_states(self.encoder, sentences)
        guess_scores = scores[:, sum(self._tag_groups) :]
        if guesser := self._guesser:
            hidden = np.maximum(states @ guesser["hidden"] + guesser["hidden_bias"], 0)
            guess_scores = hidden @ guesser["output"] + guesser["output_bias"]
        guesses = _softmax_by_group(guess_scores, self._guess_groups)
        tags = _softmax_by_group(scores, self._tag_groups)
        dense = np.hstack([states, _TAG_WEIGHT * tags, _GUESS_WEIGHT * np.sqrt(guesses)])
        cues = [each for words in sentences for each in sentence_cues(words)]
        # The mean of many pieces is short, so this tells how rare a word is.
        rarity = 1 + np.rint(input_lengths).astype(np.uint32)
        all_cues = np.column_stack([np.array(cues, np.uint32), rarity])
        return np.rint(np.clip(dense, -0.5, 0.5) * STEPS_PER_UNIT), all_cues


def unit_states(encoder: MiniEncoder, sentences: list[list[str]]) -> tuple[Array, Array, Array]:
    """(words, layers * width), each layer of length 1; the first layer's length before that; the encoder's scores."""
    states, scores = encoder.states_and_scores(sentences, LAYERS)
    states -= states.mean(2, keepdims=True)
    lengths = np.linalg.norm(states, axis=2, keepdims=True)
    return (states / np.maximum(lengths, 1e-6)).reshape(len(states), -1), lengths[:, 0, 0], scores


def _softmax_by_group(scores: Array, sizes: list[int]) -> Array:
    parts = []
    for first, stop in pairwise(np.cumsum([0, *sizes])):
        powers = np.exp(scores[:, first:stop] - scores[:, first:stop].max(1, keepdims=True))
        parts.append(powers / powers.sum(1, keepdims=True))
    return np.hstack(parts)


def _shape(word: str) -> str:
    marks = "".join(
        "A" if char.isupper() else "a" if char.isalpha() else "0" if char.isdigit() else char for char in word
    )
    return re.sub(r"(.)\1+", r"\1\1", marks)


def sentence_cues(words: list[str]) -> list[list[int]]:
    """For each word, hashes of its spelling and shape and of its neighbours'. A model keeps no word in clear."""
    padded = ["", "", *(word[:_LONGEST_WORD] for word in readable(words)), "", ""]
    lower = [word.lower() for word in padded]
    shapes = list(map(_shape, padded))
    hashes = []
    for at in range(2, len(padded) - 2):
        word = lower[at]
        own = [word, shapes[at], word[:3], word[:5], word[-2:], word[-3:], word[-4:], word[-5:], min(len(word), 14)]
        near = [lower[at - 2], lower[at - 1], lower[at + 1], lower[at + 2], lower[at - 1][-3:], lower[at + 1][-3:]]
        runs = [" ".join(shapes[at - 1 : at + 1]), " ".join(shapes[at : at + 2]), " ".join(shapes[at - 1 : at + 2])]
        cues = [f"{kind} {value}" for kind, value in enumerate([*own, *near, *runs])]
        inner = [f"in {word[first : first + 4]}" for first in range(1, len(word) - 4)][:_INNER_PIECES]
        found = [zlib.crc32(cue.encode("utf-8", "replace")) for cue in cues + inner]
        hashes.append(found + [0] * (_INNER_PIECES - len(inner)))
    return hashes
