"""What a trainer is given, and what it gives back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from tagwright.io.corpus import TaggedSentence
from tagwright.models.folder import Tensors
from tagwright.progress import Progress, no_progress
from tagwright.task import task_named
from tagwright.text.scripts import scripts_in

_SENTENCES_SAMPLED = 5000


@dataclass(slots=True, kw_only=True)
class TrainingJob:
    task: str
    train: list[TaggedSentence]
    dev: list[TaggedSentence]
    """To stop early, calibrate and score on. If it is empty, `training.train.train` cross-validates."""
    language: str = "en"
    seed: int = 0
    epochs: int | None = None
    """The most passes over the data; each family has a default."""
    progress: Progress = no_progress
    checkpoint: Path | None = None
    encoder: str | None = None
    head: Literal["softmax", "crf"] | None = None

    def labels(self) -> list[str]:
        labels = {tag for sentence in self.train for tag in sentence.tags}
        return sorted(labels | {"O"} if task_named(self.task).marks_spans else labels)


@dataclass(slots=True)
class Trained:
    """What training gives, ready to be saved."""

    labels: dict[str, list[str]]
    """For each task."""
    tensors: Tensors
    settings: dict[str, Any] = field(default_factory=dict)
    held_out_tags: list[list[str]] | None = None
    """From a trainer that cross-validates by itself: each training sentence's tags, by a model that had not seen it."""


def scripts_of(sentences: list[list[str]]) -> list[str]:
    return scripts_in(word for words in sentences[:: 1 + len(sentences) // _SENTENCES_SAMPLED] for word in words)
