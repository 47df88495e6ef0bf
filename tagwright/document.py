"""Tagged text. Offsets count code points, end exclusive, so `text[start:end]` is the word or entity."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

from tagwright.highlight import notebook_html


@dataclass(slots=True)
class Sentence:
    words: list[str]
    tags: list[str]
    starts: list[int]
    ends: list[int]
    confidences: list[float] | None = None
    """Each tag's probability over all paths, where it was asked for."""
    escalated: bool = False
    """Whether `default` or `cascade` passed this sentence on to its slowest model."""
    unknown_script: str | None = None
    """The script of this sentence, if the model has never seen it. The tags are then guesses."""
    other_language: str | None = None
    """The language of this sentence, such as "de", if it is not the model's. The tags are then guesses."""
    lemmas: list[str] | None = None
    """Each word's dictionary form, where that was asked for."""
    language: str | None = None
    """The language whose model tagged this sentence, where lang="auto" chose it."""
    plain_words: list[str] | None = None
    """The words as models read them, where that differs: "Aus-\\ntralia" is rejoined, and "&amp;" is "&"."""
    model: str | None = None
    """The model whose tags these are. `default` and `cascade` choose one for each sentence."""


@dataclass(slots=True)
class Entity:
    text: str
    label: str
    start: int
    end: int
    confidence: float | None = None
    """The chance that both its extent and its type are right, where that was asked for. A rule gives none."""
    value: str | None = None
    """A date, a time or an amount in a standard form, such as "4200000 EUR", where the text settles it."""
    by_rule: bool = False
    """Whether a rule found it, and not the model."""


@dataclass(slots=True)
class Document:
    text: str
    model: str
    task: str
    sentences: list[Sentence]
    entities: list[Entity] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """Every field, in types that JSON can hold."""
        return asdict(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)


class DocumentWithLateEntities(Document):
    """From a tagger that was given no task. Its entities are found when they are first read."""

    __slots__ = ("_confidence", "_find")

    def __init__(
        self,
        text: str,
        model: str,
        task: str,
        sentences: list[Sentence],
        find: Callable[[str, bool], list[Entity]],
        confidence: bool,
    ) -> None:
        self.text, self.model, self.task, self.sentences = text, model, task, sentences
        self._find, self._confidence = find, confidence

    def __getattr__(self, name: str) -> list[Entity]:
        """Python asks here only for what is not set."""
        if name != "entities":
            raise AttributeError(f"A document has no {name!r}.")
        self.entities = self._find(self.text, self._confidence)
        return self.entities
