"""The list_models tool."""

from contextlib import suppress

from tagwright.errors import TagwrightError
from tagwright.models import catalogue
from tagwright.models.card import Card
from tagwright.models.families import EXPLAINABLE, NEEDS_ENCODER
from tagwright.progress import Progress
from tagwright.spans import entity_types
from tagwright.task import task_named
from tagwright.tools.support.definition import Arguments, Result, Tool
from tagwright.tools.support.pages import Item
from tagwright.tools.support.workspace import Workspace, is_usable

_LABELS_SHOWN = 100


class NoArguments(Arguments):
    pass


class UsableModel(Item):
    name: str
    task: str | None = None
    lang: str | None = None
    default: bool | None = None
    accuracy: float | None = None
    f1: float | None = None
    split: str | None = None
    words_per_second: int | None = None
    explains: bool | None = None
    labels: list[str] | None = None
    other_labels: int | None = None

    def line(self) -> str:
        facts = self.model_dump(exclude_none=True, exclude={"name"})
        if self.labels:
            facts["labels"] = ",".join(self.labels)
        return " ".join([self.name, *(key if value is True else f"{key}={value}" for key, value in facts.items())])


class ModelsResult(Result):
    models: list[UsableModel]
    notes: list[str]

    def text(self) -> str:
        return "\n".join([*(model.line() for model in self.models), *self.notes])


def _entries(workspace: Workspace, name: str, card: Card) -> list[UsableModel]:
    entries = []
    for task, about in card.tasks.items():
        entry = UsableModel(name=name, task=task, lang=card.language, words_per_second=about.words_per_second)
        entry.default = _is_default(workspace, card, task) or None
        entry.explains = card.family in EXPLAINABLE or None
        if about.headline:
            entry.split, measure, score = about.headline
            setattr(entry, measure, score)
        if task_named(task).marks_spans:
            types = entity_types(about.labels)
            entry.labels = types[:_LABELS_SHOWN]
            entry.other_labels = len(types[_LABELS_SHOWN:]) or None
        entries.append(entry)
    return entries


def _is_default(workspace: Workspace, card: Card, task: str) -> bool:
    with suppress(TagwrightError):
        return workspace.card_for("default", task, card.language) == card
    return False


def list_models(workspace: Workspace, call: NoArguments, progress: Progress) -> ModelsResult:
    cards: list[tuple[str, Card | None]] = [(card.family, card) for card in catalogue.bundled().values()]
    notes = ["Speeds are for one core."]
    for name in workspace.offered:
        try:
            cards.append((name, workspace.card_of(name)))
        except TagwrightError as error:
            notes.append(f"{name} is not usable. {error}")
    models, lacking, downloading = [], [], []
    for name, card in cards:
        family = card.family if card else "hf"
        if not is_usable(family):
            lacking.append(name)
            continue
        models += _entries(workspace, name, card) if card else [UsableModel(name=name)]
        if family in NEEDS_ENCODER:
            downloading.append(name)
        if card and card.languages:
            notes.append(
                f"{name} with lang {card.language} reads {len(card.languages)} languages. "
                "Pass a code, such as de or ru, as lang. Its card says which were measured."
            )
    if lacking:
        notes.append(f"Not usable until the `neural` extra is installed: {', '.join(lacking)}.")
    if downloading:
        notes.append(f"These download their encoder on first use: {', '.join(dict.fromkeys(downloading))}.")
    return ModelsResult(models=models, notes=notes)


LIST_MODELS = Tool(
    "list_models",
    "List models",
    "List the usable models and languages, with accuracy and speed.",
    NoArguments,
    ModelsResult,
    list_models,
)
