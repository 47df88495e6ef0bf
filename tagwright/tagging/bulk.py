"""Tagging any amount of text in order and in constant memory, in one process or several."""

import multiprocessing
import os
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from tagwright.errors import TagwrightError
from tagwright.io.files import STANDARD_INPUT, kind_of
from tagwright.io.texts import Passage, files_under, read_passages
from tagwright.io.writers import FORMATS, Origin
from tagwright.tagging.loading import load
from tagwright.text.normalise import encodable

if TYPE_CHECKING:
    from tagwright.tagging.tagger import Tagger

_BATCH_CHARACTERS = 100_000
_ROW_CHARACTERS = 20  # what a row costs even when it is empty
_NOT_PLAIN_TEXT = ("conllu", "conll", "iob2", "json", "xml", "xlsx", "docx", "pdf", "rtf")
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Job:
    """All that a worker needs to know."""

    model: str
    task: str | None
    lang: str
    decoder: str
    beam: int
    confidence: bool
    format: str
    column: str | None


@dataclass
class Tally:
    characters: int = 0
    words: int = 0
    sentences: int = 0
    readable: int = 0
    """Sentences with letters, in a script that the model knows."""
    escalated: int = 0
    empty_rows: int = 0
    unknown_scripts: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Tally") -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


def input_files(paths: list[Path]) -> tuple[dict[str, Path], list[Path]]:
    """Each file by its name in the output, where a lone file needs none, and the files of other kinds in folders."""
    files: dict[str, Path] = {}
    passed_over: list[Path] = []
    for path in paths:
        if path.is_dir():
            found, others = files_under(path)
            files |= {str(each.relative_to(path) if len(paths) == 1 else each): each for each in found}
            passed_over += others
        elif path != STANDARD_INPUT and not path.exists():
            raise TagwrightError(f"There is no file or folder {path}. To tag the text itself, pass it with --text.")
        elif kind_of(path) in _NOT_PLAIN_TEXT:
            raise TagwrightError(
                f"{path} is a .{kind_of(path)} file, not plain text. Save its text as .txt, .csv or .jsonl."
            )
        else:
            files["" if len(paths) == 1 else str(path)] = path
    return files, passed_over


def passages_of(files: dict[str, Path], column: str | None, stdin_kind: str | None = None) -> Iterator[Passage]:
    for name, path in files.items():
        yield from read_passages(path, column, name, stdin_kind if path == STANDARD_INPUT else None)


@lru_cache(maxsize=2)
def _tagger(model: str, task: str | None, lang: str, decoder: str, beam: int) -> "Tagger":
    return load(model, task, lang, decoder=decoder, beam=beam)


def render(job: Job, passages: list[Passage]) -> tuple[bytes, Tally]:
    with _LOADING:  # a worker loads its model once, however many threads it has
        tagger = _tagger(job.model, job.task, job.lang, job.decoder, job.beam)
    parts, tally = [], Tally()
    for passage, document in zip(
        passages, tagger.tag_many([each.text for each in passages], job.confidence), strict=True
    ):
        unnamed = f"{passage.file}:{passage.row}" if passage.file and passage.row else passage.file or passage.row or 1
        origin = Origin(
            unnamed if passage.id in (None, "") else passage.id or 0,
            passage.file or None,
            passage.row,
            passage.offset,
        )
        parts.append(FORMATS[job.format].write(document, origin))
        tally.characters += len(passage.text)
        tally.sentences += len(document.sentences)
        tally.empty_rows += passage.row is not None and not document.sentences
        for sentence in document.sentences:
            tally.words += len(sentence.words)
            tally.escalated += sentence.escalated
            if sentence.unknown_script:
                tally.unknown_scripts[sentence.unknown_script] += 1
            else:
                tally.readable += any(map(str.isalpha, sentence.words))
    return encodable("".join(parts)).encode(), tally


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


def rendered(job: Job, passages: Iterable[Passage], processes: int = 1) -> Iterator[tuple[bytes, Tally]]:
    """The output, a batch at a time, without its heading."""
    if processes == 1:
        yield from (render(job, batch) for batch in _batches(passages))
        return
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"))
    waiting: deque[Future[tuple[bytes, Tally]]] = deque()
    try:
        for batch in _batches(passages):
            waiting.append(pool.submit(render, job, batch))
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
