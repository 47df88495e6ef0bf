"""The families of model. Each loader imports its family when it runs, so that reading the table loads nothing heavy."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.models.card import Card, damaged

if TYPE_CHECKING:
    from tagwright.models.folder import Tensors
    from tagwright.models.scorer import Scorer

# From a card, a task, the weights and the user's own folder for the encoder, if any.
Loader = Callable[[Card, str, "Tensors", str | Path | None], "Scorer"]


@dataclass(frozen=True)
class Family:
    name: str
    load: Loader | None = None
    """None where a model is not one set of our own weights."""
    bundled: bool = True
    """Whether its name is also the name of a bundled model."""
    explainable: bool = False
    """Whether its scores are sums of readable terms."""
    needs_encoder: bool = False
    """Whether it needs a download."""
    chat: bool = False
    """Whether it is a tuned chat model, which is prompted and has no lattice."""
    step_words: int = 10_000
    """How many words it tags in well under a second: the work between two reports of progress."""
    routes: bool = False
    """Whether it only chooses among other bundled models."""


def _load_baseline(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.classical.counts import Baseline

    return Baseline(task, card.tasks[task].labels, card.settings, tensors)


def _load_hmm(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.classical.hmm import Hmm

    return Hmm(task, card.tasks[task].labels, card.settings, tensors)


def _load_memm(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.classical.linear import Memm

    return Memm(task, card.tasks[task].labels, card.settings, tensors)


def _load_crf(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.classical.linear import Crf

    return Crf(task, card.tasks[task].labels, card.settings, tensors)


def _load_bilstm(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.bilstm.scorer import load_bilstm

    return load_bilstm(card, task, tensors)


def _load_mini(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.mini.scorer import load_mini

    return load_mini(card, task, tensors)


def _load_few_shot(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.few_shot.scorer import load_few_shot

    return load_few_shot(card, task, tensors)


def _load_bert(card: Card, task: str, tensors: "Tensors", encoder: str | Path | None) -> "Scorer":
    from tagwright.models.encoders.bert import Bert

    return Bert(card, task, tensors, encoder)


FAMILIES = {
    family.name: family
    for family in (
        Family("default", routes=True),
        Family("baseline", _load_baseline, explainable=True),
        Family("hmm", _load_hmm, explainable=True),
        Family("memm", _load_memm, explainable=True),
        Family("crf", _load_crf, explainable=True),
        Family("bilstm", _load_bilstm),
        Family("mini", _load_mini, step_words=2000),
        Family("few-shot", _load_few_shot, bundled=False, step_words=2000),
        Family("bert", _load_bert, needs_encoder=True, step_words=400),
        Family("cascade", routes=True, needs_encoder=True, step_words=2000),
        Family("hf", bundled=False, needs_encoder=True, step_words=400),
        Family("lora", bundled=False, chat=True),
        Family("soft-prompt", bundled=False, chat=True),
    )
}
BUNDLED_FAMILIES = tuple(name for name, family in FAMILIES.items() if family.bundled)
CHAT_FAMILIES = tuple(name for name, family in FAMILIES.items() if family.chat)
EXPLAINABLE = tuple(name for name, family in FAMILIES.items() if family.explainable)
ROUTERS = tuple(name for name, family in FAMILIES.items() if family.routes)
NEEDS_ENCODER = tuple(name for name, family in FAMILIES.items() if family.needs_encoder)


def load_scorer(folder: Path, card: Card, task: str, encoder: str | Path | None = None) -> "Scorer":
    from tagwright.models.folder import read_tensors

    family = FAMILIES.get(card.family)
    if family is None or family.load is None:
        raise damaged(folder, f"its card does not fit its weights (no family {card.family!r} has weights)")
    tensors = read_tensors(folder, card)
    try:
        return family.load(card, task, tensors, encoder)
    except (LookupError, ValueError, TypeError) as error:
        raise damaged(folder, f"its card does not fit its weights ({error})") from error
