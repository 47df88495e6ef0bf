"""Tagged text. Offsets count code points, end exclusive, so `text[start:end]` is the word or entity."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Sentence:
    words: list[str]
    tags: list[str]
    starts: list[int]
    ends: list[int]
    confidences: list[float] | None = None
    """Each tag's probability over all paths, where it was asked for."""
    escalated: bool = False
    """Whether a cascade passed this sentence on to its slower model."""
    unknown_script: str | None = None
    """The script of this sentence, if the model has never seen it. The tags are then guesses."""


@dataclass(slots=True)
class Entity:
    text: str
    label: str
    start: int
    end: int
    confidence: float | None = None
    """The lowest confidence of its words, where that was asked for."""


@dataclass(slots=True)
class Document:
    text: str
    model: str
    task: str
    sentences: list[Sentence]
    entities: list[Entity] = field(default_factory=list)

    def _repr_html_(self) -> str:
        from tagwright.io.writers import as_html

        return as_html(self)
