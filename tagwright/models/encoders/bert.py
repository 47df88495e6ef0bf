"""The `bert` family: a public encoder, our adapter merged into it, and a head for each task."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from tagwright.decoding.compiled import Array
from tagwright.errors import TagwrightError
from tagwright.models.card import Card
from tagwright.models.encoders.engine import Engine, load_engine, source_identity
from tagwright.models.folder import Tensors
from tagwright.models.scorer import TaskColumns


class Bert(TaskColumns):
    def __init__(self, card: Card, task: str, tensors: Tensors, encoder: str | Path | None) -> None:
        engine = bert_engine(card, tensors, encoder)
        super().__init__(engine, card, task, tensors)
        self.piece_starts = engine.cutter.piece_starts


def bert_engine(card: Card, tensors: Tensors, encoder: str | Path | None = None, *, heads: bool = True) -> Engine:
    """Its outputs are every task's scores in turn, or without `heads` the encoder's last layer."""
    local = str(encoder or os.environ.get("TAGWRIGHT_ENCODER") or "")
    if local and not Path(local).is_dir():
        raise TagwrightError(
            f"The encoder folder {local} does not exist. Name one that holds {card.settings['encoder']}."
        )
    name = local or card.settings["encoder"]
    revision = None if local else card.settings["revision"]
    merged = _MergedEncoder(card, tensors, name, revision, heads)
    identity = [source_identity(name), card.checksums, list(card.tasks) if heads else None]
    return load_engine(identity, merged.in_torch, merged.as_graph)


def encoder_fingerprint(piece_vectors: Array) -> str:
    """An adapter on another encoder of the same shape would load, and tag nonsense."""
    return hashlib.sha256(piece_vectors[:1000].tobytes()).hexdigest()[:16]


@dataclass
class _MergedEncoder:
    card: Card
    tensors: Tensors
    name: str
    revision: str | None
    heads: bool

    def as_graph(self) -> tuple[Any, Tokenizer, dict[str, Any]] | None:
        from tagwright.models.encoders.download import read_encoder
        from tagwright.models.encoders.graph import GraphWriter

        found = read_encoder(self.name, self.revision)
        if found is None:
            return None
        weights, tokenizer, pieces = found
        self._check(weights.tensors["embeddings.word_embeddings.weight"])
        for layer, change in self._adapter():
            weights.tensors[f"{layer}.weight"] += change
        writer = GraphWriter(weights)
        # The table of pieces for a hundred languages would take 770 MB in floats.
        vectors = writer.piece_vectors(in_8_bits=bool(self.card.languages))
        states = writer.layers(vectors, pieces["max_length"])[-1]
        weight, bias = self._head()
        model = writer.model([writer.head(states, weight, bias) if self.heads else states])
        facts = {"pieces": self._cutting(pieces, tokenizer), "outputs": len(bias if self.heads else weight)}
        return model, tokenizer, facts

    def in_torch(self) -> tuple[Any, Any, dict[str, Any]]:
        import torch

        from tagwright.models.encoders.export import PieceScores
        from tagwright.models.encoders.hub import load_encoder, piece_settings

        model, tokenizer = load_encoder(self.name, self.revision)
        self._check(model.get_input_embeddings().weight.data.numpy())
        for layer, change in self._adapter():
            model.get_submodule(layer).weight.data += torch.from_numpy(change)
        weight, bias = self._head()
        head = torch.nn.Linear(*weight.shape)
        head.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        pieces = self._cutting(piece_settings(model, tokenizer), tokenizer.backend_tokenizer)
        facts = {"pieces": pieces, "outputs": len(bias if self.heads else weight)}
        return PieceScores(model, head if self.heads else None), tokenizer, facts

    def _cutting(self, pieces: dict[str, Any], tokenizer: Tokenizer) -> dict[str, Any]:
        """A model of one language learnt its words with a space before each, whatever their script."""
        return pieces | {"space_id": tokenizer.token_to_id("▁")} if self.card.languages else pieces

    def _check(self, piece_vectors: Array) -> None:
        if encoder_fingerprint(piece_vectors) != self.card.settings["fingerprint"]:
            raise TagwrightError(
                f"{self.name} is not the encoder that this model was trained on, {self.card.settings['encoder']}. "
                "Name a folder that holds that one, or unset TAGWRIGHT_ENCODER."
            )

    def _adapter(self) -> Iterator[tuple[str, Array]]:
        """Each adapted layer, and what is added to its weight."""
        for layer in [key.split("/")[1] for key in self.tensors if key.endswith("/up")]:
            up = self.tensors[f"adapter/{layer}/up"].astype(np.float32)
            down = self.tensors[f"adapter/{layer}/down"].astype(np.float32)
            steps = self.tensors.get(f"adapter/{layer}/steps", np.float32(1))  # (rank,), if the two are in 8 bits
            yield layer, (up * steps) @ down

    def _head(self) -> tuple[Array, Array]:
        """Weights (width, labels) and biases, with every task's labels in turn."""
        weight = np.concatenate([self.tensors[f"{task}/weight"] for task in self.card.tasks], axis=1)
        bias = np.concatenate([self.tensors[f"{task}/bias"] for task in self.card.tasks])
        return weight, bias
