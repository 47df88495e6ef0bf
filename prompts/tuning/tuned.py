"""The folder of a tuned chat model: a peft adapter, its prompt, and a card like any other model's."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagwright.errors import TagwrightError
from tagwright.models.card import CARD_FILE, Card, read_card
from tagwright.models.families import CHAT_FAMILIES
from tagwright.models.folder import learnt_sentences, read_checked


@dataclass(slots=True)
class TunedModel:
    folder: Path
    card: Card

    def trained_on(self, sentences: list[list[str]]) -> NDArray[np.bool_]:
        return learnt_sentences(self.folder, self.card, sentences)


def read_tuned(folder: Path, task: str) -> TunedModel | None:
    """With its files checked. None for a hub model, or a folder that has no card."""
    if not (folder / CARD_FILE).is_file():
        return None
    card = read_card(folder)
    if card.family not in CHAT_FAMILIES:
        raise TagwrightError(f"{folder} holds a {card.family} tagger, not a chat model. Pass it as --model.")
    if task not in card.tasks:
        raise TagwrightError(
            f"{folder} was tuned for {' and '.join(card.tasks)}, not {task}. Pass that as --task, or tune another."
        )
    for name in card.checksums:
        read_checked(folder, card, name)
    return TunedModel(folder, card)
