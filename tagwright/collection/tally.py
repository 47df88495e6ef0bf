"""What some tagged text amounts to, and which of it the model could not read."""

from collections import Counter
from dataclasses import dataclass, field

from tagwright import highlight
from tagwright.document import Document
from tagwright.io.passage import Passage
from tagwright.models import catalogue

_WORDS_THAT_SHOW_A_LANGUAGE = 8


def describe_place(passage: Passage, position: int) -> str:
    place = ", ".join(f"{name} {str(value)[:200]}" for name, value in passage.place_of(position).items())
    return place or f"character {passage.offset + position}"


@dataclass
class Tally:
    model: str = ""
    task: str = ""
    characters: int = 0
    words: int = 0
    readable: int = 0
    """Sentences with letters, in the model's own script and language. It is exact only in being 0 or not."""
    fragment_words: int = 0
    """In a document's headings, cells and the like, which are too short for their language to be told."""
    empty_rows: int = 0
    first_flagged: str = ""
    answered_by: Counter[str] = field(default_factory=Counter)
    """The sentences that each model tagged."""
    unknown_scripts: Counter[str] = field(default_factory=Counter)
    other_languages: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    """Counted only for a format with a legend, as is the next."""
    least_sure: list[highlight.Doubt] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            setattr(self, name, own or value if isinstance(value, str) else own + value)
        self.least_sure = sorted(set(self.least_sure))[: highlight.LEAST_SURE_LISTED]

    def count(self, passage: Passage, document: Document) -> None:
        self.characters += len(passage.text)
        self.empty_rows += not document.sentences and passage.is_record and not passage.continues
        for sentence in document.sentences:
            self.words += len(sentence.words)
            self.answered_by[sentence.model or self.model] += 1
            if sentence.unknown_script or sentence.other_language:
                self.first_flagged = self.first_flagged or describe_place(passage, sentence.starts[0])
                causes = self.unknown_scripts if sentence.unknown_script else self.other_languages
                causes[sentence.unknown_script or sentence.other_language or ""] += 1
            elif self.readable:
                continue
            elif passage.is_paragraph and len(sentence.words) < _WORDS_THAT_SHOW_A_LANGUAGE:
                self.fragment_words += len(sentence.words)
            else:
                self.readable += any(map(str.isalpha, sentence.words))

    @property
    def flagged(self) -> int:
        return self.unknown_scripts.total() + self.other_languages.total()

    @property
    def all_foreign(self) -> bool:
        return self.flagged > 0 and not self.readable and self.fragment_words < self.words / 2

    def advice(self) -> str:
        """Which models would read the sentences that were flagged."""
        advice = [catalogue.script_advice(self.model, script) for script, _ in self.unknown_scripts.most_common(1)]
        for language, _ in self.other_languages.most_common(1):
            advice.append(catalogue.language_advice(self.model, language, self.task))
        return " ".join(advice)

    def notes(self, outcome: str) -> list[str]:
        """`outcome` says what became of the sentences that the model cannot read."""
        if not self.flagged:
            return []
        return [f"{self.flagged:,} sentence(s) {outcome}. {self.advice()} The first is at {self.first_flagged}."]
