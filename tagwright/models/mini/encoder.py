"""The bundled encoder at work, in 8 bits on ONNX Runtime."""

import hashlib
import zlib
from collections.abc import Sequence
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from tokenizers import Tokenizer

from tagwright.decoding.compiled import Array
from tagwright.decoding.threads import on_all_cores
from tagwright.models.encoders.pieces import PieceBatch, PieceCutter
from tagwright.models.encoders.session import Session
from tagwright.models.folder import Tensors
from tagwright.models.mini.traits import piece_traits, word_traits
from tagwright.models.names import NameTable
from tagwright.text.normalise import readable

# A model that builds on the encoder carries the tensors with this prefix, and the settings under this name.
ENCODER = "encoder"
# A batch's activations then stay in the processor's cache.
_BATCH_PIECES = 384
_LOADED: WeakValueDictionary[str, "MiniEncoder"] = WeakValueDictionary()


class MiniEncoder:
    """Safe to share between threads. A word's results do not depend on the other sentences of its batch."""

    def __init__(self, settings: dict[str, Any], tensors: Tensors) -> None:
        self.width: int = settings["width"]
        self.layers: list[int] = settings["layers"]
        """Those whose states can be asked for. 0 is the input."""
        self._outputs: int = settings["outputs"]
        self._session = Session(tensors[f"{ENCODER}/graph"].tobytes(), threads=1)
        tokenizer = Tokenizer.from_buffer(zlib.decompress(tensors[f"{ENCODER}/tokenizer"].tobytes()))
        self._cutter = PieceCutter(tokenizer, **settings["pieces"])
        self._names = NameTable.from_tensors(tensors, f"{ENCODER}/")

    def word_scores(self, sentences: list[list[str]]) -> Array:
        """(words, the labels of every task in turn)."""
        scores = np.empty((sum(map(len, sentences)), self._outputs), np.float32)
        self._fill({"outputs": scores}, sentences)
        return scores

    def states_and_scores(self, sentences: list[list[str]], layers: Sequence[int]) -> tuple[Array, Array]:
        """(words, layers, width), each layer averaged over a word's pieces; and `word_scores`, from the same pass."""
        size = sum(map(len, sentences))
        states = np.empty((size, len(layers), self.width), np.float32)
        scores = np.empty((size, self._outputs), np.float32)
        self._fill({"outputs": scores} | {f"layer{layer}": states[:, at] for at, layer in enumerate(layers)}, sentences)
        return states, scores

    def _fill(self, outputs: dict[str, Array], sentences: list[list[str]]) -> None:
        """`outputs` has a (words, size) array for each of the network's outputs that is wanted."""
        sentences = list(map(readable, sentences))
        traits = word_traits(sentences, self._names)

        def run(batch: PieceBatch) -> None:
            inputs = {"ids": batch.ids, "mask": batch.mask, "traits": piece_traits(traits, batch)}
            for output, found in zip(outputs.values(), self._session.run(list(outputs), inputs), strict=True):
                output[batch.words] = batch.word_means(found)

        on_all_cores(run, list(self._cutter.batches(sentences, _BATCH_PIECES)))


def load_encoder(settings: dict[str, Any], tensors: Tensors) -> MiniEncoder:
    """From a model's settings and weights. Models and tasks that hold the same encoder share it."""
    key = settings[ENCODER]["checksum"]
    if (encoder := _LOADED.get(key)) is None:
        encoder = _LOADED[key] = MiniEncoder(settings[ENCODER], tensors)
    return encoder


def encoder_tensors(tensors: Tensors) -> Tensors:
    """The part of a model's weights that is its encoder."""
    return {name: tensor for name, tensor in tensors.items() if name.startswith(f"{ENCODER}/")}


def encoder_checksum(tensors: Tensors) -> str:
    digest = hashlib.sha256()
    for _, tensor in sorted(encoder_tensors(tensors).items()):
        digest.update(tensor.tobytes())
    return digest.hexdigest()
