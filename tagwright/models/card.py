"""A model's card: what it is, what it learnt from and how well it does."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from tagwright.errors import TagwrightError, validation_summary

FORMAT_VERSION = 3
CARD_FILE = "card.json"


class CorpusUse(BaseModel):
    name: str
    licence: str
    credit: str = ""
    sentences: int
    words: int
    model_labelled: str | None = None
    """The model that wrote the labels, where they are not the corpus's own."""


class TaskCard(BaseModel):
    labels: list[str] = Field(min_length=1)
    on_request: list[str] = []
    """The entity types among `labels` that are given only when they are asked for."""
    temperature: float = Field(1.0, gt=0)
    """What a network's scores are divided by, for its confidences to be calibrated."""
    entity_calibration: tuple[float, float] | None = None
    """For whole entities' confidences. Without it, an entity is as sure as its least sure word."""
    scores: dict[str, dict[str, float]] = {}
    """Measures from 0 to 1 for each named split; the model's home split is first."""
    words_per_second: int | None = None
    """On one core, from ready-split words."""

    @property
    def headline(self) -> tuple[str, str, float] | None:
        """The home split, its main measure and that measure's value."""
        for split, measures in self.scores.items():
            measure = "f1" if "f1" in measures else "accuracy"
            return split, measure, measures[measure]
        return None


class Card(BaseModel):
    format_version: int = FORMAT_VERSION
    family: str
    language: str
    languages: dict[str, list[str]] = {}
    """For a model of many languages: each that it reads, with the splits that measured it, if any did."""
    tasks: dict[str, TaskCard] = Field(min_length=1)
    scripts: list[str] = []
    """The scripts of the training text. Empty where they are not known."""
    corpora: list[CorpusUse] = []
    command: str = ""
    notes: str = ""
    settings: dict[str, Any] = {}
    """The family's own: feature templates, or the base encoder and its revision."""
    checksums: dict[str, str] = {}
    """The SHA-256 of each other file in the folder."""

    def reads(self, lang: str) -> bool:
        return lang == self.language or lang in self.languages

    def in_language(self, lang: str) -> "Card":
        """The card of a model of many languages as it holds for one of them, with only that one's scores."""
        if lang not in self.languages:
            return self
        tasks = {}
        for task, about in self.tasks.items():
            scores = {split: about.scores[split] for split in self.languages[lang] if split in about.scores}
            tasks[task] = about.model_copy(update={"scores": scores})
        return self.model_copy(update={"language": lang, "tasks": tasks})

    def write(self, folder: Path) -> None:
        (folder / CARD_FILE).write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


class _Versioned(BaseModel):
    format_version: int


def damaged(folder: Path, cause: object) -> TagwrightError:
    return TagwrightError(f"The model in {folder} is damaged: {cause}. Restore it from a copy or train it again.")


def read_card(folder: Path) -> Card:
    try:
        text = (folder / CARD_FILE).read_text(encoding="utf-8-sig")
        if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise TagwrightError(
                f"The model in {folder} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade Tagwright to use it."
            )
        return Card.model_validate_json(text)
    except FileNotFoundError:
        raise TagwrightError(
            f"{folder} has no {CARD_FILE}. Name a folder that `tagwright train` wrote, "
            f"or hf:{folder} for a Hugging Face model."
        ) from None
    except ValidationError as error:
        raise damaged(folder, f"{CARD_FILE}: {validation_summary(error)}") from error
    except (OSError, UnicodeDecodeError) as error:
        raise damaged(folder, error) from error
