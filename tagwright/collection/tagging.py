"""The one unit of work: a batch of passages gets its tags from the store, from this process or from a worker."""

import hashlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.collection.packing import pack, unpack
from tagwright.collection.store import TagStore
from tagwright.document import Document, Sentence
from tagwright.io.passage import Passage
from tagwright.models.families import FAMILIES
from tagwright.tagging.repeats import Repeats

if TYPE_CHECKING:
    from concurrent.futures import Future

    from tagwright.collection.workers import Workers
    from tagwright.tagging.tagger import Tagger

_PACKAGE = Path(__file__).parents[1]
_DECIDE_THE_TAGS = ("*.py", "text/**/*.*", "decoding/*.py", "models/**/*.py", "models/**/*.json", "tagging/**/*.py")
_WAIT_SECONDS = 0.25
# Enough for this process to stay busy while a new worker loads its model.
_BATCHES_AHEAD = 16
_ROW_CHARACTERS = 20  # what a row costs even when it is empty
# For each tagging, the packed tags of each text.
Packed = list[list[bytes]]


@cache
def code_stamp() -> bytes:
    """Changes with the splitter, the decoder, the bundled models' cards and the form in which tags are packed."""
    digest = hashlib.sha256()
    for pattern in (*_DECIDE_THE_TAGS, "collection/packing.py"):
        for path in sorted(_PACKAGE.glob(pattern)):
            if "__pycache__" not in path.parts:
                digest.update(path.read_bytes())
    return digest.digest()


@dataclass(frozen=True)
class Tagging:
    """A tagger, and what is wanted of it."""

    tagger: "Tagger"
    types: tuple[str, ...] = ()
    """Of entity, learnt or found by rule."""
    confidence: bool = False
    lemmas: bool = False
    examples: tuple[str, ...] = ()
    """Those that the tagger was just fitted to. It then exists only in this process, and so do its tags."""

    @cached_property
    def _unasked(self) -> set[str]:
        return set(self.tagger.entity_types) - {*self.types, *self.tagger.chosen_types(None)}

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """All that the model knows, so that one tagging serves every question. But a confidence depends on them."""
        return tuple(name for name in self.tagger.entity_types if not (self.confidence and name in self._unasked))

    @cached_property
    def _settings(self) -> bytes:
        facts = self.tagger.fingerprint, self.labels, self.confidence, self.examples
        return hashlib.sha256(ascii(facts).encode()).digest()

    def keys(self, texts: list[str], on_disk: bool) -> list[bytes]:
        secret = hashlib.sha256(self._settings + (code_stamp() if on_disk else b"")).digest()
        encoded = (text.encode("utf-8", "surrogatepass") for text in texts)
        return [hashlib.sha256(secret + text).digest()[:16] for text in encoded]

    def annotate(self, sentences: list[Sentence], repeats: Repeats) -> None:
        annotate = partial(self.tagger.annotate, confidence=self.confidence, labels=self.labels or None)
        if self.tagger.is_neural:
            repeats.annotate(sentences, annotate, self._settings)
        else:
            annotate(sentences)

    def documents(self, texts: list[str], split: list[list[Sentence]]) -> list[Document]:
        """Lemmas and values spell the text, so they are never kept, and are found here."""
        tagger = self.tagger
        if hidden := {f"{edge}-{name}" for name in self._unasked for edge in "BI"}:
            for sentence in chain.from_iterable(split):
                if not hidden.isdisjoint(sentence.tags):
                    sentence.tags = ["O" if tag in hidden else tag for tag in sentence.tags]
        if self.lemmas:
            tagger.add_lemmas([each for each in chain.from_iterable(split) if each.language in (None, "en")])
        found = tagger.entities_many(texts, split, self.types or None)
        return [
            Document(text, tagger.name, tagger.task, sentences, entities)
            for text, sentences, entities in zip(texts, split, found, strict=True)
        ]


def in_batches(passages: Iterable[Passage], characters: int) -> Iterator[list[Passage]]:
    """At least one, so that a wrong option is reported even for no text."""
    from tagwright.tagging.batches import batched

    batches = batched(passages, lambda passage: len(passage.text) + _ROW_CHARACTERS, characters)
    yield next(batches, [])
    yield from batches


