"""The `mini` family's scores: one task's columns of the encoder's output."""

from tagwright.models.card import Card
from tagwright.models.folder import Tensors
from tagwright.models.mini.encoder import load_encoder
from tagwright.models.scorer import TaskColumns


def load_mini(card: Card, task: str, tensors: Tensors) -> TaskColumns:
    return TaskColumns(load_encoder(card.settings, tensors), card, task, tensors)
