"""Tagging any amount of text in order and in constant memory, in one process or several."""

import multiprocessing
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, BinaryIO, TypeVar

from tagwright import highlight
from tagwright.document import Document
from tagwright.errors import TagwrightError
from tagwright.io.passage import Passage
from tagwright.io.writers import FORMATS
from tagwright.models import catalogue
from tagwright.models.card import CARD_FILE
from tagwright.tagging.loading import load
from tagwright.task import task_named
from tagwright.text.normalise import encodable

if TYPE_CHECKING:
    from collections.abc import Generator

    from tagwright.tagging.tagger import Tagger

_Result = TypeVar("_Result")
_BATCH_CHARACTERS = 100_000
_ROW_CHARACTERS = 20  # what a row costs even when it is empty
# Output waits this long for a sentence that the model can read; a longer run is bulk, and is flagged.
_HELD_CHARACTERS = 1_000_000
_WORDS_THAT_SHOW_A_LANGUAGE = 8
_LOADING = threading.Lock()


@dataclass(frozen=True, kw_only=True)
class Job:
    """All that a worker needs to know."""

    model: str = "default"
    task: str | None = None
    lang: str = "en"
    decoder: str = "viterbi"
    beam: int = 4
    confidence: bool = False
    labels: tuple[str, ...] = ()
    lemmas: bool = False
    format: str = "jsonl"
    columns: tuple[str, ...] = ()
    keep_columns: tuple[str, ...] = ()

    def tagger(self) -> "Tagger":
        with _LOADING:  # a worker loads its model once, however many threads it has
            return _load(self.model, self.task, self.lang, self.decoder, self.beam, self.model_card())

    def for_patterns(self) -> tuple["Job", "Job"]:
        """A job for parts of speech and one for entities. `default` does what this job's model cannot."""
        is_bundled = catalogue.is_bundled(self.model)
        own = replace(self, task=None if is_bundled and self.task == "ner" else self.task)
        tagger = own.tagger()
        if task_named(tagger.task).marks_spans:
            return replace(self, model="default", task=None, lang=tagger.lang), own
        cards = catalogue.bundled().values() if is_bundled else ()
        finds_names = any(card.family == self.model and "ner" in card.tasks for card in cards)
        return own, replace(self, model=self.model if finds_names else "default", task="ner", lang=tagger.lang)

    def model_card(self) -> bytes:
        """A folder's card holds the checksums of its weights, so it changes whenever the model is trained again."""
        if self.model.startswith("hf:") or catalogue.is_bundled(self.model):
            return b""
        return (catalogue.find_folder(self.model)[0] / CARD_FILE).read_bytes()


@lru_cache(maxsize=2)
def _load(model: str, task: str | None, lang: str, decoder: str, beam: int, card: bytes) -> "Tagger":
    return load(model, task, lang, decoder=decoder, beam=beam)


@dataclass
class Tally:
    model: str = ""
    task: str = ""
    characters: int = 0
    words: int = 0
    sentences: int = 0
    readable: int = 0
    """Sentences with letters, in the model's own script and language."""
    fragment_words: int = 0
    """In a document's headings, cells and the like, which are too short for their language to be told."""
    escalated: int = 0
    empty_rows: int = 0
    unknown_scripts: Counter[str] = field(default_factory=Counter)
    other_languages: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    """Counted only for a format with a legend."""

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, value if isinstance(value, str) else getattr(self, name) + value)

    def count(self, passage: Passage, document: Document) -> None:
        self.characters += len(passage.text)
        self.sentences += len(document.sentences)
        self.empty_rows += passage.is_record and not passage.continues and not document.sentences
        for sentence in document.sentences:
            self.words += len(sentence.words)
            self.escalated += sentence.escalated
            if sentence.unknown_script:
                self.unknown_scripts[sentence.unknown_script] += 1
            elif sentence.other_language:
                self.other_languages[sentence.other_language] += 1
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

    def notes(self) -> list[str]:
        notes = []
        if self.flagged:
            notes.append(f"{self.flagged:,} sentence(s) are flagged. {self.advice()}")
        if self.empty_rows:
            notes.append(f"{self.empty_rows:,} row(s) had no text, and so have no output.")
        if self.escalated or self.model == "cascade":
            notes.append(f"{self.escalated:,} of {self.sentences:,} sentences were escalated to bert.")
        return notes


