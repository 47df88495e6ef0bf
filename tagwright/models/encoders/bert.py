"""The `bert` family: a public encoder, our adapter merged into it, and a head for each task."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np

from tagwright.decoding.lattice import Chain, Lattice, edges_of
from tagwright.errors import TagwrightError
from tagwright.models.card import Card
from tagwright.models.encoders.engine import Engine, load_engine, source_identity
from tagwright.models.folder import Tensors
from tagwright.models.scorer import chain_for
from tagwright.text.normalise import readable


class Bert:
    def __init__(self, engine: Engine, labels: list[str], columns: slice, chain: Chain) -> None:
        self.labels, self.engine, self._columns, self._chain = labels, engine, columns, chain

    def score(self, sentences: list[list[str]]) -> Lattice:
        return self.lattice_of(self.engine.word_outputs([readable(words) for words in sentences]), sentences)

    def lattice_of(self, outputs: Any, sentences: list[list[str]]) -> Lattice:
        """From the engine's outputs, which hold every task's scores."""
        return Lattice(np.ascontiguousarray(outputs[:, self._columns]), edges_of(sentences), self._chain)


def load_bert(card: Card, task: str, tensors: Tensors, encoder: str | Path | None) -> Bert:
    local = str(encoder or os.environ.get("TAGWRIGHT_ENCODER") or "")
    if local and not Path(local).is_dir():
        raise TagwrightError(
            f"The encoder folder {local} does not exist. Name one that holds {card.settings['encoder']}."
        )
    name = local or card.settings["encoder"]
    tasks = list(card.tasks)

    def build() -> tuple[Any, Any, dict[str, Any]]:
        import torch

        from tagwright.models.encoders.export import PieceScores
        from tagwright.models.encoders.hub import load_encoder, piece_settings

        model, tokenizer = load_encoder(name, None if local else card.settings["revision"])
        if encoder_fingerprint(model) != card.settings["fingerprint"]:
            raise TagwrightError(
                f"{name} is not the encoder that this model was trained on, {card.settings['encoder']}. "
                "Name a folder that holds that one, or unset TAGWRIGHT_ENCODER."
            )
        weight, bias = (
            np.concatenate([tensors[f"{each}/{part}"] for each in tasks], -1) for part in ("weight", "bias")
        )
        head = torch.nn.Linear(*weight.shape)
        head.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        for layer in (key.split("/")[1] for key in tensors if key.endswith("/up")):
            up, down = (torch.tensor(tensors[f"adapter/{layer}/{part}"]).float() for part in ("up", "down"))
            model.get_submodule(layer).weight.data += up @ down
        return (
            PieceScores(model, head),
            tokenizer,
            {"pieces": piece_settings(model, tokenizer), "outputs": len(bias)},
        )

    engine = load_engine([source_identity(name), card.checksums, tasks], build)
    first = sum(len(card.tasks[each].labels) for each in tasks[: tasks.index(task)])
    labels = card.tasks[task].labels
    return Bert(engine, labels, slice(first, first + len(labels)), chain_for(task, labels, tensors[f"{task}/chain"]))


def encoder_fingerprint(model: Any) -> str:
    """An adapter on another encoder of the same shape would load, and tag nonsense."""
    return hashlib.sha256(model.get_input_embeddings().weight[:1000].detach().cpu().numpy().tobytes()).hexdigest()[:16]