def _steps(taggings: Sequence[Tagging], splits: list[list[list[Sentence]]], repeats: Repeats) -> Iterator[float]:
    """Tags the sentences. Between steps, each well under a second, it yields the share that is done."""
    from tagwright.models.scorer import one_encoder_pass
    from tagwright.tagging.batches import batched

    step_words = min(FAMILIES[tagging.tagger.card.family].step_words for tagging in taggings)
    parts = (batched(chain(*split), lambda sentence: len(sentence.words), step_words) for split in splits)
    steps = list(zip_longest(*parts))
    for number, step in enumerate(steps):
        if number:
            yield number / len(steps)
        with one_encoder_pass():
            for tagging, sentences in zip(taggings, step, strict=True):
                if sentences:
                    tagging.annotate(sentences, repeats)


def _split(taggings: Sequence[Tagging], texts: list[list[str]]) -> list[list[list[Sentence]]]:
    return [each.tagger.segment(own) if own else [] for each, own in zip(taggings, texts, strict=True)]


def _packed(splits: list[list[list[Sentence]]]) -> Packed:
    return [list(map(pack, split)) for split in splits]


def tag_texts(taggings: Sequence[Tagging], texts: list[list[str]]) -> Packed:
    """What a worker does. `texts` has a list for each tagging."""
    splits = _split(taggings, texts)
    list(_steps(taggings, splits, Repeats()))
    return _packed(splits)


class Batch:
    """Some passages, and their tags as far as they are known. A text that is repeated is tagged once."""

    def __init__(self, passages: list[Passage], taggings: Sequence[Tagging], store: TagStore, on_disk: bool) -> None:
        self.passages = passages
        self.texts = [passage.text for passage in passages]
        self.taggings = taggings
        self.future: Future[Packed] | None = None
        self._store = store
        self._on_disk = [on_disk and not tagging.examples for tagging in taggings]
        self._keys = [each.keys(self.texts, kept) for each, kept in zip(taggings, self._on_disk, strict=True)]
        self._packed: dict[bytes, bytes] = {}
        self._unpacked: dict[bytes, list[Sentence]] = {}
        self._missing: list[dict[bytes, str]] = []
        for keys, kept in zip(self._keys, self._on_disk, strict=True):
            self._packed |= store.get(keys, kept)
            pairs = zip(keys, self.texts, strict=True)
            self._missing.append({key: text for key, text in pairs if key not in self._packed})
        self.missing = [list(texts.values()) for texts in self._missing]

    def tag_here(self) -> Iterator[float]:
        if any(self.missing):
            splits = _split(self.taggings, self.missing)
            yield from _steps(self.taggings, splits, self._store.repeats)
            self.fill(_packed(splits))
            self._unpacked.update(zip(chain(*self._missing), chain(*splits), strict=True))

    def fill(self, packed: Packed) -> None:
        """With the tags of `missing`."""
        for keys, own, kept in zip(self._missing, packed, self._on_disk, strict=True):
            tagged = dict(zip(keys, own, strict=True))
            self._store.put(tagged, kept)
            self._packed |= tagged

    def packed(self) -> Packed:
        return [[self._packed[key] for key in keys] for keys in self._keys]

    def documents(self) -> list[list[Document]]:
        """A list for each tagging."""
        unpacked, self._unpacked = self._unpacked, {}
        documents = []
        for tagging, keys in zip(self.taggings, self._keys, strict=True):
            for key, text in zip(keys, self.texts, strict=True):
                if key not in unpacked:
                    unpacked[key] = unpack(text, self._packed[key])
            documents.append(tagging.documents(self.texts, [unpacked[key] for key in keys]))
        return documents


def tagged_batches(batches: Iterable[Batch], workers: "Workers | None") -> Iterator[Batch | float]:
    """Each batch once it is filled, in order. While one takes long, the share of it that is done."""
    waiting: deque[Batch] = deque()

    def finished(most_left: int) -> Iterator[Batch | float]:
        while waiting:
            first = waiting[0]
            if workers and first.future:
                if not first.future.done() and len(waiting) <= most_left:
                    return
                while workers.scheduler and not workers.finishes(first.future, _WAIT_SECONDS):
                    yield 0.0
                if first.future.done():
                    first.fill(workers.result(first.future))
                else:  # sooner than wait for a worker that may still be starting
                    first.future.cancel()
                    yield from first.tag_here()
            yield waiting.popleft()

    for batch in batches:
        sent = sum(not each.future.done() for each in waiting if each.future)
        # This process tags too, whenever its workers have enough to do.
        if any(batch.missing) and workers and (workers.scheduler or sent < 2 * workers.count):
            batch.future = workers.submit(tag_texts, batch.taggings, batch.missing)
        else:
            yield from batch.tag_here()
        waiting.append(batch)
        yield from finished(_BATCHES_AHEAD + 2 * workers.count if workers else 0)
    yield from finished(0)
