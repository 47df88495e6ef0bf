"""From a model's name to a tagger."""

import warnings
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.document import Entity
from tagwright.errors import TagwrightError, check_choice, needs_extra
from tagwright.task import task_named
from tagwright.text.languages import AUTO

if TYPE_CHECKING:
    from tagwright.models.card import Card
    from tagwright.tagging.tagger import Tagger

DECODERS = ("viterbi", "greedy", "beam")
_ENTITIES = "ner"
_TAGGERS_KEPT = 8


def load(
    model: str | Path = "default",
    task: str | None = None,
    lang: str = "en",
    *,
    decoder: str = "viterbi",
    beam: int = 4,
    encoder: str | Path | None = None,
) -> "Tagger":
    """A tagger: `default`, a bundled family, `hf:ID` or a model folder. This waits for any download.

    `task` is upos unless a folder or a Hugging Face model brings its own. Where it is left out, a document's
    `entities` are found when they are first read. `decoder` is viterbi (exact), greedy or beam, which keeps `beam`
    labels at each word. `encoder` is a folder that holds the base encoder of a `bert` model, in place of the hub's.
    """
    check_choice("decoder", decoder, DECODERS)
    if beam < 1:
        raise TagwrightError(f"A beam of {beam} keeps nothing. Use 1 or more.")
    # A path is a folder, even if it has a bundled model's name.
    name = model if isinstance(model, str) else str(Path(model).expanduser().absolute())
    request = _Request(name, task, lang, {"viterbi": None, "greedy": 1, "beam": beam}[decoder], encoder)
    return _opened(request)


@dataclass(frozen=True)
class _Request:
    model: str
    task: str | None
    lang: str
    beam: int | None
    encoder: str | Path | None


def _opened(request: _Request) -> "Tagger":
    from tagwright.models.catalogue import is_bundled

    tagger = _new_tagger(request)
    # Another process, or this one later, may be in another folder.
    if request.encoder:
        request = replace(request, encoder=Path(request.encoder).resolve())
    prefix, name = ("hf:", request.model[3:]) if request.model.startswith("hf:") else ("", request.model)
    if not is_bundled(request.model) and Path(name).expanduser().is_dir():
        request = replace(request, model=f"{prefix}{Path(name).expanduser().resolve()}")
    tagger.reload = partial(_shared, request, tagger.fingerprint)
    if request.task is None and not task_named(tagger.task).marks_spans:
        tagger.find_entities = partial(_entities_by, replace(request, task=_ENTITIES), tagger.fingerprint)
    return tagger


@lru_cache(_TAGGERS_KEPT)
def _shared(request: _Request, fingerprint: str) -> "Tagger":
    """One for each process, however often it is unpickled. `fingerprint` tells a folder from what it held before."""
    return _opened(request)


def _entities_by(request: _Request, fingerprint: str, text: str, confidence: bool) -> list[Entity]:
    tagger = _entity_tagger(request, fingerprint)
    return tagger.tag(text, confidence).entities if tagger else []


@lru_cache(_TAGGERS_KEPT)
def _entity_tagger(request: _Request, fingerprint: str) -> "Tagger | None":
    try:
        return _opened(request)
    except TagwrightError as error:
        warnings.warn(f'`entities` is empty. {error} For entities, use load(..., task="ner").', stacklevel=4)
        return None


def _new_tagger(request: _Request) -> "Tagger":
    from tagwright.models import catalogue
    from tagwright.models.families import CHAT_FAMILIES, ROUTERS, load_scorer
    from tagwright.tagging.tagger import Tagger

    model, task, lang = request.model, request.task, request.lang
    if model.startswith("hf:"):
        with needs_extra("neural", f"The model {model}"):
            from tagwright.models.encoders.hub_model import load_hub_model

            card, scorer = load_hub_model(model.removeprefix("hf:"), lang, task)
        return Tagger(model, _own_task(model, card, task), card, scorer, None, request.beam)
    if catalogue.is_bundled(model):
        task = task or "upos"
        folder, card = catalogue.find_bundled(model, task, lang)
        name = card.family
    else:
        folder, card = catalogue.find_folder(model)
        name = folder.resolve().name
    if card.family in CHAT_FAMILIES:
        raise TagwrightError(f"{model} is a tuned chat model. Score it with `tagwright eval --llm local:{model}`.")
    task = _own_task(model, card, task)
    if catalogue.is_bundled(model) and lang == AUTO:
        return _by_language(replace(request, task=task), task, card)
    if card.family in ROUTERS:
        return _by_doubt(replace(request, task=task, lang=card.language), name, task, card)
    return Tagger(name, task, card, load_scorer(folder, card, task, request.encoder), folder, request.beam)


def _by_language(request: _Request, task: str, english: "Card") -> "Tagger":
    from tagwright.models.catalogue import languages_for
    from tagwright.tagging.routing.by_language import ByLanguage
    from tagwright.tagging.routing.router import Router

    rule = ByLanguage(lambda lang: _opened(replace(request, lang=lang)), languages_for(request.model, task))
    rule.members()
    router = Router(request.model, task, english, rule, request.beam)
    router.lang = AUTO
    return router


def _by_doubt(request: _Request, name: str, task: str, card: "Card") -> "Tagger":
    from tagwright.models.families import NEEDS_ENCODER
    from tagwright.tagging.routing.by_doubt import ByDoubt
    from tagwright.tagging.routing.router import Router

    rule = ByDoubt(card, task, lambda model: _opened(replace(request, model=model)))
    if card.family in NEEDS_ENCODER:  # the download must not wait for the first hard sentence
        rule.members()
    return Router(name, task, card, rule, request.beam)


def _own_task(model: str | Path, card: "Card", task: str | None) -> str:
    if task is None:
        return next(iter(card.tasks))
    if task not in card.tasks:
        raise TagwrightError(
            f"The model {model} does {' and '.join(card.tasks)}, not {task}. Ask for that task, or use another model."
        )
    return task