def tag_batch(job: Job, passages: list[Passage]) -> tuple[list[tuple[Passage, Document]], Tally]:
    tagger = job.tagger()
    texts = [passage.text for passage in passages]
    documents = tagger.tag_many(texts, job.confidence, labels=job.labels or None, lemmas=job.lemmas)
    tagged = list(zip(passages, documents, strict=True))
    tally = Tally(tagger.name, tagger.task)
    for passage, document in tagged:
        tally.count(passage, document)
    return tagged, tally


def render_batch(job: Job, passages: list[Passage]) -> tuple[bytes, Tally]:
    tagged, tally = tag_batch(job, passages)
    output_format = FORMATS[job.format]
    parts = []
    for passage, document in tagged:
        if job.format == "csv" and job.keep_columns:  # a file may lack some, but every row needs every cell
            passage = replace(passage, kept=dict.fromkeys(job.keep_columns) | passage.kept)
        parts.append(output_format.write(document, passage))
        if output_format.legend:
            tally.labels += highlight.label_counts(document)
    return encodable("".join(parts)).encode(), tally


def write_tagged(
    job: Job,
    passages: Iterable[Passage],
    file: BinaryIO,
    *,
    processes: int = 1,
    on_batch: Callable[[Tally], None] = lambda total: None,
    refuse_foreign: bool = True,
) -> Tally:
    """Writes a whole file of results. Text that is all in another script or language is refused, with none written."""
    output_format = FORMATS[job.format]
    total = Tally()
    held = encodable(output_format.heading(job.keep_columns)).encode()
    with closing(in_batches(render_batch, job, passages, processes)) as batches:
        for output, tally in batches:
            total.add(tally)
            held += output
            if not (refuse_foreign and total.all_foreign) or total.characters > _HELD_CHARACTERS:
                file.write(held)
                held = b""
            on_batch(total)
    if held:
        raise TagwrightError(total.advice())
    if output_format.legend:
        file.write(encodable(output_format.legend(total.labels, total.model)).encode())
    return total


def in_batches(
    work: Callable[[Job, list[Passage]], _Result], job: Job, passages: Iterable[Passage], processes: int = 1
) -> "Generator[_Result]":
    """The result of `work` for each batch of passages, in order."""
    if processes == 1:
        yield from (work(job, batch) for batch in _batches(passages))
        return
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), initializer=_end_with_parent)
    waiting: deque[Future[_Result]] = deque()
    try:
        for batch in _batches(passages):
            waiting.append(pool.submit(work, job, batch))
            if len(waiting) > 4 * processes:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise TagwrightError(
            "A worker process died, perhaps for lack of memory. Run again with fewer --jobs."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(passages: Iterable[Passage]) -> Iterator[list[Passage]]:
    """At least one, so that a wrong model is reported even for no text."""
    batch: list[Passage] = []
    size = 0
    for passage in passages:
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(passage)
        size += len(passage.text) + _ROW_CHARACTERS
    yield batch


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, so each watches for that itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends the run
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def tagged_passages(
    job: Job,
    passages: Iterable[Passage],
    total: Tally,
    *,
    processes: int = 1,
    on_batch: Callable[[Tally], None] = lambda total: None,
) -> Iterator[tuple[Passage, Document]]:
    """For a search. `total` is kept up to date, and text that was all foreign is refused at the end."""
    for tagged, tally in in_batches(tag_batch, job, passages, processes):
        total.add(tally)
        on_batch(total)
        yield from tagged
    if total.all_foreign:
        raise TagwrightError(total.advice())
