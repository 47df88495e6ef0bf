"""What a neural trainer is given: sentences, and a schedule. Neither needs torch."""

from dataclasses import dataclass
from pathlib import Path

from tagwright.decoding.compiled import Array
from tagwright.progress import Progress

# Stands for a tag that is not known. An entity tag may also be a choice of types, such as "O|EVENT|WORK".
ANY_TAG = "<any>"


@dataclass(slots=True)
class Example:
    words: list[str]
    tags: dict[str, list[str]]
    """For any number of tasks."""
    taught: Array | None = None
    """(words, labels + width): a teacher's probabilities for every task's labels in turn, then its last layer."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How one run of training goes."""

    rate: float
    batch_size: int
    """In words, or for an encoder in pieces."""
    seed: int
    checkpoint: Path | None
    progress: Progress
