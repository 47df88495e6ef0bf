"""What every few-shot model is built on, and carries a copy of: the encoder of `mini`."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from tagwright.models.catalogue import find_bundled
from tagwright.models.few_shot.features import VERSION, FeatureReader
from tagwright.models.folder import Tensors, read_tensors
from tagwright.models.mini.encoder import ENCODER, encoder_tensors


@dataclass(frozen=True)
class Base:
    settings: dict[str, Any]
    tensors: Tensors
    reader: FeatureReader


@cache
def default_base() -> Base:
    folder, card = find_bundled("mini", "ner", "en")
    settings = {
        ENCODER: card.settings[ENCODER],
        "tag_groups": [len(task.labels) for task in card.tasks.values()],
        "guess_groups": list(map(len, card.settings["fine_types"].values())),
        "features": VERSION,
    }
    tensors = encoder_tensors(read_tensors(folder, card))
    return Base(settings, tensors, FeatureReader(settings, tensors))
