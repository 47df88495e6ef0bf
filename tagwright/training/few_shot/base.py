"""What every few-shot model is built on, and carries a copy of: the default encoder and the guesser."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import safetensors.numpy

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


def default_encoder() -> tuple[dict[str, Any], Tensors]:
    folder, card = find_bundled("mini", "ner", "en")
    tag_groups = [len(task.labels) for task in card.tasks.values()]
    settings = {ENCODER: card.settings[ENCODER], "tag_groups": tag_groups, "features": VERSION}
    return settings, encoder_tensors(read_tensors(folder, card))


@cache
def default_base() -> Base:
    settings, tensors = default_encoder()
    tensors |= safetensors.numpy.load_file(GUESSER_FILE)
    return Base(settings, tensors, FeatureReader(settings, tensors))
