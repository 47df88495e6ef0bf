"""What this workspace's models can do, in words for an agent. Only their cards are read."""

from contextlib import suppress

from tagwright.errors import TagwrightError
from tagwright.models import catalogue
from tagwright.models.card import Card, TaskCard
from tagwright.spans import entity_types
from tagwright.text.rules import RULE_LABELS
from tagwright.tools.support.workspace import Workspace, is_usable

# An agent pays for a tool's description with every request, however many models and types the operator has.
_LONGEST_LIST = 160
_MODELS_NAMED = 3


def types_by_model(workspace: Workspace) -> dict[str, list[str]]:
    """The entity types of `default`, and of each of the operator's models that has a card."""
    cards: dict[str, Card | None] = {}
    for name in ("default", *workspace.offered):
        with suppress(TagwrightError):  # list_models says why a model is not usable
            cards[name] = workspace.card_for(name, "ner")
    return {
        name: entity_types(card.tasks["ner"].labels) for name, card in cards.items() if card and "ner" in card.tasks
    }


def usual_types(workspace: Workspace) -> list[str]:
    """Those that `default` gives unasked. Empty if they are not known until it loads."""
    with suppress(TagwrightError):
        if card := workspace.card_for("default", "ner"):
            return [name for name in entity_types(card.tasks["ner"].labels) if name not in card.tasks["ner"].on_request]
    return []


def offered_types(workspace: Workspace) -> str:
    types = types_by_model(workspace)
    own = types.pop("default", [])
    usual = usual_types(workspace)
    on_request = [label for label in own if label not in usual] + list(RULE_LABELS)
    sentences = [f"Types: {_listed(usual) or 'those of the model'}; in labels, also {' '.join(on_request)}."]
    others = [(model, labels) for model, labels in types.items() if labels != own]
    sentences += [f"Model {model[:40]} finds {_listed(labels)}." for model, labels in others[:_MODELS_NAMED]]
    if hub_models := [name for name in workspace.offered if name.startswith("hf:") and is_usable("hf")]:
        sentences.append(f"Also offered: {_listed(hub_models)}.")
    if len(others) > _MODELS_NAMED:
        sentences.append(f"There are {len(others) - _MODELS_NAMED} more models.")
    return " ".join(sentences)


def _listed(labels: list[str]) -> str:
    text = " ".join(labels)
    if len(text) <= _LONGEST_LIST:
        return text
    kept = text[:_LONGEST_LIST].rpartition(" ")[0]
    return f"{kept} and {len(labels) - len(kept.split())} more"


def speed_advice(workspace: Workspace) -> str:
    """What the default scores, and what the faster bundled models lose against it."""
    if workspace.default_models:
        return ""
    default = {task: catalogue.find_bundled("default", task, "en")[1] for task in ("ner", "upos")}
    sentences = [f"On dev sets of web text, the default model has {_scores(default)}."]
    for family in ("bilstm", "crf"):
        cards = {task: catalogue.find_bundled(family, task, "en")[1] for task in default}
        times = (cards["ner"].tasks["ner"].words_per_second or 0) / _speed(default["ner"].tasks["ner"])
        if times >= 2:
            sentences.append(f"Model {family} is about {float(f'{times:.1g}'):g} times as fast, with {_scores(cards)}.")
    return " ".join(sentences)


def _speed(task: TaskCard) -> float:
    return task.words_per_second or float("inf")


def _scores(cards: dict[str, Card]) -> str:
    names, tags = (cards[task].tasks[task].headline for task in ("ner", "upos"))
    parts = [f"F1 {100 * names[2]:.0f} on names"] if names else []
    parts += [f"{tags[2]:.1%} of parts of speech right"] if tags else []
    return " and ".join(parts)
