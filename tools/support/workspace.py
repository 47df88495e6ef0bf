"""What the tools may use: the models that the operator offers and the files under the roots."""

import importlib.util
import subprocess
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import TagwrightError, brief
from tagwright.models import catalogue
from tagwright.models.card import Card, read_card
from tagwright.models.families import BUNDLED_FAMILIES, NEEDS_ENCODER
from tagwright.progress import Progress
from tagwright.tagging.loading import load
from tagwright.task import task_named
from tagwright.tools.support.cache import RecentResults

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

RESULT_BYTES = 32_000
_PROGRESS_SECONDS = 0.25
_PREPARE = "import sys, tagwright; tagwright.load(sys.argv[1])"


class Workspace:
    """Safe to share between threads. Making one loads no model."""

    def __init__(
        self,
        roots: Iterable[str | Path] = (),
        models: Iterable[str | Path] = (),
        result_bytes: int = RESULT_BYTES,
    ) -> None:
        self.roots, self.result_bytes = [Path(root).expanduser().resolve() for root in roots], result_bytes
        for root in self.roots:
            if not root.is_dir():
                raise TagwrightError(f"The root {root} is not a folder. Pass --root with a folder that exists.")
        self.offered: dict[str, str] = {}
        """The operator's models: each one's name in calls, and what `load` takes."""
        self._aliases: dict[str, str] = {}
        for model in map(str, models):
            self._offer(model)
        self.recent = RecentResults()
        self._taggers: dict[tuple[str, str | None, str], Future[Tagger]] = {}
        self._lock = threading.Lock()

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

    def tagger(self, model: str, task: str, lang: str, progress: Progress) -> "Tagger":
        """Loads in a thread of its own, so a cancelled call loses nothing and other models stay at hand."""
        key, name, family = self._identify(model, task, lang)
        with self._lock:
            if (loading := self._taggers.get(key)) is None:
                loading = self._taggers[key] = Future()
                threading.Thread(target=self._load, args=(key, name, family, loading), daemon=True).start()
        waited = 0.0
        while not loading.done() and not wait([loading], _PROGRESS_SECONDS).done:
            waited += _PROGRESS_SECONDS
            progress(waited / (1 + waited), None)  # under 1, so that the work itself can count on from here
        tagger = loading.result()
        if (task_named(tagger.task).marks_spans) != (task_named(task).marks_spans):
            use = "find_entities, or explain_tag with task ner" if task_named(tagger.task).marks_spans else "tag_pos"
            raise TagwrightError(
                f"The model {name} does {tagger.task}, not {task}. Use it with {use}, or choose another model."
            )
        return tagger

    def _identify(self, model: str, task: str, lang: str) -> tuple[tuple[str, str | None, str], str, str]:
        if catalogue.is_bundled(model):
            family = catalogue.find_bundled(model, task, lang)[1].family
            return (family, task, lang), family, family
        if (name := self._aliases.get(model)) is None:
            choices = ", ".join(["default", *BUNDLED_FAMILIES, *self.offered])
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
            if family in NEEDS_ENCODER and has_neural_extra():
                # An export holds the GIL for seconds and leaves torch in memory. If it fails, `load` says why.
                with suppress(OSError):
                    subprocess.run(
                        [sys.executable, "-P", "-c", _PREPARE, key[0]],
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

    def locate(self, path: str) -> tuple[Path, Path]:
        """A path's real place and the root that holds it. One outside the roots gets one answer, there or not."""
        if not self.roots:
            raise TagwrightError(
                "Reading files is off. Pass the text itself as `text`, or have the operator start the server "
                "with --root DIR."
            )
        inside = False
        for base in self.roots:
            with suppress(OSError, ValueError, RuntimeError):
                real = (base / Path(path).expanduser()).resolve()
                if root := self.root_of(real):
                    inside = True
                    if real.exists():
                        return real, root
        if not inside:
            raise TagwrightError(
                f"The path {brief(path, 200)} is outside the folders that may be read. Give a path inside: "
                f"{', '.join(map(str, self.roots))}."
            )
        near = sorted(each.name for root in self.roots for each in root.iterdir() if not each.name.startswith("."))
        raise TagwrightError(
            f"There is no file or folder {brief(path, 200)}. A path starts from a root, which holds: "
            f"{brief(near[:30], 600)}."
        )

    def holds(self, path: str) -> bool:
        with suppress(TagwrightError):
            return bool(self.locate(path))
        return False

    def root_of(self, real: Path) -> Path | None:
        return next((root for root in self.roots if real.is_relative_to(root)), None)


def has_neural_extra() -> bool:
    return all(importlib.util.find_spec(name) for name in ("torch", "transformers", "onnx", "onnxruntime"))
