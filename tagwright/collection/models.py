"""Which taggers a question gets."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Protocol

from tagwright.decoding.threads import ProcessLock
from tagwright.errors import TagwrightError
from tagwright.models import catalogue
from tagwright.models.card import CARD_FILE
from tagwright.progress import Progress
from tagwright.tagging.loading import load
from tagwright.task import task_named

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

_LOADING = ProcessLock()


class Loader(Protocol):
    def does(self, model: str, task: str, lang: str, progress: Progress) -> bool: ...

    def tagger(self, model: str, task: str, lang: str, progress: Progress) -> "Tagger":
        """For that task, or else for the model's own."""


@dataclass(frozen=True)
class AnyModel:
    """Loads whatever model is named. A server has a loader of its own, for only the models that it offers."""

    decoder: str = "viterbi"
    beam: int = 4
    loaded: "Tagger | None" = None
    """The caller's own tagger, which the empty name stands for."""

    def does(self, model: str, task: str, lang: str, progress: Progress) -> bool:
        if not model or model.startswith("hf:"):
            return self._load(model, None, lang).task == task
        if not catalogue.is_bundled(model):
            return task in catalogue.find_folder(model)[1].tasks
        with suppress(TagwrightError):
            return bool(catalogue.find_bundled(model, task, lang))
        return False

    def tagger(self, model: str, task: str, lang: str, progress: Progress) -> "Tagger":
        is_known = catalogue.is_bundled(model) or (
            not model.startswith("hf:") and self.does(model, task, lang, progress)
        )
        return self._load(model, task if is_known else None, lang)

    def _load(self, model: str, task: str | None, lang: str) -> "Tagger":
        return self.loaded if self.loaded and not model else load_once(model, task, lang, self.decoder, self.beam)


def load_once(model: str, task: str | None, lang: str, decoder: str, beam: int) -> "Tagger":
    with _LOADING:  # however many threads a worker has
        return _load(model, task, lang, decoder, beam, card_bytes(model))


def card_bytes(model: str) -> bytes:
    """A folder's card holds the checksums of its weights, so it changes whenever the model is trained again."""
    if model.startswith("hf:") or catalogue.is_bundled(model):
        return b""
    return (catalogue.find_folder(model)[0] / CARD_FILE).read_bytes()


@lru_cache(maxsize=4)
def _load(model: str, task: str | None, lang: str, decoder: str, beam: int, card: bytes) -> "Tagger":
    return load(model, task, lang, decoder=decoder, beam=beam)


@dataclass(frozen=True)
class Models:
    """The model that a caller chose."""

    loader: Loader
    model: str
    lang: str
    progress: Progress

    def does(self, task: str) -> bool:
        return self.loader.does(self.model, task, self.lang, self.progress)

    def tagger(self, task: str) -> "Tagger":
        tagger = self.loader.tagger(self.model, task, self.lang, self.progress)
        if task_named(tagger.task).marks_spans != task_named(task).marks_spans:
            raise TagwrightError(f"The model {tagger.name} does {tagger.task}. Choose one that does the task {task}.")
        return tagger

    def for_pattern(self, names: set[str], tagset: str) -> "tuple[Tagger, Tagger | None]":
        """For tags and, if `names` holds anything else, for entities. `default` does what the model cannot."""
        does_names = self.does("ner")
        if does_names and not self.does(tagset):
            pos = replace(self, model="default", lang=self.tagger("ner").lang).tagger(tagset)
        else:
            pos = self.tagger(tagset)
        for_names = replace(self, model=self.model if does_names else "default", lang=pos.lang)
        if names <= set(pos.labels) or not for_names.does("ner"):
            return pos, None
        return pos, for_names.tagger("ner")
