"""What every few-shot model is built on, and carries a copy of: the default encoder and the guesser."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import safetensors.numpy

from tagwright.models.card import read_card
from tagwright.models.catalogue import BUNDLED, find_bundled
from tagwright.models.few_shot.features import VERSION, FeatureReader
from tagwright.models.folder import Tensors, read_tensors
from tagwright.models.mini.encoder import ENCODER, encoder_tensors

GUESSER_FILE = BUNDLED / "en" / "type-guesser.safetensors"


@dataclass(frozen=True)
class Base:
    settings: dict[str, Any]
    tensors: Tensors
    reader: FeatureReader


def read_encoder(folder: Path) -> tuple[dict[str, Any], Tensors]:
    """The settings and weights that a few-shot model takes from a `mini` model."""
    card = read_card(folder)
    tag_groups = [len(task.labels) for task in card.tasks.values()]
    settings = {ENCODER: card.settings[ENCODER], "tag_groups": tag_groups, "features": VERSION}
    return settings, encoder_tensors(read_tensors(folder, card))


@cache
def default_base() -> Base:
    folder, _ = find_bundled("mini", "ner", "en")
    settings, tensors = read_encoder(folder)
    tensors |= safetensors.numpy.load_file(GUESSER_FILE)
    return Base(settings, tensors, FeatureReader(settings, tensors))
