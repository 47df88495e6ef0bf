"""What a neural trainer is given: sentences, and a schedule. Neither needs torch."""

from dataclasses import dataclass
from pathlib import Path

from tagwright.progress import Progress


@dataclass(slots=True)
class Example:
    words: list[str]
    tags: dict[str, list[str]]
    """For any number of tasks."""


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """How one run of training goes."""

    rate: float
    batch_size: int
    """In words, or for an encoder in pieces."""
    seed: int
    checkpoint: Path | None
    progress: Progress
