"""What the tools may use: the models that the operator offers and the files under the roots."""

import importlib.util
import math
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tagwright.decoding.threads import usable_cores
from tagwright.errors import TagwrightError, brief
from tagwright.models import catalogue
from tagwright.models.card import Card, read_card
from tagwright.models.families import NEEDS_ENCODER
from tagwright.progress import Progress, no_progress
from tagwright.tagging.loading import load
from tagwright.task import task_named
from tagwright.text.languages import AUTO
from tagwright.tools.support.cache import RecentResults
from tagwright.tools.support.roots import Roots

if TYPE_CHECKING:
    from tagwright.collection.collection import Engine
    from tagwright.io.passage import Passage
    from tagwright.tagging.tagger import Tagger

# Stands around every call. It takes the tool and its raw arguments, calls the tool's `run`, and gives a result.
Gate = Callable[[Any, "Workspace", dict[str, Any], Progress], Any]
RESULT_BYTES = 32_000
_PROGRESS_SECONDS = 0.25
_PREPARE = "import sys, tagwright; tagwright.load(sys.argv[1], sys.argv[2] or None, sys.argv[3])"


class Workspace:
    """Safe to share between threads. Making one loads no model.

    `default_models` are offered too, and in a call `default` means the first of them that does the task.
    `tools` names the tools that are served, if not all are.
    After `call_seconds` a call gives what it has, marked as partial. By default there is no limit.
    `cache` keeps tags on disk. `jobs` is how many processes may tag a large text; 0 means one for each core.
    """

    def __init__(
        self,
        roots: Iterable[str | Path] = (),
        models: Iterable[str | Path] = (),
        result_bytes: int = RESULT_BYTES,
        *,
        default_models: Iterable[str | Path] = (),
        tools: Iterable[str] = (),
        call_seconds: float | None = None,
        cache: bool = True,
        jobs: int = 1,
        gate: Gate | None = None,
    ) -> None:
        self.cache = cache
        self.jobs = jobs
        self.gate = gate
        self.roots = Roots(roots)
        self.rewrite: Callable[[Iterable[Passage]], Iterator[Passage]] | None = None
        """If it is set, every passage of a file goes through it before anything else sees it."""
        self.result_bytes = result_bytes
        self.tools = list(tools)
        self.call_seconds = call_seconds or math.inf
        self.default_models = list(map(str, default_models))
        self.offered: dict[str, str] = {}
        """The operator's models: each one's name in calls, and what `load` takes."""
        self._aliases: dict[str, str] = {}
        for model in [*map(str, models), *self.default_models]:
            self._offer(model)
        self.recent = RecentResults()
        self._taggers: dict[tuple[str, str | None, str], Future[Tagger]] = {}
        self._lock = threading.Lock()

    @cached_property
    def engine(self) -> "Engine":
        from tagwright.collection.collection import Engine
        from tagwright.collection.store import TagStore
        from tagwright.collection.workers import Workers

        others = (self.jobs or usable_cores()) - 1
        return Engine(self, TagStore(self.cache), Workers(others) if others else None)

    def serves(self, tool: str) -> bool:
        return not self.tools or tool in self.tools

    def advice(self, tool: str, sentence: str) -> str:
        """A sentence that sends the caller to a tool, to follow another. Empty if that tool is not served."""
        return f" {sentence}" if self.serves(tool) else ""

    def _offer(self, model: str) -> None:
        if catalogue.is_bundled(model):
            return
        name = source = model
        if not model.startswith("hf:"):
            folder = Path(model).expanduser().resolve()
            if not folder.is_dir():
                catalogue.find_folder(model)  # which says what a model may be
            source, name = str(folder), folder.name
            if catalogue.is_bundled(name) or self.offered.get(name, source) != source:
                name = model if not catalogue.is_bundled(model) else source
        self.offered[name] = source
        self._aliases |= dict.fromkeys((name, model, source), name)

    def card_of(self, name: str) -> Card | None:
        """Of an offered model; None for a Hugging Face one, which has none before it is loaded."""
        return None if name.startswith("hf:") else read_card(Path(self.offered[name]))

    def card_for(self, model: str, task: str, lang: str = "en") -> Card | None:
        """Of the model that a call would get, with nothing loaded. None if that may be a Hugging Face one."""
        for candidate in self._candidates(model):
            name = self._aliases.get(candidate, candidate)
            if name.startswith("hf:"):
                return None
            if self.does(candidate, task, lang, no_progress):
                return catalogue.find_bundled(name, task, lang)[1] if catalogue.is_bundled(name) else self.card_of(name)
        return catalogue.find_bundled(model, task, lang)[1] if model == "default" else None

    def _candidates(self, model: str) -> list[str]:
        return [each for each in self.default_models if each != "default"] if model == "default" else [model]

    def does(self, model: str, task: str, lang: str, progress: Progress) -> bool:
        """A Hugging Face model must load to tell. An offered model brings its own language."""
        if model == "default" and any(self.does(each, task, lang, progress) for each in self._candidates(model)):
            return True
        if catalogue.is_bundled(model):
            with suppress(TagwrightError):
                return bool(catalogue.find_bundled(model, task, lang))
            return False
        card = self.card_of(self._identify(model, task, lang)[1])
        return task in card.tasks if card else self._loaded(model, task, lang, progress).task == task

    def tagger(self, model: str, task: str, lang: str, progress: Progress) -> "Tagger":
        if model == "default":
            model = next((each for each in self._candidates(model) if self._fits(each, task, lang, progress)), model)
        tagger = self._loaded(model, task, lang, progress)
        finds_entities = task_named(tagger.task).marks_spans
        if finds_entities != task_named(task).marks_spans:
            tool = "find_entities" if finds_entities else "tag_pos"
            advice = self.advice(tool, f"Use this one with {tool}.")
            raise TagwrightError(
                f"The model {tagger.name} does {tagger.task}, not {task}. Choose another model.{advice}"
            )
        return tagger

    def _fits(self, model: str, task: str, lang: str, progress: Progress) -> bool:
        """A call that asks for a language other than English does not get a model of a third."""
        card = self.card_of(self._aliases[model]) if model in self._aliases else None
        return (card is None or lang in ("en", AUTO, card.language)) and self.does(model, task, lang, progress)

    def _loaded(self, model: str, task: str, lang: str, progress: Progress) -> "Tagger":
        """Loads in a thread of its own, so a cancelled call loses nothing and other models stay at hand."""
        key, name, family = self._identify(model, task, lang)
        with self._lock:
            if (loading := self._taggers.get(key)) is None:
                loading = self._taggers[key] = Future()
                threading.Thread(target=self._load, args=(key, name, family, loading), daemon=True).start()
        waited = 0.0
        while not loading.done() and not wait([loading], _PROGRESS_SECONDS).done:
            waited += _PROGRESS_SECONDS
            if family in NEEDS_ENCODER and waited >= self.call_seconds:
                raise TagwrightError(
                    f"The model {name} is still being fetched and prepared. That goes on, so call again in a minute."
                )
            progress(waited / (1 + waited), None)  # under 1, so that the work itself can count on from here
        return loading.result()

    def model_names(self, task: str | None = None, lang: str | None = None) -> list[str]:
        """What `model` may be here; of the bundled ones, those that fit `task` and `lang`."""
        fitting = [
            card.family
            for card in catalogue.bundled().values()
            if (task is None or task in card.tasks) and (lang is None or lang == AUTO or card.reads(lang))
        ]
        usable = [name for name in self.offered if not name.startswith("hf:") or is_usable("hf")]
        return [*dict.fromkeys(["default", *fitting]), *usable]

    def _identify(self, model: str, task: str, lang: str) -> tuple[tuple[str, str | None, str], str, str]:
        if catalogue.is_bundled(model):
            family = catalogue.find_bundled(model, task, lang)[1].family
            # Each language has a default of its own.
            bundled_name = model if lang == AUTO else family
            return (bundled_name, task, lang), bundled_name, family
        if (name := self._aliases.get(model)) is None:
            choices = ", ".join(self.model_names(task, lang))
            raise TagwrightError(
                f"The model {brief(model)} is not offered here. Use one of: {choices}. "
                "The operator can add one with --model."
            )
        # An offered model brings its own task and language.
        card = self.card_of(name)
        return (
            (self.offered[name], task if card and task in card.tasks else None, "en"),
            name,
            card.family if card else "hf",
        )

    def _load(self, key: tuple[str, str | None, str], name: str, family: str, loading: "Future[Tagger]") -> None:
        try:
            if family in NEEDS_ENCODER and is_usable(family):
                # Preparing an encoder holds the GIL for seconds, and may load torch. If it fails, `load` says why.
                with suppress(OSError):
                    subprocess.run(
                        [sys.executable, "-P", "-c", _PREPARE, *(part or "" for part in key)],
                        stdin=subprocess.DEVNULL,
                        capture_output=True,
                        check=False,
                    )
            tagger = load(*key)
            tagger.name = name
            loading.set_result(tagger)
        except Exception as error:
            with self._lock:
                del self._taggers[key]  # so that the next call tries again
            loading.set_exception(error)


def is_usable(family: str) -> bool:
    """Whether the libraries that it needs are installed. Only Hugging Face models need the `neural` extra."""
    return family != "hf" or all(importlib.util.find_spec(name) for name in ("torch", "transformers"))
